"""A page, a sheet or a file can be behind the marks. None of them loses a mark, or hides that."""

import errno
from pathlib import Path

import pytest
from classroom import command, read_csv, write_csv
from web.graded_class import (  # noqa: F401
    COMMON,
    PAGE,
    QUESTION,
    client_fixture,
    folder_fixture,
    graded_fixture,
    resubmit,
    scores,
)
from web.visiting import ACCESS, found, visitor, words

from handrail.grading import GradingFolder
from handrail.grading.scoring.marks import answer_digest
from handrail.web.instructor import instructor_app


class Tab:
    """Posts as a page does that never learns of anyone else's marks."""

    def __init__(self, client):
        self.client, page = client, client.get(PAGE)
        seen = found(r'data-seen="(\d+)"', page)[0]
        self.members = found(r'data-members="(\w+)"', page)[0]
        tab = found(r'data-tab="(\w+)"', page)[0]
        self.form = {"answer": COMMON, "tab": tab, "points_seen": seen, "comment_seen": seen}

    def save(self, **change):
        return self.client.post(PAGE, data=self.form | change).json

    def undo(self, saved):
        form = {"undo": saved["before"], "latest": saved["latest"], "members": self.members}
        return self.client.post(PAGE, data={"answer": COMMON} | form)


def marks(folder):
    with GradingFolder(folder) as opened:
        return [(each.mark.points, each.mark.comment) for _, each in opened.answers(QUESTION)][:2]


def mark(folder, key, points, comment=""):
    with GradingFolder(folder) as opened:
        opened.mark(key, QUESTION, points, comment)


def type_in_sheet(folder, points):
    sheet = folder / "marking.csv"
    write_csv(sheet, [row | {"mark": points} for row in read_csv(sheet)])


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ({"points": "2"}, {"points": "0"}),
        ({"ticked": "0 1"}, {"ticked": "0"}),
        ({"ticked": "0"}, {"ticked": "1"}),
    ],
)
def test_two_tabs_conflict_until_a_page_that_shows_both_decides(client, folder, first, second):
    one, two = Tab(client), Tab(client)
    one.save(comment="Good.", **first)
    for saved in (two.save(**second), two.save(**second)):
        assert saved["conflict"] and not saved["settled"]
        assert saved["differences"].count("Keep this mark") == 2
    assert marks(folder) == [(None, "Good.")] * 2
    assert Tab(client).save(points="1")["settled"]
    assert marks(folder) == [(1, "Good.")] * 2


@pytest.mark.parametrize(
    ("stale", "comment"),
    [({"points": ""}, "Good."), ({"points": "2"}, "Good."), ({"comment": "Hm."}, "Good.\nHm.")],
)
def test_a_stale_tab_takes_nothing_away(client, folder, stale, comment):
    one, two = Tab(client), Tab(client)
    one.save(points="2", comment="Good.")
    assert two.save(**stale)["settled"]
    assert marks(folder) == [(2, comment)] * 2


def test_a_mark_typed_into_the_sheet_meanwhile_conflicts_at_once(client, folder):
    tab = Tab(client)
    type_in_sheet(folder, "2")
    assert "marking.csv and 0 in another tab" in tab.save(points="0")["flag"]


def test_different_comments_are_shown_and_kept(client, folder):
    mark(folder, "ada", 2, "Neat.")
    mark(folder, "bea", 2, "Late.")
    assert "ada Neat." in words(client.get(PAGE)) and "bea Late." in words(client.get(PAGE))
    Tab(client).save(comment="Right.")
    assert Tab(client).save(comment="Quite right.")["comment"] == "Quite right."
    assert marks(folder) == [(2, "Neat.\nQuite right."), (2, "Late.\nQuite right.")]
    Tab(client).save(comment="Neat.", only_comment="yes")
    assert marks(folder) == [(2, "Neat.")] * 2


def test_undo_gives_each_learner_their_own_mark_back(folder):
    mark(folder, "ada", 1, "Neat.")
    with instructor_app(folder, ACCESS) as app:
        tab = Tab(visitor(app))
        saved = tab.save(points="2", comment="All.", only_comment="yes")
        app.jinja_env.globals["files"].write()
        assert tab.undo(saved).status_code == 200
    assert marks(folder) == [(1, "Neat."), (None, "")]
    assert scores(folder) == ["1", "pending", "pending"]


