"""A lab's package offers all its names to a Python that has only the standard library."""

import subprocess
import sys

import pytest

from handrail.runner.interpreter import PACKAGE


@pytest.mark.parametrize("lab", ["desk", "model", "replay"])
def test_a_lab_is_imported_without_langgraph(lab):
    command = [sys.executable, "-S", "-c", f"from handrail.labs.{lab} import *"]
    done = subprocess.run(command, cwd=PACKAGE.parent, capture_output=True, text=True, check=False)
    assert (done.returncode, done.stderr) == (0, "")
