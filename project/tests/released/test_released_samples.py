"""What release 0.1.0 stored opens whole, and work goes on from it. README.md lists the samples.

What needs LangGraph is in framework_tests/test_released_samples.py.
"""

import json
import shutil
import tomllib
import zipfile
from contextlib import closing
from dataclasses import asdict

import pytest
from released.stored import (
    assert_nothing_lost,
    differences,
    read_csv,
    read_json,
    run,
    run_json,
    unpack,
)

from handrail.engine import Engine, ManualClock, Phase, Store, decision_for, drive
from handrail.grading.folder import GradingFolder
from handrail.grading.history import merge_again
from handrail.labs.model import Recording

ADAS_ANSWER = 'It can crash before the "flag" is saved.\nThen it pays again, and the café loses 40.'
QUESTION = "practice_20/why_not_a_flag"
SUBMISSION = "handrail-ada-lovelace.zip"
GRADE = ("grade", "--out", "week3", "--sandbox", "off", "--jobs", 1)


def contents(folder, *patterns):
    paths = [path for pattern in patterns for path in folder.glob(pattern) if path.is_file()]
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


# An instructor's course


def test_an_instructor_s_course_still_verifies(tmp_path):
    unpack(tmp_path, "course")
    assert "3 of 3 verified" in run(tmp_path, "verify", "--course", "mine", "--module", 20)


def test_its_whole_file_mistakes_are_really_run(tmp_path):
    unpack(tmp_path, "course")
    mistake = tmp_path / "mine/20-refunds/pay_back/mistakes/new_key.py"
    mistake.write_bytes(mistake.read_bytes().replace(b"Caught by: once", b"Caught by: paid"))
    assert "new_key" in run(tmp_path, "verify", "pay_back", "--course", "mine", code=1)


def test_a_handout_checks_code_and_leaves_answers_pending(tmp_path):
    unpack(tmp_path, "course", "workspace")
    run(tmp_path, "start", "grace", "--course", "handout", "--no-watch")
    module = tmp_path / "grace/20-refunds"
    shutil.copy(tmp_path / "mine/20-refunds/pay_back/solution.py", module / "pay_back.py")
    shutil.copy(tmp_path / "ada/20-refunds/practice_20.toml", module)
    code, sheet = run_json(module, "check", "--module", 20)["results"]
    assert code["status"] == "passed"
    assert [question["status"] for question in sheet["questions"]] == ["pending"] * 3


# A workspace, with its progress and its sheets

STATUSES = {
    "refund_table": "passed",
    "parcel_stays_final": "untouched",
    "catch_broken_loans": "untouched",
    "newsletter_step": "failed",
    "deploy_driver": "pending",
    "pay_back": "failed",
    "practice_20": "pending",
}


@pytest.fixture
def workspace(tmp_path):
    unpack(tmp_path, "course", "workspace")
    return tmp_path / "ada"


def statuses(workspace):
    entries = {entry["name"]: entry for entry in run_json(workspace, "list")}
    assert entries["deploy_driver"]["checked"] is False
    return {name: entries[name]["status"] for name in STATUSES}


def test_progress_keeps_results_lessons_and_hints(workspace):
    assert statuses(workspace) == STATUSES
    assert "lesson read" in run(workspace, "list", "--module", 1)
    assert "lesson read" not in run(workspace, "list", "--module", 20)
    # Two hints were shown already, so the next one is the last.
    assert "Use the order as the key" in run(workspace, "hint", "pay_back")
    progress = read_json(workspace / ".handrail/progress.json")
    assert progress["hints"] == {"pay_back": 3, "newsletter_step": 1}


def test_start_touches_no_work_and_loses_no_note(workspace):
    work = ("*/*.py", "*/practice_*.toml", ".handrail/copies/*")
    before = contents(workspace, *work)
    assert len(before) == 10
    run(workspace, "start", ".", "--no-watch")
    after = contents(workspace, *work)
    assert {name: after.get(name) for name in before} == before
    assert "02-proposals/read_booking.py" in after
    assert b"My note: a final phase has no row." in after[".handrail/copies/lesson_01.md.1"]
    assert statuses(workspace) == STATUSES
    settings = tomllib.loads((workspace / "handrail.toml").read_text(encoding="utf-8"))
    assert settings["learner"] == "Ada Lovelace"


