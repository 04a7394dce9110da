"""The pages over a grading folder."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from flask import Flask

from handrail.grading.folder import GradingFolder
from handrail.grading.marking_sheet import token
from handrail.grading.tables import to_cell
from handrail.web.app import base_app
from handrail.web.instructor import class_pages, marking_pages
from handrail.web.instructor.files import Files
from handrail.web.instructor.marking import reflowed
from handrail.web.server import Access


@contextmanager
def instructor_app(path: Path, access: Access) -> Iterator[Flask]:
    # A folder that cannot be read is better told in the terminal than on every page.
    with GradingFolder(path) as folder:
        _ = folder.assignment
    app = base_app(access)
    with closing(Files(path)) as files:
        app.jinja_env.globals |= {"role": "instructor", "files": files}
        app.jinja_env.filters |= {"points": to_cell, "token": token, "reflowed": reflowed}
        app.register_blueprint(class_pages.pages(files))
        app.register_blueprint(marking_pages.pages(files))
        yield app
