"""Making a lab, reading its settings, and leaving everything else alone."""

import json
import subprocess

import pytest
from systems import needs_walls

from handrail.labs.walls.create import create_lab, open_lab
from handrail.labs.walls.folder import GitError, LabError, git_environment
from handrail.labs.walls.settings import SCRIPTED, load_settings

SETTINGS = 'format = 1\n[workers]\narchitect = "agent -p \'a b\'"\nengineer = ["agent"]\n[caps]\n'


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_a_command_is_a_list_or_a_line_and_windows_may_save_it(tmp_path):
    path = tmp_path / "walls.toml"
    path.write_text(SETTINGS, encoding="utf-8-sig", newline="\r\n")
    assert load_settings(path).workers == {
        "architect": ["agent", "-p", "a b"],
        "engineer": ["agent"],
    }


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("format = 1", "format = 2", "has format 2"),
        ("format = 1", "", "Set its format to 1"),
        ("format = 1", 'format = "1"', "without quotes"),
        ("format = 1", "format = 1\npause = 'task'", "Make it a list"),
        ("format = 1", "format = 1\npause = [[]]", "Make it a list"),
        ("[caps]", "[cap]", "no setting 'cap'"),
        ("[caps]", "[caps]\nworker_cals = 1", "no setting 'worker_cals'"),
        ("[caps]", "[caps]\nworker_calls = 1.5", "whole number"),
        ("[caps]", "[caps]\nrun_seconds = nan", "above 0"),
        ("[caps]", "[caps]\nrun_seconds = true", "above 0"),
        pytest.param("[caps]", "[caps]\nrun_seconds = " + "9" * 400, "above 0", id="huge"),
        pytest.param("[caps]", "deep = " + "[" * 5000, "not valid TOML", id="deep"),
        ("[caps]", "[caps", "not valid TOML"),
        ('["agent"]', "[]", "engineer has no command"),
        ('["agent"]', '["agent", 3]', "not text"),
        ("'a b'", "'a b", "unclosed quote"),
    ],
)
def test_bad_settings_are_refused_by_name(tmp_path, old, new, message):
    path = tmp_path / "walls.toml"
    path.write_text(SETTINGS.replace(old, new), encoding="utf-8")
    with pytest.raises(LabError, match=message):
        load_settings(path)


@needs_walls
def test_other_repositories_are_never_written(tmp_path, monkeypatch):
    theirs = create_lab(tmp_path / "theirs").repo
    before = contents(theirs.git_dir)
    monkeypatch.setenv("GIT_DIR", str(theirs.git_dir))
    monkeypatch.setenv("GIT_INDEX_FILE", str(theirs.git_dir / "index"))
    lab = create_lab(theirs.folder / "a lab", source=theirs.folder)
    assert lab.remote.refs() == theirs.refs()
    assert load_settings(lab.settings) == SCRIPTED

    lab.repo.git_dir.rename(lab.folder / "gone")
    with pytest.raises(GitError):
        lab.repo.git("tag", "v1")
    worker = subprocess.run(
        ["git", "tag", "v1"], cwd=lab.repo.folder, env=git_environment(lab.folder)
    )
    assert worker.returncode != 0
    lab.repo.git_dir.symlink_to(theirs.git_dir)
    with pytest.raises(LabError, match="leads out of the lab"):
        open_lab(lab.folder)
    with pytest.raises(LabError, match="not a lab"):
        open_lab(theirs.folder)
    with pytest.raises(LabError, match="not empty"):
        create_lab(theirs.folder)
    assert contents(theirs.git_dir) == before


@needs_walls
def test_a_failed_copy_can_be_tried_again(tmp_path):
    with pytest.raises(LabError, match="cannot copy"):
        create_lab(tmp_path / "lab", source=tmp_path / "nothing")
    assert create_lab(tmp_path / "lab").repo.branch() == "main"


@needs_walls
def test_the_command_without_langgraph(handrail):
    assert "glued-note" in handrail("walls", "demo").stdout
    wrong = handrail("walls", "demo", "milestones")
    assert (wrong.returncode, "Did you mean milestone?" in wrong.stderr) == (2, True)
    assert handrail("walls", "init").returncode == 0
    idle = handrail("walls", "status", "--json")
    assert json.loads(idle.stdout) == {"state": "idle", "queued": 0}
    blocked = handrail("walls", "run", "x", env={"HANDRAIL_GRAPH_PYTHON": "false"})
    assert (blocked.returncode, "pip install" in blocked.stderr) == (3, True)
