"""Real threads in every condition, a crash after each write, and a failure of each call."""

import time
from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, datetime, timedelta, timezone
from functools import cache
from itertools import cycle
from typing import Any, NamedTuple, TypedDict

from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, StateGraph
from langgraph.types import Command, interrupt

from handrail.explore import (
    Code,
    Lane,
    Rule,
    Sizes,
    Table,
    World,
    empty_values,
    patched,
    show,
    similar_names,
)
from handrail.testing import running_inline

KEEPS = Rule("keeps", "a thread that has not expired must stay as it is", "Which threads may go", 2)
CLOSED_FIRST = Rule("closed-first", "a thread must be closed before it is deleted", "A tombstone")
REMOVES = Rule("removes", "every expired thread must be deleted, and marked", "The whole sweep")

RULES = (KEEPS, CLOSED_FIRST, REMOVES)
FAULTS = 2
DEFINES = ("sweep",)

CUTOFF = datetime(2025, 6, 1, 12, tzinfo=UTC)
LONG, DAY, INSTANT = timedelta(days=4000), timedelta(days=1), timedelta(microseconds=1)
CUTOFFS = [
    CUTOFF.replace(microsecond=500_500),
    *(CUTOFF.astimezone(timezone(timedelta(hours=hours))) for hours in (9, -8, 5.5)),
    CUTOFF.replace(year=2100),
]
OUTCOMES = ["booked", None, *empty_values()]
# What a thread with no checkpoint, or no outcome, might raise too.
OTHER_ERRORS = [KeyError, ValueError, TypeError, AttributeError]


class Kind(NamedTuple):
    """What a thread was sent, and what `ask` then did: pass, pause or raise.

    The last message came `age` before the cutoff, and only its first `saves` saves were kept.
    """

    told: str
    has_ended: bool = False
    age: timedelta = LONG
    history: tuple[str, ...] = ("pass",)
    saves: int = 7
    outcome: int = 0
    first_node: str = "ask"
    status: str = "open"

    @property
    def expired(self) -> bool:
        return self.has_ended and self.age > timedelta(0)


ENDED = Kind("ended long before the cutoff", has_ended=True)
PAUSED = Kind("has waited for an answer since long before the cutoff", history=("pause",))
RECENT = Kind("began long before the cutoff, and ended after it", True, -DAY, ("pause", "answer"))
UNSTARTED = Kind("has no checkpoint yet", saves=0)
CLOSED = ENDED._replace(told="was closed by an earlier sweep", status="closed")
EMPTIED = CLOSED._replace(told="was closed and emptied by an earlier sweep", saves=0)
STOPPED = [
    PAUSED,
    Kind("failed long ago", history=("raise",)),
    *(Kind(f"crashed long ago, after {saves} of 7 saves", saves=saves) for saves in range(1, 7)),
]
NEAR = {
    "at-cutoff": Kind("ended exactly at the cutoff", True, timedelta(0)),
    "just-before": Kind("ended a microsecond before the cutoff", True, INSTANT),
    "just-after": Kind("ended a microsecond after the cutoff", True, -INSTANT),
}
KINDS = [
    RECENT,
    UNSTARTED,
    PAUSED._replace(told="waits at a node that a deploy has removed", first_node="old_ask"),
    *STOPPED,
    *NEAR.values(),
    *(
        Kind(f"ended long ago, with the outcome {outcome!r}", True, outcome=index)
        for index, outcome in enumerate(OUTCOMES[1:], 1)
    ),
    *(
        kind._replace(
            told=f"ended once, took a second message, and {kind.told}",
            history=("pass", *kind.history),
        )
        for kind in (*STOPPED, RECENT, ENDED)
    ),
    Kind("failed, was continued, and ended long ago", True, history=("raise", "continue")),
    Kind("got its answer, and ended long ago", True, history=("pause", "answer")),
    Kind("ended long ago, and then got a stray answer", True, history=("pass", "answer")),
    Kind("ended long ago, and was edited after the cutoff", True, -DAY, ("pass", "edit")),
    Kind("ended long ago, after 30 turns", True, history=("pass",) * 30),
]


