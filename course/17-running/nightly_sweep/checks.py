"""Real threads in every condition, and a crash after each of the sweep's writes."""

from datetime import UTC, datetime, timedelta, timezone
from functools import cache
from typing import Any, NamedTuple, TypedDict

from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, StateGraph
from langgraph.types import interrupt

from handrail.explore import Code, Lane, Rule, Sizes, World, show
from handrail.testing import running_inline

KEEPS = Rule("keeps", "a thread that has not expired must stay as it is", "Which threads may go", 2)
CLOSED_FIRST = Rule("closed-first", "a thread must be closed before it is deleted", "A tombstone")
REMOVES = Rule("removes", "every expired thread must be deleted, and marked", "The whole sweep")

RULES = (KEEPS, CLOSED_FIRST, REMOVES)
FAULTS = 1
DEFINES = ("sweep",)

CUTOFF = datetime(2030, 6, 1, 12, tzinfo=UTC)
DAY, INSTANT = timedelta(days=1), timedelta(microseconds=1)


class Kind(NamedTuple):
    """How a thread was run. `age` is how long before the cutoff its last node ran."""

    told: str
    expired: bool = False
    age: timedelta = 30 * DAY
    outcome: str | None = "booked"
    pauses_in: str | None = None
    last_step: int = 2


ENDED = Kind("ended long before the cutoff", expired=True)
KINDS = {
    "paused": Kind("has waited for an answer since long before the cutoff", pauses_in="ask"),
    "recent": Kind("began long before the cutoff, and ended after it", age=-DAY),
    "unstarted": Kind("has no checkpoint yet", last_step=-2),
    "stranded": Kind("waits at a node that a deploy has removed", pauses_in="old_ask"),
    "cut-short": Kind("crashed between its last node's result and the checkpoint", last_step=1),
    "at-cutoff": Kind("ended exactly at the cutoff", age=timedelta(0)),
    "just-before": Kind("ended just before the cutoff", expired=True, age=INSTANT),
    "empty": Kind("ended long ago, with an empty outcome", expired=True, outcome=""),
    "none": Kind("ended long ago, with the outcome None", expired=True, outcome=None),
    " Ended ": ENDED,
}
ZONES = {
    f"the cutoff is given in UTC{hours:+}": timezone(timedelta(hours=hours)) for hours in (9, -8)
}


class Visit(TypedDict, total=False):
    patient: str
    outcome: str | None


def build(saver: Any, kind: Kind) -> Any:
    first = kind.pauses_in or "ask"
    builder = StateGraph(Visit).add_edge(START, first).add_edge(first, "end")
    builder.add_node(first, lambda state: interrupt("Which day?") if kind.pauses_in else None)
    builder.add_node("end", lambda state: {"outcome": kind.outcome})
    return builder.compile(checkpointer=saver)


class Past(InMemorySaver):
    """Dates each checkpoint as its thread's kind says, and loses those after a crash."""

    kind = ENDED

    def put(self, config: Any, checkpoint: Any, metadata: Any, new_versions: Any) -> Any:
        if metadata["step"] > self.kind.last_step:
            return config
        saved_at = CUTOFF - (self.kind.age if metadata["step"] == 2 else 40 * DAY)
        return super().put(
            config, checkpoint | {"ts": saved_at.isoformat()}, metadata, new_versions
        )


PAST = Past()


@cache
def run_once(thread_id: str, kind: Kind) -> None:
    """No sweep can change PAST, so all schedules share its threads."""
    PAST.kind = kind
    config = {"configurable": {"thread_id": thread_id}}
    with running_inline():
        build(PAST, kind).invoke({"patient": "P1"}, config, durability="sync")


class Register:
    def __init__(self, world: World, kinds: dict[str, Kind]) -> None:
        self.world, self.kinds = world, kinds
        self.statuses = dict.fromkeys(kinds, "open")

    def threads(self) -> dict[str, str]:
        return {name: status for name, status in self.statuses.items() if status != "deleted"}

    def mark(self, thread_id: str, status: str) -> None:
        self.write(thread_id, f"marks {show(thread_id)} as {show(status)}")
        self.statuses[thread_id] = status
        self.world.crash_point("after that mark")

    def write(self, thread_id: str, deed: str) -> None:
        self.world.ensure_alive()
        self.world.note("sweep", deed, Lane.STORE)
        kind = self.kinds.get(thread_id, Kind("is not in the register"))
        self.world.require(KEEPS, kind.expired, f"that thread {kind.told}")


class Saver(InMemorySaver):
    """Shows the register's threads in PAST, until they are deleted."""

    def __init__(self, register: Register) -> None:
        super().__init__()
        self.register, self.present = register, set(register.kinds)

    def get_tuple(self, config: Any) -> Any:
        present = config["configurable"]["thread_id"] in self.present
        return PAST.get_tuple(config) if present else None

    def list(self, config: Any, **options: Any) -> Any:
        found = PAST.list(config, **options)
        return (each for each in found if each.config["configurable"]["thread_id"] in self.present)

    def put(self, config: Any, *_: Any) -> Any:
        thread_id = config["configurable"]["thread_id"]
        self.register.write(thread_id, f"saves a checkpoint of {show(thread_id)}")
        return config

    def delete_thread(self, thread_id: str) -> None:
        register = self.register
        register.write(thread_id, f"deletes the checkpoints of {show(thread_id)}")
        is_closed = register.statuses[thread_id] in ("closed", "deleted")
        why = "that thread is not closed, so a late message would start it again"
        register.world.require(CLOSED_FIRST, is_closed, why)
        self.present.discard(thread_id)
        register.world.crash_point("after that deletion")


def scenario(world: World, code: Code) -> None:
    others = {f"the thread {name!r} {kind.told}": {name: kind} for name, kind in KINDS.items()}
    kinds = world.vary("another thread", {}, others) | {"ended": ENDED}
    count = world.vary("the number of further expired threads", 1, Sizes(110))
    kinds |= {f"ended-{number}": ENDED for number in range(count)}
    zone = world.vary("the time zone", UTC, ZONES)
    if zone is not UTC:
        kinds |= {name: KINDS[name] for name in ("at-cutoff", "just-before")}
    for thread_id, kind in kinds.items():
        run_once(thread_id, kind)
    register = Register(world, kinds)
    saver = Saver(register)
    world.until_done(
        lambda: code.load().sweep(build(saver, ENDED), register, CUTOFF.astimezone(zone))
    )
    for thread_id in (name for name, kind in kinds.items() if kind.expired):
        told = f"the thread {show(thread_id)} {kinds[thread_id].told}, and"
        world.require(REMOVES, thread_id not in saver.present, f"{told} still has checkpoints")
        status = register.statuses[thread_id]
        world.require(REMOVES, status == "deleted", f"{told} is left as {show(status)}")
