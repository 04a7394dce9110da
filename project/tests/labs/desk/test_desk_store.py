"""A desk's Engine store, damaged in every place; and the desk's steps that need no LangGraph."""

import json
import sqlite3
from contextlib import closing

import pytest

from handrail.engine import QUESTION, Engine, Store, decision_for, drive
from handrail.labs.desk import STORE, DeskError, open_desk


@pytest.fixture
def folder(tmp_path):
    """A desk with a finished run, and one whose deadline passed in 1970."""
    folder = tmp_path / "desk"
    folder.mkdir()
    with Store(folder / STORE) as store:
        engine = Engine(store=store)
        engine.start("waiting", "Is there a lift?\nphase     FINALIZED\x1b[2J")
        drive(engine, "waiting", lambda request: "not a decision")
        engine.start("done", QUESTION)
        engine.clock.advance(1)
        drive(engine, "done", decision_for)
    return folder


def contents(folder):
    with open_desk(folder) as desk:
        engine = desk.engine
        return [(engine.load(run), engine.history(run)) for run in engine.store.run_ids()]


def assert_refused(folder, words):
    before = (folder / STORE).read_bytes()
    with pytest.raises(DeskError, match=words) as refusal, open_desk(folder, create=True):
        pass
    assert str(folder / STORE) in str(refusal.value)
    assert (folder / STORE).read_bytes() == before


def test_a_changed_byte_is_refused_or_held_no_data(folder):
    path, truth = folder / STORE, contents(folder)
    sound = path.read_bytes()
    places = [*range(120), *(at for at in range(120, len(sound)) if sound[at] and at % 7 == 0)]
    refused = 0
    for at in places:
        damaged = bytearray(sound)
        damaged[at] ^= 0x81 if at % 2 else 0x01
        path.write_bytes(damaged)
        try:
            assert contents(folder) == truth, f"byte {at} was misread"
        except DeskError:
            refused += 1
        assert path.read_bytes() == damaged, f"the file was written after byte {at} changed"
    assert refused > len(places) / 2


def test_the_loss_of_any_page_is_refused(folder):
    sound = (folder / STORE).read_bytes()
    for start in range(0, len(sound), 4096):
        (folder / STORE).write_bytes(sound[:start] + bytes(4096) + sound[start + 4096 :])
        assert_refused(folder, "Engine store")


@pytest.mark.parametrize("keep", [0, 1, 50, 4096, 10_000, -1])
def test_a_store_cut_short_is_refused(folder, keep):
    (folder / STORE).write_bytes((folder / STORE).read_bytes()[:keep])
    assert_refused(folder, "Engine store")


@pytest.mark.parametrize(
    ("sql", "words"),
    [
        (
            "PRAGMA user_version = 2",
            r"it has format 2, from a newer Handrail\. Upgrade to open it\.\n",
        ),
        ("PRAGMA user_version = 0", "damaged"),
        ("PRAGMA application_id = 7", "other program"),
        ("UPDATE jobs SET body = replace(body, '10:00', '11:00')", "checksum"),
        ("UPDATE jobs SET version = 1", "filed wrongly"),
        ("DELETE FROM events WHERE id = 3", "history of 'waiting'"),
        ("DELETE FROM jobs WHERE run_id = 'done'", "no job"),
        ("DROP TABLE events", "tables"),
    ],
)
def test_a_store_that_sqlite_finds_sound_may_be_refused(folder, sql, words):
    with closing(sqlite3.connect(folder / STORE, isolation_level=None)) as db:
        db.execute(sql)
    assert_refused(folder, words)


def test_checkpoints_without_a_store_are_no_new_desk(folder):
    (folder / STORE).rename(folder / "checkpoints.sqlite")
    with pytest.raises(DeskError, match="is missing"), open_desk(folder, create=True):
        pass
    assert not (folder / STORE).exists()


def test_reading_needs_only_a_bare_python(folder, handrail):
    def read(*step):
        return json.loads(handrail("desk", *step, "--json", flags=["-S"]).stdout)

    assert [(job["run_id"], job["overdue"]) for job in read("list")] == [("waiting", True)]
    assert len(read("list", "--all")) == 2
    assert read("show", "done")["receipt"]["reviewer"] == "curator"
    assert read("history", "done")[-1]["kind"] == "finalized"


def test_a_question_cannot_pass_for_the_desks_own_words(folder, handrail):
    shown = handrail("desk", "show", "waiting").stdout
    assert "\x1b" not in shown
    assert [line for line in shown.splitlines() if line.startswith("phase")] == [
        "phase     REVIEW, but the deadline has passed"
    ]


@pytest.mark.parametrize(
    ("step", "words"),
    [
        (["show", "ghost"], "there is no run 'ghost'"),
        (["show", "done", "--dir", "elsewhere"], "no desk in elsewhere"),
        (["list", "--dir", "desk/engine.sqlite"], "is a file"),
        (["approve", "done"], "--revision"),
        (["ask", "Why?", "--deadline", "0"], "whole seconds"),
        ([], "name a step"),
    ],
)
def test_wrong_use_is_explained(folder, handrail, step, words):
    done = handrail("desk", *step)
    assert (done.returncode, words in done.stderr) == (2, True), done.stderr
    assert not (folder.parent / "elsewhere").exists()


def test_without_langgraph_both_labs_are_blocked(folder, handrail):
    missing = {"HANDRAIL_GRAPH_PYTHON": "no-such-python"}
    assert handrail("desk", "ask", "Why?", env=missing).returncode == 3
    assert handrail("conform", __file__, env=missing).returncode == 3
