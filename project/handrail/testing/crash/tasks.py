"""Follows LangGraph's tasks: which one is running, at which line, and which one asked a question.

This rests on LangGraph's internals, which framework_tests/test_langgraph_internals.py pins.
"""

import inspect
import os
import sys
import sysconfig
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from traceback import walk_stack, walk_tb
from types import FrameType
from typing import Any, Protocol

from langgraph.errors import GraphInterrupt
from langgraph.pregel import _runner
from pydantic import ValidationError

from handrail.explore.patching import patched
from handrail.explore.tracebacks import describe
from handrail.testing.crash.rerouting import FORWARDING_FILE
from handrail.testing.snapshots import RANDOM_ID

_LIBRARIES = {"langgraph", "langchain", "langchain_core", "langsmith", "pydantic", "handrail"}
_INSTALLED = tuple({sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib")})
# The user's code beyond one of these is an enclosing node, or the test itself.
_OUTERMOST = (
    "watching_tasks.<locals>.run_watched",
    "watching_tasks.<locals>.arun_watched",
    "Session.play",
)


@dataclass
class Task:
    """One start of a node or a @task. `place` is the same when it starts again, in any run.

    `pausing` is a question whose exception is on its way out of the task, and the line that asked.
    """

    name: str = ""
    place: str = ""
    where: str = ""
    scratchpad: Any = None
    pausing: tuple[Any, str] | None = None
    counts: Counter[object] = field(default_factory=Counter)

    def count(self, thing: object) -> int:
        """How often this has now happened since the task started."""
        self.counts[thing] += 1
        return self.counts[thing]


class TaskWatcher(Protocol):
    def task_starts(self, task_id: str, task: Task) -> None: ...

    def task_raises(self, task: Task, error: Exception) -> None: ...

    def task_goes_on(self, task: Task) -> None: ...

    def order(self, tasks: list[Any]) -> list[Any]: ...


_current: ContextVar[Task | None] = ContextVar("task", default=None)


def current_task() -> Task:
    return _current.get() or Task()


def answers_so_far(task: Task) -> int:
    return len(task.scratchpad.resume) if task.scratchpad else 0


@contextmanager
def watching_tasks(watcher: Callable[[], TaskWatcher | None]) -> Iterator[None]:
    """Report each task to the watcher that this function returns, if it returns one."""
    runner: Any = _runner
    run, arun = runner.run_with_retry, runner.arun_with_retry

    def run_watched(task: Any, *arguments: Any, **named: Any) -> Any:
        with _running(task, watcher()):
            return run(task, *arguments, **named)

    async def arun_watched(task: Any, *arguments: Any, **named: Any) -> Any:
        with _running(task, watcher()):
            return await arun(task, *arguments, **named)

    def in_order(tick: Any) -> Any:
        def tick_in_order(self: Any, tasks: Iterable[Any], **named: Any) -> Any:
            watching = watcher()
            return tick(self, watching.order(list(tasks)) if watching else tasks, **named)

        return tick_in_order

    make_interrupt = GraphInterrupt.__init__

    def note_question(error: GraphInterrupt, *arguments: Any, **named: Any) -> None:
        make_interrupt(error, *arguments, **named)
        for question in questions_in(error):
            current_task().pausing = (question.value, running_line())

    with ExitStack() as stack:
        stack.enter_context(patched(GraphInterrupt, "__init__", note_question))
        stack.enter_context(patched(runner, "run_with_retry", run_watched))
        stack.enter_context(patched(runner, "arun_with_retry", arun_watched))
        for name in ("tick", "atick"):
            tick = in_order(getattr(runner.PregelRunner, name))
            stack.enter_context(patched(runner.PregelRunner, name, tick))
        yield


@contextmanager
def _running(started: Any, watcher: TaskWatcher | None) -> Iterator[None]:
    if watcher is None:
        yield
        return
    settings = started.config["configurable"]
    position = (
        settings["checkpoint_ns"],
        started.config["metadata"]["langgraph_step"],
        started.path,
    )
    place = f"{current_task().place}/{RANDOM_ID.sub('', repr(position))}"
    task = Task(started.name, place, _definition(started.proc), settings["__pregel_scratchpad"])
    watcher.task_starts(started.id, task)
    token = _current.set(task)
    try:
        yield
    except Exception as error:
        watcher.task_raises(task, error)
        raise
    else:
        watcher.task_goes_on(task)
    finally:
        _current.reset(token)


def questions_in(error: Exception) -> list[Any]:
    """The Interrupts that an exception carries."""
    return list(error.args[0]) if isinstance(error, GraphInterrupt) and error.args else []


def _definition(runnable: Any) -> str:
    first = getattr(runnable, "steps", [runnable])[0]
    function: Any = getattr(first, "func", None) or getattr(first, "afunc", None)
    function = inspect.unwrap(function)
    code = getattr(function, "__code__", None)
    if code is None or not _is_users(function.__globals__, code.co_filename):
        return ""
    return f"{code.co_filename}:{code.co_firstlineno}"


def _is_users(names: dict[str, Any], filename: str) -> bool:
    package = str(names.get("__name__")).partition(".")[0]
    elsewhere = (*_INSTALLED, "<frozen", FORWARDING_FILE)
    return package not in _LIBRARIES and not filename.startswith(elsewhere)


def is_users_frame(frame: FrameType | None) -> bool:
    return frame is not None and _is_users(frame.f_globals, frame.f_code.co_filename)


def _first_of_the_users(frames: Iterable[tuple[FrameType, int]]) -> str:
    for frame, line in frames:
        if frame.f_code.co_qualname in _OUTERMOST:
            break
        if is_users_frame(frame):
            return f"{frame.f_code.co_filename}:{line}"
    return ""


def running_line(frame: FrameType | None = None) -> str:
    """The line of the user's code that the running task has come to, if any."""
    return _first_of_the_users(walk_stack(frame or sys._getframe()))


def raising_line(error: BaseException) -> str:
    """The innermost line of the user's code that an exception passed, if any."""
    return _first_of_the_users(reversed(list(walk_tb(error.__traceback__))))


def described(error: Exception) -> str:
    """An exception in one line. The first line of Pydantic's would not name the field."""
    if not isinstance(error, ValidationError):
        return describe(error)
    first = error.errors()[0]
    place = ".".join(map(str, (error.title, *first["loc"])))
    return f"ValidationError({place}: {first['msg']})"


def shortened(where: str) -> str:
    """A file and line, relative to the working folder if it lies there."""
    return where.removeprefix(os.getcwd() + os.sep)


def is_users_class(kind: type) -> bool:
    module = sys.modules.get(kind.__module__)
    filename = getattr(module, "__file__", None)
    return filename is not None and _is_users(vars(module), filename)