def test_every_starter_and_blank_sheet_is_still_untouched(tmp_path):
    """Editing a starter must not turn each learner's copy of the old one into work they began."""
    unpack(tmp_path, "blank-workspace")
    paths = contents(tmp_path / "blank", "*/*.py", "*/practice_*.toml")
    assert len(paths) == 61 + 13
    today = {entry["path"]: entry["status"] for entry in run_json(tmp_path / "blank", "list")}
    assert_nothing_lost(differences(dict.fromkeys(paths, "untouched"), today))


def test_a_learner_goes_on_to_pass_and_to_submit(workspace, tmp_path):
    (failed,) = run_json(workspace, "check", "pay_back", code=1)["results"]
    assert (failed["status"], failed["rule"]) == ("failed", "once")
    solution = (tmp_path / "mine/20-refunds/pay_back/solution.py").read_bytes()
    (workspace / "20-refunds/pay_back.py").write_bytes(solution)
    run(workspace, "check", "pay_back", "refund_table")
    assert statuses(workspace) == STATUSES | {"pay_back": "passed"}
    run(workspace, "submit", "--module", 20)
    with zipfile.ZipFile(workspace / SUBMISSION) as submission:
        assert submission.read("20-refunds/pay_back.py") == solution


def test_sheets_keep_every_kind_of_answer(workspace):
    sheets = ("practice_01", "practice_07", "practice_20")
    results = run_json(workspace, "check", *sheets, code=1)["results"]
    questions = {each["id"]: each for sheet in results for each in sheet["questions"]}
    expected = {
        "final_phases": "passed",
        "forbidden_pairs": "passed",
        "late_plan": "passed",
        "shared_list": "passed",
        "first_step_after_restart": "passed",
        "why_an_allow_list": "pending",
        "framework_run": "passed",
        "which_key": "passed",
        "how_many_payments": "passed",
        "why_not_a_flag": "pending",
    }
    assert {name: questions[name]["status"] for name in expected} == expected
    assert questions["why_not_a_flag"]["answer"].strip() == ADAS_ANSWER
    assert "1.2.16" in questions["framework_run"]["answer"]


# A submission and a grading folder


def test_a_submission_is_graded_under_its_learner_s_name(tmp_path):
    unpack(tmp_path, "course", "submission")
    assignment = ("--course", "mine", "--module", 20, "--only", "refund_table")
    run(tmp_path, "grade", SUBMISSION, *GRADE[1:], *assignment, code=1)
    (ada,) = read_json(tmp_path / "week3/results.json")["learners"]
    assert (ada["name"], ada["course"]) == ("Ada Lovelace", "0.1.0")
    assert [(each["name"], each["status"], each["so_far"]) for each in ada["results"]] == [
        ("refund_table", "passed", 3),
        ("pay_back", "failed", 1),
        ("practice_20", "pending", 2),
    ]
    (row,) = read_csv(tmp_path / "week3/marking.csv")
    assert row["answer"] == ADAS_ANSWER


# Emmy's mark was typed into marking.csv after the last run, so the first command takes it in.
GRADEBOOK = {
    # late, refund_table, pay_back, practice_20, total, total_max
    "Ada Lovelace": ["", "3", "1", "3.5", "7.5", "11"],
    "Alan Turing": ["", "0", "2.5", "pending", "pending", "11"],
    "Emmy Noether": ["", "0", "0", "4", "4", "11"],
    "Grace Hopper": ["late", "excused", "4", "2", "6", "8"],
    "Kurt Gödel": ["", "0", "0", "0", "0", "11"],
    "Sophie Germain": ["", "0", "0", "pending", "pending", "11"],
}
MARKS = {
    # mark, comment, whether it is flagged
    "Ada Lovelace": ("1.5", "Say where the flag is kept.", False),
    "Alan Turing": ("", "No.\nPartly.", True),
    "Emmy Noether": ("2", "Complete.", False),
    "Grace Hopper": ("1", "And then?", False),
    "Sophie Germain": ("", "", False),
}


