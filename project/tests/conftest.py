"""Fixtures for tests that use Handrail as a person does: through the command."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

PROJECT = Path(__file__).resolve().parents[1]


@pytest.fixture
def handrail(tmp_path):
    """Runs the command in a process of its own, by default in the test's folder."""

    def run(*arguments, cwd=tmp_path, env=None, flags=(), **options):
        return subprocess.run(
            [sys.executable, *flags, "-m", "handrail", *map(str, arguments)],
            cwd=cwd,
            env=os.environ | {"PYTHONPATH": str(PROJECT), "PYTHONUTF8": "1"} | (env or {}),
            capture_output=True,
            encoding="utf-8",
            check=False,
            **options,
        )

    return run
