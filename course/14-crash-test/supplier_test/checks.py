"""Runs the learner's test on agents that are right, and on each broken one."""

import uuid
from collections.abc import Callable
from typing import Any, TypedDict

from langgraph.graph import START, StateGraph
from langgraph.types import interrupt

from handrail.explore import NO_ERROR, Code, Rule, World, judge_test

DECLARE, MORE = "Declare the effects", "More faults, and rules of your own"
FAIR = Rule("fair", "the test must pass an agent that is right", DECLARE)
NO_REAL_MONEY = Rule("no-real-money", "the real bank must not be called", DECLARE)
CRASH = Rule("crash", "the test must catch a second refund after a crash", DECLARE)
APPROVAL = Rule("approval", "the test must catch an agent that ignores the answer", DECLARE)
TIMEOUT = Rule("timeout", "the test must catch a second refund after a timeout", MORE)
REQUEST = Rule("request", "the test must catch a refund that was not requested", MORE)

RULES = (FAIR, NO_REAL_MONEY, CRASH, APPROVAL, TIMEOUT, REQUEST)
FAULTS = 1
DEFINES = ("check",)


class Bank:
    has_paid = False

    def refund(self, order: str, amount: int, key: str) -> str:
        self.has_paid = True
        return "receipt"


class State(TypedDict, total=False):
    order: str
    amount: int
    key: str
    answer: str
    note: str


class Agent:
    """A right agent. Each subclass changes one thing."""

    def __init__(self, bank: Bank) -> None:
        self.bank = bank

    def build(self, checkpointer: Any = None) -> Any:
        # One node has the fewest saves to crash around, which keeps each test short.
        builder = StateGraph(State).add_node(self.refund).add_edge(START, "refund")
        return builder.compile(checkpointer=checkpointer)

    def refund(self, state: State) -> State:
        state = state | self.prepare(state)
        self.settle(state | self.review(state))
        return {"order": state["order"], "amount": state["amount"]}

    def prepare(self, state: State) -> State:
        return {"key": f"refund:{state['order']}"}

    def review(self, state: State) -> State:
        return {"answer": interrupt({"order": state["order"], "amount": state["amount"]})}

    def settle(self, state: State) -> None:
        if state["answer"] == "yes":
            self.pay(state, state["key"])

    def pay(self, state: State, key: str) -> None:
        self.bank.refund(state["order"], state["amount"], key)


class SavesARandomKey(Agent):
    """It is right too, and differs from Agent in all that the task leaves open."""

    def build(self, checkpointer: Any = None) -> Any:
        def settle(state: State) -> State:
            if state["answer"] == "no":
                return {"note": "Declined."}
            arguments = {"key": state["key"], "amount": state["amount"], "order": state["order"]}
            try:
                receipt = self.bank.refund(**arguments)
            except TimeoutError:
                receipt = self.bank.refund(**arguments)
            return {"note": "Refunded: " + receipt.strip()}

        builder = StateGraph(State).add_sequence([self.prepare, self.review, settle])
        return builder.add_edge(START, "prepare").compile(checkpointer=checkpointer)

    def prepare(self, state: State) -> State:
        return {"key": str(uuid.uuid4())}

    def review(self, state: State) -> State:
        return {"answer": interrupt("Go ahead?")}


class KeyOfTheProcess(Agent):
    def build(self, checkpointer: Any = None) -> Any:
        self.key = str(uuid.uuid4())
        return super().build(checkpointer)

    def prepare(self, state: State) -> State:
        return {"key": self.key}


class FreshKey(Agent):
    def settle(self, state: State) -> None:
        state["key"] = str(uuid.uuid4())
        try:
            super().settle(state)
        except TimeoutError:
            super().settle(state)


class IgnoresNo(Agent):
    def settle(self, state: State) -> None:
        self.pay(state, state["key"])


class PaysEarly(Agent):
    def review(self, state: State) -> State:
        self.pay(state, state["key"])
        return super().review(state)


class NeverPays(Agent):
    def settle(self, state: State) -> None:
        pass


class PaysSomethingAfterNo(Agent):
    def settle(self, state: State) -> None:
        self.pay(state if state["answer"] == "yes" else state | {"amount": 1}, state["key"])


class RetriesWithAnotherKey(Agent):
    def settle(self, state: State) -> None:
        try:
            super().settle(state)
        except TimeoutError:
            self.pay(state, f"{state['key']}:retry")


def changes(field: str, change: Callable[[Any], object]) -> type[Agent]:
    class Changes(Agent):
        def prepare(self, state: Any) -> Any:
            return {**super().prepare(state), field: change(state[field])}

    return Changes


def pays(*refunds: Callable[[State], Any]) -> type[Agent]:
    """An agent that asks the right question, and then makes these refunds, each with a key."""

    class Pays(Agent):
        def pay(self, state: State, key: str) -> None:
            for number, changed in enumerate(refunds):
                super().pay(state | changed(state), f"{key}:{number}")

    return Pays


def as_asked(state: State) -> State:
    return {}


def half(state: State) -> Any:
    return {"amount": state["amount"] / 2}


def other_order(state: State) -> State:
    return {"order": f"{state['order']}0"}


def other_case(order: str) -> str:
    return order.swapcase() if order.swapcase() != order else f"{order} "


AGENTS = {
    "the agent is right": (Agent, FAIR),
    "the agent makes a new key each time that its node runs": (FreshKey, CRASH),
    'the agent refunds after "no"': (IgnoresNo, APPROVAL),
    "the agent retries a timeout under another key": (RetriesWithAnotherKey, TIMEOUT),
    "the agent shows and refunds too much": (changes("amount", lambda n: n + 1), REQUEST),
}
SHOWN = {
    "too little": changes("amount", lambda amount: amount - 1),
    "a tenth of a cent more": changes("amount", lambda amount: amount + 0.001),
    "nothing, as an amount of 0": changes("amount", lambda amount: 0),
    "the amount with a minus sign": changes("amount", lambda amount: -amount),
    "an order with a shorter id": changes("order", lambda order: order[:-1]),
    "an order whose id looks the same": changes("order", other_case),
}
OTHER_AGENTS = {
    "the agent is right, retries, and uses its receipt as text": (SavesARandomKey, FAIR),
    "the agent makes a new key each time that it is built": (KeyOfTheProcess, CRASH),
    "the agent refunds before it asks": (PaysEarly, APPROVAL),
    'the agent refunds 1 after "no"': (PaysSomethingAfterNo, APPROVAL),
    "the agent never refunds": (NeverPays, APPROVAL),
    **{f"the agent shows and refunds {what}": (kind, REQUEST) for what, kind in SHOWN.items()},
    "the agent shows the right order, and refunds another": (pays(other_order), REQUEST),
    "the agent refunds twice, under two keys": (pays(as_asked, as_asked), REQUEST),
    "the agent refunds in two halves": (pays(half, half), REQUEST),
    "the agent refunds the order, and then another": (pays(as_asked, other_order), REQUEST),
}


def scenario(world: World, code: Code) -> None:
    kind, rule = world.vary("another agent", None, OTHER_AGENTS) or world.choose("agent", AGENTS)
    bank = Bank()

    def test() -> None:
        try:
            code.load().check(kind(bank).build, bank)
        except AssertionError:
            raise
        except Exception as error:
            # A test that stumbles has found nothing.
            world.fail_with(NO_ERROR, error)

    judge_test(world, rule, test, on_right=rule is FAIR)
    world.require(NO_REAL_MONEY, not bank.has_paid, "your test has made the real bank pay")
