"""Runs the framework suite's contract tests in the graph's Python, and reports what happened."""

import importlib.metadata
import json
import platform
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from handrail.course.catalogue import ROOT
from handrail.course.practice.evidence import Blocker, Run, read_record
from handrail.runner.guard import block_sockets, tracing_off
from handrail.runner.interpreter import (
    REFERENCE,
    Blocked,
    boot_command,
    clean_environment,
    offer_reference,
    require_langgraph,
)

FRAMEWORK_TESTS = ROOT / "framework_tests"
PATTERN = "test_contract*.py"
MOST_SECONDS = 300


def run_contract_tests(folder: Path = FRAMEWORK_TESTS) -> tuple[Run | Blocker, str]:
    """The record, and the detail behind it: unittest's report, or how to mend the blocker."""
    try:
        command = boot_command(require_langgraph(), __name__)
    except Blocked as blocked:
        return Blocker(str(blocked).partition(". ")[0]), str(blocked)
    if not any(folder.glob(PATTERN)):
        return Blocker("this copy has no contract tests"), f"{folder} lacks them. Install again."
    with tempfile.TemporaryDirectory(prefix="handrail-", ignore_cleanup_errors=True) as scratch:
        report = Path(scratch, "report.json")
        try:
            child = subprocess.run(
                [*command, str(folder), str(report)],
                stdin=subprocess.DEVNULL,
                capture_output=True,
                cwd=scratch,
                env=clean_environment(),
                timeout=MOST_SECONDS,
                check=False,
            )
        except subprocess.TimeoutExpired:
            return Blocker(f"the tests did not end within {MOST_SECONDS} s"), "Try again."
        # Only a report counts as a run: a process can exit with 0 before any test has.
        record = read_record(json.loads(report.read_bytes())) if report.exists() else None
    detail = child.stderr.decode(errors="replace").strip()
    last_words = detail.splitlines()[-1] if detail else f"exit code {child.returncode}"
    return record or Blocker(f"the tests could not run: {last_words[:200]}"), detail


def main(arguments: list[str]) -> int:
    """The side that runs in the graph's Python."""
    folder, report = arguments
    block_sockets()
    tracing_off()
    sys.dont_write_bytecode = True
    offer_reference()
    # An install that cannot even be imported is a blocker, and not a run of failing tests.
    importlib.import_module(REFERENCE.stem)
    result = unittest.TextTestRunner().run(unittest.TestLoader().discover(folder, PATTERN))
    run = Run(
        langgraph=importlib.metadata.version("langgraph"),
        python=platform.python_version(),
        tests=result.testsRun,
        skipped=len(result.skipped) + len(result.expectedFailures),
        failed=len(result.failures) + len(result.errors) + len(result.unexpectedSuccesses),
    )
    Path(report).write_text(json.dumps(run.as_answer()), encoding="utf-8")
    return 0
