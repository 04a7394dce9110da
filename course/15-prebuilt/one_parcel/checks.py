"""A courier that times out, a process that dies in its call, and a model that reuses ids."""

from collections import Counter
from collections.abc import Callable, Iterator
from itertools import chain, zip_longest
from typing import Any
from unittest.mock import patch

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage
from langgraph.types import Command

from handrail.explore import Code, Lane, Rule, World, awkward_text, show
from handrail.testing import ScriptedModel, Thread, read_thread, repeatable_config

KEY, ORDER = "A key for each call", "Approval goes outside the retry"
ONCE = Rule("once", "an approved call must send at most one parcel", KEY, 2)
SENT = Rule("sent", "each approved call must send its own parcel, and report its number", KEY, 2)
GATE = Rule("gate", "no parcel may be sent without an approval", ORDER)
ASKED_ONCE = Rule("asked-once", "only a crash may make the clerk answer again", ORDER)

RULES = (ONCE, SENT, GATE, ASKED_ONCE)
FAULTS = 2
DEFINES = ("build_agent",)

# The clerk rejects every parcel to this address, and approves all others.
MILL, REJECTED = "1 Mill Lane", "9 Nowhere Road"
# A job is a list of turns. A turn is a thread's id, and the addresses in each reply.
Job = list[tuple[str, list[list[str]]]]
LONG = "t" * 300
# The first of these threads uses the others' ids for its calls, and they use its id for theirs. So
# a thread's id and a call's read the same when underscores join them, in either order, even with
# a count of replies, messages or steps between them.
JOINED = ("__", "__1__", "__2__", "__3__")
CALL_IDS = {"_": JOINED} | dict.fromkeys(JOINED, ("_",))
JOBS: dict[str, Job] = {
    "one reply has two equal calls, and one to reject": [("a", [[MILL, REJECTED, MILL]])],
    "a later turn has an equal call, with the same id": [("a", [[MILL]]), ("a", [[MILL]])],
    "the model repeats a rejected call": [("a", [[REJECTED], [REJECTED], [""]])],
    "one reply has twelve calls": [("a", [[MILL] * 12])],
    "the threads 1 and 11 have equal calls": [("1", [[MILL]] * 12), ("11", [[MILL]] * 2)],
    "threads with similar ids have equal calls": [
        (name, [[MILL, MILL]]) for name in ("a", "A", f"{LONG}a{LONG}", f"{LONG}b{LONG}")
    ],
    "the ids of threads and calls read the same when they are joined": [
        (name, [[MILL] * len(ids)]) for name, ids in CALL_IDS.items()
    ],
}
CRASHING_JOBS: dict[str, Job] = {
    "a later reply has an equal call, with the same id": [("a", [[MILL], [MILL]])],
    "the model sends two parcels at once": [("a", [[MILL, MILL]])],
}
FLAKY, RESTARTS = "every call times out twice", "the process restarts while a question waits"
OVERLAP = "two threads wait at once"
TWISTS: dict[str, Job] = {
    FLAKY: [("a", [[MILL, "2 Elm Row"], [MILL]]), ("a", [[MILL]])],
    RESTARTS: [("a", [[MILL], [MILL]]), ("a", [[MILL]])],
    OVERLAP: [("a", [[MILL], [MILL]]), ("b", [[MILL], [MILL]])],
}


class SlowCourier(TimeoutError):
    """The courier's own kind of timeout."""


