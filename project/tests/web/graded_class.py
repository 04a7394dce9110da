"""Three learners graded on the small course, and a client for their instructor's pages."""

import shutil

import pytest
from classroom import read_csv
from small_course import PRACTICE, SOLUTION, program, write_course
from web.visiting import ACCESS, MARKUP, visitor

from handrail.cli.main import main
from handrail.course.catalogue import load_course
from handrail.course.practice import render_sheet, set_answers
from handrail.grading.scoring.marks import answer_digest
from handrail.web.instructor import instructor_app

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
PAGE = f"/marking/{QUESTION}"
COMMON = answer_digest("Two divides it.")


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


def scores(folder):
    return [row["practice_90"] for row in read_csv(folder / "gradebook.csv")]


@pytest.fixture(name="graded", scope="module")
def graded_fixture(tmp_path_factory):
    return make_class(tmp_path_factory.mktemp("class"))


@pytest.fixture(name="folder")
def folder_fixture(graded, tmp_path):
    return shutil.copytree(graded, tmp_path / "graded")


@pytest.fixture(name="client")
def client_fixture(folder):
    with instructor_app(folder, ACCESS) as app:
        yield visitor(app)
