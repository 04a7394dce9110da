"""A courier that times out, a process that dies in its call, and a model that reuses ids."""

from collections import Counter
from typing import Any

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
JOBS: dict[str, Job] = {
    "one reply has two equal calls, and one to reject": [("a", [[MILL, REJECTED, MILL]])],
    "a later reply has an equal call, with the same id": [("a", [[MILL], [MILL]])],
    "a later turn has an equal call, with the same id": [("a", [[MILL]]), ("a", [[MILL]])],
    "another thread has an equal call, with the same id": [("a", [[MILL]]), ("b", [[MILL]])],
}
SECOND_CALL: dict[str, Job] = {"the model sends a second parcel": [("a", [[MILL], ["2 Elm Row"]])]}


class Shop:
    """Plays the model, the clerk and the courier. The counts are those of the latest reply."""

    def __init__(self, world: World) -> None:
        self.world = world
        self.numbers: dict[str, str] = {}
        self.plan: list[list[str]] = []
        self.addresses: list[str] = []
        self.asked: Counter[str] = Counter()
        self.parcels: dict[str, str] = {}
        self.has_crashed = self.finished = False

    def reply(self, messages: list[BaseMessage]) -> AIMessage:
        self.judge_round(messages)
        self.finished = not self.plan
        self.addresses = self.plan.pop(0) if self.plan else []
        self.asked, self.parcels, self.has_crashed = Counter(), {}, False
        calls = [
            {"name": "send_parcel", "args": {"address": address}, "id": f"call_{at}"}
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
                own = [number for number, to in unreported.items() if to == address]
                self.world.require(SENT, own, f"call_{at} has sent no parcel of its own")
                told = [number for number in own if number in answers[f"call_{at}"]]
                heard = f"call_{at} is answered with {show(answers[f'call_{at}'])}"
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
        # A lost request looks the same to the caller as a lost answer, and does less harm.
        faults = {"answers": False, "the courier's answer will be lost": True}
        times_out = world.choose("courier", faults)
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

    def __init__(self, shop: Shop) -> None:
        self.book = shop.book


def scenario(world: World, code: Code) -> None:
    address = world.vary("the address", MILL, awkward_text(MILL))
    job = world.vary("job", None, JOBS) or world.vary("second call", None, SECOND_CALL, faults=1)
    shop = Shop(world)
    model = ScriptedModel(script=shop.reply)
    thread = Thread(world, lambda saver: code.load().build_agent(model, Courier(shop), saver))
    for thread_id, replies in job or [("a", [[address]])]:
        world.note("customer", f"begins a turn on the thread {thread_id}", Lane.OUTSIDE)
        shop.plan, thread.config = [*replies], repeatable_config(thread_id)
        thread.send({"messages": [HumanMessage("My parcel never came.")]})
        while pauses := read_thread(thread.graph, thread.config).pauses:
            answer = shop.answer(pauses[0].question)
            thread.send(Command(resume={pauses[0].interrupt_id: answer}), blame=SENT)
        world.require(SENT, shop.finished, "the agent ends before the model has finished")