class Visit(TypedDict, total=False):
    wanted_outcome: str
    outcome: object


class Past(InMemorySaver):
    """Runs one thread as its kind says. It dates each checkpoint, and loses those after a crash."""

    def __init__(self, kind: Kind, cutoff: datetime) -> None:
        super().__init__()
        graph, config = build(self, kind), {"configurable": {"thread_id": "past"}}
        others = {"answer": Command(resume="Monday"), "continue": None}
        for left, self.event in zip(reversed(range(len(kind.history))), kind.history, strict=True):
            self.now = cutoff.astimezone(UTC) - (LONG + left * DAY if left else kind.age)
            self.saves_left = 99 if left else kind.saves
            if self.event == "edit":
                graph.update_state(config, {"outcome": "moved"}, as_node="end")
                continue
            message = others.get(self.event, {"wanted_outcome": "booked"})
            with running_inline(), suppress(ConnectionError):
                graph.invoke(message, config, durability="sync")

    def put(self, config: Any, checkpoint: Any, *rest: Any) -> Any:
        self.saves_left -= 1
        dated = checkpoint | {"ts": self.now.isoformat()}
        return super().put(config, dated, *rest) if self.saves_left >= 0 else config

    def put_writes(self, config: Any, writes: Any, task_id: str, task_path: str = "") -> None:
        self.saves_left -= 1
        if self.saves_left >= 0:
            super().put_writes(config, writes, task_id, task_path)


# No sweep can change a Past, so all schedules share them.
past_of = cache(Past)


def build(saver: Any, kind: Kind = ENDED) -> Any:
    def ask(state: Visit) -> None:
        event = getattr(saver, "event", "pause")
        if event == "raise":
            raise ConnectionError
        if event in ("pause", "answer"):
            interrupt("Which day?")

    builder = StateGraph(Visit).add_edge(START, kind.first_node).add_edge(kind.first_node, "end")
    builder.add_node(kind.first_node, ask)
    builder.add_node("end", lambda state: {"outcome": OUTCOMES[kind.outcome]})
    return builder.compile(checkpointer=saver)


class Register:
    def __init__(self, world: World, error: type[Exception]) -> None:
        self.world, self.error, self.has_failed = world, error, False
        self.kinds: dict[str, Kind] = {}
        self.statuses: dict[str, str] = {}

    def threads(self) -> dict[str, str]:
        self.may_fail("reading the register")
        return {name: status for name, status in self.statuses.items() if status != "deleted"}

    def mark(self, thread_id: str, status: str) -> None:
        self.write(thread_id, f"marks {show(thread_id)} as {show(status)}")
        self.statuses[thread_id] = status
        self.world.crash_point("after that mark")

    def write(self, thread_id: str, deed: str) -> None:
        self.may_fail(f"the call that {deed}")
        self.world.note("sweep", deed, Lane.STORE)
        kind = self.kinds.get(thread_id, Kind("is not in the register"))
        self.world.require(KEEPS, kind.expired, f"that thread {kind.told}")

    def may_fail(self, call: str) -> None:
        self.world.ensure_alive()
        if self.world.choose(call, {"works": False, f"{call} fails": True}):
            self.has_failed = True
            raise self.error("the database is down")


