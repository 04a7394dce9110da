"""Listens on loopback, and nowhere else."""

import socket

from flask import Flask
from werkzeug.serving import WSGIRequestHandler, make_server

from handrail.web.access import HOST


class _Quiet(WSGIRequestHandler):
    def log_request(self, code: int | str = "-", size: int | str = "-") -> None:
        """An open exercise asks twice a second, which would scroll the link out of sight."""


def listen(port: int) -> socket.socket:
    """On this port if it can be had, and otherwise on any that is free."""
    try:
        return socket.create_server((HOST, port))
    except OSError:
        return socket.create_server((HOST, 0))


def serve(app: Flask, listener: socket.socket) -> None:
    """Returns at Ctrl-C."""
    port = listener.getsockname()[1]
    make_server(
        HOST, port, app, threaded=True, request_handler=_Quiet, fd=listener.fileno()
    ).serve_forever()
