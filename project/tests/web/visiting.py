"""A workspace over the small course, and a client that has followed the link."""

import re

import pytest
from markupsafe import Markup
from small_course import EVIDENCE, PRACTICE, write_course
from workspaces import new_workspace

from handrail.web.learner import learner_app
from handrail.web.server import Access

ACCESS = Access(8642)
MARKUP = "</textarea><img src=x onerror=alert(1)>"


def make_workspace(folder, changes=None):
    write_course(folder / "extra", {"practice.toml": PRACTICE + EVIDENCE} | (changes or {}))
    return new_workspace(folder / "desk", MARKUP, [folder / "extra"])


def stranger(app):
    app.config |= {"SERVER_NAME": f"127.0.0.1:{ACCESS.port}", "TESTING": True}
    return app.test_client()


def visitor(app):
    client = stranger(app)
    client.get(f"/static/mark.svg?token={ACCESS.token}").close()
    return client


def words(response):
    return Markup(response.text).striptags()


def found(pattern, response):
    return re.findall(pattern, response.text, re.DOTALL)


@pytest.fixture(name="workspace")
def workspace_fixture(tmp_path):
    return make_workspace(tmp_path)


@pytest.fixture(name="client")
def client_fixture(workspace):
    with learner_app(workspace, ACCESS) as app:
        yield visitor(app)