class Saver(InMemorySaver):
    """Holds a copy of a Past for each thread, and judges every change."""

    def __init__(self, register: Register) -> None:
        super().__init__()
        self.register = register

    def add(self, kinds: Mapping[str, Kind], cutoff: datetime) -> None:
        for name, kind in kinds.items():
            past = past_of(kind, cutoff)
            self.register.kinds[name], self.register.statuses[name] = kind, kind.status
            self.storage[name][""] = dict(past.storage["past"][""])
            self.writes.update({(name, *key[1:]): each for key, each in past.writes.items()})
            self.blobs.update({(name, *key[1:]): each for key, each in past.blobs.items()})

    def get_tuple(self, config: Any) -> Any:
        self.register.may_fail(f"reading {show(config['configurable']['thread_id'])}")
        return super().get_tuple(config)

    def put(self, config: Any, *_: Any) -> Any:
        thread_id = config["configurable"]["thread_id"]
        self.register.write(thread_id, f"saves to the checkpoints of {show(thread_id)}")
        return config

    put_writes = put

    def delete_thread(self, thread_id: str) -> None:
        register = self.register
        register.write(thread_id, f"deletes the checkpoints of {show(thread_id)}")
        is_closed = register.statuses[thread_id] in ("closed", "deleted")
        why = "that thread is not closed, so a late message would start it again"
        register.world.require(CLOSED_FIRST, is_closed, why)
        self.storage.pop(thread_id, None)
        register.world.crash_point("after that deletion")


def vary_threads(world: World, code: Code) -> dict[str, Kind]:
    others = {f"the thread 'other' {kind.told}": {"other": kind} for kind in KINDS}
    kinds = {"ended": ENDED} | world.vary("another thread", {}, others) | {"ended-2": ENDED}
    mixed = {"paused": PAUSED, "unstarted": UNSTARTED, "recent": RECENT}
    kinds |= world.vary("a mixture", {}, {"three more threads have not expired": mixed}, faults=1)
    for kind in (ENDED, PAUSED, CLOSED, EMPTIED):
        sizes = Sizes(110).stretched(code.numbers, 1100)
        count = world.vary(f"the number of further threads of which each {kind.told}", 0, sizes)
        kinds = {f"visit-{number}": kind for number in range(count)} | kinds
    names = similar_names("ended")
    for first, second in ((ENDED, PAUSED), (PAUSED, ENDED)):
        told = f"the list of further threads, of which the first {first.told},"
        pairs = Table([*([name] for name in names), names], combined=True)
        kinds |= dict(zip(world.vary(told, [], pairs), cycle((first, second))))
    return kinds


# Code that retries by itself then waits no real time.
@patched(time, "sleep", lambda seconds: None)
def scenario(world: World, code: Code) -> None:
    world.repeat_faults()
    kinds = vary_threads(world, code)
    given = world.vary("the cutoff", None, {f"the cutoff is {each}": each for each in CUTOFFS})
    error = world.vary("what a failed call raises", ConnectionError, OTHER_ERRORS, faults=1)
    nights = [(given or CUTOFF, kinds | (NEAR if given else {}))]
    if world.vary("nights", False, {"one process sweeps on two nights": True}):
        later = {"other": NEAR["just-before"], "paused": NEAR["just-before"], "new": ENDED}
        nights = [
            (CUTOFF, kinds | {"other": NEAR["just-after"], "paused": PAUSED}),
            (CUTOFF + 2 * INSTANT, later),
        ]
    register = Register(world, error)
    saver = Saver(register)
    graph, sweep = build(saver), None
    for cutoff, kinds in nights:
        saver.add(kinds, cutoff)
        while True:
            register.has_failed = False
            try:
                with world.process() as process, running_inline():
                    sweep = sweep or code.load().sweep
                    sweep(graph, register, cutoff)
            except Exception:
                if not register.has_failed:
                    raise
                world.note("", "sweep raises, and is called again")
                continue
            if not process.crashed:
                break
            sweep = None
            world.note("", "a new process starts")
        world.note("sweep", "returns")
        for name in (name for name, kind in kinds.items() if kind.expired):
            told = f"the thread {show(name)} {kinds[name].told}, and"
            world.require(REMOVES, not saver.storage[name][""], f"{told} still has checkpoints")
            status = register.statuses[name]
            world.require(REMOVES, status == "deleted", f"{told} is left as {show(status)}")
