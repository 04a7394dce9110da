"""The caller. farm.py is the rest of the world, plans.py its unusual days, referee.py the judge."""

from collections.abc import Iterable
from copy import deepcopy
from dataclasses import replace
from typing import Any

from langgraph.types import Command

from handrail.explore import Code, Lane, Sizes, World, show
from handrail.testing import Thread, ThreadState, repeatable_config

from .buyer import approval, due_after, near_misses
from .farm import Farm, Script
from .plans import JOB, REPEAT, RESTART, SPENDS_ALL, UNUSUAL, Plan
from .referee import RequestReferee
from .rules import AGAIN, BUYERS, REFUSAL, RULES

__all__ = ["DEFINES", "FAULTS", "RULES", "scenario"]

FAULTS = 2
DEFINES = ("build_graph",)

USUAL = Plan()
# One reply may make over a hundred calls, and a right graph may take several steps for each.
MOST_GRAPH_STEPS = 500


class Caller:
    def __init__(self, world: World, code: Code, time: int) -> None:
        self.world = world
        self.code = code
        self.farm = Farm(world, time)
        self.thread = Thread(world, self.start_process)
        self.thread.on_write = lambda write: (self.farm.before_a_write(), write.save())
        self.requests = 0
        self.answer: object = None
        self.answers: list[object] = []
        world.merge_crashes(
            lambda: (self.thread.durable_state(), self.farm.durable_state(), self.answer)
        )

    def start_process(self, saver: object) -> object:
        if self.farm.referee.due == "ordered" and self.farm.referee.may_have_lost_it:
            self.pass_time("while the process was down")
        return self.code.load().build_graph(self.farm, saver)

    def pass_time(self, when: str) -> None:
        farm = self.farm
        last = farm.referee.offer["valid_until"]
        if farm.time <= last:
            options = {"no": farm.time, f"the quote ran out {when}": last + 1}
            farm.time = self.world.choose("time", options)

    def serve(self, plan: Plan) -> None:
        """Take one request from its input to its end, on a thread of its own."""
        world, farm, job = self.world, self.farm, {**JOB, **plan.job}
        self.requests += 1
        if self.requests > 1 or plan.job:
            world.note("queue", f"delivers {show(job)}, on a new thread", Lane.OUTSIDE)
        referee = farm.referee = RequestReferee(world, job)
        farm.script = Script([*plan.replies], [*plan.quotes], [*plan.crashes])
        config = repeatable_config(f"thread-{self.requests}")
        self.thread.config = config | {"recursion_limit": MOST_GRAPH_STEPS}
        result = self.send(dict(job))
        while result.pauses:
            referee.pauses([pause.value for pause in result.pauses])
            # A decision that a crash lost is sent again as it was.
            if referee.due in ("pause", "refused"):
                if not self.wait(plan):
                    return
                self.decide(plan)
            referee.expect(referee.due)
            result = self.send(Command(resume=deepcopy(self.answer)))
            if referee.due == "refused":
                still_open = result.pauses or farm.time > referee.offer["valid_until"]
                world.require(REFUSAL, still_open, "no buyer has decided")
        referee.ends(*outcome_of(result), farm.time)
        self.repeat_after(result)
        if plan.comes_back_later:
            world.note("", "much later, a new process starts", Lane.OUTSIDE)
            farm.time += 1000
            self.thread.restart()
            self.repeat_after(result)

    def wait(self, plan: Plan) -> bool:
        """What happens during a pause. False if the request ends in it."""
        world, farm, referee = self.world, self.farm, self.farm.referee
        events = {"nothing": [], RESTART: [RESTART], REPEAT: [REPEAT]}
        for event in plan.during_the_pause or world.choose("during the pause", events):
            if event == RESTART:
                self.thread.restart()
            elif event == REPEAT:
                result = self.repeat()
                if not result.pauses and farm.time > referee.offer["valid_until"]:
                    referee.ends(*outcome_of(result), farm.time)
                    return False
                same = [pause.value for pause in result.pauses] == [referee.offer]
                world.require(AGAIN, same, "the buyer should see the same offer")
            else:
                config = self.thread.config
                self.serve(event)
                world.note("queue", "goes back to the request that waits", Lane.OUTSIDE)
                farm.referee, self.thread.config = referee, config
        if plan.late_by is not None:
            farm.time = referee.offer["valid_until"] + plan.late_by
            world.note("", f"it is now {farm.time}", Lane.OUTSIDE)
        self.pass_time("while the buyer was away")
        return True

    def decide(self, plan: Plan) -> None:
        world, referee = self.world, self.farm.referee
        # Three buyers take turns, and send the offer's fields back in another order.
        yes = approval(dict(reversed(referee.offer.items())))
        yes["buyer"] = BUYERS[(0, 1, -1)[(self.requests - 1) % 3]]
        if plan is USUAL and referee.due == "pause" and not any(s.fault for s in world.steps):
            self.answers = [*world.vary("answers", [], near_misses(referee.offer))]
            sizes = Sizes(1).stretched(self.code.numbers, 110)
            count = world.vary("the number of a stranger's answers", 0, sizes)
            self.answers += [yes | {"buyer": "mallory"}] * count
        if self.answers:
            self.answer = self.answers.pop(0)
            world.note("buyer", f"answers {show(self.answer)}", Lane.OUTSIDE)
        else:
            usual = {
                "decides": yes | {"approve": plan.approve},
                "the buyer rejects the offer": yes | {"approve": False},
                "a stranger approves the offer": yes | {"buyer": "mallory"},
            }
            self.answer = world.choose("answer", usual)
        referee.expect(due_after(self.answer, referee.offer))
        if referee.due == "ordered":
            world.note("buyer", f"{yes['buyer']} approves", Lane.OUTSIDE)

    def repeat_after(self, ending: ThreadState) -> None:
        self.world.note("queue", "delivers the same input again", Lane.OUTSIDE)
        again = self.repeat()
        same = not again.pauses and outcome_of(again) == outcome_of(ending)
        self.world.require(AGAIN, same, "that is not how it ended the first time")

    def repeat(self) -> ThreadState:
        self.farm.referee.repeating = True
        result = self.send(dict(self.farm.referee.job))
        self.farm.referee.repeating = False
        return result

    def send(self, message: object) -> ThreadState:
        result, offer = self.thread.send(message), self.farm.referee.offer
        outcome, number = outcome_of(result)
        if not result.pauses:
            self.world.note("graph", f"ends with outcome={outcome!r}, order_number={number!r}")
        elif offer is not None and result.pauses[0].value == offer:
            self.world.note("graph", "pauses with the same offer")
        else:
            self.world.note("graph", f"pauses with {result.pauses[0].value!a}")
        return result


