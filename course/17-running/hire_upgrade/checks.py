"""The check runs the old code up to some point, and then deploys the learner's."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, TypedDict

from langgraph.graph import END, START, StateGraph
from langgraph.types import Command, interrupt

from handrail.explore import Code, Lane, Rule, World, patched, show
from handrail.testing import Thread, repeatable_config

OLD = Rule("old-threads", "an old thread must end as the old code would", "A safe version 2", 2)
NEW = Rule("new-threads", "a new thread must take the new steps", "A safe version 2")

RULES = (OLD, NEW)
FAULTS = 1
DEFINES = ("build_graph",)

# The node before which the old code stops. At "question" it has paused by itself.
DEPLOYS = {
    "the thread starts after the deploy": None,
    "the deploy finds the thread waiting for the manager": "question",
    "the deploy finds the thread just before book": "book",
    "the deploy finds the thread just before review": "review",
    "the deploy finds the thread just before quote": "quote",
}
REFUSALS = {"the manager will say no": "manager", "the safety officer will say no": "safety"}
HIRES = {
    "the hire is for one day": ("digger-7", 1),
    "the hire is for two days, and its order is an empty text": ("", 2),
    "the hire is for five days, which now cost what six did": ("digger-7", 5),
    "the hire is long, and its order has an unusual name": (" Grúa:07 ", 1200),
}


class OldHire(TypedDict, total=False):
    order: str
    days: int
    price: int
    approved: bool


def build_old(saver: Any) -> Any:
    builder = StateGraph(OldHire).add_edge(START, "quote").add_edge("quote", "review")
    builder.add_node("quote", lambda state: {"price": 5000 * state["days"]})
    builder.add_node("review", lambda state: {"approved": interrupt("manager")})
    builder.add_node("book", lambda state: None)
    builder.add_conditional_edges("review", lambda state: "book" if state["approved"] else END)
    return builder.compile(checkpointer=saver)


@dataclass
class Hire:
    """`steps` are its questions so far, and those of its calls that were no repeat."""

    stop: str | None
    order: str
    days: int
    refuses: str | None = None
    steps: list[object] = field(default_factory=list)
    message: object = None

    @property
    def is_old(self) -> bool:
        return self.stop not in (None, "quote")

    def expected(self) -> list[object]:
        order, days = self.order, self.days
        questions = ["manager"] if self.is_old else ["safety", "manager"]
        if self.refuses in questions:
            return [*questions[: questions.index(self.refuses) + 1]]
        if self.is_old:
            return [*questions, ("book", order, 5000 * days)]
        return [*questions, ("book", order, 6000 * days), ("hold", order, 1000 * (days - 1))]


class Depot:
    """Tells the story of each call, and adds it to the steps of the hire that is running."""

    def __init__(self, world: World) -> None:
        self.world, self.has_failed = world, False
        self.steps: list[object] = []

    def book(self, order: str, cents: int) -> None:
        self._call("book", order, cents)

    def hold(self, order: str, cents: int) -> None:
        self._call("hold", order, cents)

    def _call(self, name: str, order: str, cents: int) -> None:
        world, call = self.world, (name, order, cents)
        world.ensure_alive()
        if world.choose(name, {"works": False, f"depot.{name} raises, and has no effect": True}):
            self.has_failed = True
            raise ConnectionError("the depot is down")
        world.note("depot", f"gets {name}({show(order)}, {show(cents)})", Lane.OUTSIDE)
        if call not in self.steps:
            self.steps.append(call)
        world.crash_point(f"after depot.{name}")


class Service(Thread):
    """One graph for all hires. It continues a thread that the depot has made fail."""

    def __init__(self, world: World, build: Callable[[Any], object], depot: Depot) -> None:
        super().__init__(world, build)
        self.depot = depot

    def invoke(self, message: object, **options: Any) -> Any:
        self.depot.has_failed = False
        try:
            return super().invoke(message, **options)
        except Exception:
            if not self.depot.has_failed:
                raise
        self.world.note("", "the caller gets an exception, and calls invoke(None)")
        return self.invoke(None)

    def turn_to(self, hire: Hire, actor: str, verb: str) -> None:
        self.config, self.depot.steps = repeatable_config(f"hire {hire.order}"), hire.steps
        self.world.note(actor, f"{verb} the hire {show(hire.order)}, of {hire.days} days")

    def answer(self, hire: Hire, question: object) -> None:
        says = question != hire.refuses
        self.world.note("reviewer", f"answers {says} to {show(question)}", Lane.OUTSIDE)
        hire.steps.append(question)
        hire.message = Command(resume=says)

    def run_old_code(self, hire: Hire) -> None:
        self.turn_to(hire, "old code", "starts")
        self.send(hire.message, interrupt_before=[] if hire.stop == "question" else [hire.stop])
        hire.message = None
        if hire.stop in ("question", "book"):
            self.answer(hire, "manager")
        if hire.stop == "book":
            self.send(hire.message, interrupt_before=["book"])
            hire.message = None

    def run_new_code(self, hire: Hire) -> bool:
        """Send the hire its next message. Returns whether it has asked another question."""
        rule, due = OLD if hire.is_old else NEW, hire.expected()
        self.turn_to(hire, "new code", "runs")
        pauses = self.send(hire.message, blame=rule).pauses
        self.world.require(rule, len(pauses) <= 1, "the graph asks several questions at once")
        if pauses:
            self.answer(hire, pauses[0].value)
            if len(hire.steps) <= len(due):
                return True
        told = f"its questions and calls are {show(hire.steps)}, and should be {show(due)}"
        self.world.require(rule, hire.steps == due, told)
        has_ended = not self.graph.get_state(self.config).tasks
        self.world.require(rule, has_ended, "the thread has not ended: invoke(None) would go on")
        return False


def other_hires() -> list[Hire]:
    """Their orders are near twins of the first hire's, and some have an equal price."""
    return [
        Hire(None, "Digger-7", 5),
        Hire("question", "digger-7 ", 6),
        Hire(None, "digger-70", 3, refuses="safety"),
        Hire("book", "digger_7", 3),
        Hire("review", "digger-07", 1, refuses="manager"),
    ]


# Code that retries by itself then waits no real time.
@patched(time, "sleep", lambda seconds: None)
def scenario(world: World, code: Code) -> None:
    world.repeat_faults(times=6)
    stop = world.case("the deploy", DEPLOYS)
    refuses = world.vary("who says no", None, REFUSALS)
    order, days = world.vary("the hire", ("digger-7", 3), HIRES)
    hires = [Hire(stop, order, days, None if stop == "book" else refuses)]
    if world.vary("other hires", False, {"one process serves several hires in turn": True}):
        hires += other_hires()
    deployed = False

    def build(saver: Any) -> Any:
        return code.load().build_graph(depot, saver) if deployed else build_old(saver)

    depot = Depot(world)
    service = Service(world, build, depot)
    for hire in hires:
        hire.message = {"order": hire.order, "days": hire.days}
        if hire.stop is not None:
            service.run_old_code(hire)
    deployed = True
    service.restart()
    running = hires
    while running := [hire for hire in running if service.run_new_code(hire)]:
        if len(hires) == 1:
            service.restart()
