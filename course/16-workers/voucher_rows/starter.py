"""Find out how a voucher is queued twice, and mend it. The task is in voucher_rows.md."""

from typing import Any, TypedDict

from langchain_core.runnables import RunnableConfig
from langgraph.graph import END, START, StateGraph
from langgraph.types import interrupt


class State(TypedDict, total=False):
    vouchers: list[dict]
    position: int
    approved: bool


def build_graph(outbox: Any, checkpointer: Any) -> Any:
    def review(state: State) -> State:
        position = state.get("position", 0)
        return {"position": position, "approved": interrupt(state["vouchers"][position])}

    def queue(state: State, config: RunnableConfig) -> State:
        thread_id, position = config["configurable"]["thread_id"], state["position"]
        if state["approved"]:
            number = outbox.count(f"{thread_id}:") + 1
            outbox.enqueue(f"{thread_id}:{number}", state["vouchers"][position])
        return {"position": position + 1}

    def route(state: State) -> str:
        return "review" if state["position"] < len(state["vouchers"]) else END

    builder = StateGraph(State)
    builder.add_node("review", review)
    builder.add_node("queue", queue)
    builder.add_edge(START, "review")
    builder.add_edge("review", "queue")
    builder.add_conditional_edges("queue", route, ["review", END])
    return builder.compile(checkpointer=checkpointer)


class FakeOutbox:
    def __init__(self) -> None:
        self.rows: dict[str, dict] = {}

    def enqueue(self, key: str, voucher: dict) -> None:
        self.rows.setdefault(key, voucher)

    def count(self, prefix: str) -> int:
        return sum(key.startswith(prefix) for key in self.rows)


if __name__ == "__main__":
    from handrail.testing import Effect, crash_test

    fake = FakeOutbox()
    report = crash_test(
        lambda checkpointer: build_graph(fake, checkpointer),
        {"vouchers": [{"passenger": "P1", "euros": 20}, {"passenger": "P2", "euros": 50}]},
        effects=[Effect((fake, "enqueue"), key="key", needs_approval=True)],
        approve=True,
        reject=False,
        reset=fake.rows.clear,
    )
    print(report)