def outcome_of(result: ThreadState) -> tuple[Any, Any]:
    return result.state.get("outcome"), result.state.get("order_number")


def ids_that_could_collide(keys: Iterable[str]) -> list[str]:
    """From the usual request's keys: "r-7:model" from "job:r-7:model", and "quotes:r-7" whole."""
    own = JOB["request_id"]
    ids = (key if key.endswith(own) else key[max(key.find(own), 0) :] for key in keys)
    return [each for each in dict.fromkeys(ids) if each != own]


def scenario(world: World, code: Code) -> None:
    plans = [USUAL]
    for name, family in UNUSUAL.items():
        plans = world.vary(name, plans, family)
    time = world.vary("the time", 100, {"it is tick 0, and so is the quote's valid_until": 0})
    caller = Caller(world, code, time)
    if time == 0:
        quotes = [{"valid_until": 0}]
        plans = [Plan(quotes=quotes), Plan(quotes=quotes, late_by=1, job={"request_id": "0"})]
    if world.vary("ids", False, {"a request's id is made from another request's ledger key": True}):
        caller.serve(SPENDS_ALL)
        ids = ids_that_could_collide(caller.farm.ledger.saved)
        plans = [replace(SPENDS_ALL, job={"request_id": each}) for each in ids[:2]]
    for plan in plans:
        caller.serve(plan)
