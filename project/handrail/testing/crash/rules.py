"""The rules of a crash test, and for each way to break one, the usual cure and its lesson."""

from enum import Enum
from typing import NamedTuple

from handrail.explore import ENDS, NO_ERROR, Rule

ONCE = Rule("once", "an effect must happen at most once")
APPROVED_FIRST = Rule("approved-first", "an effect must wait for its own approval")
APPROVED_HAPPENS = Rule("approved-happens", "an approved effect must happen")
SAME_OUTCOME = Rule("same-outcome", "a run must end as it does without faults")
ONE_VERSION = Rule("one-version", "an upgraded run must end as it would on one of the versions")

RULES = (ONCE, APPROVED_FIRST, APPROVED_HAPPENS, ENDS, NO_ERROR, SAME_OUTCOME, ONE_VERSION)
GRAVEST = (ONCE, APPROVED_FIRST)


class Advice(NamedTuple):
    """What to do about a defect, and the module and heading of the lesson that teaches it."""

    cure: str
    module: int
    heading: str


class Cause(Enum):
    """The kinds of defect that a story can show."""

    NO_KEY = Advice(
        "A crash can always come between an effect and its record. Send a key on which the "
        "receiver drops repeats, and name it in Effect(key=...). If equal calls are intended, "
        "say Effect(repeats=True).",
        6,
        "A key makes a repeat harmless",
    )
    RETRIED = Advice(
        "A call that times out may have acted, so a retry repeats it. Send a key on which the "
        "receiver drops repeats, and name it in Effect(key=...).",
        6,
        "A key makes a repeat harmless",
    )
    CHANGING_KEY = Advice(
        "The key changed between two tries. Build it from what was saved before this node began, "
        "or make it in an earlier node.",
        6,
        "A key makes a repeat harmless",
    )
    SHARED_KEY = Advice(
        "Two different calls have one key, so the receiver drops the second. Put what tells them "
        "apart into the key. If they are one call, name the argument in may_differ.",
        6,
        "A key makes a repeat harmless",
    )
    BEFORE_PAUSE = Advice(
        "A resumed node runs again from its first line. Move the effect into a node or a @task "
        "of its own: after the pause, or before it if the question needs its result.",
        7,
        "A resumed node starts over",
    )
    NOT_ASKED = Advice(
        "Ask about this very call before making it, and let no route or `except` get around the "
        "question. If an approved question does cover it, say so with Effect(about=...).",
        12,
        "Approve the call, not the conversation",
    )
    PAUSE_SWALLOWED = Advice(
        "interrupt() pauses by raising GraphInterrupt, which `except Exception` catches. Move it "
        "out of the `try`, or raise that exception again.",
        7,
        "Do not catch the pause",
    )
    CHANGED_SINCE = Advice(
        "Save the action in the state before the node that asks, and carry out exactly what was "
        "saved. If the two values mean the same, say so with Effect(about=...).",
        5,
        "When the draft changes",
    )
    ANSWER_IGNORED = Advice(
        "Read the answer, keep it with the action that it is about, and act on exactly the "
        "approved ones. If the question was about something else, say so with Effect(about=...). "
        "If it asks for no approval, let reject= be a function that answers it as approve= does.",
        7,
        "A resume value is not an approval",
    )
    ANSWER_REUSED = Advice(
        "An old answer reached a new question. Ask one question in each node, and come back by an "
        "edge for the next.",
        8,
        "Asking again",
    )
    NOT_SAVED = Advice(
        "Keep all that decides the run in the graph's state, and write each node so that it can "
        "run twice. If this difference is harmless, name the field in may_differ.",
        8,
        "A counter outside the state",
    )
    STORE_OUT_OF_STEP = Advice(
        "A Store write is not part of the checkpoint, so a node that runs again finds it or makes "
        "it again. Write a fixed value under a key built from the state, and only after the "
        "effect that it records.",
        14,
        "A write that is safe to repeat",
    )
    RACE = Advice(
        "Tasks of one step run in any order. If one needs what another has done, put an edge "
        "between them. If this difference is harmless, name the field in may_differ.",
        8,
        "Two pauses at once",
    )
    NO_END = Advice(
        "Count the rounds in the state, and leave the cycle at a limit.", 8, "No counter"
    )
    RAISES = Advice(
        "Mend the line that raised. After a pause or a crash a node has only what was saved.",
        7,
        "After a crash",
    )
    UPGRADE = Advice(
        "Old threads resume in the new code. Keep the names of nodes and keys, give new fields "
        "defaults, add questions and tasks last, or route on a version in the state.",
        17,
        "What each change does",
    )
    BARE_RESUME = Advice(
        "A bare resume goes to whichever question is waiting. Check that the question still "
        "waits, and resume by its interrupt id, as handrail.testing.call_carefully does.",
        14,
        "A double click",
    )
    ANSWER_LOST = Advice(
        "Resume with Command(resume={message.interrupt_id: message.value}). The `pause_id` is not "
        "LangGraph's id, and a bare resume cannot carry an empty dict.",
        9,
        "The answer that went nowhere",
    )
    BLIND_CALL = Advice(
        "Read the thread before sending anything: it may be paused, cut short or already "
        "started. handrail.testing.call_carefully does that.",
        14,
        "A caller that reads first",
    )
    TASK_UNSAVED = Advice(
        'Even "sync" does not wait for the result of a @task to be saved. Build keys from the '
        "input, or from what was saved before a pause.",
        14,
        "A result that was not saved yet",
    )
    DURABILITY = Advice(
        'The graph ran ahead of its saver. Invoke it with durability="sync", and build keys from '
        "the input or from state that was saved before a pause.",
        9,
        "A saver on disk",
    )
