"""A guest who is refused up to three times, with restarts and idle calls at each pause.

A dialogue lists each answer with the diary's reply: a booking, or the error that it raises.
"""

import json
from collections.abc import Iterator
from copy import deepcopy
from itertools import zip_longest

from langgraph.types import Command

from handrail.explore import Code, Lane, Rule, World, awkward_texts, show
from handrail.testing import Thread, ThreadState, repeatable_config

QUESTION = Rule("question", "each pause must show the latest problem", "Asking again")
HEARD_ONCE = Rule("heard-once", "each answer must reach the diary exactly once", "Asking again", 2)
ENDING = Rule("ending", "the run must end at a booking or the third refusal", "Asking again")

RULES = (QUESTION, HEARD_ONCE, ENDING)
FAULTS = 2
DEFINES = ("build_graph",)

Dialogue = list[tuple[object, str | ValueError]]

FULL, TABLE = ValueError("19:00 is full"), "table 4"
PLAIN: dict[str, Dialogue] = {
    "a guest will be lucky the second time": [("19:00", FULL), ("20:00", TABLE)],
    "a guest will be lucky at once": [("18:00", TABLE)],
    "a guest will insist, and be lucky the third time": [
        ("19:00", FULL),
        ("", ValueError("that is no time")),
        ("19:00", TABLE),
    ],
    "a guest will be refused three times": [
        (" 7 ", ValueError("")),
        (7, ValueError("say it in words")),
        (7, ValueError("closed")),
    ],
}
UNTIDY = " " + " ".join(awkward_texts("Seven")) + "\n"
STUBBORN: Dialogue = [("19:00", FULL)] * 3
UNUSUAL: dict[str, Dialogue] = {
    "a guest will get the same refusal three times": STUBBORN,
    "the booking will be an empty text": [("19:00", "")],
    "the answers will be false values": [(0, FULL), (False, ValueError()), ([], TABLE)],
    "the answers will come from a form": [({"time": "7"}, FULL), (["7"], FULL), (True, TABLE)],
    "the answers will sound like goodbyes": [("cancel", FULL), ("no", FULL), ("quit", TABLE)],
    "every text will be long and untidy": [(UNTIDY, ValueError(UNTIDY)), (UNTIDY, UNTIDY)],
    "the errors will be of other shapes": [
        (19.5, ValueError("full", 19)),
        ("{", json.JSONDecodeError("no time", "{", 1)),
        (" ", ValueError(19)),
    ],
}
TWO_GUESTS: dict[str, list[Dialogue]] = {
    "two guests of one name take turns on one graph": [
        [("19:00", FULL), ("20:00", ValueError("20:00 is full")), ("21:00", TABLE)],
        [("19:00", ValueError("we are closed")), ("19:00", FULL), ("20:00", FULL)],
    ],
    "one guest is given a table while another is still asked": [
        [("19:00", TABLE)],
        [("19:00", FULL), ("19:00", "table 5")],
    ],
    "two guests get a table each at one time": [[("19:00", TABLE)], [("19:00", "table 5")]],
}
WHILE_PAUSED = {
    "nothing": (),
    "the process restarts": ("restart",),
    "someone calls invoke(None)": ("idle",),
}
RESTLESS = {
    "each pause sees four idle calls, a restart and a fifth": ("idle",) * 4 + ("restart", "idle")
}


class Restaurant:
    """The diary, and the graph that uses it."""

    def __init__(self, world: World, code: Code) -> None:
        self.world = world
        self.unheard: Dialogue = []
        self.thread = Thread(world, lambda saver: code.load().build_graph(self, saver))

    def reserve(self, answer: object) -> str:
        self.world.note("diary", f"is asked for {show(answer)}", Lane.OUTSIDE)
        self.world.require(HEARD_ONCE, self.unheard, "the guest has given no new answer")
        said, reply = self.unheard.pop()
        same = answer == said and isinstance(answer, type(said))
        self.world.require(HEARD_ONCE, same, f"the guest's new answer is {show(said)}")
        if isinstance(reply, ValueError):
            raise reply.with_traceback(None)
        return reply

    def talk(self, thread_id: str, dialogue: Dialogue, events: tuple[str, ...]) -> Iterator[None]:
        """Judge one guest's run. It yields at each pause, so that another guest can have a turn."""
        world = self.world

        def send(message: object) -> ThreadState:
            self.thread.config = repeatable_config(thread_id)
            return self.thread.send(message)

        def expect_question(result: ThreadState) -> None:
            shown = [pause.value for pause in result.pauses]
            due = {"question": "What time?", "problem": problem}
            world.note("graph", f"pauses with {show(shown[0])}" if shown else "ends")
            world.require(QUESTION, shown == [due], f"it should pause with {show(due)}")

        result, problem = send({"guest": "Noor"}), None
        for answer, reply in dialogue:
            expect_question(result)
            yield
            for event in events or world.choose("while paused", WHILE_PAUSED):
                if event == "restart":
                    self.thread.restart()
                else:
                    expect_question(send(None))
            world.note("guest", f"answers {show(answer)} on {thread_id}", Lane.OUTSIDE)
            self.unheard.append((answer, reply))
            result, problem = send(Command(resume=deepcopy(answer))), str(reply)
            world.require(HEARD_ONCE, not self.unheard, "the diary never hears that answer")
        world.require(ENDING, not result.pauses, "the graph asks again")
        due = {"booking": None if isinstance(reply, ValueError) else reply}
        got = {key: result.state[key] for key in due if key in result.state}
        world.require(ENDING, got == due, f"it ends with {show(got)}, not {show(due)}")


def scenario(world: World, code: Code) -> None:
    events = world.vary("the pauses", (), RESTLESS)
    dialogues = [STUBBORN] if events else world.vary("the guests", None, TWO_GUESTS)
    dialogues = dialogues or [world.vary("the guest", None, UNUSUAL) or world.case("guest", PLAIN)]
    restaurant = Restaurant(world, code)
    world.require(QUESTION, restaurant.thread.graph.checkpointer, "the graph has no checkpointer")
    talks = [
        restaurant.talk(f"thread-{number}", dialogue, events)
        for number, dialogue in enumerate(dialogues, start=1)
    ]
    for _ in zip_longest(*talks):
        pass
