"""Lends a painting, or two, and counts the valuations and the bookings."""

from langgraph.types import Command

from handrail.explore import Code, Lane, Rule, World
from handrail.testing import Thread, repeatable_config

ASKS = Rule("asks", "the graph must pause once, showing the value", "A resumed node starts over")
ONCE = Rule("appraises-once", "a loan must pay for one valuation", "A resumed node starts over", 2)
BOOKS = Rule(
    "books",
    "the courier must be booked after a yes, at the value shown, and never otherwise",
    "A resume value is not an approval",
)

RULES = (ASKS, ONCE, BOOKS)
FAULTS = 2
DEFINES = ("build_graph",)

ANSWERS = {f"the registrar answers {answer!r}": answer for answer in (True, False, "no", 1)}


def scenario(world: World, code: Code) -> None:
    valued: list[object] = []
    booked: list[object] = []
    figures = iter(range(900, 10_000, 50))
    latest = {}

    def appraise(painting: str) -> int:
        valued.append(painting)
        latest["value"] = next(figures)
        world.note("valuer", f"charges for valuing {painting!r} at {latest['value']}", Lane.OUTSIDE)
        world.require(ONCE, len(valued) == 1, "that is this loan's second valuation")
        return latest["value"]

    def book(painting: str, value: int) -> None:
        booked.append((painting, value))
        world.note("courier", f"is booked for {painting!r} at {value!r}", Lane.OUTSIDE)

    thread = Thread(world, lambda saver: code.load().build_graph(appraise, book, saver))

    def open_another() -> None:
        config = thread.config
        thread.config = repeatable_config(f"beside-{valued[0]}-{latest['value']}")
        valued.clear()
        thread.send({"painting": "Winter Fair"})
        thread.config = config

    while_paused = {
        "nothing": lambda: None,
        "the process restarts while paused": thread.restart,
        "while this loan waits, another reaches its pause on a new thread": open_another,
    }

    def lend(painting: str) -> None:
        result = thread.send({"painting": painting})
        world.require(ONCE, valued == [painting], f"{painting!r} is not valued before the pause")
        shown = [pause.value for pause in result.pauses]
        world.note("graph", f"pauses with {shown[0]!r}" if shown else "ends")
        question = {"painting": painting, "value": latest["value"]}
        world.require(ASKS, shown == [question], f"it should pause with {question}")
        world.require(BOOKS, not booked, "nobody has answered yet")
        world.require(ASKS, thread.graph.checkpointer, "it has no checkpointer to resume from")
        world.choose("while paused", while_paused)()
        answer = world.choose("answer", ANSWERS)
        world.note("graph", f"is resumed with {answer!r}")
        result = thread.send(Command(resume=answer))
        world.require(ASKS, not result.pauses, "it pauses a second time")
        due = [(painting, question["value"])] if answer is True else []
        world.require(BOOKS, booked == due, f"the bookings are {booked}, and should be {due}")

    lend("Harbour at Dusk")
    again = {"none": None, "another loan is asked for, on a new thread": "Two Herons"}
    again["the same painting is asked for again, on a new thread"] = "Harbour at Dusk"
    if painting := world.choose("loans", again):
        valued.clear()
        booked.clear()
        thread.config = repeatable_config("thread-2")
        lend(painting)
