"""Grading into one folder through a term: later downloads, late work and locks."""

import sqlite3
from contextlib import closing

import pytest
from classroom import (
    PAYS_TWICE,
    RIGHT,
    read_csv,
    sheet,
    write,
)

import handrail.grading
from handrail.grading.folder import GradingFolder

ADA, BOB = "ada/pay_back.py", "bob/pay_back.py"


def test_a_name_is_suggested_only_for_a_near_miss(room):
    room.grade({"ada/conftest.py": "", "bob/payback.py": "", "cy/pay_back.ipynb": ""})
    suggested = {name: "Did you mean" in note for name, note in room.column("notes").items()}
    assert suggested == {"ada": False, "bob": True, "cy": True}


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


def test_another_course_version_is_reported(room):
    ran = room.grade({ADA: RIGHT, "ada/handrail.toml": 'format = 1\ncourse = "0.0.9"'})
    assert "Written for course version 0.0.9" in ran.out
    assert room.learners[0]["course"] == "0.0.9"


def test_a_folder_that_is_not_ours_is_newer_or_is_in_use(room):
    write(room.out, {"gradebook.csv": "mine"})
    assert "a gradebook.csv of its own" in room.grade({ADA: RIGHT}).err
    (room.out / "gradebook.csv").unlink()
    with GradingFolder(room.out, create=True) as folder, folder.locked():
        assert "another command" in room.grade().err
    with closing(sqlite3.connect(room.out / ".handrail/grading.sqlite")) as database:
        database.execute("PRAGMA user_version = 99")
    assert "format 99, from a newer Handrail" in room.grade().err


def test_a_damaged_lock_file_is_named_with_its_cure(room):
    room.grade({ADA: RIGHT})
    before = room.gradebook
    lock = room.out / ".handrail/lock"
    lock.write_bytes(b"not a database" * 99)
    assert f"cannot lock {lock}: file is not a database. It holds no data" in room.grade().err
    lock.unlink()
    assert "cannot lock" not in room.grade().err
    assert room.gradebook == before


def test_a_program_grades_a_class_through_the_public_names(room):
    write(room.inbox, {ADA: RIGHT, BOB: PAYS_TWICE})
    with pytest.warns(UserWarning, match="No sandbox"):
        outcome = handrail.grading.grade_class(
            room.inbox, room.out, courses=[room.course], only=["pay_back"], sandbox="off"
        )
    assert (outcome.checked, outcome.summary.mean("pay_back")) == (2, 2.5)
    assert room.column("total") == {"ada": "4", "bob": "1"}
    names = handrail.grading.__all__
    assert [getattr(handrail.grading, name).__name__ for name in names] == names
