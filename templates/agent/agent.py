"""Drafts a reply to a customer, waits for a person's approval, and sends it once.

A thread is one message and its reply. An input that arrives again starts nothing new.
"""

import hashlib
import json
from collections.abc import Callable
from typing import Annotated, TypedDict

from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.types import interrupt
from outside import Budget, Outbox, is_temporary

LONGEST_REPLY = 600


def keep_first(old: str, new: str) -> str:
    return old or new


class Request(TypedDict, total=False):
    """All that a caller may set. Without a `run_id`, the run is named after its thread."""

    run_id: Annotated[str, keep_first]
    message: Annotated[str, keep_first]


class State(Request, total=False):
    draft: str
    status: str


NEXT = {"drafting": "write", "waiting": "review", "approved": "send"}


def digest_of(state: State) -> str:
    """Names one draft of one run, so that an approval fits nothing else."""
    return hashlib.sha256(json.dumps([state["run_id"], state["draft"]]).encode()).hexdigest()[:16]


def build_graph(
    model: Callable[[str], str],
    budget: Budget,
    outbox: Outbox,
    checkpointer: BaseCheckpointSaver | None,
) -> CompiledStateGraph:
    def write(state: State, config: RunnableConfig) -> State:
        run_id = state.get("run_id") or str(config["configurable"]["thread_id"])
        if not state.get("message"):
            return {"status": "stopped: the input has no message"}
        # Charged first, and not in the state: a crash in this node would lose that update.
        if not budget.spend(run_id):
            return {"status": "stopped: the budget of model calls is spent"}
        try:
            draft = model(state["message"])
        except Exception as error:
            if is_temporary(error):
                return {"status": "drafting"}
            # Only the class is kept, because a provider's message can quote the key.
            return {"status": f"stopped: the model call failed with {type(error).__name__}"}
        if not isinstance(draft, str) or not 0 < len(draft.strip()) <= LONGEST_REPLY:
            return {"status": "drafting"}
        return {"run_id": run_id, "draft": draft, "status": "waiting"}

    def review(state: State) -> State:
        digest = digest_of(state)
        answer = interrupt({"draft": state["draft"], "digest": digest})
        if isinstance(answer, dict) and answer.get("digest") == digest:
            if answer.get("approve") is True:
                return {"status": "approved"}
            if answer.get("approve") is False:
                return {"status": "rejected"}
        # Raising would make this answer stick to the thread. An edge leads back, to ask again.
        return {"status": "waiting"}

    def send(state: State) -> State:
        # A crash after this call runs the node again. The idempotency key makes that harmless.
        outbox.send(state["draft"], key=digest_of(state))
        return {"status": "sent"}

    builder = StateGraph(State, input_schema=Request)
    # A repeated input enters at START too, and goes to wherever the run has got.
    builder.add_conditional_edges(START, follow, [*NEXT.values(), END])
    for node in (write, review, send):
        builder.add_node(node)
        builder.add_conditional_edges(node.__name__, follow, [*NEXT.values(), END])
    return builder.compile(checkpointer=checkpointer)


def follow(state: State) -> str:
    return NEXT.get(state.get("status", "drafting"), END)
