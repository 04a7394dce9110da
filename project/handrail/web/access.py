"""Who may ask. Any site that is open in the same browser can aim a request at a loopback port."""

import secrets
from dataclasses import dataclass, field

from flask import Response, abort, request

HOST = "127.0.0.1"

_PAGE_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
    "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)
# A diagram carries its own colours, and may do nothing else.
_PICTURE_POLICY = "default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'none'; sandbox"
_HEADERS = {
    "Cache-Control": "no-store",
    "Cross-Origin-Resource-Policy": "same-origin",
    # The first page's address has the token. With no-referrer, forms would send `Origin: null`.
    "Referrer-Policy": "strict-origin",
    "X-Content-Type-Options": "nosniff",
}


@dataclass(frozen=True)
class Access:
    port: int
    token: str = field(default_factory=lambda: secrets.token_urlsafe(24))

    @property
    def link(self) -> str:
        return f"http://{HOST}:{self.port}/?token={self.token}"

    @property
    def cookie(self) -> str:
        """Cookies ignore ports, and two servers must not sign each other out."""
        return f"handrail-{self.port}"

    def admit(self) -> None:
        if not self._is_own_host():
            abort(403, "This request was addressed to another host. Use the link in the terminal.")
        own_origin = f"http://{request.host}"
        if request.headers.get("Origin", own_origin) != own_origin:
            abort(403, "This request came from another site. Use the link in the terminal.")
        if not self._is_token(request.args.get("token", request.cookies.get(self.cookie, ""))):
            abort(403, "This page needs the link that `handrail serve` printed. Open that link.")

    def seal(self, response: Response) -> Response:
        picture = (response.mimetype or "").startswith("image/")
        response.headers["Content-Security-Policy"] = _PICTURE_POLICY if picture else _PAGE_POLICY
        response.headers.update(_HEADERS)
        if self._is_own_host() and self._is_token(request.args.get("token", "")):
            response.set_cookie(self.cookie, self.token, httponly=True, samesite="Strict")
        return response

    def _is_own_host(self) -> bool:
        port = "" if self.port == 80 else f":{self.port}"
        return request.headers.get("Host") in (f"{HOST}{port}", f"localhost{port}")

    def _is_token(self, given: str) -> bool:
        return secrets.compare_digest(given.encode(errors="replace"), self.token.encode())
