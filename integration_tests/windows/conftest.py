"""The command as a Windows user meets it: no UTF-8 mode, and an awkward folder name."""

import locale
import os
import subprocess
import sys

import pytest


@pytest.fixture(autouse=True)
def on_windows(monkeypatch):
    assert sys.platform == "win32", "These tests need Windows. Run: make test-windows"
    monkeypatch.delenv("PYTHONUTF8", raising=False)


@pytest.fixture
def home(tmp_path):
    (folder := tmp_path / "Zoë's files").mkdir()
    return folder


@pytest.fixture
def handrail(home):
    """Runs the command, checks its exit code, and returns all that it printed."""

    def run(*arguments, code=0, cwd=home):
        done = subprocess.run(
            [sys.executable, "-m", "handrail", *map(os.fspath, arguments)],
            cwd=cwd,
            input="",
            capture_output=True,
            encoding=locale.getencoding(),
        )
        printed = done.stdout + done.stderr
        assert done.returncode == code and "Traceback" not in printed, printed
        return printed

    return run
