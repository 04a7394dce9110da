"""Runs the `handrail` command in a process of its own, with this Python as the graph's."""

import os
import subprocess
import sys

import offline  # noqa: F401

from handrail.runner.interpreter import boot_command


def run_handrail(*arguments, cwd=None):
    return subprocess.run(
        [*boot_command(sys.executable, "handrail.cli.main"), *arguments],
        cwd=cwd,
        env=os.environ | {"HANDRAIL_GRAPH_PYTHON": sys.executable},
        capture_output=True,
        encoding="utf-8",
        check=False,
    )
