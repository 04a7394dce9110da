"""The names and JSON outputs of release 0.1.0 that need LangGraph keep working.

project/tests/released holds the list, and tests the rest of it.
"""

import sys
import tempfile
import unittest
from pathlib import Path

import offline

sys.path.append(str(offline.ROOT / "project" / "tests"))

from released.interface import INTERFACE, lost_keys, lost_names
from released.stored import assert_nothing_lost


class ReleasedInterface(unittest.TestCase):
    def test_every_name_imports_and_takes_the_same_arguments(self):
        assert_nothing_lost(lost_names(INTERFACE["names"]["graph"]))

    def test_every_json_output_keeps_its_keys(self):
        for output in INTERFACE["outputs"]["graph"]:
            with self.subTest(output["command"]), tempfile.TemporaryDirectory() as folder:
                if sys.platform == "win32" and output["command"].startswith("walls"):
                    self.skipTest("the walls lab needs sh, flock and process groups")
                assert_nothing_lost(lost_keys(output, Path(folder)))
