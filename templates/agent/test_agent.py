"""Explores the graph under every schedule of up to three faults. Add a rule for each promise."""

from contextlib import closing

from agent import build_graph
from langgraph.types import Command
from outside import Budget, Outbox, open_records

from handrail.explore import Rule, World, explore
from handrail.testing import Thread

BUDGET = Rule("budget", "the model is called no more often than the budget allows")
APPROVAL = Rule("approval", "nothing is sent without an approval of the draft that was shown")
ONCE = Rule("once", "an approved reply is sent exactly once")

LIMIT = 2


class FragileOutbox(Outbox):
    """The real outbox, with a chance to crash on either side of it."""

    world: World

    def send(self, text: str, key: str | None = None) -> None:
        self.world.crash_point("before sending")
        super().send(text, key)
        self.world.note("send", f"hands {text!r} to the outbox")
        self.world.crash_point("after sending")


def scenario(world: World) -> None:
    calls = []

    def model(message: str) -> str:
        calls.append(message)
        world.note("write", "calls the model")
        world.require(BUDGET, len(calls) <= LIMIT, f"that is call {len(calls)}")
        world.crash_point("while the model answers")
        return world.choose("reply", {"good": f"Reply {len(calls)}", "the reply is empty": ""})

    with closing(open_records(":memory:")) as records:
        outbox = FragileOutbox(records)
        outbox.world = world
        thread = Thread(
            world, lambda saver: build_graph(model, Budget(records, LIMIT), outbox, saver)
        )
        result = thread.send({"run_id": "run-1", "message": "Where is my parcel?"})
        approved = []
        while result.pauses:
            shown = result.pauses[0].value
            world.note("review", f"shows {shown['draft']!r}")
            yes = {"digest": shown["digest"], "approve": True}
            answers = {
                "approves": yes,
                "the reviewer rejects it": yes | {"approve": False},
                "an approval of another draft arrives": yes | {"digest": "other"},
                'the answer is just "yes"': "yes",
            }
            answer = world.choose("answer", answers)
            approved = [shown["draft"]] if answer is yes else []
            result = thread.send(Command(resume=answer))
            world.require(APPROVAL, approved or not outbox.sent(), "the reply was sent")
        world.require(ONCE, outbox.sent() == approved, f"the customer got {outbox.sent()}")


def test_the_agent_keeps_its_rules() -> None:
    explore(scenario, faults=3).assert_passed()