@pytest.fixture
def graded(tmp_path):
    unpack(tmp_path, "course", "grading")
    return tmp_path / "week3"


def gradebook(graded):
    columns = ("late", "refund_table", "pay_back", "practice_20", "total", "total_max")
    rows = read_csv(graded / "gradebook.csv")
    return {row["name"]: [row[column] for column in columns] for row in rows}


def marks(graded):
    rows = read_csv(graded / "marking.csv")
    return {row["name"]: (row["mark"], row["comment"], bool(row["flag"])) for row in rows}


@pytest.mark.parametrize(
    ("command", "code"),
    [(("export", "junit", "week3"), 0), ((*GRADE, "--fresh"), 1)],
    ids=["from the stored verdicts", "after a regrade"],
)
def test_a_grading_folder_keeps_its_scores_marks_and_adjustments(graded, command, code):
    released = read_json(graded / "results.json")["learners"]
    columns = {name: set(read_csv(graded / name)[0]) for name in ("gradebook.csv", "marking.csv")}
    adjustments = (graded / "adjustments.csv").read_bytes()
    for output in ("gradebook.csv", "results.json"):
        (graded / output).unlink()
    run(graded.parent, *command, code=code)

    assert gradebook(graded) == GRADEBOOK
    assert marks(graded) == MARKS
    assert (graded / "adjustments.csv").read_bytes() == adjustments
    for name, had in columns.items():
        assert had - set(read_csv(graded / name)[0]) == set()
    today = read_json(graded / "results.json")["learners"]
    assert "Appeal upheld" in (graded / today[1]["feedback"]).read_text(encoding="utf-8")
    # Emmy's results have changed with her mark, and sentences may be reworded.
    del released[2], today[2]
    assert_nothing_lost(differences(released, today, ignoring=("message", "notes", "flag")))


def test_a_grading_folder_s_work_becomes_its_first_download(graded):
    def work(store):
        return [(sender, store.files(sender.key)) for sender in store.senders()]

    with GradingFolder(graded) as folder:
        released = work(folder.store)
        assert len(released) == 5
        assert [download.number for download in folder.store.downloads()] == [1]
        merge_again(folder.store, folder.store.learners_in(1))
        assert work(folder.store) == released


def test_a_released_folder_takes_back_a_download_and_returns_feedback(graded):
    with zipfile.ZipFile(graded.parent / "wrong.zip", "w") as wrong:
        wrong.writestr("lovelaceada_1021_99999_practice_20.toml", 'why_not_a_flag = "Other."')
    run(graded.parent, "grade", "wrong.zip", *GRADE[1:], code=1)
    assert gradebook(graded) != GRADEBOOK
    run(graded.parent, *GRADE, "--withdraw", 2, code=1)
    assert (gradebook(graded), marks(graded)) == (GRADEBOOK, MARKS)
    run(graded.parent, "export", "feedback", "week3")
    with zipfile.ZipFile(graded / "feedback.zip") as feedback:
        ids = sorted(name.split("_")[1] for name in feedback.namelist())
    assert ids == ["1021", "1022", "1023", "1024", "1026"]


def test_an_assistant_s_sheet_from_the_release_is_merged(graded):
    run(graded.parent, *GRADE, "--marks", "assistant.csv", code=1)
    assert marks(graded) == MARKS | {"Sophie Germain": ("0.5", "And before that?", False)}
    changes = read_csv(graded / "changes.csv")
    assert [(row["learner"], row["exercise"], row["before"], row["after"]) for row in changes] == [
        ("Emmy Noether (1024)", "practice_20", "pending", "4"),
        ("Sophie Germain (1026)", "practice_20", "pending", "2.5"),
    ]


