"""Scores, and a term's routine: later downloads, adjustments, regrades, rosters."""

import html
import sqlite3
from contextlib import closing

import pytest
from classroom import (
    DOES_NOTHING,
    HEAD,
    PAYS_TWICE,
    RIGHT,
    Classroom,
    command,
    read_csv,
    sheet,
    write,
    zipped,
)

from handrail.course import catalogue
from handrail.explore import Rule, Story
from handrail.grading import batch, store
from handrail.grading.credit import partial_credit
from handrail.grading.folder import GradingFolder
from handrail.runner.tasks import Limits
from handrail.runner.verdict import Status, Verdict

ADA, BOB = "ada/pay_back.py", "bob/pay_back.py"
A, B, C = Rule("a", "", weight=1), Rule("b", "", weight=2), Rule("c", "", weight=3)


@pytest.fixture
def room(tmp_path):
    return Classroom(tmp_path)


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
    sources, run = [], batch.Runner.run
    monkeypatch.setattr(batch.Runner, "run", lambda *a: sources.append(a[1].source) or run(*a))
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
    with GradingFolder(room.out) as folder:
        folder.store.run("DELETE FROM verdicts WHERE digest = ?", store.STARTER)
    command("export", "junit", room.out)
    assert room.column("pay_back") == {"ada": "pending"}
    assert "pending -> 1" in room.grade().out
    write(room.exercise, {"starter.py": PAYS_TWICE + "# to repair\n"})
    assert "1 -> 0" in room.grade().out
    command("export", "junit", room.out)
    assert [row["after"] for row in read_csv(room.out / "changes.csv")] == ["0"]


def test_feedback_shows_each_question_that_lost_points_with_its_options(room):
    room.grade({"ada/practice_90.toml": 'how_many_payments = 2\nwhich_key = ""\n'})
    page = html.unescape(room.feedback("ada"))
    for question in catalogue.load_course([room.course]).find("practice_90").questions:
        assert question.ask in page
        assert all(f"{letter}) {text}" in page for letter, text in question.options)


@pytest.mark.parametrize(("second", "their_score"), [("Sam Lee", ""), ("Ann Other", "0")])
def test_naming_a_zip_by_the_id_settles_whose_it_is(room, second, their_score):
    given = write(room.root, {"r.csv": f"Student,ID\nSam Lee,1\n{second},2\n"}) / "r.csv"
    marker = 'format = 1\nlearner = "Sam Lee"\nsubmitted = "today"\n'
    sent = {"a.zip": RIGHT, "b.zip": DOES_NOTHING}
    zips = {name: zipped({"handrail.toml": marker, "pay_back.py": sent[name]}) for name in sent}
    assert "by the id" in room.grade(zips, "--roster", given).out
    assert room.column("total", by="id")["1"] == "pending"
    (room.inbox / "a.zip").rename(room.inbox / "1.zip")
    room.grade()
    command("export", "canvas", room.out, "--into", given)
    assert [row["Handrail"] for row in read_csv(room.out / "canvas.csv")] == ["4", their_score]


def test_the_summary_counts_a_rule_among_those_whose_code_ran(room):
    ran = room.grade({ADA: PAYS_TWICE, BOB: RIGHT, "cy/pay_back.py": "def ("})
    assert "pay_back, once: 1 of 2" in ran.out


def test_a_name_is_suggested_only_for_a_near_miss(room):
    room.grade({"ada/conftest.py": "", "bob/payback.py": "", "cy/pay_back.ipynb": ""})
    suggested = {name: "Did you mean" in note for name, note in room.column("notes").items()}
    assert suggested == {"ada": False, "bob": True, "cy": True}


def test_a_roster_that_is_no_csv_file_is_refused_with_the_next_step(room):
    roster = room.root / "roster.xlsx"
    assert "Name a CSV file" in room.grade({ADA: RIGHT}, "--roster", roster).err
    roster.write_bytes(zipped({"xl/workbook.xml": ""}))
    assert "is a workbook" in room.grade(None, "--roster", roster).err


