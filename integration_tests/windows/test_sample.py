"""One short journey, from a learner's start to an instructor's gradebook. CI runs this file."""

import csv
import json
import shutil

from handrail.course.catalogue import COURSE, load_course
from handrail.files import write_atomically


def test_from_start_to_the_gradebook(handrail, home):
    workspace = home / "workspace"
    handrail("start", "workspace", "--learner", "Łucja Test")
    assert "FAILED" in handrail("check", "refund_table", code=1, cwd=workspace)
    for path in ("01-contract/refund_table", "07-langgraph/pause_once"):
        solution = (COURSE / path / "solution.py").read_text(encoding="utf-8")
        (workspace / f"{path}.py").write_text(solution, encoding="utf-8-sig", newline="\r\n")
    assert "PASSED" in handrail("check", "pause_once", cwd=workspace)
    handrail("submit", "refund_table", "--out", home / "work.zip", cwd=workspace)

    handrail("grade", "work.zip", "--only", "refund_table", "--out", "graded")
    (learner,) = json.loads((home / "graded/results.json").read_bytes())["learners"]
    assert [result["status"] for result in learner["results"]] == ["passed"]
    with (home / "graded/gradebook.csv").open(encoding="utf-8-sig", newline="") as file:
        assert [row["name"] for row in csv.DictReader(file)] == [learner["name"]]


def test_the_walls_lab_sends_the_learner_to_wsl(handrail):
    assert "run it in WSL" in handrail("walls", "demo", "milestone", code=2)


def test_a_file_is_replaced_once_its_reader_lets_go(home, monkeypatch):
    path = home / "progress.json"
    path.write_bytes(b"old")
    with path.open("rb") as reader:
        monkeypatch.setattr("time.sleep", lambda seconds: reader.close())
        write_atomically(path, b"new")
    assert path.read_bytes() == b"new"


def test_deeply_nested_json_gets_a_verdict(handrail, home):
    solution = load_course().exercise("read_booking").solution
    handrail("start", ".")
    shutil.copy(solution, home / "02-proposals" / "read_booking.py")
    assert "PASSED" in handrail("check", "read_booking")