def test_undo_leaves_a_later_mark_alone(client, folder):
    tab = Tab(client)
    saved = tab.save(points="2")
    Tab(client).save(points="1")
    assert tab.undo(saved).status_code == 409
    assert marks(folder) == [(1, "")] * 2


def test_a_changed_answer_is_to_be_marked_again_everywhere(client, folder, tmp_path):
    type_in_sheet(folder, "2")
    tab = Tab(client)
    resubmit(folder, tmp_path, "bea", 'why_double = "No idea."')
    answers = tab.save(comment="Good.")["answers"]
    assert answers[COMMON]["members"] != tab.members
    assert not answers[answer_digest("No idea.")]["settled"]
    assert "1 answer to mark" in " ".join(words(client.get("/")).split())
    assert "Answers to mark: 1." in (folder / "summary.html").read_text(encoding="utf-8")
    feedback = next(folder.glob("feedback/bea-*")).read_text(encoding="utf-8")
    assert "marked for an earlier version of this answer" in feedback


def test_a_sheet_that_cannot_be_read_is_not_a_blank_answer(client, folder, tmp_path):
    mark(folder, "bea", 2)
    resubmit(folder, tmp_path, "bea", 'why_double = "No end')
    assert "The sheet cannot be read" in words(client.get(PAGE))
    assert "the new sheet cannot be read" in read_csv(folder / "marking.csv")[1]["flag"]


@pytest.mark.parametrize("source", ["store", "sheet", "adjustments"])
def test_the_files_catch_up_when_the_server_starts(folder, source):
    if source == "store":
        mark(folder, "ada", 2)
    elif source == "sheet":
        type_in_sheet(folder, "2")
    else:
        with (folder / "adjustments.csv").open("a", encoding="utf-8") as file:
            file.write("ada,practice_90,2,Said it aloud\n")
    with instructor_app(folder, ACCESS):
        assert scores(folder)[0] == "2"


def test_files_that_are_up_to_date_are_left_alone(folder):
    (folder / "summary.html").write_text("as it was", encoding="utf-8")
    with instructor_app(folder, ACCESS) as app:
        visitor(app).get("/")
    assert (folder / "summary.html").read_text(encoding="utf-8") == "as it was"


def hold_open(monkeypatch, name, readable=True):
    """Fail as Windows does while a program has the file open, and shares it only for reading."""
    replace, read_bytes = Path.replace, Path.read_bytes

    def refusing_replace(draft, target):
        if target.name == name:
            raise PermissionError(errno.EACCES, "Access is denied", str(draft), 5, str(target))
        return replace(draft, target)

    def refusing_read(path):
        if path.name == name and not readable:
            raise PermissionError(errno.EACCES, "Permission denied", str(path))
        return read_bytes(path)

    monkeypatch.setattr(Path, "replace", refusing_replace)
    monkeypatch.setattr(Path, "read_bytes", refusing_read)


def test_a_sheet_that_is_held_open_stops_no_other_file(folder, monkeypatch, tmp_path):
    # The test writes by itself. A write on the timer could hold the lock during its export.
    monkeypatch.setattr("handrail.grading.output.background.PAUSE_SECONDS", 600)
    with instructor_app(folder, ACCESS) as app:
        client = visitor(app)
        with monkeypatch.context() as patch:
            hold_open(patch, "marking.csv")
            Tab(client).save(points="2")
            app.jinja_env.globals["files"].write()
            assert "marking.csv, which another program may have open" in words(client.get("/"))
            assert scores(folder) == ["2", "2", "pending"]
            assert command("export", "junit", folder, "--out", tmp_path / "all.xml").code == 0
        assert "another program" not in words(client.get("/"))
        assert [row["mark"] for row in read_csv(folder / "marking.csv")] == ["2", "2", ""]


@pytest.mark.parametrize("readable", [True, False])
def test_grading_names_a_locked_sheet_and_loses_none_of_its_marks(folder, monkeypatch, readable):
    type_in_sheet(folder, "1")
    regrade = ["grade", "--out", folder, "--sandbox", "off"]
    with monkeypatch.context() as patch:
        hold_open(patch, "marking.csv", readable)
        ran = command(*regrade)
    assert ran.code == 2 and "marking.csv, which another program may have" in ran.err
    assert "pending -> 1" in command(*regrade).out
    assert scores(folder) == ["1"] * 3
