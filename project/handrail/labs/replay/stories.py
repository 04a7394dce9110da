"""Three conversations that end badly. The files in incidents/ were captured from these."""

from dataclasses import dataclass, replace

from langgraph.checkpoint.memory import InMemorySaver
from langgraph.store.memory import InMemoryStore

from handrail.labs.replay.assistant import ASSISTANT, MEMORIES, SETTINGS
from handrail.labs.replay.incident import Incident
from handrail.labs.replay.interventions import (
    ChangeSetting,
    ChangeStatus,
    Intervention,
    ReplaceMemory,
    to_json,
)
from handrail.labs.replay.runs import capture


@dataclass(frozen=True)
class Story:
    title: str
    statements: tuple[str, ...]
    question: str
    expect: str
    repair: Intervention
    superseded: tuple[str, ...] = ()


STORIES = {
    "moved": Story(
        "A correction loses to the memory that it corrects",
        ("I live in San Francisco.", "Correction: I live in Oakland.", "My cat is Miso."),
        "Where do I live?",
        "Oakland",
        ChangeStatus("m1", "superseded"),
    ),
    "crowded": Story(
        "Superseded memories crowd out the current one",
        tuple(f"My dentist appointment is on {day}." for day in ("Monday", "Tuesday", "Friday")),
        "When is my dentist appointment?",
        "Friday",
        ChangeSetting("limit", 5),
        superseded=("m1", "m2"),
    ),
    "misheard": Story(
        "A voice note said nine fifteen, and was saved as nine fifty",
        ("My flight is at 9:50.", "My hotel is in Lisbon."),
        "When is my flight?",
        "9:15",
        ReplaceMemory("m1", "My flight is at 9:15."),
    ),
}


def capture_story(name: str) -> Incident:
    """Hold the conversation on a live graph, and capture its last turn."""
    story, saver, store = STORIES[name], InMemorySaver(), InMemoryStore()
    graph = ASSISTANT.graph(saver, store, SETTINGS)
    for statement in story.statements:
        graph.invoke({"message": statement}, {"configurable": {"thread_id": name}})
    for item in store.search(MEMORIES):
        if item.key in story.superseded:
            store.put(MEMORIES, item.key, item.value | {"status": "superseded"})
    message = {"message": story.question}
    incident = capture(
        ASSISTANT, message, checkpointer=saver, store=store, settings=SETTINGS, name=name
    )
    return replace(
        incident,
        question=story.question,
        title=story.title,
        expect=story.expect,
        repair=[to_json(story.repair)],
    )
