"""Lends paintings, and compares each loan's valuations, question and bookings with the task's."""

from contextlib import suppress
from dataclasses import dataclass
from itertools import count

from langgraph.types import Command

from handrail.explore import (
    Code,
    Lane,
    Rule,
    Sizes,
    World,
    awkward_text,
    edge_numbers,
    empty_values,
    exceptions,
    lookalikes,
    show,
)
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

PAINTING = "Harbour at Dusk"
ANSWERS = {"the registrar agrees": True, "the registrar declines": False}
YES_WORDS = ("True", "y", "approve", "approved", "accept", "ok", "insure")
YES_FIELDS = ("approve", "approved", "answer", "insure", "ok", "decision", "resume", "confirm")
# LangGraph never delivers None or {} as an answer.
NOT_TRUE = [
    *(each for each in (*lookalikes(True), *empty_values()) if each not in (None, {})),
    *("no", *YES_WORDS, 900),
    *({field: True} for field in YES_FIELDS[:2]),
    dict.fromkeys(YES_FIELDS, True),
    {"painting": PAINTING, "value": 900},
]


@dataclass
class Loan:
    painting: str
    value: int
    thread_id: str


class Museum:
    """The graph, with a valuer and a courier who keep count. Each raises its error in `errors`."""

    def __init__(self, world: World, code: Code) -> None:
        self.world = world
        self.thread = Thread(
            world, lambda saver: code.load().build_graph(self.appraise, self.book, saver)
        )
        self.valued: list[object] = []
        self.booked: list[object] = []
        self.errors: dict[str, Exception] = {}
        self.thread_ids = (f"thread-{number}" for number in count(1))

    def appraise(self, painting: str) -> int:
        self.valued.append(painting)
        self.world.note("valuer", f"charges for valuing {show(painting)}", Lane.OUTSIDE)
        self.world.require(ONCE, len(self.valued) == 1, "that is this loan's second valuation")
        if "appraise" in self.errors:
            raise self.errors["appraise"]
        return self.loan.value

    def book(self, painting: str, value: int) -> None:
        self.booked.append((painting, value))
        self.world.note("courier", f"is booked for {show(painting)} at {value!r}", Lane.OUTSIDE)
        self.world.require(BOOKS, len(self.booked) == 1, "that is this loan's second booking")
        if "book" in self.errors:
            raise self.errors["book"]

    def turn_to(self, loan: Loan, valued: list[object]) -> None:
        self.loan, self.valued, self.booked = loan, valued, []
        self.thread.config = repeatable_config(loan.thread_id)

    def ask(self, painting: str, value: int) -> Loan:
        """Take a new loan to its pause, on a new thread."""
        world = self.world
        self.turn_to(Loan(painting, value, next(self.thread_ids)), valued=[])
        shown = [pause.value for pause in self.thread.send({"painting": painting}).pauses]
        world.require(ONCE, self.valued == [painting], f"{show(painting)} has not been valued")
        world.note("graph", f"pauses with {show(shown[0])}" if shown else "ends")
        question = {"painting": painting, "value": value}
        world.require(ASKS, shown == [question], f"it should pause with {show(question)}")
        world.require(BOOKS, not self.booked, "nobody has answered yet")
        world.require(ASKS, self.thread.graph.checkpointer, "it has no checkpointer to resume from")
        return self.loan

    def answer(self, loan: Loan, answer: object) -> None:
        world, thread = self.world, self.thread
        self.turn_to(loan, valued=[loan.painting])
        world.note("graph", f"is resumed with {show(answer)}, for {show(loan.painting)}")
        world.require(ASKS, not thread.send(Command(resume=answer)).pauses, "it pauses again")
        due = [(loan.painting, loan.value)] if answer is True else []
        what = f"the bookings are {show(self.booked)}, and should be {show(due)}"
        world.require(BOOKS, self.booked == due, what)
        graph = thread.graph
        if graph.interrupt_before_nodes or graph.interrupt_after_nodes:
            world.require(ASKS, not graph.get_state(thread.config).next, "it stops before its end")

    def lend_while_failing(self, function: str, error: Exception) -> None:
        """The task leaves open what becomes of the error, but not how many calls are made."""
        self.world.note("", f"{function} will raise {show(error)}", Lane.OUTSIDE)
        self.errors = {function: error}
        self.turn_to(Loan(PAINTING, 900, next(self.thread_ids)), valued=[])
        with suppress(Exception):
            for message in ({"painting": PAINTING}, Command(resume=True)):
                self.thread.invoke(message)
        self.world.require(ONCE, self.valued == [PAINTING], "this loan has not been valued")


def scenario(world: World, code: Code) -> None:
    museum = Museum(world, code)
    sizes = Sizes(34, 2).stretched(code.numbers, 130)
    if (answer := world.vary("the registrar's answer", True, NOT_TRUE)) is not True:
        museum.answer(museum.ask(PAINTING, 900), answer)
    elif waiting := world.vary("the number of loans that wait at once", 0, sizes):
        loans = [museum.ask(f"Study {n // 2}", 900 + n // 4) for n in range(waiting)]
        for number, loan in enumerate(loans):
            museum.answer(loan, ("no", True, False, True, True)[number % 5])
        for loan in loans[:3]:
            museum.ask(loan.painting, 700)
    elif function := world.vary("the function that fails", "", ["appraise", "book"]):
        for error in exceptions()[:8]:
            museum.lend_while_failing(function, error)
    else:
        lend_one_or_two(world, museum)


def lend_one_or_two(world: World, museum: Museum) -> None:
    painting = world.vary("the painting", PAINTING, awkward_text(PAINTING))
    painting = world.vary("the painting", painting, [""])
    value = world.vary("the valuer's figure", 900, [*edge_numbers(smallest=0), 1_234_567])
    loan = museum.ask(painting, value)
    while_paused = {
        "nothing": lambda: None,
        "the process restarts while paused": museum.thread.restart,
        "while this loan waits, another reaches its pause": lambda: museum.ask(painting, 950),
        "while this loan waits, another is agreed": lambda: museum.answer(
            museum.ask("Winter Fair", 950), True
        ),
    }
    world.choose("while paused", while_paused)()
    museum.answer(loan, world.choose("answer", ANSWERS))
    next_loans = {
        "none": None,
        "the same painting is asked for again, on a new thread": (painting, value),
        "the same painting is asked for again, and its value has fallen": (painting, 700),
    }
    if following := world.choose("next loan", next_loans):
        loan = museum.ask(*following)
        museum.answer(loan, world.choose("answer", ANSWERS))
