"""The benchmarks still run, and give no figure for work that came out wrong."""

import subprocess
import sys
from pathlib import Path

import pytest

BENCHMARKS = Path(__file__).parents[2] / "benchmarks"


def python(*arguments):
    command = [sys.executable, *map(str, arguments)]
    return subprocess.run(command, cwd=BENCHMARKS, capture_output=True, encoding="utf-8")


def test_a_quick_run_prints_its_rows_and_judges_none():
    ran = python("run.py", "--quick", "check", "engine")
    if sys.platform == "linux":
        assert ran.returncode == 0, ran.stderr
        assert ran.stdout.count("| too small to judge |") == 4
    else:
        assert ran.returncode == 2 and "needs Linux" in ran.stderr


@pytest.mark.parametrize(
    ("ratio", "bound", "result"),
    [(5, "AT_MOST", "met"), (5.1, "AT_MOST", "MISSED"), (4.9, "AT_LEAST", "MISSED")],
)
def test_a_miss_is_called_a_miss(ratio, bound, result):
    figure = f"Figure('', '', '', {ratio}, Bound.{bound}, 5)"
    ran = python(
        "-c", f"from run import *; import run; print(run._row({figure}, Settings(None, False)))"
    )
    assert ran.stdout.endswith(f"| {result} |\n"), ran.stderr


def test_a_peer_that_gives_the_wrong_verdict_is_not_timed(tmp_path):
    script = (
        "import sys, pathlib, five_asserts\n"
        "peer = five_asserts.Pytest(pathlib.Path(sys.argv[1]), 1)\n"
        "pathlib.Path(sys.argv[1], '0', 'double_it.py').write_bytes(b'double = abs')\n"
        "peer.grade(0)"
    )
    assert "WrongResult: pytest did not say '5 passed'" in python("-c", script, tmp_path).stderr
