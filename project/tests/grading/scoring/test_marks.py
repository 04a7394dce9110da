"""Written answers: the sheet, assistants' copies of it, and marks saved one at a time."""

import pytest
from classroom import WRITTEN, Classroom, command, read_csv, sheet, write

from handrail.course.errors import UsageError
from handrail.grading import GradingFolder

ADA = "ada/practice_90.toml"


@pytest.fixture
def room(tmp_path):
    room = Classroom(tmp_path)
    answers = {ADA: sheet("A crash."), "bob/practice_90.toml": sheet("Flags lie.")}
    room.grade(answers | {"cy/practice_90.toml": sheet()}, "--sandbox", "off")
    return room


def merge(room, *sheets):
    marks = ["--marks", *sheets] if sheets else []
    ran = command("grade", "--out", room.out, "--sandbox", "off", *marks)
    assert ran.code != 2, ran.err
    return tuple(room.column("practice_90")[name] for name in ("ada", "bob"))


def row(room, name="ada"):
    return next(each for each in read_csv(room.out / "marking.csv") if each["name"] == name)


def test_unmarked_is_pending_and_unanswered_is_not_on_the_sheet(room):
    assert room.column("total") == {"ada": "pending", "bob": "pending", "cy": "2"}
    assert room.result("ada", "practice_90")["score"] is None
    assert [each["name"] for each in read_csv(room.out / "marking.csv")] == ["ada", "bob"]
    assert "[1] The process can crash" in row(room)["rubric"]


def test_marks_and_comments_merge_and_survive(room):
    room.fill({"ada": {"mark": "1,5", "comment": "- très bien\nsee §2"}, "bob": "0"}, delimiter=";")
    assert merge(room) == merge(room) == ("3.5", "2")
    (room.out / "marking.csv").unlink()
    assert merge(room) == ("3.5", "2")
    assert "- très bien\nsee §2" in room.feedback("ada")
    room.fill({"ada": "", "bob": "2"})
    assert merge(room) == ("pending", "4")


def test_a_changed_answer_is_flagged_until_someone_looks(room):
    room.fill({"ada": "2"})
    room.grade({ADA: sheet("A  crash.\n")})
    assert row(room)["flag"] == ""
    assert "the answer has changed" in room.grade({ADA: sheet("No idea.")}).out
    assert merge(room)[0] == "4" and "has changed" in row(room)["flag"]
    room.fill({"ada": {"flag": ""}})
    assert merge(room)[0] == "4" and row(room)["flag"] == ""


def test_a_mark_made_for_the_old_answer_is_flagged_too(room):
    old = room.fill({"ada": "2"}, "old.csv")
    room.grade({ADA: sheet("No idea.")})
    assert merge(room, old)[0] == "4" and "has changed" in row(room)["flag"]


def test_assistants_sheets_merge_and_a_conflict_waits(room):
    one = room.fill({"ada": "2", "bob": "1"}, "one.csv")
    two = room.fill({"ada": "0", "bob": "1"}, "two.csv")
    assert merge(room, one, two) == ("pending", "3")
    assert all(part in row(room)["flag"] for part in ("conflict", "one.csv", "two.csv"))
    room.fill({"ada": {"comment": "looking into it"}})
    assert merge(room) == ("pending", "3") and "conflict" in row(room)["flag"]
    room.fill({"ada": "1"})
    assert merge(room) == ("3", "3")
    assert merge(room, one, two.rename(room.root / "renamed.csv")) == ("3", "3")


def test_an_assistant_can_correct_their_own_sheet(room):
    room.fill({"ada": "2"})
    merge(room)
    own = room.fill({}, "own.csv")
    for mark, score in (("1", "3"), ("0", "2"), ("1", "3"), ("2", "4")):
        assert merge(room, room.fill({"ada": mark}, "own.csv", source=own))[0] == score


def test_marks_can_move_to_a_new_grading_folder(room):
    room.fill({"ada": "2"})
    merge(room)
    old, room.out = room.out / "marking.csv", room.root / "new"
    room.grade(None, "--marks", old)
    assert room.column("practice_90")["ada"] == "4"


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        ({"mark": "3"}, "from 0 to 2"),
        ({"mark": "-1"}, "from 0 to 2"),
        ({"mark": "1.000"}, "at most two decimals"),
        ({"mark": "1", "ref": ""}, "`ref` is missing"),
        ({"mark": "1", "ref": "m2-a-b-0"}, "newer Handrail"),
        ({"mark": "1", "question": "why"}, "no question 'why'"),
    ],
)
def test_a_bad_row_is_named_and_nothing_is_lost(room, cells, message):
    path = room.fill({"ada": "1", "bob": cells})
    saved = path.read_bytes()
    ran = room.grade()
    assert ran.code == 2 and "row 3" in ran.err and message in ran.err
    assert path.read_bytes() == saved


def test_one_mark_at_a_time_goes_into_the_same_marks(room):
    room.fill({"bob": "1"})
    with GradingFolder(room.out) as folder:
        assert [answer.text for _, answer in folder.answers(WRITTEN)] == ["A crash.", "Flags lie."]
        folder.mark("ada", WRITTEN, 2)
        answer = folder.mark("ada", WRITTEN, 1, "half", ticked=[0])
        assert (answer.score, answer.mark.ticked) == (1, (0,))
        assert folder.report("ada").total().score == 3
        for key, points in (("ada", 3), ("ada", float("nan")), ("cy", 1), ("nobody", 1)):
            with pytest.raises(UsageError):
                folder.mark(key, WRITTEN, points)
    assert merge(room) == ("3", "3")
    assert (row(room)["mark"], row(room)["comment"]) == ("1", "half")


def test_the_sheet_and_a_page_can_conflict(room):
    room.fill({"ada": "0"})
    with GradingFolder(room.out) as folder:
        folder.mark("ada", WRITTEN, 2)
    assert merge(room)[0] == "pending"
    with GradingFolder(room.out) as folder:
        assert folder.mark("ada", WRITTEN, 1, shown="what it said before").mark.changed
    assert merge(room)[0] == "3"


def test_evidence_is_a_claim_for_a_person_to_mark(room):
    asked = '[[question]]\nid = "ran"\nkind = "evidence"\npoints = 1\nask = "Run it."\n'
    write(room.module, {"practice.toml": asked})
    claim = 'ran = {outcome="ran", langgraph="1", python="3", tests=9, skipped=0, failed=0}'
    room.grade({ADA: claim})
    assert room.column("practice_90")["ada"] == "pending"
    assert "9 tests" in row(room)["answer"]
