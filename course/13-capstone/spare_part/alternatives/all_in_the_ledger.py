"""Module 7's way: the job lives in the ledger, and one node takes whichever step is next."""

import json
from typing import Any, TypedDict

from langchain_core.messages import HumanMessage, ToolMessage, messages_from_dict, messages_to_dict
from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.types import Command, interrupt


class State(TypedDict):
    request_id: str
    part: str
    max_price: int
    outcome: str | None
    order_number: str | None


class Job:
    """Saved only when it pays and when it changes phase. A crash may repeat the talk in between."""

    def __init__(self, farm: Any, state: State) -> None:
        self.farm, self.state, self.key = farm, state, state["request_id"]
        talk = messages_to_dict([HumanMessage(f"We need one {state['part']}.")])
        new = {"model": 4, "quote": 2, "talk": talk, "quotes": {}}
        self.data = farm.ledger.get(self.key) or new

    def save(self, **changes: object) -> None:
        self.data |= changes
        self.farm.ledger.put(self.key, self.data)

    def pay(self, unit: str) -> bool:
        left = self.data[unit]
        self.save(**({unit: left - 1} if left else {"outcome": f"{unit}_budget"}))
        return left > 0

    def negotiate(self) -> None:
        while self.pay("model"):
            try:
                reply = self.farm.model.invoke(messages_from_dict(self.data["talk"]))
            except Exception as error:
                if isinstance(error, TimeoutError):
                    continue
                return self.save(outcome="model_error")
            calls = reply.invalid_tool_calls + reply.tool_calls
            if not calls:
                return self.save(outcome="no_proposal")
            turn, quotes = [reply], dict(self.data["quotes"])
            for call in calls:
                text = None
                match call["name"], call["args"]:
                    case _, {"supplier": name, **more} if more or name not in self.farm.suppliers:
                        pass
                    case "get_quote", {"supplier": name}:
                        if not self.pay("quote"):
                            return None
                        text = self.fetch(name, quotes)
                    case "propose_order", {"supplier": name} if name in quotes and not calls[1:]:
                        if quotes[name]["price"] <= self.state["max_price"]:
                            return self.save(offer=self.offer(name))
                status = "success" if text else "error"
                turn.append(ToolMessage(text or "No.", tool_call_id=call["id"], status=status))
            self.data |= {"talk": self.data["talk"] + messages_to_dict(turn), "quotes": quotes}
        return None

    def fetch(self, supplier: str, quotes: dict[str, Any]) -> str | None:
        try:
            quotes[supplier] = self.farm.quote(supplier=supplier, part=self.state["part"])
        except ConnectionError:
            return None
        return json.dumps(quotes[supplier], indent=1)

    def offer(self, supplier: str) -> dict[str, Any]:
        terms = {key: self.data["quotes"][supplier][key] for key in ("price", "valid_until")}
        return terms | {"request_id": self.key, "part": self.state["part"], "supplier": supplier}

    def review(self) -> None:
        match interrupt(self.data["offer"]):
            case {"offer": offer, "buyer": buyer, "approve": bool(approve), **more}:
                if offer == self.data["offer"] and buyer in self.farm.buyers and not more:
                    self.save(approved=approve, outcome=None if approve else "rejected")

    def order(self) -> None:
        offer, number = self.data["offer"], self.farm.find_order(self.key)
        if not number and self.farm.now() <= offer["valid_until"]:
            number = self.farm.place_order(
                self.key, offer["supplier"], offer["part"], offer["price"]
            )
        self.save(outcome="ordered" if number else "expired", order_number=number)


def build_graph(farm: Any, checkpointer: BaseCheckpointSaver) -> CompiledStateGraph:
    def step(state: State) -> Command:
        job = Job(farm, state)
        if not job.data.get("outcome"):
            if "offer" not in job.data:
                job.negotiate()
            elif not job.data.get("approved"):
                job.review()
            else:
                job.order()
        ending = {key: job.data.get(key) for key in ("outcome", "order_number")}
        return Command(update=ending, goto=END if ending["outcome"] else "step")

    return StateGraph(State).add_node(step).add_edge(START, "step").compile(checkpointer)
