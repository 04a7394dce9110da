"""The feedback pages, the summary and the gradebook."""

import html
import re

import pytest
from classroom import (
    HEAD,
    PAYS_TWICE,
    RIGHT,
    read_csv,
    sheet,
)
from systems import needs_posix

from handrail.course import catalogue

ADA, BOB = "ada/pay_back.py", "bob/pay_back.py"


def test_feedback_shows_each_question_that_lost_points_with_its_options(room):
    room.grade({"ada/practice_90.toml": 'how_many_payments = 2\nwhich_key = ""\n'})
    page = html.unescape(re.sub("</?code>", "`", room.feedback("ada")))
    for question in catalogue.load_course([room.course]).find("practice_90").questions:
        assert question.ask in page
        assert all(f"{letter}) {text}" in page for letter, text in question.options)


def test_a_sheet_or_an_adjusted_score_is_shown_by_its_points(room):
    room.edit(room.module / "practice.toml", 'ask = "', 'ask = "See `<n>`. ')
    files = {f"{name}/practice_90.toml": sheet() for name in ("ada", "bob")}
    room.grade(files | {ADA: PAYS_TWICE, BOB: PAYS_TWICE})
    with (room.out / "adjustments.csv").open("a", encoding="utf-8") as file:
        file.write("ada,pay_back,4,Mended in class\n")
    room.grade()
    outcomes = r'<td><span class="(\w+)">'
    assert re.findall(outcomes, room.feedback("ada")) == ["passed", "partial"]
    assert re.findall(outcomes, room.feedback("bob")) == ["failed", "partial"]
    assert "See <code>&lt;n&gt;</code>." in room.feedback("ada")
    assert "2 partial" in (room.out / "summary.html").read_text(encoding="utf-8")


def test_the_summary_counts_a_rule_among_those_whose_code_ran(room):
    ran = room.grade({ADA: PAYS_TWICE, BOB: RIGHT, "cy/pay_back.py": "def ("})
    assert "pay_back, once: 1 of 2" in ran.out


def test_feedback_has_the_story_and_nothing_that_is_not_the_learner_s(room):
    wrong = 'which_key = "a"\nwhy_not_a_flag = "my words"'
    room.grade({ADA: PAYS_TWICE, "ada/practice_90.toml": wrong, "zebedee/pay_back.py": RIGHT})
    page = html.unescape(room.feedback("ada"))
    assert "the process crashes after the bank pays" in page and "my words" in page
    for secret in ("bank.pay(order", "world.require", "zebedee", "Only the order", "no trace"):
        assert secret not in page
    summary = (room.out / "summary.html").read_text(encoding="utf-8")
    assert "<code>once</code>" in summary and "1 of 2" in summary and "which_key" in summary


@pytest.mark.parametrize(
    ("name", "stray"),
    [
        ("=1+1", "notes.c"),
        pytest.param(
            "=1+1 <b onclick=x>\x1b[2J",
            "\x1b[1m.c",
            marks=needs_posix("file names with < and control characters"),
        ),
    ],
)
def test_a_learner_s_text_stays_text(room, name, stray):
    raises = HEAD + "raise ValueError('<script>\\ud800\\x1b[2J')"
    files = {"pay_back.py": raises, "practice_90.toml": sheet("@SUM(A1)<script>"), stray: ""}
    ran = room.grade({f"{name}/{path}": content for path, content in files.items()})
    assert "\x1b" not in ran.out + ran.err
    assert room.gradebook[0]["name"].startswith("'=1+1")
    assert read_csv(room.out / "marking.csv")[0]["answer"] == "'@SUM(A1)<script>"
    for page in (room.feedback(name), (room.out / "summary.html").read_text(encoding="utf-8")):
        assert "<script>" not in page and "<b onclick" not in page
