"""The Flask setup that all pages share: access control, template filters and error pages."""

from flask import Flask, Response, render_template, request
from jinja2 import StrictUndefined
from werkzeug.exceptions import HTTPException, NotFound

from handrail.course.errors import CourseError, UsageError
from handrail.course.markdown import anchor
from handrail.explore.report import counted
from handrail.reporting.timeline import build_timeline
from handrail.web import markup
from handrail.web.server import Access


class _Response(Response):
    def set_data(self, value: bytes | str) -> None:
        # A file's name or an error's text can hold half of a surrogate pair, which UTF-8 cannot.
        super().set_data(value.encode(errors="backslashreplace") if type(value) is str else value)


def base_app(access: Access) -> Flask:
    """A Flask app with no pages yet, which answers only the requests that `access` allows."""
    app = Flask("handrail.web")
    app.response_class = _Response
    app.config["MAX_CONTENT_LENGTH"] = app.config["MAX_FORM_MEMORY_SIZE"] = 16 << 20
    app.jinja_options = {"trim_blocks": True, "lstrip_blocks": True, "undefined": StrictUndefined}
    app.jinja_env.filters |= {
        "anchor": anchor,
        "counted": counted,
        "code_lines": markup.code_lines,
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