def test_a_program_reads_the_folder_and_settles_a_conflict(graded):
    with GradingFolder(graded) as folder:
        ada, *_ = folder.reports()
        assert (ada.learner.name, ada.total().cell) == ("Ada Lovelace", "7.5")
        assert "bank.new_key()" in folder.source(ada.results[1])
        assert list(folder.questions) == [QUESTION]
        answers = {learner.key: answer for learner, answer in folder.answers(QUESTION)}
        assert (answers["canvas:1021"].text, answers["canvas:1021"].score) == (ADAS_ANSWER, 1.5)
        assert answers["canvas:1022"].mark.ticked == (0,)
        assert answers["canvas:1023"].score is None
        folder.mark("canvas:1023", QUESTION, 0, "See the lesson.")
    run(graded.parent, "export", "canvas", "week3")
    assert marks(graded) == MARKS | {"Alan Turing": ("0", "See the lesson.", False)}
    assert gradebook(graded)["Alan Turing"] == ["", "0", "2.5", "1", "3.5", "11"]


# The Engine's store, and the desk's


@pytest.fixture
def engine(tmp_path):
    unpack(tmp_path, "engine")
    with closing(Store(tmp_path / "engine.sqlite")) as store:
        yield Engine(store=store, clock=ManualClock(6))


def test_an_engine_store_keeps_every_job_and_event(engine, tmp_path):
    released = read_json(tmp_path / "engine-as-read.json")
    assert {run["job"]["phase"] for run in released.values()} == set(Phase)
    today = {
        run_id: {"job": engine.load(run_id), "history": engine.history(run_id)}
        for run_id in released
    }
    assert_nothing_lost(differences(released, json.loads(json.dumps(today, default=asdict))))


def test_a_decision_made_under_the_release_is_accepted(engine, tmp_path):
    assert engine.review_request("review")["refused"] == "stale_revision"
    decision = read_json(tmp_path / "decision.json")
    engine.review("review", decision)
    job = engine.finalize("review")
    assert job.draft == "Open from ten, café included."
    assert (job.receipt.revision, job.receipt.digest) == (2, decision["digest"])


@pytest.mark.parametrize(
    ("run_id", "tool_calls"), [("active", 1), ("reserved", 1), ("interrupted", 2), ("approved", 1)]
)
def test_an_unfinished_job_ends_within_what_it_had_spent(engine, run_id, tool_calls):
    before = list(engine.history(run_id))
    job = drive(engine, run_id, decision_for)
    assert (job.phase, job.planner_steps, job.tool_calls) == (Phase.FINALIZED, 2, tool_calls)
    assert list(engine.history(run_id))[: len(before)] == before


def test_a_desk_shows_every_run_and_its_history(tmp_path):
    unpack(tmp_path, "desk")
    released = read_json(tmp_path / "desk-as-read.json")
    jobs = run_json(tmp_path, "desk", "list", "--all")
    assert [(job["run_id"], job["phase"], job["revision"], job["overdue"]) for job in jobs] == [
        ("lift", "REVIEW", 2, False),
        ("killed", "RESERVED", 0, False),
        ("cafe", "FINALIZED", 1, False),
        ("overdue", "REVIEW", 1, True),
    ]
    histories = {name: run_json(tmp_path, "desk", "history", name) for name in released["history"]}
    assert_nothing_lost(differences(released, {"list": jobs, "history": histories}))


# An incident and a recording


def test_an_incident_is_shown_with_its_memories(tmp_path):
    unpack(tmp_path, "incidents")
    incident = run_json(tmp_path, "replay", "show", "moved.json")
    assert (incident["question"], incident["answer"]) == ("Where do I live?", "San Francisco")
    assert (incident["expect"], incident["settings"]) == ("Oakland", {"limit": 2})
    stored = read_json(tmp_path / "moved.json")["store"]
    memories = {memory["key"]: memory["value"] for memory in incident["memories"]}
    assert memories == {item["key"]: item["value"] for item in stored}
    assert memories["m2"]["text"] == "Correction: I live in Oakland."


def test_a_recording_replays_with_its_two_retries(tmp_path):
    unpack(tmp_path, "recording")
    shown = run(tmp_path, "demo", "--replay", "run.json")
    for text in ("When does the cafe close?", "HTTP 429", "It closes at 15:00."):
        assert text in shown
    assert "REVIEW, after 4 planner steps and 1 tool call" in shown
    content = (tmp_path / "run.json").read_bytes()
    written_again = json.loads(Recording.from_json(content).to_json())
    assert_nothing_lost(differences(json.loads(content), written_again, ignoring=["format"]))
