"""A caller that sends None after every crash, and claims whose lines or ids look alike."""

from collections import Counter
from collections.abc import Iterator
from itertools import chain, zip_longest
from typing import Any

from langgraph.types import Command

from handrail.explore import (
    Code,
    Lane,
    Rule,
    Sizes,
    World,
    awkward_text,
    edge_numbers,
    show,
    similar_names,
)
from handrail.testing import Thread, ThreadState

NEXT, KEY = "An answer that lands on the next question", "A key that is shared"
ASKED = Rule("asked", "the manager must be asked about every line, in order", NEXT, 2)
APPROVED = Rule("approved", "only approved lines may be paid, each at most once", NEXT)
PAID = Rule("paid", "every approved line must be paid", KEY)

RULES = (ASKED, APPROVED, PAID)
FAULTS = 1
DEFINES = ("build_graph",)

# A row is what a line is for, its amount, and the manager's answer.
Row = tuple[str, int, str]
TAXI: Row = ("taxi", 30, "yes")
SPA: Row = ("spa", 95, "no")
IDS = ["c1", *similar_names("c1"), *(f"c1{mark}1" for mark in ":-_/.|# ")]
EQUAL = {"three lines are equal, and one is rejected": {"c1": [("taxi", 30, "no"), TAXI, TAXI]}}
CLAIMS: dict[str, dict[str, list[Row]]] = {
    "the claim has no lines": {"c1": []},
    "every line is rejected": {"c1": [SPA]},
    "the last of two equal lines is rejected": {"c1": [TAXI, ("taxi", 30, "no")]},
    "a line has no text": {"c1": [("", 30, "yes"), TAXI]},
    "the claims 1 and 11 have equal lines": {"1": [TAXI] * 12, "11": [TAXI] * 2},
    "one claim's id ends as another's line begins": {
        claim: [(what, 30, "yes")]
        for mark in ":-/_|"
        for claim, what in [(f"c{mark}1", f"a{mark}taxi"), (f"c{mark}1{mark}a", "taxi")]
    },
    "claims with similar ids have equal lines": {name: [TAXI] * 2 for name in IDS},
}
OVERLAPPING = {"three claims wait at once": {"c1": [TAXI, SPA], "c2": [SPA, TAXI], "c3": [TAXI]}}


class Payroll:
    """The payroll service. All but `keys` is about the current claim."""

    def __init__(self, world: World) -> None:
        self.world = world
        self.keys: set[str] = set()
        self.owed: Counter[tuple[str, int]] = Counter()

    def pay(self, what: str, amount: int, key: str) -> None:
        world = self.world
        world.ensure_alive()
        if repr(key) in self.keys:
            world.note("payroll", f"knows the key, and drops {show(what)}", Lane.OUTSIDE)
        else:
            self.keys.add(repr(key))
            world.note(
                "payroll", f"gets a new key, and pays {amount} for {show(what)}", Lane.OUTSIDE
            )
            world.require(APPROVED, self.owed[what, amount], "no unpaid approval is for that")
            self.owed[what, amount] -= 1
        world.crash_point("after a payment")


def review(
    world: World, thread: Thread, payroll: Payroll, claim: str, rows: list[Row]
) -> Iterator[None]:
    """Take one claim to its end. It yields while a question waits, so that claims can overlap."""
    lines: list[dict[str, Any]] = [{"what": what, "amount": amount} for what, amount, _ in rows]
    questions = [{"number": number, **line} for number, line in enumerate(lines)]
    owed: Counter[tuple[str, int]] = Counter()

    def send(message: object) -> ThreadState:
        payroll.owed = owed
        # Without a recursion limit here, the graph's own applies.
        thread.config = {"configurable": {"thread_id": f"claim {claim}"}, "max_concurrency": 1}
        return thread.send(message)

    world.note("caller", f"sends the claim {show(claim)}", Lane.OUTSIDE)
    now, answered, repeats = send({"claim": claim, "lines": lines}), 0, 0
    while now.pauses:
        world.require(ASKED, len(now.pauses) == 1, "several questions wait at once")
        question = now.pauses[0].value
        world.note("graph", f"asks {show(question)}")
        if answered and question == questions[answered - 1]:
            repeats += 1
            crashes = sum(step.fault for step in world.steps)
            world.require(ASKED, repeats <= crashes, "the manager has answered that already")
        else:
            world.require(ASKED, answered < len(rows), "every line has had its answer")
            due = questions[answered]
            world.require(ASKED, question == due, f"the next question should be {show(due)}")
            what, amount, answer = rows[answered]
            owed[what, amount] += answer == "yes"
            answered += 1
        yield
        answer = rows[answered - 1][2]
        world.note("manager", f"answers {answer!r} for {show(claim)}", Lane.OUTSIDE)
        now = send(Command(resume=answer))
    world.require(ASKED, answered == len(rows), f"the graph ends, and never showed line {answered}")
    unpaid = list(owed.elements())
    world.require(PAID, not unpaid, f"the graph ends, and has not paid {show(unpaid)}")


def scenario(world: World, code: Code) -> None:
    with code.a_day_for_each_load():
        play(world, code)


def play(world: World, code: Code) -> None:
    what = world.vary("the text of two equal lines", "", awkward_text("taxi"))
    amount = world.vary("the first amount", 30, edge_numbers())
    size = world.vary("the number of lines", 3, Sizes(105, 4).stretched(code.numbers, 260))
    rows = [(what, amount, "yes")] * 2 if what else [("taxi", amount, "yes"), SPA]
    rows += [(f"meal {day}", 12, "yes") for day in range(size - 2)]
    claims = world.vary("equal lines", {"c1": rows}, EQUAL, faults=1)
    claims = world.vary("claims", claims, CLAIMS)
    overlapping = world.vary("overlapping claims", {}, OVERLAPPING)
    payroll = Payroll(world)
    thread = Thread(world, lambda saver: code.load().build_graph(payroll, saver))

    def save(write: Any) -> None:
        write.save()
        channels = [channel for channel, _ in write.values]
        what = "a question" if "__interrupt__" in channels else "its progress"
        world.crash_point(f"after saving {what}")

    thread.on_write = save
    reviews = [review(world, thread, payroll, *each) for each in (overlapping or claims).items()]
    list(zip_longest(*reviews) if overlapping else chain(*reviews))
