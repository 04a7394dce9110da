"""The incidents that come with Handrail, and the conversations that they were captured from."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from handrail.labs.replay.assistant import ASSISTANT, MEMORIES, SETTINGS
from handrail.labs.replay.capture_and_replay import capture
from handrail.labs.replay.comparison import incident_summary
from handrail.labs.replay.incident import Incident
from handrail.labs.replay.repairs import (
    ChangeSetting,
    ChangeStatus,
    Repair,
    ReplaceMemory,
    repair_to_json,
    suggested_repair,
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
