"""`handrail evidence` records what really ran on LangGraph."""

import importlib.metadata
import io
import tempfile
import tomllib
import unittest
from contextlib import chdir, redirect_stdout
from pathlib import Path

import offline  # noqa: F401

from handrail.cli.main import main
from handrail.course.practice import Blocker, Kind, grade
from handrail.course.practice.contract_tests import PATTERN, run_contract_tests
from handrail.course.workspace import prepare_workspace

MIXED = """
import unittest

class Mixed(unittest.TestCase):
    def test_passes(self): self.assertTrue(True)
    def test_fails(self): self.fail()
    def test_skips(self): self.skipTest("not today")
"""


class Evidence(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def run_suite(self, source):
        (self.folder / "test_contract_sample.py").write_text(source, encoding="utf-8")
        return run_contract_tests(self.folder)[0]

    def test_the_real_suite_is_recorded_in_the_sheet_and_earns_its_points(self):
        workspace = prepare_workspace(self.folder, "Ada")
        workspace.refresh()
        with chdir(self.folder), redirect_stdout(io.StringIO()) as printed:
            self.assertEqual(main(["evidence"]), 0, printed.getvalue())
        practice = workspace.course.find("practice_07")
        sheet = workspace.source(practice)
        results = grade(practice, sheet).questions
        (result,) = [each for each in results if each.question.kind is Kind.EVIDENCE]
        self.assertEqual(result.score, result.max_score)
        record = tomllib.loads(sheet.decode())[result.question.id]
        suite = unittest.TestLoader().discover(str(Path(__file__).parent), PATTERN)
        self.assertEqual((record["tests"], record["skipped"]), (suite.countTestCases(), 0))
        self.assertEqual(record["langgraph"], importlib.metadata.version("langgraph"))

    def test_skips_and_failures_are_counted(self):
        run = self.run_suite(MIXED)
        self.assertEqual((run.tests, run.skipped, run.failed, run.clean), (3, 1, 1, False))

    def test_a_suite_that_exits_early_with_0_is_no_run(self):
        self.assertIsInstance(self.run_suite("import os; os._exit(0)"), Blocker)
