"""The arguments of one crash test, checked and brought into one form."""

import inspect
from collections.abc import Callable, Iterable, Mapping
from copy import copy
from dataclasses import dataclass
from enum import Enum, StrEnum
from typing import Any

from langchain_core.runnables import RunnableConfig
from langgraph.cache.memory import InMemoryCache
from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.pregel import Pregel
from langgraph.store.base import BaseStore

from handrail.explore import Rule
from handrail.testing.crash.effects import BadCrashTest, Effect, Target
from handrail.testing.crash.records import RunRecord
from handrail.testing.inline import finished

UserRule = Callable[[RunRecord], object]


class Fault(StrEnum):
    """The kinds of fault that a crash test can inject."""

    CRASH = "crash"
    REPEATED_ANSWER = "repeated_answer"
    REPEATED_INPUT = "repeated_input"
    TIMEOUT = "timeout"
    LAG = "lag"
    ORDER = "order"


class Unset(Enum):
    """The default of an argument for which None is a value like any other."""

    UNSET = "not given"


UNSET = Unset.UNSET


class GraphSource:
    """A compiled graph, or a function that builds one in each new process."""

    def __init__(self, given: Any, argument: str) -> None:
        self._given = given
        self._argument = argument
        self.is_built_anew = not isinstance(given, Pregel)
        if self.is_built_anew and (not callable(given) or hasattr(given, "compile")):
            raise self._not_a_graph(given, "is")

    def build(self, saver: Any, store: Any, config: RunnableConfig) -> Any:
        """The user's graph, with whatever saver and Store it was compiled with."""
        if not self.is_built_anew:
            return self._given
        offered = {"checkpointer": saver, "saver": saver, "store": store, "config": config}
        parameters = inspect.signature(self._given).parameters
        named = {name: each for name, each in offered.items() if name in parameters}
        missing = [
            name
            for name, each in parameters.items()
            if name not in named and each.default is each.empty
            if each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD)
        ]
        if missing:
            raise BadCrashTest(
                f"`{self._argument}` is a function that needs {', '.join(missing)}, and only "
                "checkpointer, store and config can be passed to it. Wrap it in a lambda."
            )
        graph = finished(self._given(**named))
        if not isinstance(graph, Pregel):
            raise self._not_a_graph(graph, "is a function that returns")
        return graph

    def _not_a_graph(self, value: object, verb: str) -> BadCrashTest:
        start = f"`{self._argument}` {verb} a {type(value).__name__}"
        if hasattr(value, "compile"):
            return BadCrashTest(f"{start}, which is not compiled. Call .compile() on it.")
        return BadCrashTest(
            f"{start}. Pass a compiled graph, an @entrypoint, or a function that builds one."
        )


def attached(graph: Any, saver: Any, store: BaseStore) -> Any:
    """A copy of the graph that uses this saver and this Store, and starts with an empty cache."""
    own = copy(graph)
    own.checkpointer, own.store = saver, store
    own.cache = None if graph.cache is None else InMemoryCache()
    return own


@dataclass(frozen=True)
class Plan:
    """See `crash_test` for what each of these means."""

    graph: GraphSource
    upgrade: GraphSource | None
    input: Any
    targets: dict[str, Target]
    approve: Any
    reject: Any
    rejections: int
    caller: Any
    inject: frozenset[Fault]
    config: RunnableConfig
    options: dict[str, Any]
    saver: BaseCheckpointSaver[Any] | None
    store: BaseStore | None
    rules: dict[Rule, UserRule]
    may_differ: frozenset[str]
    reset: Callable[[], object] | None


def listed(given: Any) -> list[Any]:
    """One item or several, as a list."""
    if given is None:
        return []
    return list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]


def targets_of(effects: Any) -> dict[str, Target]:
    """The effects by name. Two that share a name are numbered."""
    targets: dict[str, Target] = {}
    for effect in listed(effects):
        if not isinstance(effect, Effect):
            raise BadCrashTest(
                f"`effects` holds a {type(effect).__name__}. Write effects=[Effect(target), ...]."
            )
        target = Target(effect)
        for other in targets.values():
            if _identity(target) == _identity(other):
                raise BadCrashTest(f"the effect {target.name} is listed twice. Keep one.")
        if target.name in targets:
            target.name += f"#{len(targets) + 1}"
        targets[target.name] = target
    return targets


def _identity(target: Target) -> object:
    return [(id(owner), name) for owner, name in target.slots] or target.effect.target


def faults_of(inject: Any, durability: str | None) -> tuple[frozenset[Fault], str]:
    """The faults and the durability. Lag and durability="async" each bring the other along."""
    names = list(Fault) if inject == "all" else listed(inject)
    if unknown := [name for name in names if name not in list(Fault)]:
        raise BadCrashTest(
            f'there is no fault {unknown[0]!r}. Give inject="all", or a list out of: '
            f"{', '.join(Fault)}."
        )
    if durability not in (None, "sync", "async", "exit"):
        raise BadCrashTest(f'durability is {durability!r}. Give "sync", "async" or "exit".')
    faults = {Fault(name) for name in names}
    if durability == "async":
        faults.add(Fault.LAG)
    return frozenset(faults), durability or ("async" if Fault.LAG in faults else "sync")


def rules_of(rules: Any) -> dict[Rule, UserRule]:
    """A rule's text is its key in a dict, or else its function's docstring or name."""
    pairs = rules.items() if isinstance(rules, Mapping) else [(None, f) for f in listed(rules)]
    found: dict[Rule, UserRule] = {}
    for number, (rule, holds) in enumerate(pairs, start=1):
        if not callable(holds):
            raise BadCrashTest(
                f"the rule {holds!r} cannot be called. Give a function of the run, or a dict from "
                "each rule's text to its function."
            )
        name = getattr(holds, "__name__", "")
        name = name if name.isidentifier() else f"rule-{number}"
        text = rule or (inspect.getdoc(holds) or name.replace("_", " ")).partition("\n")[0]
        found[rule if isinstance(rule, Rule) else Rule(name, str(text))] = holds
    return found
