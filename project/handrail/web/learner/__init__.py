"""The pages over a workspace."""

from collections.abc import Iterator
from contextlib import closing, contextmanager

from flask import Flask

from handrail.course.workspace import Workspace
from handrail.web.access import Access
from handrail.web.app import base_app
from handrail.web.learner import course_pages, exercise_pages, practice_pages, replay_pages
from handrail.web.learner.checks import Checks
from handrail.web.learner.links import address


@contextmanager
def learner_app(workspace: Workspace, access: Access) -> Iterator[Flask]:
    app = base_app(access)
    app.jinja_env.globals |= {"role": "learner", "course": workspace.course, "address": address}
    with closing(Checks(workspace)) as checks:
        app.register_blueprint(course_pages.pages(workspace))
        app.register_blueprint(exercise_pages.pages(workspace, checks))
        app.register_blueprint(practice_pages.pages(workspace))
        app.register_blueprint(replay_pages.pages())
        yield app
