"""The local HTTP server: its socket, its access control, and the Flask setup of all pages.

It listens on loopback only. Any site that is open in the same browser can still send requests
to a loopback port, so each request must also carry a secret token and come from our own pages.
"""

import mimetypes
import secrets
import socket
from dataclasses import dataclass, field

from flask import Flask, Response, abort, render_template, request
from jinja2 import StrictUndefined
from werkzeug.exceptions import HTTPException, NotFound
from werkzeug.serving import WSGIRequestHandler, make_server

from handrail.course.errors import CourseError, UsageError
from handrail.course.markdown import anchor
from handrail.explore.report import counted
from handrail.reporting import build_timeline
from handrail.web import markup

HOST = "127.0.0.1"

_PAGE_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
    "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)
# A diagram carries its own colours, and may do nothing else.
_PICTURE_POLICY = "default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'none'; sandbox"
_NEEDS_THE_LINK = (
    "This browser has not opened the link that handrail serve printed, which is new at each start. "
    "Open that link in another tab."
)
_HEADERS = {
    "Cache-Control": "no-store",
    "Cross-Origin-Resource-Policy": "same-origin",
    # The first page's address has the token. With no-referrer, forms would send `Origin: null`.
    "Referrer-Policy": "strict-origin",
    "X-Content-Type-Options": "nosniff",
}


@dataclass(frozen=True)
class Access:
    """One server's port and secret token, and the checks that keep other sites out."""

    port: int
    token: str = field(default_factory=lambda: secrets.token_urlsafe(24))

    @property
    def link(self) -> str:
        return f"http://{HOST}:{self.port}/?token={self.token}"

    @property
    def cookie(self) -> str:
        """The cookie's name. Two servers share their cookies, so the name includes the port."""
        return f"handrail-{self.port}"

    def check_request(self) -> None:
        """Refuse the request with 403 unless its host, origin and token are all ours."""
        if not self._is_own_host():
            abort(403, "This request was addressed to another host. Use the link in the terminal.")
        own_origin = f"http://{request.host}"
        if request.headers.get("Origin", own_origin) != own_origin:
            abort(403, "This request came from another site. Use the link in the terminal.")
        if not self._is_token(request.args.get("token", request.cookies.get(self.cookie, ""))):
            abort(403, _NEEDS_THE_LINK)

    def secure_response(self, response: Response) -> Response:
        """Add the security headers, and keep a valid token from the address in a cookie."""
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


class _QuietHandler(WSGIRequestHandler):
    def log_request(self, code: int | str = "-", size: int | str = "-") -> None:
        """Log nothing: an exercise page polls twice a second, which would bury the link."""


def listen(port: int) -> socket.socket:
    """Open a loopback socket on `port`, or on any free port if that one cannot be used."""
    try:
        return socket.create_server((HOST, port))
    except OSError:
        return socket.create_server((HOST, 0))


def serve(app: Flask, listener: socket.socket) -> None:
    """Answer requests until Ctrl-C."""
    port = listener.getsockname()[1]
    make_server(
        HOST, port, app, threaded=True, request_handler=_QuietHandler, fd=listener.fileno()
    ).serve_forever()


class _Response(Response):
    def set_data(self, value: bytes | str) -> None:
        # A file's name or an error's text can hold half of a surrogate pair, which UTF-8 cannot.
        super().set_data(value.encode(errors="backslashreplace") if type(value) is str else value)


def base_app(access: Access) -> Flask:
    """A Flask app with no pages yet, which answers only the requests that `access` allows."""
    # On Windows these come from the registry, where other programs may have made them plain text.
    mimetypes.add_type("text/javascript", ".js")
    mimetypes.add_type("text/css", ".css")
    app = Flask("handrail.web")
    app.response_class = _Response
    app.config["MAX_CONTENT_LENGTH"] = app.config["MAX_FORM_MEMORY_SIZE"] = 16 << 20
    app.jinja_options = {"trim_blocks": True, "lstrip_blocks": True, "undefined": StrictUndefined}
    app.jinja_env.filters |= {
        "anchor": anchor,
        "counted": counted,
        "code_lines": markup.code_lines,
        "message": markup.message,
        "note": markup.note,
        "phrase": markup.phrase,
        "timeline": build_timeline,
    }
    app.before_request(access.check_request)
    app.after_request(access.secure_response)
    for kind in (HTTPException, UsageError, CourseError, OSError):
        app.register_error_handler(kind, _error_response)
    return app


def describe(error: Exception) -> str:
    """An error as a sentence to show on a page."""
    if isinstance(error, NotFound):
        return "There is no page at this address."
    if isinstance(error, HTTPException):
        return str(error.description)
    if isinstance(error, OSError) and error.filename:
        return f"cannot use {error.filename}: {error.strerror}. Mend that, and try again."
    return str(error)


def _error_response(error: Exception) -> Response:
    status = (error.code or 500) if isinstance(error, HTTPException) else 409
    # Plain text suits a refused browser, which cannot load the style sheets, and our own scripts.
    if status == 403 or "X-Handrail" in request.headers:
        return _Response(describe(error), status, mimetype="text/plain")
    return _Response(render_template("problem.html", status=status, why=describe(error)), status)
