"""Checking a class: regrades, retries, interruptions and what the machine lacks."""

from dataclasses import replace
from unittest.mock import Mock

import pytest
from classroom import (
    PAYS_TWICE,
    RIGHT,
    command,
    sheet,
)
from processes import is_gone, running, sleeper, until

from handrail.course import catalogue
from handrail.explore import Rule
from handrail.grading import store
from handrail.grading.checking import checker
from handrail.grading.folder import GradingFolder
from handrail.runner.tasks import Limits
from handrail.runner.verdict import Status, Verdict

ADA, BOB = "ada/pay_back.py", "bob/pay_back.py"


def test_a_regrade_runs_only_what_changed(room):
    assert room.grade({ADA: RIGHT, BOB: PAYS_TWICE}).code == 1
    room.edit(room.exercise / "exercise.toml", "points = 4", "points = 8")
    ran = command("grade", "--out", room.out)
    assert "Checked 0" in ran.out and "bob, pay_back: 1 -> 2" in ran.out
    room.edit(room.exercise / "checks.py", "weight=3", "weight=1")
    ran = room.grade()
    assert "Checked 2" in ran.out and "bob, pay_back: 2 -> 4" in ran.out
    assert "ada, pay_back" not in ran.out
    assert "Checked 2" in room.grade(None, "--fresh").out


def test_without_langgraph_nobody_scores_0_for_it(room, monkeypatch):
    monkeypatch.setenv("HANDRAIL_GRAPH_PYTHON", str(room.root / "no python"))
    room.edit(room.exercise / "exercise.toml", 'needs = "core"', 'needs = "graph"')
    full = sheet("Because.")
    assert "LangGraph" in room.grade({ADA: RIGHT, "ada/practice_90.toml": full}).err
    room.fill({"ada": "2"})
    assert room.grade().code == 3
    assert (room.result("ada")["status"], room.result("ada")["score"]) == ("blocked", None)
    (row,) = room.gradebook
    assert (row["core"], row["framework"], row["total"]) == ("4", "blocked", "blocked")


def test_checks_that_fail_their_own_solution_blame_nobody(room):
    room.edit(room.exercise / "checks.py", "import partial", "import nothing_of_the_kind")
    warning = room.grade({ADA: RIGHT}).err
    assert "its own solution does not pass" in warning and "verify pay_back --course" in warning
    assert room.column("pay_back") == {"ada": "blocked"}


def test_a_timeout_is_tried_again_with_more_time(room, monkeypatch):
    real, walls = checker.RunnerPool._run_one, []

    def stalls_once(self, check):
        walls.append(check.limits.wall)
        return (
            real(self, check)
            if walls[1:]
            else Verdict(Status.TIMEOUT, "took too long", retryable=True)
        )

    monkeypatch.setattr(checker.RunnerPool, "_run_one", stalls_once)
    room.grade({ADA: RIGHT})
    assert (room.column("pay_back"), walls) == ({"ada": "4"}, [15, 30])


def test_a_garbled_verdict_costs_only_its_sender(room, monkeypatch):
    real, rule = checker.RunnerPool._run_one, Rule("a", "", weight="heavy")
    garbled = Verdict(Status.FAILED, "", 1, 1, (), (rule,), ("a",), True)
    monkeypatch.setattr(
        checker.RunnerPool,
        "_run_one",
        lambda self, c: garbled if b"new_key" in c.source else real(self, c),
    )
    room.grade({ADA: PAYS_TWICE, BOB: RIGHT})
    assert [room.result(name)["status"] for name in ("ada", "bob")] == ["pending", "passed"]


def test_code_that_sleeps_for_ever_times_out_alone(room, monkeypatch):
    monkeypatch.setattr(catalogue, "CORE_LIMITS", Limits(cpu=2, wall=1, total=30))
    room.grade({ADA: "import time\ntime.sleep(9999)", BOB: RIGHT})
    assert [room.result(name)["status"] for name in ("ada", "bob")] == ["timeout", "passed"]


def test_ctrl_c_keeps_what_was_checked(room, monkeypatch):
    real, allowed = store.encode_verdict, iter(range(2))

    def interrupted(verdict):
        if next(allowed, None) is None:
            raise KeyboardInterrupt
        return real(verdict)

    with monkeypatch.context() as patch:
        patch.setattr(store, "encode_verdict", interrupted)
        ran = room.grade({f"{n}/pay_back.py": f"{RIGHT}# {n}" for n in range(5)})
    assert ran.code == 130 and "run the same command" in ran.err
    with GradingFolder(room.out) as folder:
        cells = sorted(report.results[0].cell for report in folder.reports())
    assert cells == ["4", "4", "pending", "pending", "pending"]
    assert "Checked 3" in room.grade().out


def test_without_bubblewrap_it_says_so_or_refuses(room, monkeypatch):
    monkeypatch.setenv("PATH", str(room.root))
    assert "No sandbox" in room.grade({ADA: RIGHT}).err
    assert room.column("pay_back") == {"ada": "4"}
    assert room.grade(None, "--sandbox", "require").code == 2


@pytest.mark.parametrize(("retryable", "score"), [(True, "4"), (False, "0")])
def test_a_retry_is_decided_by_the_verdict_s_field_and_not_by_its_words(
    room, monkeypatch, retryable, score
):
    words = "lost" if retryable else "your code's process was killed by signal 9"
    real, first = checker.RunnerPool._run_one, [Verdict(Status.ERROR, words, retryable=retryable)]
    monkeypatch.setattr(
        checker.RunnerPool, "_run_one", lambda *a: first.pop() if first else real(*a)
    )
    room.grade({ADA: RIGHT})
    assert room.column("pay_back") == {"ada": score}


def test_a_second_ctrl_c_leaves_no_check_running(room, monkeypatch):
    exercise, pids = catalogue.load_course([room.course]).exercise("pay_back"), room.root / "pids"
    waits = replace(exercise.check(sleeper(pids).encode()), limits=Limits(600, 600, 600))
    pool = checker.RunnerPool(None, jobs=2)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt), pool:
        next(pool.run([("waits", waits), ("right", exercise.check(RIGHT.encode()))]))
        child, _ = running(pids)
        patch.setattr(checker.Runner, "close", Mock(side_effect=KeyboardInterrupt))
    try:
        assert until(lambda: is_gone(child))
    finally:
        pool.__exit__()
