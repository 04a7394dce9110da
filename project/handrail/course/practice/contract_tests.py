"""Runs the framework suite's contract tests in the graph's Python, and reports what happened."""

import importlib.metadata
import platform
import sys
import unittest
from pathlib import Path

from handrail.course.catalogue import ROOT
from handrail.course.practice.evidence import Blocker, ContractRun, read_record
from handrail.runner.guard import block_sockets
from handrail.runner.interpreter import (
    REFERENCE,
    Blocked,
    offer_reference,
    require_langgraph,
)
from handrail.runner.json_call import NoReply, call_in_python

FRAMEWORK_TESTS = ROOT / "framework_tests"
PATTERN = "test_contract*.py"
MOST_SECONDS = 300


def run_contract_tests(folder: Path = FRAMEWORK_TESTS) -> tuple[ContractRun | Blocker, str]:
    """The record, and the detail behind it: unittest's report, or how to mend the blocker."""
    try:
        python = require_langgraph()
    except Blocked as blocked:
        return Blocker(str(blocked).partition(". ")[0]), str(blocked)
    if not any(folder.glob(PATTERN)):
        return Blocker("this copy has no contract tests"), f"{folder} lacks them. Install again."
    try:
        reply = call_in_python(python, run_here, str(folder), seconds=MOST_SECONDS, isolated=True)
    except NoReply as failure:
        if failure.code is None:
            return Blocker(f"the tests did not end within {MOST_SECONDS} s"), "Try again."
        last_words = failure.log.splitlines()[-1] if failure.log else f"exit code {failure.code}"
        return Blocker(f"the tests could not run: {last_words[:200]}"), failure.log
    return read_record(reply.value) or Blocker("the tests gave no usable counts"), reply.log


def run_here(folder: str) -> dict[str, object]:
    """Run the tests in this process, which is the graph's Python."""
    block_sockets()
    sys.dont_write_bytecode = True
    offer_reference()
    # An install that cannot even be imported is a blocker, and not a run of failing tests.
    importlib.import_module(REFERENCE.stem)
    result = unittest.TextTestRunner().run(unittest.TestLoader().discover(folder, PATTERN))
    run = ContractRun(
        langgraph=importlib.metadata.version("langgraph"),
        python=platform.python_version(),
        tests=result.testsRun,
        skipped=len(result.skipped) + len(result.expectedFailures),
        failed=len(result.failures) + len(result.errors) + len(result.unexpectedSuccesses),
    )
    return run.as_answer()
