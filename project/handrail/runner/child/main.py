"""The child's entry point: it does one task, writes a verdict and exits."""

import importlib
import io
import os
import sys
import threading
import traceback
from collections.abc import Callable
from contextlib import redirect_stdout
from pathlib import Path
from types import ModuleType
from typing import NoReturn

from handrail.explore import BadScenario
from handrail.explore.causes import likely_cause
from handrail.explore.tracebacks import describe, locate
from handrail.runner.child.check import run_check
from handrail.runner.child.limits import MEMORY_ADVICE, Confinement
from handrail.runner.guard import tracing_off
from handrail.runner.interpreter import FIND_LANGCHAIN, NoLangChain, no_langgraph, offer_reference
from handrail.runner.tasks import Check, Script, Task, decode_task
from handrail.runner.verdict import Status, Verdict, encode_verdict

_GRAPH_MODULES = ("langgraph.graph", "langgraph.checkpoint.memory", "langgraph.checkpoint.sqlite")
_STACK_BYTES = 64 << 20


class Channel:
    """The pipe that carries the verdict."""

    def __init__(self, descriptor: int, seal: str) -> None:
        self.descriptor = descriptor
        self._seal = seal
        self._pid = os.getpid()
        self._exit = os._exit

    def finish(self, verdict: Verdict) -> NoReturn:
        """Send the verdict and die at once, so that no code can catch it or add to it."""
        try:
            # If the learner's code forked, only the original process may send a verdict.
            if os.getpid() == self._pid:
                with open(self.descriptor, "wb") as pipe:
                    pipe.write(f"\n{self._seal} {encode_verdict(verdict)}\n".encode("ascii"))
        finally:
            self._exit(0)


def main(arguments: list[str]) -> NoReturn:
    """Start as a new program, where fork is not used.

    The task comes on standard input and the verdict goes to standard output. A debugging run
    needs its terminal, so it names two files for them.
    """
    seal, *files = arguments
    if files:
        task = decode_task(Path(files[0]).read_bytes())
        channel = Channel(os.open(files[1], os.O_WRONLY), seal)
    else:
        task = decode_task(sys.stdin.buffer.readline())
        channel = Channel(os.dup(sys.stdout.fileno()), seal)
    if task.needs_graph and (blocked := import_langgraph()):
        channel.finish(blocked)
    if task.needs_langchain and (blocked := import_langchain()):
        channel.finish(blocked)
    if sys.platform == "win32":
        _on_a_large_stack(lambda: run_task(task, channel, debug=bool(files)))
    run_task(task, channel, debug=bool(files))


def _on_a_large_stack(work: Callable[[], NoReturn]) -> NoReturn:
    """On Windows, deeply nested JSON overflows the main thread's stack before RecursionError."""
    usual = threading.stack_size(_STACK_BYTES)
    thread = threading.Thread(target=work, daemon=True)
    thread.start()
    threading.stack_size(usual)
    # In short waits, since Ctrl-C cannot end a long one there.
    while thread.is_alive():
        thread.join(0.2)
    sys.exit(1)


def run_task(task: Task, channel: Channel, debug: bool = False) -> NoReturn:
    """Set the limits, do the task, and send its verdict, whatever the code raises."""
    confinement = Confinement(task, channel.descriptor, channel.finish, debug)
    try:
        confinement.begin()
        if isinstance(task, Check):
            verdict = run_check(task, confinement)
        else:
            verdict = run_script(task, confinement)
        if confinement.reached_memory_cap():
            raise MemoryError
    except BaseException as error:
        confinement.release_memory_cap()
        verdict = _verdict_for_error(error, task, confinement.reached_memory_cap())
    channel.finish(verdict)


def _verdict_for_error(error: BaseException, task: Task, out_of_memory: bool) -> Verdict:
    place = locate(error, task.filename)
    at = f" at {place}" if place else ""
    if out_of_memory or isinstance(error, MemoryError):
        most = task.limits.memory_mb
        message = f"your code asked for more than {most} MB of memory{at}. {MEMORY_ADVICE}"
    elif isinstance(error, SystemExit):
        message = f"your code tried to exit the program{at}. Return a value instead."
    elif isinstance(error, BadScenario):
        message = f"the check could not judge your code: {error}"
    elif place:
        message = f"your code raised {type(error).__name__}{at}, which ends a program"
    else:
        deepest = traceback.extract_tb(error.__traceback__)[-1]
        message = (
            f"the check could not use what your code gave it: {type(error).__name__}: {error}\n"
            "Compare your names, arguments and return values with the task. If they match, this "
            f"is a bug in the course: report {Path(deepest.filename).name}:{deepest.lineno}."
        )
    return Verdict(
        Status.ERROR, message[:2000], cause=None if out_of_memory else likely_cause(error)
    )


def run_script(script: Script, confinement: Confinement) -> Verdict:
    """Run a lesson's code as a learner who pasted it block by block would."""
    offer_reference()
    module = sys.modules["__main__"] = ModuleType("__main__")
    output: list[str] = []
    for block in script.blocks:
        confinement.next_run()
        try:
            with redirect_stdout(io.StringIO()) as printed:
                exec(compile(block, script.filename, "exec", dont_inherit=True), vars(module))
        except SystemExit as stop:
            if not isinstance(stop.code, str):
                raise
            # sys.exit("why") is how a lesson says that its code cannot run on this machine.
            return Verdict(Status.BLOCKED, stop.code)
        except Exception as error:
            message = f"{describe(error)} at {locate(error, script.filename) or script.filename}"
            return Verdict(Status.ERROR, message, output=tuple(output))
        output.append(printed.getvalue())
    return Verdict(Status.PASSED, "every block ran", output=tuple(output))


def import_langgraph() -> Verdict | None:
    """Import LangGraph before any time limit starts. Returns a blocked verdict if it is missing."""
    tracing_off()
    try:
        for name in _GRAPH_MODULES:
            importlib.import_module(name)
    except ImportError:
        return Verdict(Status.BLOCKED, str(no_langgraph(sys.executable)))
    return None


def import_langchain() -> Verdict | None:
    """The same for the prebuilt agent, which only the tasks that ask for it pay for."""
    try:
        exec(FIND_LANGCHAIN, {})
        importlib.import_module("langchain.agents.middleware")
    except ImportError:
        return Verdict(Status.BLOCKED, str(NoLangChain(sys.executable)))
    return None
