"""A small assistant with a memory. No model runs: it matches words and quotes a phrase.

Its weakness is a common one. A correction is saved beside the memory that it corrects, both stay
active, and of two equally good matches the older wins.
"""

import re
from typing import Any, TypedDict

from handrail.labs.replay.capture_and_replay import Stage, Subject, read_store

MEMORIES = ("visitor", "memories")
SETTINGS = {"limit": 2}
_STOP_WORDS = frozenset(re.findall(r"\w+", "a at do does i in is my on the to what when where"))


class AssistantState(TypedDict, total=False):
    message: str
    turn: int
    candidates: list[str]
    chosen: list[str]
    context: str
    reply: str


def build(checkpointer: Any, store: Any, settings: dict[str, Any]) -> Any:
    """Compile the assistant. It remembers a statement, and answers a question from memory."""
    # Imported here, so that the lab can be imported without LangGraph.
    from langgraph.graph import END, START, StateGraph

    def recall(key: str) -> dict[str, Any]:
        item = store.get(MEMORIES, key)
        return item.value if item else {}

    def listen(state: AssistantState) -> AssistantState:
        return {"turn": state.get("turn", 0) + 1}

    def remember(state: AssistantState) -> AssistantState:
        memory = {"text": state["message"], "status": "active", "source": {"turn": state["turn"]}}
        store.put(MEMORIES, f"m{state['turn']}", memory)
        return {"reply": "Noted."}

    def retrieve(state: AssistantState) -> AssistantState:
        if settings["limit"] < 0:
            raise ValueError("limit must be 0 or more")
        asked = _words(state["message"])
        items = [item for item in read_store(store) if item.namespace == MEMORIES]
        scores = {item.key: len(asked & _words(item.value["text"])) for item in items}
        ranked = sorted((key for key in scores if scores[key]), key=lambda key: -scores[key])
        return {"candidates": ranked[: settings["limit"]]}

    def select(state: AssistantState) -> AssistantState:
        active = [key for key in state["candidates"] if recall(key)["status"] == "active"]
        return {"chosen": active[:1]}

    def assemble(state: AssistantState) -> AssistantState:
        return {"context": " ".join(recall(key)["text"] for key in state["chosen"])}

    def answer(state: AssistantState) -> AssistantState:
        phrase = re.split(r"\b(?:at|in|is|on|to) ", state["context"])[-1].rstrip(".")
        return {"reply": phrase or "I do not know"}

    def route_message(state: AssistantState) -> str:
        return "retrieve" if state["message"].endswith("?") else "remember"

    builder = StateGraph(AssistantState)
    builder.add_node(listen).add_node(remember).add_sequence([retrieve, select, assemble, answer])
    builder.add_edge(START, "listen")
    builder.add_conditional_edges("listen", route_message, ["remember", "retrieve"])
    builder.add_edge("remember", END).add_edge("answer", END)
    return builder.compile(checkpointer=checkpointer, store=store)


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text.casefold())) - _STOP_WORDS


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
