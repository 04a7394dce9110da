"""The check runs the old code up to some point, and then deploys the learner's."""

from typing import Any, TypedDict

from langgraph.graph import END, START, StateGraph
from langgraph.types import Command, interrupt

from handrail.explore import Code, Lane, Rule, World, show
from handrail.testing import Thread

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


class Depot:
    """Tells the story of each call, and keeps those that are no repeat."""

    def __init__(self, world: World, steps: list[object]) -> None:
        self._world, self._steps = world, steps

    def book(self, order: str, cents: int) -> None:
        self._call("book", order, cents)

    def hold(self, order: str, cents: int) -> None:
        self._call("hold", order, cents)

    def _call(self, name: str, order: str, cents: int) -> None:
        self._world.ensure_alive()
        call = (name, order, cents)
        self._world.note("depot", f"gets {name}({show(order)}, {show(cents)})", Lane.OUTSIDE)
        if call not in self._steps:
            self._steps.append(call)
        self._world.crash_point(f"after depot.{name}")


def expected(old: bool, order: str, days: int, refuses: str | None) -> list[object]:
    questions = ["manager"] if old else ["safety", "manager"]
    if refuses in questions:
        return [*questions[: questions.index(refuses) + 1]]
    if old:
        return [*questions, ("book", order, 5000 * days)]
    return [*questions, ("book", order, 6000 * days), ("hold", order, 1000 * (days - 1))]


def scenario(world: World, code: Code) -> None:
    stop = world.case("the deploy", DEPLOYS)
    refuses = world.vary("who says no", None, REFUSALS)
    order, days = world.vary(
        "the hire",
        ("digger-7", 3),
        {
            "the hire is for one day": ("digger-7", 1),
            "the hire is long, and its order has an unusual name": (" Grúa:07 ", 1200),
        },
    )
    steps: list[object] = []
    deployed = stop is None

    def build(saver: Any) -> Any:
        return code.load().build_graph(Depot(world, steps), saver) if deployed else build_old(saver)

    def answer(question: object, says: bool) -> Command[Any]:
        steps.append(question)
        world.note("reviewer", f"answers {says} to {show(question)}", Lane.OUTSIDE)
        return Command(resume=says)

    thread = Thread(world, build)
    message: object = {"order": order, "days": days}
    if stop is not None:
        world.note("old code", f"starts a hire of {days} days")
        thread.send(message, interrupt_before=[] if stop == "question" else [stop])
        message = answer("manager", refuses != "manager") if stop == "question" else None
        if stop == "book":
            refuses = None
            thread.send(answer("manager", True), interrupt_before=[stop])
        deployed = True
    old = stop not in (None, "quote")
    rule, due = OLD if old else NEW, expected(old, order, days, refuses)
    world.note("new code", "goes on with the thread" if stop else f"starts a hire of {days} days")
    while len(steps) <= len(due):
        thread.restart()
        pauses = thread.send(message, blame=rule).pauses
        if not pauses:
            break
        world.require(rule, len(pauses) == 1, "the graph asks several questions at once")
        message = answer(pauses[0].value, pauses[0].value != refuses)
    world.require(
        rule, steps == due, f"its questions and calls are {show(steps)}, and should be {show(due)}"
    )
