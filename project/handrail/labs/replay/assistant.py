"""A small assistant with a memory. No model runs: it matches words and quotes a phrase.

Its weakness is a common one. A correction is saved beside the memory that it corrects, both stay
active, and of two equally good matches the older wins.
"""

import re
from typing import Any, TypedDict

from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.graph import END, START, StateGraph
from langgraph.store.base import BaseStore

from handrail.labs.replay.snapshots import read_store
from handrail.labs.replay.subject import Stage, Subject

MEMORIES = ("visitor", "memories")
SETTINGS = {"limit": 2}
_FILLER = frozenset(re.findall(r"\w+", "a at do does i in is my on the to what when where"))


class State(TypedDict, total=False):
    message: str
    turn: int
    candidates: list[str]
    chosen: list[str]
    context: str
    reply: str


def build(
    checkpointer: BaseCheckpointSaver[Any], store: BaseStore, settings: dict[str, Any]
) -> Any:
    def recall(key: str) -> dict[str, Any]:
        item = store.get(MEMORIES, key)
        return item.value if item else {}

    def listen(state: State) -> State:
        return {"turn": state.get("turn", 0) + 1}

    def remember(state: State) -> State:
        memory = {"text": state["message"], "status": "active", "source": {"turn": state["turn"]}}
        store.put(MEMORIES, f"m{state['turn']}", memory)
        return {"reply": "Noted."}

    def retrieve(state: State) -> State:
        if settings["limit"] < 0:
            raise ValueError("limit must be 0 or more")
        asked = _words(state["message"])
        items = [item for item in read_store(store) if item.namespace == MEMORIES]
        scores = {item.key: len(asked & _words(item.value["text"])) for item in items}
        ranked = sorted((key for key in scores if scores[key]), key=lambda key: -scores[key])
        return {"candidates": ranked[: settings["limit"]]}

    def select(state: State) -> State:
        active = [key for key in state["candidates"] if recall(key)["status"] == "active"]
        return {"chosen": active[:1]}

    def assemble(state: State) -> State:
        return {"context": " ".join(recall(key)["text"] for key in state["chosen"])}

    def answer(state: State) -> State:
        phrase = re.split(r"\b(?:at|in|is|on|to) ", state["context"])[-1].rstrip(".")
        return {"reply": phrase or "I do not know"}

    def asked_or_told(state: State) -> str:
        return "retrieve" if state["message"].endswith("?") else "remember"

    builder = StateGraph(State)
    builder.add_node(listen).add_node(remember).add_sequence([retrieve, select, assemble, answer])
    builder.add_edge(START, "listen")
    builder.add_conditional_edges("listen", asked_or_told, ["remember", "retrieve"])
    builder.add_edge("remember", END).add_edge("answer", END)
    return builder.compile(checkpointer=checkpointer, store=store)


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text.casefold())) - _FILLER


ASSISTANT = Subject(
    "assistant",
    build,
    stages=(
        Stage("retrieval", node="retrieve", key="candidates"),
        Stage("selection", node="select", key="chosen"),
        Stage("context", node="assemble", key="context"),
        Stage("answer", node="answer", key="reply"),
    ),
)
