"""Gives the page that a form's POST made an address of its own, so that Back and Reload work."""

import secrets
import threading

from flask import request
from flask.typing import ResponseReturnValue

MOST_KEPT = 50


class ResultPages:
    """The latest such pages, in memory. page.js goes to the address in `Content-Location`."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._pages: dict[str, str] = {}

    def keep(self, page: str) -> ResponseReturnValue:
        """The response to a POST: the page, and the address at which it stays."""
        key = secrets.token_hex(6)
        with self._lock:
            self._pages[key] = page
            if len(self._pages) > MOST_KEPT:
                del self._pages[next(iter(self._pages))]
        return page, {"Content-Location": f"?result={key}"}

    def asked_for(self) -> str | None:
        """The page that this request's address names, if it is still kept."""
        return self._pages.get(request.args.get("result", "")) if request.method == "GET" else None
