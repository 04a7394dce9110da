"""Partial credit and adjustments."""

import sqlite3
from contextlib import closing

import pytest
from classroom import (
    CHOICES,
    HEAD,
    PAYS_TWICE,
    RIGHT,
    command,
    read_csv,
    write,
)

from handrail.explore import Rule, Story
from handrail.grading import store
from handrail.grading.checking import checker
from handrail.grading.scoring.scorer import partial_credit
from handrail.runner.verdict import Status, Verdict

ADA, BOB = "ada/pay_back.py", "bob/pay_back.py"
A, B, C = Rule("a", "", weight=1), Rule("b", "", weight=2), Rule("c", "", weight=3)


@pytest.mark.parametrize(
    ("broken", "exercised", "benign", "points"),
    [
        ([C], "abc", True, 6),
        ([A], "abc", True, 10),
        ([C], "ac", True, 2),
        ([C], "abc", False, 0),
        ([Rule("no-error", "")], "abc", True, 10.28),
        ([Rule("light", "", weight=0)], "abc", True, 11.99),
    ],
)
def test_credit_is_the_weight_of_rules_tested_and_kept(broken, exercised, benign, points):
    starter = failing([A], benign=False)
    assert partial_credit(12, failing(broken, exercised, benign), starter).score == points


def failing(broken, exercised="abc", benign=True):
    stories = tuple(Story(rule, (), "0") for rule in broken)
    return Verdict(Status.FAILED, "", 1, 1, stories, (A, B, C), tuple(exercised), benign)


@pytest.mark.parametrize(
    ("starter", "broken", "points", "gained", "lost"),
    [
        ([B, C], [B, C], 0, "", ""),
        ([B, C], [B], 6, "c", ""),
        ([B, C], [A, B], 4, "c", "a"),
        ([B, C], [A], 8, "bc", "a"),
        ([A], [C], 0, "a", "c"),
        ([], [C], 0, "", "c"),
        ([B, C], [Rule("no-error", "")], 8.33, "bc", ""),
    ],
)
def test_credit_is_what_was_gained_over_the_starter(starter, broken, points, gained, lost):
    credit = partial_credit(10, failing(broken), failing(starter))
    assert (credit.score, credit.gained, credit.lost) == (points, tuple(gained), tuple(lost))


def test_an_idle_edit_of_a_starter_earns_nothing_and_the_starter_is_checked_once(room, monkeypatch):
    sources, run = [], checker.Runner.run
    monkeypatch.setattr(checker.Runner, "run", lambda *a: sources.append(a[1].source) or run(*a))
    write(room.exercise, {"starter.py": PAYS_TWICE})
    room.grade({ADA: PAYS_TWICE, BOB: PAYS_TWICE + "_x = 1\n", "cy/pay_back.py": RIGHT})
    room.grade({"di/pay_back.py": PAYS_TWICE + "# mine\n"})
    assert room.column("pay_back") == {"ada": "0", "bob": "0", "cy": "4", "di": "0"}
    assert room.result("ada")["status"] == "untouched"
    assert (room.result("bob")["kept"], room.result("bob")["gained"]) == (["paid"], [])
    assert "gained over the starter: none yet" in room.feedback("bob")
    assert len(sources) == 4


def test_partial_credit_waits_for_the_starter_and_follows_it(room):
    room.grade({ADA: PAYS_TWICE})
    with closing(sqlite3.connect(room.out / ".handrail/grading.sqlite")) as database, database:
        database.execute("DELETE FROM verdicts WHERE digest = ?", [store.STARTER])
    command("export", "junit", room.out)
    assert room.column("pay_back") == {"ada": "pending"}
    assert "pending -> 1" in room.grade().out
    write(room.exercise, {"starter.py": PAYS_TWICE + "# to repair\n"})
    assert "1 -> 0" in room.grade().out
    command("export", "junit", room.out)
    assert [row["after"] for row in read_csv(room.out / "changes.csv")] == ["0"]


def test_two_files_wait_for_a_person_unless_the_choice_is_plain(room):
    starter = (room.exercise / "starter.py").read_bytes()
    copy = "pay_back (1).py"
    ran = room.grade({ADA: PAYS_TWICE, f"ada/{copy}": RIGHT, BOB: starter, f"bob/{copy}": RIGHT})
    assert room.column("pay_back") == {"ada": "pending", "bob": "4"}
    assert f"ada/{copy} (4) and {ADA} (1)" in ran.out
    assert f"Graded bob/{copy}, the only one that was edited" in ran.out
    (room.inbox / ADA).unlink()
    room.grade()
    assert room.column("pay_back")["ada"] == "4"


def test_adjustments_override_excuse_and_survive(room):
    room.grade({ADA: PAYS_TWICE, BOB: RIGHT})
    saved = "Week 3\r\n\r\nLearner;Exercise;Score;Reason\r\nADA;Pay_back;2,5;appeal\r\n;;;\r\n"
    saved += "bob;practice_90;Excused;ill\r\n"
    write(room.out, {"adjustments.csv": saved})
    room.grade({ADA: HEAD + "pass"})
    assert room.column("total") == {"ada": "2.5", "bob": "4"}
    assert room.column("total_max") == {"ada": "8", "bob": "4"}
    assert room.column("practice_90")["bob"] == "excused"
    assert "appeal" in room.feedback("ada")
    assert (room.out / "adjustments.csv").read_bytes() == saved.encode()


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("adda,pay_back,1,x", "Did you mean ada?"),
        ("ada,payback,1,x", "Did you mean pay_back?"),
        ("ada,pay_back,40,x", "from 0 to 4"),
        ("ada,pay_back,nan,x", "from 0 to 4"),
        ("ada,pay_back,1,", "no reason"),
        ("ada,pay_back,1,5,appeal", "more cells than the header"),
        ("ada,pay_back,1,x\nada,pay_back,2,x", "an earlier row"),
    ],
)
def test_an_adjustment_that_cannot_be_applied_is_named(room, row, message):
    write(room.out, {"adjustments.csv": f"learner,exercise,score,reason\n{row}\n"})
    ran = room.grade({ADA: RIGHT})
    assert ran.code == 2 and message in ran.err and "adjustments.csv, row" in ran.err


@pytest.mark.parametrize("first", [{"ada/practice_90.toml": 'which_key = "a"'}, {"bob/.keep": ""}])
def test_an_adjustment_is_flagged_when_other_work_follows_it(room, first):
    roster = write(room.root, {"roster.csv": "name,id\nAda,1\nBob,2\n"}) / "roster.csv"
    row, flag = (
        "learner,exercise,score,reason\n1,practice_90,1,{}\n",
        "changed since it was adjusted",
    )
    room.grade(first, "--roster", roster, "--sandbox", "off")
    # The row is typed, and the next command brings the resubmission.
    write(room.out, {"adjustments.csv": row.format("appeal")})
    ran = room.grade({"ada/practice_90.toml": CHOICES}, "--sandbox", "off")
    assert f"{flag}, and would get: 2" in ran.out and room.column("total")["Ada"] == "1"
    assert flag in room.grade(None, "--sandbox", "off").out
    write(room.out, {"adjustments.csv": row.format("resubmitted too late")})
    assert flag not in room.grade(None, "--sandbox", "off").out
