"""A workspace and a graded class over the small course, and a client that has followed the link."""

import csv
import re

import pytest
from markupsafe import Markup
from small_course import EVIDENCE, PRACTICE, SOLUTION, program, write_course
from workspaces import new_workspace

from handrail.cli.main import main
from handrail.course.catalogue import load_course
from handrail.course.practice import render_sheet, set_answers
from handrail.web.learner import learner_app
from handrail.web.server import Access

ACCESS = Access(8642)
MARKUP = "</textarea><img src=x onerror=alert(1)>"
QUESTION = "practice_90/why_double"
TWO_ITEMS = PRACTICE.replace(
    '[{ points = 2, text = "It has the factor two." }]',
    '[{ points = 1, text = "It names a factor." }, { points = 1, text = "That is two." }]',
)
CLASS = {
    "ada": (SOLUTION, "Two divides it."),
    "bea": (program("abs(2 * n)"), "Two  divides\nit."),
    "cyd": (f"def double(n):\n    raise ValueError({MARKUP!r})\n", MARKUP),
}


def make_workspace(folder, changes=None):
    write_course(folder / "extra", {"practice.toml": PRACTICE + EVIDENCE} | (changes or {}))
    return new_workspace(folder / "desk", MARKUP, [folder / "extra"])


def make_class(folder):
    write_course(folder / "extra", {"practice.toml": TWO_ITEMS})
    practice = load_course([folder / "extra"]).find("practice_90")
    for name, (code, answer) in CLASS.items():
        sent = folder / "sent" / name
        sent.mkdir(parents=True)
        (sent / "double_it.py").write_text(code, encoding="utf-8")
        sheet = set_answers(practice, render_sheet(practice), {"why_double": answer})
        (sent / "practice_90.toml").write_bytes(sheet)
    options = ["--course", folder / "extra", "--module", 90, "--sandbox", "off", "--jobs", 1]
    main([*map(str, ["grade", folder / "sent", "--out", folder / "graded", *options])])
    return folder / "graded"


def resubmit(folder, scratch, name, sheet):
    (scratch / "again" / name).mkdir(parents=True)
    (scratch / "again" / name / "practice_90.toml").write_text(sheet, encoding="utf-8")
    main(["grade", str(scratch / "again"), "--out", str(folder), "--sandbox", "off"])


def rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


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
