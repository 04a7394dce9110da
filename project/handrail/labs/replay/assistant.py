"""A small assistant with a memory, and the incidents from it that come with Handrail.

No model runs: it matches words and quotes a phrase. A correction is saved beside the memory that it
corrects, both stay active, and of two equally good matches the older wins: a common weakness.
"""

import re
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TypedDict

from handrail.labs.replay.capture_and_replay import Stage, Subject, capture, read_store
from handrail.labs.replay.comparison import incident_summary
from handrail.labs.replay.incident import Incident, ReplayError, canonical
from handrail.labs.replay.repairs import (
    ChangeSetting,
    ChangeStatus,
    Repair,
    ReplaceMemory,
    repair_to_json,
    suggested_repair,
)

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

    if type(settings.get("limit")) is not int:
        raise ReplayError(
            f"the setting limit cannot be {canonical(settings.get('limit'))}: it is how many "
            "memories are retrieved. Give a whole number, such as 5."
        )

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


@dataclass(frozen=True)
class Conversation:
    """A conversation with the assistant that ends in a wrong answer, and the repair for it."""

    title: str
    statements: tuple[str, ...]
    question: str
    expect: str
    repair: Repair
    superseded: tuple[str, ...] = ()


CONVERSATIONS = {
    "moved": Conversation(
        "A correction loses to the memory that it corrects",
        ("I live in San Francisco.", "Correction: I live in Oakland.", "My cat is Miso."),
        "Where do I live?",
        "Oakland",
        ChangeStatus("m1", "superseded"),
    ),
    "crowded": Conversation(
        "Superseded memories crowd out the current one",
        tuple(f"My dentist appointment is on {day}." for day in ("Monday", "Tuesday", "Friday")),
        "When is my dentist appointment?",
        "Friday",
        ChangeSetting("limit", 5),
        superseded=("m1", "m2"),
    ),
    "misheard": Conversation(
        "A voice note said nine fifteen, and was saved as nine fifty",
        ("My flight is at 9:50.", "My hotel is in Lisbon."),
        "When is my flight?",
        "9:15",
        ReplaceMemory("m1", "My flight is at 9:15."),
    ),
}
SHIPPED_INCIDENTS = tuple(CONVERSATIONS)


def capture_conversation(name: str) -> Incident:
    """Hold the conversation on a live graph, and capture its last turn."""
    from langgraph.checkpoint.memory import InMemorySaver
    from langgraph.store.memory import InMemoryStore

    conversation, saver, store = CONVERSATIONS[name], InMemorySaver(), InMemoryStore()
    graph = ASSISTANT.graph(saver, store, SETTINGS)
    for statement in conversation.statements:
        graph.invoke({"message": statement}, {"configurable": {"thread_id": name}})
    for item in store.search(MEMORIES):
        if item.key in conversation.superseded:
            store.put(MEMORIES, item.key, item.value | {"status": "superseded"})
    message = {"message": conversation.question}
    incident = capture(
        ASSISTANT, message, checkpointer=saver, store=store, settings=SETTINGS, name=name
    )
    return replace(
        incident,
        question=conversation.question,
        title=conversation.title,
        expect=conversation.expect,
        repair=[repair_to_json(conversation.repair)],
    )


def locate(name: str) -> Path:
    """Return a shipped incident's file. Any other name is taken as a path."""
    folder = Path(__file__).with_name("incidents")
    return folder / f"{name}.json" if name in SHIPPED_INCIDENTS else Path(name)


def describe_incident(incident: Incident) -> dict[str, Any]:
    """Return all that a person needs in order to choose a repair, as JSON."""
    return incident_summary(incident) | {
        "expect": incident.expect,
        "repair": [str(change) for change in suggested_repair(incident)],
        "settings": incident.settings,
        "memories": [
            {"key": memory.key, "path": memory.path, "value": memory.value}
            for memory in incident.store
        ],
    }