def test_a_later_download_merges_and_an_older_one_undoes_nothing(room):
    first = {"ada_1_10_pay_back.py": PAYS_TWICE, "ada_1_11_practice_90.toml": sheet()}
    room.download(first | {"bob_2_12_pay_back.py": RIGHT + "# bob"})
    ran = room.download({"ada_LATE_1_20_pay_back-1.py": RIGHT})
    assert "ada (1), pay_back: 1 -> 4" in ran.out
    assert "Checked 1 new or changed file." in ran.out
    assert read_csv(room.out / "changes.csv")[0]["after"] == "4"
    assert "Left out 1" in room.download(first).err
    assert room.column("total") == {"ada": "6", "bob": "4"}
    assert room.column("late") == {"ada": "late", "bob": ""}


def test_late_marks_only_what_changed_and_lasts(room):
    room.grade({ADA: PAYS_TWICE, BOB: RIGHT})
    room.grade({ADA: RIGHT}, "--late")
    room.grade()
    assert room.column("late") == {"ada": "late", "bob": ""}
    room.grade(None, "--no-late")
    assert room.column("late") == {"ada": "", "bob": ""}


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


@pytest.mark.parametrize(
    "roster",
    [
        "name,id\nJosé Peña,7\nAda King,8\n",
        "\ufeffTerm 2;;\r\n;;\r\nNAME ; Id ;\r\nJosé Peña;7;\r\n;;\r\nAda King;8,0;\r\n",
        "Last name\tFirst name\tID number\nPeña\tJosé\t7\nKing\tAda\t8\n",
        "Student,ID\n    Points Possible,\nJose\u0301 Pen\u0303a,7\nAda King,8\n",
        "Identifier,Full name\nParticipant 7,José Peña\nParticipant 8,Ada King\n",
    ],
)
def test_rosters_as_people_save_them(room, roster):
    path = write(room.root, {"roster.csv": roster}) / "roster.csv"
    room.grade({"pena_jose/practice_90.toml": sheet()}, "--roster", path, "--sandbox", "off")
    rows = [(row["name"], row["id"], row["total"]) for row in room.gradebook]
    assert rows == [("Ada King", "8", "0"), ("José Peña", "7", "2")]


@pytest.mark.parametrize(
    ("roster", "message"),
    [
        ("name\nJosé\n".encode("cp1252"), "CSV UTF-8"),
        ("Ada,1\nBob,2\n", "no header row"),
        ("name,id\nAda,1\nBob,1\n", "has the id 1 too"),
        ("name,id\nAda,1.23E+11\n", "rounded the id"),
        ('name,id\n"Ada,1\nBob,2\n', "quotation mark"),
        ("name\n", "names nobody"),
    ],
)
def test_a_roster_that_is_ambiguous_says_why(room, roster, message):
    ran = room.grade({ADA: RIGHT}, "--roster", write(room.root, {"r.csv": roster}) / "r.csv")
    assert ran.code == 2 and message in ran.err


def test_namesakes_on_a_roster_are_never_guessed(room):
    path = write(room.root, {"r.csv": "name,id\nSam Lee,1\nSam Lee,2\n"}) / "r.csv"
    ran = room.grade({"sam lee/pay_back.py": RIGHT}, "--roster", path)
    assert room.column("pay_back", by="id") == {"": "4", "1": "pending", "2": "pending"}
    assert "It may be sam lee" in ran.out


def test_another_course_version_is_reported(room):
    ran = room.grade({ADA: RIGHT, "ada/handrail.toml": 'format = 1\ncourse = "0.0.9"'})
    assert "Written for course version 0.0.9" in ran.out
    assert room.learners[0]["course"] == "0.0.9"


