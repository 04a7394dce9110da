"""Grading with a graph environment that has no `langchain`."""

import json

from older_environment import python_without_langchain, write_langchain_course
from small_course import SOLUTION

from handrail.cli.main import main


def test_grading_advises_and_gives_no_score(tmp_path, monkeypatch, capsys):
    python, _ = python_without_langchain(tmp_path / "older")
    monkeypatch.setenv("HANDRAIL_GRAPH_PYTHON", str(python))
    monkeypatch.chdir(tmp_path)
    write_langchain_course(tmp_path / "mine")
    main(["start", "--course", "mine", "--learner", "Ada", "--no-watch"])
    (tmp_path / "workspace/90-numbers/double_it.py").write_text(SOLUTION)
    capsys.readouterr()

    main(["grade", "workspace", "--course", "mine", "--only", "double_it", "--out", "out"])
    shown = "".join(capsys.readouterr())
    assert f"langchain 1.5 or newer is not installed for {python}" in shown
    assert "-m pip install -r requirements-graph.txt" in shown
    (learner,) = json.loads((tmp_path / "out/results.json").read_bytes())["learners"]
    (result,) = learner["results"]
    assert (result["status"], result["score"]) == ("blocked", None)