class Shop:
    """Plays the model, the clerk and the courier for one turn. It counts for the latest reply."""

    def __init__(
        self,
        world: World,
        numbers: dict[str, str],
        plan: list[list[str]],
        is_flaky: bool,
        call_ids: tuple[str, ...] = (),
    ) -> None:
        self.world, self.numbers, self.plan, self.is_flaky = world, numbers, [*plan], is_flaky
        self.call_ids = call_ids
        self.attempts: Counter[str] = Counter()
        self.addresses: list[str] = []
        self.asked: Counter[str] = Counter()
        self.parcels: dict[str, str] = {}
        self.has_crashed = self.finished = False

    def call_id(self, position: int) -> str:
        return self.call_ids[position] if self.call_ids else f"call_{position}"

    def reply(self, messages: list[BaseMessage]) -> AIMessage:
        self.judge_round(messages)
        self.finished = not self.plan
        self.addresses = self.plan.pop(0) if self.plan else []
        self.asked, self.parcels, self.has_crashed = Counter(), {}, False
        calls = [
            {"name": "send_parcel", "args": {"address": address}, "id": self.call_id(at)}
            for at, address in enumerate(self.addresses)
        ]
        for call in calls:
            text = f"calls send_parcel({show(call['args']['address'])}) with the id {call['id']}"
            self.world.note("model", text, Lane.OUTSIDE)
        return AIMessage("" if calls else "Done.", tool_calls=calls)

    def judge_round(self, messages: list[BaseMessage]) -> None:
        answers = {each.tool_call_id: each.text for each in messages if each.type == "tool"}
        unreported = dict(self.parcels)
        for at, address in enumerate(self.addresses):
            self.world.require(ASKED_ONCE, self.asked[address], "the clerk was never asked")
            if address != REJECTED:
                call_id = self.call_id(at)
                own = [number for number, to in unreported.items() if to == address]
                self.world.require(SENT, own, f"the call {call_id} has sent no parcel of its own")
                told = [number for number in own if number in answers[call_id]]
                heard = f"the call {call_id} is answered with {show(answers[call_id])}"
                self.world.require(SENT, told, heard)
                del unreported[told[0]]

    def decide(self, shown: dict[str, Any]) -> dict[str, str]:
        address = shown.get("args", {}).get("address")
        self.world.note("agent", f"asks about a parcel to {show(address)}")
        self.asked[address] += 1
        is_due = self.asked[address] <= self.addresses.count(address)
        self.world.require(
            ASKED_ONCE,
            is_due or self.has_crashed,
            "the clerk has already answered for each such call",
        )
        decision = "reject" if address == REJECTED else "approve"
        self.world.note("clerk", f"{decision}s", Lane.OUTSIDE)
        return {"type": decision}

    def answer(self, question: Any) -> object:
        self.world.require(GATE, isinstance(question, dict), "that pause is not the middleware's")
        if "action_requests" in question:
            return {"decisions": [self.decide(each) for each in question["action_requests"]]}
        return self.decide(question)

    def book(self, address: str, key: str) -> str:
        world = self.world
        world.ensure_alive()
        self.attempts[repr(key)] += 1
        attempt = self.attempts[repr(key)]
        if self.is_flaky and attempt == 1:
            world.note("courier", "sends nothing, and raises a TimeoutError", Lane.OUTSIDE)
            raise SlowCourier("the request was lost")
        faults = {"answers": False, "the courier's answer will be lost": True}
        times_out = attempt == 2 if self.is_flaky else world.choose("courier", faults)
        self.send(address, repr(key))
        try:
            world.crash_point("after the courier has acted")
        finally:
            self.has_crashed |= world.crashed
        if times_out:
            world.note("courier", "raises TimeoutError", Lane.OUTSIDE)
            raise TimeoutError("the courier did not answer")
        return self.numbers[repr(key)]

    def send(self, address: str, key: str) -> None:
        world = self.world
        if key in self.numbers:
            world.note("courier", f"knows the key from {self.numbers[key]}", Lane.OUTSIDE)
            return
        number = self.numbers[key] = f"TRK-{len(self.numbers) + 1:03}"
        self.parcels[number] = address
        world.note(
            "courier", f"gets a new key, and sends {number} to {show(address)}", Lane.OUTSIDE
        )
        world.require(SENT, address in self.addresses, "the model gave no such address")
        world.require(GATE, self.asked[address] and address != REJECTED, "nobody approved that")
        count = list(self.parcels.values()).count(address)
        most = min(self.addresses.count(address), self.asked[address])
        world.require(ONCE, count <= most, f"{count} parcels are on their way there, not {most}")


class Courier:
    """All of the shop that the learner's code is given."""

    def __init__(self, book: Callable[[str, str], str]) -> None:
        self.book = book


def scenario(world: World, code: Code) -> None:
    with code.a_day_for_each_load():
        play(world, code)


def play(world: World, code: Code) -> None:
    address = world.vary("the address", MILL, awkward_text(MILL))
    twist = world.vary("twist", "", {each: each for each in TWISTS})
    job = world.vary("job", TWISTS.get(twist, [("a", [[address]])]), JOBS)
    job = world.vary("second call", job, CRASHING_JOBS, faults=1)
    numbers: dict[str, str] = {}
    current = Shop(world, numbers, [], is_flaky=False)
    model = ScriptedModel(script=lambda messages: current.reply(messages))
    courier = Courier(lambda address, key: current.book(address, key))
    thread = Thread(world, lambda saver: code.load().build_agent(model, courier, saver))

    def turn(thread_id: str, replies: list[list[str]]) -> Iterator[None]:
        """It yields while a question waits, so that threads can overlap."""
        nonlocal current
        world.note("customer", f"begins a turn on the thread {show(thread_id)}", Lane.OUTSIDE)
        shop = Shop(world, numbers, replies, twist == FLAKY, CALL_IDS.get(thread_id, ()))
        config = repeatable_config(thread_id)
        current, thread.config = shop, config
        thread.send({"messages": [HumanMessage("My parcel never came.")]})
        while pauses := read_thread(thread.graph, config).pauses:
            yield
            if twist == RESTARTS:
                thread.restart()
            current, thread.config = shop, config
            # One answer at a time would be slow for a crowd of questions.
            due = pauses if len(pauses) > 3 else pauses[:1]
            answers = {pause.interrupt_id: shop.answer(pause.question) for pause in due}
            thread.send(Command(resume=answers), blame=SENT)
        world.require(SENT, shop.finished, "the agent ends before the model has finished")

    def sleep(seconds: float) -> None:
        world.require(SENT, seconds <= 0, "your code waits before the next attempt")

    turns = [turn(*each) for each in job]
    with patch("time.sleep", sleep):
        list(zip_longest(*turns) if twist == OVERLAP else chain(*turns))
