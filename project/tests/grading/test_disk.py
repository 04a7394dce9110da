"""A full or read-only disk is named as such, and costs nothing that was saved."""

import errno
import sqlite3

import pytest
from classroom import command, read_csv, sheet

from handrail.grading.output import publishing


@pytest.fixture
def graded(room):
    room.grade({"ada/practice_90.toml": sheet("Why.")}, "--sandbox", "off")
    room.fill({"ada": "1"})
    return room


def read_only(room, monkeypatch):
    """File permissions would not stop root, so SQLite is told to refuse."""
    connect = sqlite3.connect

    def refusing(path, **options):
        if path.is_relative_to(room.out):
            return connect(f"{path.as_uri()}?mode=ro", uri=True, **options)
        return connect(path, **options)

    monkeypatch.setattr(sqlite3, "connect", refusing)
    return "Make the folder writable"


def full(room, monkeypatch):
    def no_room(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(publishing, "write_rows", no_room)
    return "Free some space"


@pytest.mark.parametrize("fault", [read_only, full])
def test_grading_says_what_to_do_and_an_export_elsewhere_works(graded, monkeypatch, fault):
    elsewhere = graded.root / "canvas.csv"
    with monkeypatch.context() as patch:
        advice = fault(graded, patch)
        for arguments in (["grade", "--out", graded.out], ["export", "canvas", graded.out]):
            ran = command(*arguments)
            assert ran.code == 2 and advice in ran.err and "backup" not in ran.err
        assert command("export", "canvas", graded.out, "--out", elsewhere).code == 0
    assert read_csv(elsewhere)[1]["Handrail"] == "3"
    graded.grade(None, "--sandbox", "off")
    assert graded.column("total") == {"ada": "3"}


def test_a_damaged_database_is_still_called_damaged(graded):
    (graded.out / ".handrail/grading.sqlite").write_bytes(b"not a database" * 99)
    assert "Restore it from a backup" in graded.grade().err