def test_without_langgraph_nobody_scores_0_for_it(room, monkeypatch):
    monkeypatch.setenv("AABHA_GRAPH_PYTHON", str(room.root / "no python"))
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
    assert "its own solution does not pass" in room.grade({ADA: RIGHT}).err
    assert room.column("pay_back") == {"ada": "blocked"}


def test_a_timeout_is_tried_again_with_more_time(room, monkeypatch):
    real, walls = batch.Batch._one, []

    def stalls_once(self, check):
        walls.append(check.limits.wall)
        return real(self, check) if walls[1:] else Verdict(Status.TIMEOUT, "took too long")

    monkeypatch.setattr(batch.Batch, "_one", stalls_once)
    room.grade({ADA: RIGHT})
    assert (room.column("pay_back"), walls) == ({"ada": "4"}, [15, 30])


def test_a_garbled_verdict_costs_only_its_sender(room, monkeypatch):
    real, rule = batch.Batch._one, Rule("a", "", weight="heavy")
    garbled = Verdict(Status.FAILED, "", 1, 1, (), (rule,), ("a",), True)
    monkeypatch.setattr(
        batch.Batch, "_one", lambda self, c: garbled if b"new_key" in c.source else real(self, c)
    )
    room.grade({ADA: PAYS_TWICE, BOB: RIGHT})
    assert [room.result(name)["status"] for name in ("ada", "bob")] == ["error", "passed"]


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


def test_feedback_has_the_story_and_nothing_that_is_not_the_learner_s(room):
    wrong = 'which_key = "a"\nwhy_not_a_flag = "my words"'
    room.grade({ADA: PAYS_TWICE, "ada/practice_90.toml": wrong, "zebedee/pay_back.py": RIGHT})
    page = html.unescape(room.feedback("ada"))
    assert "the process crashes after the bank pays" in page and "my words" in page
    for secret in ("bank.pay(order", "world.require", "zebedee", "Only the order", "no trace"):
        assert secret not in page
    summary = (room.out / "summary.html").read_text(encoding="utf-8")
    assert "<code>once</code>" in summary and "1 of 2" in summary and "which_key" in summary


def test_a_learner_s_text_stays_text(room):
    name = "=1+1 <b onclick=x>\x1b[2J"
    raises = HEAD + "raise ValueError('<script>\\ud800\\x1b[2J')"
    files = {"pay_back.py": raises, "practice_90.toml": sheet("@SUM(A1)<script>"), "\x1b[1m.c": ""}
    ran = room.grade({f"{name}/{path}": content for path, content in files.items()})
    assert "\x1b" not in ran.out + ran.err
    assert room.gradebook[0]["name"].startswith("'=1+1")
    assert read_csv(room.out / "marking.csv")[0]["answer"] == "'@SUM(A1)<script>"
    for page in (room.feedback(name), (room.out / "summary.html").read_text(encoding="utf-8")):
        assert "<script>" not in page and "<b onclick" not in page


def test_a_folder_that_is_not_ours_is_newer_or_is_in_use(room):
    write(room.out, {"gradebook.csv": "mine"})
    assert "a gradebook.csv of its own" in room.grade({ADA: RIGHT}).err
    (room.out / "gradebook.csv").unlink()
    with GradingFolder(room.out, create=True) as folder, folder.locked():
        assert "another command" in room.grade().err
    with closing(sqlite3.connect(room.out / ".handrail/grading.sqlite")) as database:
        database.execute("PRAGMA user_version = 2")
    assert "format 2, from a newer Handrail" in room.grade().err


def test_a_damaged_lock_file_is_named_with_its_cure(room):
    room.grade({ADA: RIGHT})
    before = room.gradebook
    lock = room.out / ".handrail/lock"
    lock.write_bytes(b"not a database" * 99)
    assert f"cannot lock {lock}: file is not a database. It holds no data" in room.grade().err
    lock.unlink()
    assert "cannot lock" not in room.grade().err
    assert room.gradebook == before
