"""The example in docs/crash-test.md passes, and without its key fails as the page says."""

import os
import re
import runpy
import sys
import tempfile
import unittest
from contextlib import chdir
from pathlib import Path
from unittest import mock

import offline

from handrail.course.markdown import fences


def run_example(source):
    """Run it as pytest would run test_agent.py."""
    variables = {"PYTEST_CURRENT_TEST": "test_agent.py::test_refunds (call)"}
    with (
        tempfile.TemporaryDirectory() as folder,
        chdir(folder),
        mock.patch.dict(os.environ, variables),
        mock.patch.dict("handrail.testing.crash.entry._calls_by_test", clear=True),
    ):
        path = Path.cwd() / "test_agent.py"
        path.write_text(source, encoding="utf-8")
        runpy.run_path(str(path))["test_refunds"]()


class CrashTestPageTest(unittest.TestCase):
    def test_the_example_passes_and_fails_without_its_key(self):
        code, story = fences((offline.ROOT / "docs" / "crash-test.md").read_text(encoding="utf-8"))
        run_example(code.body)
        with self.assertRaises(AssertionError) as caught:
            run_example(code.body.replace('key="order", ', ""))
        told = story.body.rstrip()
        if sys.platform == "win32":
            # As the page says, no command is offered there.
            told = re.sub(r"HANDRAIL_SCHEDULE=(\S+) .*", r'crash_test(..., schedule="\1")', told)
        self.assertEqual(str(caught.exception), told)
