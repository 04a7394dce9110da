"""The function `crash_test`."""

import inspect
import os
import shlex
import sys
import uuid
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from typing import Any

from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.store.base import BaseStore

from handrail.explore import Rule
from handrail.testing.crash.effects import BadCrashTest, Effect
from handrail.testing.crash.plan import (
    UNSET,
    Fault,
    GraphSource,
    Plan,
    UserRule,
    faults_of,
    listed,
    rules_of,
    targets_of,
)
from handrail.testing.crash.report import CrashReport
from handrail.testing.crash.search import Search
from handrail.testing.crash.session import Session
from handrail.testing.crash.watchdog import Watchdog

SCHEDULE_VARIABLE = "HANDRAIL_SCHEDULE"

# How many crash tests each pytest test has begun. The rerun line names one of them.
_calls_by_test: Counter[str] = Counter()


def crash_test(
    graph: Any,
    input: Any,
    *,
    effects: Iterable[Effect] | Effect = (),
    approve: Any = UNSET,
    reject: Any = UNSET,
    caller: str | Callable[..., object] = "careful",
    upgrade: Any = None,
    faults: int = 1,
    inject: Iterable[str] | str = (Fault.CRASH, Fault.REPEATED_ANSWER),
    durability: str | None = None,
    rules: Iterable[UserRule] | Mapping[str | Rule, UserRule] = (),
    may_differ: Iterable[str] | str = (),
    config: RunnableConfig | None = None,
    context: Any = None,
    saver: BaseCheckpointSaver[Any] | None = None,
    store: BaseStore | None = None,
    reset: Callable[[], object] | None = None,
    rejections: int = 3,
    schedule: str | None = None,
    seconds: float | None = None,
    hang_after: float | None = 10,
    merge: bool | None = None,
    progress: bool | None = None,
) -> CrashReport:
    """Run a graph through every schedule of up to `faults` faults, and report the shortest failure.

    `graph` is a compiled graph, an entrypoint, or a function that builds one. `effects` are what
    it does to the outside world. `approve` and `reject` are resume values, or functions of the
    question. docs/crash-test.md explains every argument.

    Call `assert_passed()` on the result. Raises BadCrashTest if the test could not judge anything.
    """
    __tracebackhide__ = True
    for name, number in (("faults", faults), ("rejections", rejections)):
        if not isinstance(number, int) or number < 0:
            raise BadCrashTest(
                f"{name} is {number!r}. Give a number from 0 up; the kinds of fault go in inject=."
            )
    if input is None:
        raise BadCrashTest("the input is None, which starts no run. Give what you pass to invoke.")
    _check_caller(caller)
    _check_type("saver", saver, BaseCheckpointSaver)
    _check_type("store", store, BaseStore)
    kinds, durability = faults_of(inject, durability)
    plan = Plan(
        graph=GraphSource(graph, "graph"),
        upgrade=None if upgrade is None else GraphSource(upgrade, "upgrade"),
        input=input,
        targets=targets_of(effects),
        approve=approve,
        reject=reject,
        rejections=rejections,
        caller=caller,
        inject=kinds,
        config=_with_a_thread(config, shared=saver is not None),
        options={"durability": durability} | ({} if context is None else {"context": context}),
        saver=saver,
        store=store,
        rules=rules_of(rules),
        may_differ=frozenset(listed(may_differ)),
        reset=reset,
    )
    test = os.environ.get("PYTEST_CURRENT_TEST", "").rpartition(" ")[0]
    _calls_by_test[test] += 1
    call = _calls_by_test[test]
    wanted_call, _, wanted = os.environ.get(SCHEDULE_VARIABLE, "").rpartition(":")
    if schedule is None and test and wanted and (wanted_call or "1") == str(call):
        schedule = wanted

    # `seconds` is looked at between runs, so it is the watchdog that holds a hang to it.
    limits = [each for each in (hang_after, seconds and max(seconds, 1)) if each]
    # What `reset` clears is state that merging cannot see.
    merges = reset is None if merge is None else merge
    session = Session(plan, Watchdog(min(limits, default=None)), merges)
    shows_progress = sys.stderr.isatty() if progress is None else progress
    search = Search(session, faults, seconds, shows_progress)
    report = search.report(schedule)
    # A Windows shell cannot set a variable for one command, and one that stayed would hide bugs.
    if not test or report.story is None or sys.platform == "win32":
        return report
    value = ("" if call == 1 else f"{call}:") + report.story.short_schedule
    return replace(report, rerun=f"{SCHEDULE_VARIABLE}={value} pytest {shlex.quote(test)}")


def _check_caller(caller: Any) -> None:
    if caller in ("careful", "plain"):
        return
    try:
        inspect.signature(caller).bind("graph", "message", "config", **_options_of(caller))
    except TypeError:
        raise BadCrashTest(
            f'caller is {caller!r}. Give "careful", "plain", or a function that takes '
            "(graph, message, config)."
        ) from None


def _options_of(caller: Any) -> dict[str, None]:
    names = inspect.signature(caller).parameters
    return {name: None for name in ("durability", "context") if name in names}


def _check_type(name: str, value: object, kind: type) -> None:
    if value is not None and not isinstance(value, kind):
        raise BadCrashTest(
            f"{name} is a {type(value).__name__}, not a {kind.__name__}. If it comes from "
            "from_conn_string, open it in a `with` block and pass what that gives."
        )


def _with_a_thread(config: RunnableConfig | None, shared: bool) -> RunnableConfig:
    """The user's config with a thread id. In a saver that others share, that id is a new one."""
    own = RunnableConfig() if config is None else config.copy()
    settings = own.get("configurable", {})
    thread_id = settings.get("thread_id", f"crash-test-{uuid.uuid4()}" if shared else "thread-1")
    own["configurable"] = settings | {"thread_id": str(thread_id)}
    # Tasks run one at a time anyway, and a limit can deadlock an async entrypoint.
    own.pop("max_concurrency", None)
    return own
