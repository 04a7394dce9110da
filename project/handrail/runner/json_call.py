"""Calls one of Handrail's functions in another Python, with JSON arguments and a JSON result.

This is for code that Handrail trusts, such as a lab. A learner's code goes through a Runner.
"""

import importlib
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from handrail.runner.guard import tracing_off
from handrail.runner.interpreter import boot_command, clean_environment


class NoReply(Exception):
    """The process ended without a result. `code` is None if it was stopped for taking too long."""

    def __init__(self, code: int | None, log: str) -> None:
        super().__init__(code, log)
        self.code = code
        self.log = log


@dataclass(frozen=True)
class Reply:
    """What the function returned, and what it printed if the call was isolated."""

    value: Any
    log: str


def call_in_python(
    python: str,
    function: Callable[..., object],
    *arguments: object,
    seconds: float | None = None,
    isolated: bool = False,
) -> Reply:
    """Run `function(*arguments)` in a new process of `python`. Raises NoReply.

    An `isolated` call gets a scratch folder and almost no environment variables, and what it
    prints is kept in the log. Otherwise that goes to this process's standard error.
    """
    command = [*boot_command(python, __name__), function.__module__, function.__name__]
    with tempfile.TemporaryDirectory(prefix="handrail-", ignore_cleanup_errors=True) as scratch:
        try:
            done = subprocess.run(
                command,
                input=json.dumps(arguments).encode(),
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE if isolated else None,
                cwd=scratch if isolated else None,
                env=clean_environment() if isolated else None,
                timeout=seconds,
                check=False,
            )
        except subprocess.TimeoutExpired as late:
            raise NoReply(None, "") from late
    log = (done.stderr or b"").decode(errors="replace").replace(os.linesep, "\n").strip()
    # Only a result counts: a process can exit with 0 before the function has returned.
    if not done.stdout:
        raise NoReply(done.returncode, log)
    # A site hook may have printed before `main` took the output over.
    return Reply(json.loads(done.stdout.splitlines()[-1]), log)


def main(arguments: list[str]) -> int:
    """The side that runs in the other Python."""
    module, name = arguments
    tracing_off()
    with open(os.dup(1), "w", encoding="utf-8") as reply:
        # Whatever the function prints must not land in the reply.
        os.dup2(2, 1)
        try:
            result = getattr(importlib.import_module(module), name)(*json.load(sys.stdin))
        except KeyboardInterrupt:
            return 130
        reply.write(json.dumps(result))
    return 0
