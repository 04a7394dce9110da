"""The caller and the buyer. farm.py is the rest of the world, and referee.py is the judge."""

from copy import deepcopy
from typing import Any

from langgraph.types import Command

from handrail.explore import Code, Lane, World
from handrail.testing import Thread, ThreadState, at_once, repeatable_config

from . import chat
from .farm import Farm
from .referee import RequestReferee
from .rules import AGAIN, BUYERS, REFUSAL, RULES

__all__ = ["DEFINES", "FAULTS", "RULES", "scenario"]

FAULTS = 2
DEFINES = ("build_graph",)

JOB = {"request_id": "r-7", "part": "yaw motor", "max_price": 5000}
NEXT_JOBS = {
    "two requests come, r-7 and r-8": {"request_id": "r-8", "part": "brake pad", "max_price": 7000},
    "two requests come for the same part, r-7 and r-8": JOB | {"request_id": "r-8"},
}

# Each answer, and what it calls for.
Answers = dict[str, tuple[object, str]]


def answers_to(offer: dict[str, Any]) -> tuple[Answers, Answers]:
    yes = {"offer": offer, "buyer": BUYERS[0], "approve": True}
    no_decisions = {
        "the approval is for another request": yes | {"offer": offer | {"request_id": "r-1"}},
        "the approval is for another price": yes | {"offer": offer | {"price": 1}},
        "the approval has 1 in place of True": yes | {"approve": 1},
        "the approval has an extra field": yes | {"price": 1},
        "the approval names no offer": {"buyer": BUYERS[0], "approve": True},
        "the approval's buyer is a list": yes | {"buyer": list(BUYERS)},
        "a stranger rejects the offer": yes | {"buyer": "mallory", "approve": False},
        "the answer is a bare True": True,
    }
    usual = {
        "approves": (yes, "ordered"),
        "the buyer rejects the offer": (yes | {"approve": False}, "rejected"),
        "a stranger approves the offer": (yes | {"buyer": "mallory"}, "refused"),
    }
    odd = {label: (answer, "refused") for label, answer in no_decisions.items()}
    return usual, odd | {"the other buyer approves": (yes | {"buyer": BUYERS[1]}, "ordered")}


class Caller:
    def __init__(self, world: World, code: Code) -> None:
        self.world = world
        self.code = code
        self.farm = Farm(world)
        self.thread = Thread(world, self.start_process)

    def start_process(self, saver: object) -> object:
        if self.farm.referee.due == "ordered" and self.farm.referee.may_have_lost_it:
            self.pass_time("while the process was down", {})
        return self.code.load().build_graph(self.farm, saver)

    def pass_time(self, when: str, odd: dict[str, int]) -> None:
        farm = self.farm
        last = farm.referee.offer["valid_until"]
        if farm.time <= last:
            options = {"no": farm.time, f"the quote ran out {when}": last + 1}
            farm.time = farm.pick("time", options, odd)

    def serve(self, job: dict[str, Any]) -> None:
        referee = self.farm.referee = RequestReferee(self.world, job)
        self.thread.config = repeatable_config(f"thread-of-{job['request_id']}")
        result = self.send(dict(job))
        answer: object = None
        while result.pauses:
            referee.pauses([pause.value for pause in result.pauses])
            # A decision that a crash lost is sent again as it was.
            if referee.due in ("pause", "refused"):
                if not self.wait():
                    return
                answer = self.decide()
            referee.expect(referee.due)
            result = self.send(Command(resume=deepcopy(answer)))
            if referee.due == "refused":
                still_open = result.pauses or self.farm.time > referee.offer["valid_until"]
                self.world.require(REFUSAL, still_open, "no buyer has decided")
        referee.ends(*outcome_of(result), self.farm.time)
        self.world.note("queue", "delivers the same input again", Lane.OUTSIDE)
        again = self.repeat()
        same = not again.pauses and outcome_of(again) == outcome_of(result)
        self.world.require(AGAIN, same, "that is not how it ended the first time")

    def wait(self) -> bool:
        """What happens during a pause. False if the request ends in it."""
        farm, referee = self.farm, self.farm.referee
        events = ("nothing", "the process restarts", "the queue delivers the same input again")
        event = farm.pick("during the pause", {each: each for each in events}, {})
        if event == events[1]:
            self.thread.restart()
        if event == events[2]:
            result = self.repeat()
            if not result.pauses and farm.time > referee.offer["valid_until"]:
                referee.ends(*outcome_of(result), farm.time)
                return False
            same = [pause.value for pause in result.pauses] == [referee.offer]
            self.world.require(AGAIN, same, "the buyer should see the same offer")
        last_moment = {"it is exactly valid_until": referee.offer["valid_until"]}
        self.pass_time("while the buyer was away", last_moment)
        return True

    def decide(self) -> object:
        answer, due = self.farm.pick("answer", *answers_to(self.farm.referee.offer))
        if due == "ordered":
            self.world.note("buyer", "approves", Lane.OUTSIDE)
        self.farm.referee.expect(due)
        return answer

    def repeat(self) -> ThreadState:
        self.farm.referee.repeating = True
        result = self.send(dict(self.farm.referee.job))
        self.farm.referee.repeating = False
        return result

    def send(self, message: object) -> ThreadState:
        result = self.thread.send(message)
        outcome, number = outcome_of(result)
        if not result.pauses:
            self.world.note("graph", f"ends with outcome={outcome!r}, order_number={number!r}")
        elif (
            self.farm.referee.offer is not None
            and result.pauses[0].value == self.farm.referee.offer
        ):
            self.world.note("graph", "pauses with the same offer")
        else:
            self.world.note("graph", f"pauses with {result.pauses[0].value!r}")
        return result


def outcome_of(result: ThreadState) -> tuple[object, object]:
    return result.state.get("outcome"), result.state.get("order_number")


def scenario(world: World, code: Code) -> None:
    caller = Caller(world, code)
    farm = caller.farm
    next_job = farm.pick("requests", {"one": None}, NEXT_JOBS)
    if next_job:
        # The first spends enough that a shared budget would starve the second.
        farm.next_replies = [TimeoutError(), at_once(chat.QUOTE_FIRST, chat.QUOTE_SECOND)]
    caller.serve(JOB)
    if next_job:
        world.note("queue", "delivers r-8, on a thread of its own", Lane.OUTSIDE)
        caller.serve(next_job)
