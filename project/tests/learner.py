"""A learner with a workspace, in which the small course is module 90."""

import json

import pytest
from small_course import EVIDENCE, PRACTICE, write_course
from workspaces import new_workspace

NO_LANGGRAPH = {"HANDRAIL_GRAPH_PYTHON": "no-such-python"}


class Learner:
    def __init__(self, handrail, folder):
        self.module = write_course(folder / "extra", {"practice.toml": PRACTICE + EVIDENCE})
        self.workspace = new_workspace(folder / "desk", "Ada", [folder / "extra"])
        self.root = self.workspace.root
        self.file = self.root / "90-numbers/double_it.py"
        self.sheet = self.root / "90-numbers/practice_90.toml"
        self._handrail = handrail

    def run(self, *arguments, code=0, **options):
        """What the command printed on both streams, once its exit code has been checked."""
        done = self._handrail(*arguments, **{"cwd": self.root, "input": ""} | options)
        assert done.returncode == code, done.stdout + done.stderr
        assert "Traceback" not in done.stderr
        return done.stdout + done.stderr

    def status(self, name):
        entries = json.loads(self.run("list", "--json"))
        return next(entry["status"] for entry in entries if entry["name"] == name)

    def write(self, source):
        self.file.write_bytes(source.encode())

    def answer(self, old, new):
        text = self.sheet.read_text(encoding="utf-8")
        assert old in text
        self.sheet.write_text(text.replace(old, new), encoding="utf-8")


@pytest.fixture(name="learner")
def learner_fixture(handrail, tmp_path):
    return Learner(handrail, tmp_path)
