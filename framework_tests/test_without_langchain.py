"""An environment that has LangGraph and no `langchain` blocks only the modules that use it."""

import json
import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import offline  # noqa: F401

from handrail.runner.command import Runner
from handrail.runner.tasks import Script

PROJECT = Path(__file__).resolve().parents[1] / "project"
sys.path.append(str(PROJECT / "tests"))

from older_environment import python_without_langchain, write_langchain_course  # noqa: E402
from small_course import SOLUTION  # noqa: E402

INSTALL = "-m pip install -r requirements-graph.txt"


@unittest.skipIf(os.name == "nt", "the older environment is made of symbolic links")
class AnOlderEnvironment(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.python, self.packages = python_without_langchain(self.folder / "older")
        write_langchain_course(self.folder / "mine")
        self.handrail("start", "--course", "mine", "--learner", "Ada", "--no-watch", code=0)

    def handrail(self, *arguments, code=3):
        settings = {"PYTHONPATH": str(PROJECT), "HANDRAIL_GRAPH_PYTHON": str(self.python)}
        done = subprocess.run(
            [sys.executable, "-m", "handrail", *arguments],
            cwd=self.folder,
            env=os.environ | settings,
            capture_output=True,
            encoding="utf-8",
            check=False,
        )
        self.assertEqual(done.returncode, code, done.stdout + done.stderr)
        return done.stdout + done.stderr

    def assert_advises(self, shown):
        self.assertIn(f"langchain 1.5 or newer is not installed for {self.python}", shown)
        self.assertIn(INSTALL, shown)

    def test_only_the_module_that_uses_langchain_is_blocked(self):
        self.assert_advises(self.handrail("list", code=0))
        self.assert_advises(self.handrail("check", "--module", "90", code=1))
        (self.folder / "workspace/90-numbers/double_it.py").write_text(SOLUTION)
        solution = PROJECT.parent / "course/07-langgraph/first_graph/solution.py"
        (self.folder / "workspace/07-langgraph/first_graph.py").write_bytes(solution.read_bytes())
        results = json.loads(self.handrail("check", "double_it", "first_graph", "--json"))[
            "results"
        ]
        self.assertEqual([each["status"] for each in results], ["blocked", "passed"])
        self.assert_advises(results[0]["message"])
        self.assert_advises(self.handrail("doctor"))

    def test_verify_is_blocked(self):
        shown = self.handrail("verify", "--course", "mine", "--module", "90", "--lessons")
        self.assertIn("blocked lesson 90", shown)
        self.assert_advises(shown)

    def test_a_version_that_is_too_old_counts_as_missing(self):
        (self.packages / "langchain.py").write_text('__version__ = "0.3.27"')
        self.assert_advises(self.handrail("list", code=0))


class AWorker(unittest.TestCase):
    def test_it_imports_langchain_only_for_a_task_that_needs_it(self):
        blocks = ("import sys; print('langchain' in sys.modules)",)
        with Runner() as runner:
            printed = [
                runner.run(Script(blocks, "probe", needs_graph=True, needs_langchain=needs)).output
                for needs in (False, True)
            ]
        self.assertEqual(printed, [("False\n",), ("True\n",)])
