"""`handrail replay` on files as people name and write them."""

import json
import shlex
import tempfile
import unittest
from pathlib import Path

import offline  # noqa: F401
from commands import run_handrail

POSTPONED = """\
from __future__ import annotations

from typing import Annotated, TypedDict

from langgraph.graph import StateGraph

from handrail.labs.replay import ASSISTANT as SUBJECT


class Parcel(TypedDict):
    grams: Annotated[int, "weighed"]


def build(checkpointer, store, settings):
    StateGraph(Parcel)
    return SHIPPED.build(checkpointer, store, settings)


SHIPPED, SUBJECT = SUBJECT, type(SUBJECT)(SUBJECT.name, build, SUBJECT.stages)
"""


class OwnFiles(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def handrail(self, *arguments):
        return run_handrail(*arguments, cwd=self.folder).stdout

    def test_the_offered_command_replays_on_a_graph_with_postponed_annotations(self):
        (self.folder / "my graph.py").write_text(POSTPONED, encoding="utf-8-sig")
        said = self.handrail("replay", "capture", "moved", "--out", "l'été 1.json")
        offered = shlex.split(said.partition("with: handrail ")[2])
        report = json.loads(self.handrail(*offered, "--graph", "my graph.py", "--json"))
        self.assertEqual((report["verdict"], report["treatment"]), ("repaired", "Oakland"))
