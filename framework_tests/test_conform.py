"""`handrail conform`, and its comparison of a graph with the hand-written driver."""

import json
import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import patch

import offline  # noqa: F401
from langgraph.graph import END

import langgraph_migration
from handrail.conformance.comparison import first_difference
from handrail.explore import Rule, explore
from handrail.runner.interpreter import REFERENCE, boot_command

SOURCE = REFERENCE.read_text(encoding="utf-8")
ALIKE = Rule("alike", "the graph must do as the driver does")


def changed(old, new):
    assert old in SOURCE
    return SOURCE.replace(old, new)


def compare(module, faults=1):
    def scenario(world):
        difference = first_difference(world, SimpleNamespace(load=lambda: module))
        world.require(ALIKE, not difference, f"{difference}")

    return explore(scenario, faults)


class Comparison(unittest.TestCase):
    def test_the_reference_never_differs(self):
        report = compare(langgraph_migration)
        report.assert_passed()
        self.assertGreater(report.schedules, 50)

    def test_a_difference_that_no_fault_is_needed_for(self):
        with patch.dict(langgraph_migration.ROUTES, APPROVED=END, FINALIZED="finalize"):
            last = compare(langgraph_migration, faults=0).story.steps[-1].text
        self.assertIn("graph='ends, with the job APPROVED', driver='writes the receipt'", last)


class Command(unittest.TestCase):
    def conform(self, files, *options):
        folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        for name, text in files.items():
            (folder / name).parent.mkdir(exist_ok=True)
            (folder / name).write_text(text, encoding="utf-8")
        command = [*boot_command(sys.executable, "handrail.cli.main"), "conform", next(iter(files))]
        done = subprocess.run(
            [*command, "--json", *options],
            cwd=folder,
            env=os.environ | {"HANDRAIL_GRAPH_PYTHON": sys.executable},
            capture_output=True,
            check=False,
        )
        self.assertEqual(len(list(folder.rglob("*.*"))), len(files))
        return done.returncode, json.loads(done.stdout)

    def test_a_package_that_uses_the_reference_passes(self):
        files = {
            "app/graph.py": "from .parts import build_graph",
            "app/parts.py": "from langgraph_migration import build_graph",
            "app/__init__.py": "",
        }
        code, result = self.conform(files, "--faults", "0")
        self.assertEqual((code, result["status"], result["difference"]), (0, "passed", None))

    def test_a_fault_in_a_sibling_is_reported_with_the_first_difference(self):
        files = {
            "mine.py": "from nodes import build_graph",
            "nodes.py": changed("suppress(Refused)", "suppress()"),
        }
        code, result = self.conform(files)
        self.assertEqual((code, result["rule"]), (1, "refusal"))
        self.assertRegex(result["story"][-1]["where"], r"nodes\.py:\d+$")
        difference = result["difference"]
        self.assertEqual(difference["shared"][-1], "is refused (stale_revision)")
        self.assertRegex(difference["graph"], "^raises Refused")
        self.assertRegex(difference["driver"], "^asks for a decision")

    def test_a_crash_loses_a_siblings_globals(self):
        files = {
            "mine.py": changed(
                "checkpointer=checkpointer", "checkpointer=__import__('kept').SAVER"
            ),
            "kept.py": "from langgraph.checkpoint.memory import InMemorySaver as S\nSAVER = S()",
        }
        code, result = self.conform(files, "--faults", "1")
        self.assertEqual((code, result["rule"]), (1, "recovery"))

    def test_a_file_that_does_not_load_is_no_failed_graph(self):
        code, result = self.conform({"mine.py": "import nodes", "nodes.py": "x = 1"})
        self.assertEqual((code, result["message"]), (2, "mine.py must define build_graph"))
