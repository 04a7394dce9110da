"""The learner's pages, which show and edit one workspace."""

from collections.abc import Iterator
from contextlib import closing, contextmanager

from flask import Flask

from handrail.course.workspace import Workspace
from handrail.runner.background import BackgroundRunner
from handrail.web.app import base_app
from handrail.web.learner import course_pages, exercise_pages, practice_pages, replay_pages
from handrail.web.learner.navigation import address
from handrail.web.server import Access


@contextmanager
def learner_app(workspace: Workspace, access: Access) -> Iterator[Flask]:
    """The Flask app for a workspace. Leaving the block ends any check that is running."""
    app = base_app(access)
    app.jinja_env.globals |= {"role": "learner", "course": workspace.course, "address": address}
    with closing(BackgroundRunner()) as runner:
        app.register_blueprint(course_pages.pages(workspace))
        app.register_blueprint(exercise_pages.pages(workspace, runner))
        app.register_blueprint(practice_pages.pages(workspace))
        app.register_blueprint(replay_pages.pages())
        yield app
