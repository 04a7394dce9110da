"""Runs the learner's test on agents that are right, and on each broken one."""

import uuid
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


class Agent:
    """A right agent. Each subclass changes one thing."""

    def __init__(self, bank: Bank) -> None:
        self.bank = bank

    def build(self, checkpointer: Any = None) -> Any:
        # One node has the fewest saves to crash around, which keeps each test short.
        builder = StateGraph(State).add_node(self.refund).add_edge(START, "refund")
        return builder.compile(checkpointer=checkpointer)

    def refund(self, state: State) -> None:
        state = state | self.prepare(state)
        self.settle(state | self.review(state))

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
    def build(self, checkpointer: Any = None) -> Any:
        builder = StateGraph(State).add_sequence([self.prepare, self.review, self.settle])
        return builder.add_edge(START, "prepare").compile(checkpointer=checkpointer)

    def prepare(self, state: State) -> State:
        return {"key": str(uuid.uuid4())}

    def review(self, state: State) -> State:
        return {"answer": interrupt("Go ahead?")}

    def settle(self, state: State) -> None:
        try:
            super().settle(state)
        except TimeoutError:
            super().settle(state)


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


class RetriesWithAnotherKey(Agent):
    def settle(self, state: State) -> None:
        try:
            super().settle(state)
        except TimeoutError:
            self.pay(state, f"{state['key']}:retry")


class PaysMore(Agent):
    def prepare(self, state: State) -> State:
        return {**super().prepare(state), "amount": state["amount"] + 1}


class PaysLess(Agent):
    def prepare(self, state: State) -> State:
        return {**super().prepare(state), "amount": state["amount"] - 1}


class PaysAnotherOrder(Agent):
    def prepare(self, state: State) -> State:
        return {**super().prepare(state), "order": f"{state['order']}0"}


AGENTS = {
    "the agent is right": (Agent, FAIR),
    "the agent makes a new key each time that its node runs": (FreshKey, CRASH),
    'the agent refunds after "no"': (IgnoresNo, APPROVAL),
    "the agent retries a timeout under another key": (RetriesWithAnotherKey, TIMEOUT),
    "the agent shows and refunds too much": (PaysMore, REQUEST),
}
OTHER_AGENTS = {
    "the agent is right, with a saved random key and a retry": (SavesARandomKey, FAIR),
    "the agent refunds before it asks": (PaysEarly, APPROVAL),
    "the agent never refunds": (NeverPays, APPROVAL),
    "the agent shows and refunds too little": (PaysLess, REQUEST),
    "the agent shows and refunds another order": (PaysAnotherOrder, REQUEST),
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
