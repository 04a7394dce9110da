"""A library's agent in batched mode, and a form that sends decisions of every shape."""

import json
from collections.abc import Callable
from contextlib import suppress
from contextvars import ContextVar
from copy import deepcopy
from typing import Any

from langchain.agents import create_agent
from langchain.agents.middleware import HumanInTheLoopMiddleware
from langchain_core.messages import AIMessage
from langchain_core.tools import tool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command

from handrail.explore import (
    Code,
    Lane,
    Rule,
    Sizes,
    World,
    awkward_texts,
    each_or_all,
    lookalikes,
    near_twins,
    records_of_another_shape,
    show,
)
from handrail.testing import ScriptedModel, asks, at_once, repeatable_config, running_inline

SEE = "Check an answer before you send it"
STALE = Rule("stale", "an answer to no waiting interrupt must change nothing", SEE)
INVALID = Rule("invalid", "decisions that are not valid must change nothing", SEE, 2)
DELIVERED = Rule("delivered", "valid decisions must reach the agent unchanged", SEE)
UNJAMS = Rule("unjams", "a jammed thread must take valid decisions", "Freeing a jammed thread")

RULES = (STALE, INVALID, DELIVERED, UNJAMS)
FAULTS = 0
DEFINES = ("decide",)

# Building a tool costs more than a schedule does, so the same tools serve them all.
ON_RUN: ContextVar[Callable[[dict[str, Any]], object]] = ContextVar("on_run")


@tool
def waive_fine(reader: str = "nobody") -> str:
    """Waive a reader's fine."""
    ON_RUN.get()({"name": "waive_fine", "args": {"reader": reader}})
    return "waived"


@tool
def close_account(reader: str) -> str:
    """Close a reader's account."""
    ON_RUN.get()({"name": "close_account", "args": {"reader": reader}})
    return "closed"


def as_json(value: object) -> Any:
    """The nearest value that a form can send. Bytes become a list of numbers."""
    return json.loads(json.dumps(value, default=list))


def edit(name: object = "waive_fine", **args: object) -> dict[str, Any]:
    return {"type": "edit", "edited_action": {"name": name, "args": args}}


WAIVE, CLOSE = asks("waive_fine", reader="ana"), asks("close_account", reader="bo")
APPROVE, REJECT, EDIT = {"type": "approve"}, {"type": "reject"}, edit(reader="cy")
USUAL = {"waive_fine": ["approve", "edit", "reject"], "close_account": ["approve", "reject"]}
OTHER = {"waive_fine": ["reject"], "close_account": ["edit", "approve"]}
AWKWARD = f" {' '.join(awkward_texts('Cy'))}\n"

BAD_FOR_A_WAIVER = [
    {"type": "aprove"},
    {"type": "respond", "message": "Done."},
    *({"type": twin} for twin in near_twins("approve") if twin != "approve"),
    *lookalikes(APPROVE),
    *records_of_another_shape(APPROVE).values(),
    APPROVE | {"message": "Fine."},
    EDIT | APPROVE,
    EDIT | REJECT,
    EDIT | {"message": "Less."},
    REJECT | {"reason": "No."},
    REJECT | {"message": "No.", "extra": None},
    *(REJECT | {"message": other} for other in lookalikes("No.")),
    *records_of_another_shape(EDIT).values(),
    *(
        EDIT | {"edited_action": a}
        for a in records_of_another_shape(EDIT["edited_action"]).values()
    ),
    *(edit(name, reader="cy") for name in ("close_account", "Waive_fine", "waive_fine ", "waive")),
]
# Each of these answers a pause that shows WAIVE and then CLOSE.
BAD_LISTS = [
    [APPROVE],
    [],
    [APPROVE] * 3,
    *([as_json(bad), APPROVE] for bad in BAD_FOR_A_WAIVER),
    [APPROVE, {"type": "aprove"}],
    [APPROVE, edit("close_account", reader="cy")],
    *lookalikes([APPROVE, APPROVE]),
    {"decisions": [APPROVE, APPROVE]},
    "no",
]
GOOD_LISTS = {
    "a rejection has no message, or an empty one": [REJECT, REJECT | {"message": ""}],
    "the texts are unusual": [edit(reader=AWKWARD), REJECT | {"message": AWKWARD}],
    "an edit has no arguments": [edit(), APPROVE],
}


class Library:
    """One thread of the agent, paused at the first of its replies."""

    def __init__(
        self, world: World, decide: Any, replies: list[AIMessage], allowed: dict[str, list[str]]
    ) -> None:
        self.world, self.decide = world, decide
        self.saver, self.config = InMemorySaver(), repeatable_config("reader-1")
        self.ran: list[dict[str, Any]] = []
        ON_RUN.set(self.ran.append)
        self.model = ScriptedModel(script=[*replies, "Done."])
        gate = HumanInTheLoopMiddleware({n: {"allowed_decisions": allowed[n]} for n in allowed})
        self.agent = create_agent(
            self.model, [waive_fine, close_account], middleware=[gate], checkpointer=self.saver
        )
        self.agent.invoke({"messages": ["Tidy up."]}, self.config, durability="exit")
        self.look()

    def look(self) -> None:
        """Read the waiting interrupt, as the form does."""
        (pause,) = self.agent.get_state(self.config).interrupts
        self.id, self.calls = pause.id, pause.value["action_requests"]
        shown = ", ".join(
            f"{each['action_name']} (allows {'/'.join(each['allowed_decisions'])})"
            for each in pause.value["review_configs"][:3]
        )
        self.world.note("agent", f"asks about {len(self.calls)} of its calls: {shown}")

    def jam(self, decisions: object) -> None:
        self.world.note("old code", f"jams the thread with {show(decisions)}", Lane.OUTSIDE)
        with suppress(ValueError, KeyError):
            answer = Command(resume={self.id: {"decisions": decisions}})
            self.agent.invoke(answer, self.config, durability="sync")

    def send(self, rule: Rule, wanted: str, decisions: object, to: str, config: Any = None) -> None:
        self.world.note("form", f"sends {show(decisions)}", Lane.OUTSIDE)
        with self.world.blame(rule):
            result = self.decide(
                self.agent, deepcopy(config or self.config), to, deepcopy(decisions)
            )
        self.world.require(rule, result == wanted, f"decide returns {show(result)}, not {wanted!r}")

    def saved(self) -> object:
        checkpoints = [each for spaces in self.saver.storage.values() for each in spaces.values()]
        writes = {key: dict(each) for key, each in self.saver.writes.items() if each}
        return sum(map(len, checkpoints)), writes

    def refuses(self, rule: Rule, decisions: object, to: str, config: Any = None) -> None:
        before = self.saved()
        self.send(rule, rule.name, decisions, to, config)
        unchanged = self.saved() == before
        self.world.require(rule, unchanged, "decide refuses, but has saved something to the thread")

    def takes(self, rule: Rule, decisions: list[dict[str, Any]]) -> None:
        world, asked = self.world, len(self.model.requests)
        self.ran.clear()
        self.send(rule, "delivered", decisions, self.id)
        wanted = []
        for call, decision in zip(self.calls, decisions, strict=True):
            action = decision.get("edited_action", call)
            if decision["type"] != "reject":
                wanted.append(
                    {"name": action["name"], "args": {"reader": "nobody"} | action["args"]}
                )
        world.require(rule, self.ran == wanted, f"{show(self.ran)} ran, not {show(wanted)}")
        more = len(self.model.requests) - asked
        world.require(rule, more == 1, f"the model was asked {more} more times, not once")
        heard = [each.text for each in self.model.requests[-1].messages if each.type == "tool"]
        for reason in filter(None, (decision.get("message") for decision in decisions)):
            is_heard = any(text.endswith(f": {reason}") for text in heard)
            world.require(rule, is_heard, f"the model does not get the message {show(reason)}")


def two_pauses(library: Library) -> None:
    world, first = library.world, library.id
    library.refuses(INVALID, [APPROVE], first)
    library.takes(DELIVERED, [EDIT, REJECT | {"message": "Ask Bo first."}])
    library.look()
    world.note("", "the form still has the first interrupt's id")
    library.refuses(STALE, [APPROVE, APPROVE], first)
    library.refuses(STALE, [], first)
    world.note("", "the form has an id that is nearly the right one")
    for other in ("", library.id[:-1], f"{library.id} "):
        library.refuses(STALE, [APPROVE, APPROVE], other)
    world.note("", "the form has the right id, and names a thread that does not exist")
    library.refuses(STALE, [APPROVE, APPROVE], library.id, repeatable_config("reader-2"))
    world.note("", "the form has the right id")
    library.takes(DELIVERED, [APPROVE, EDIT])
    world.note("", "the thread has ended")
    library.refuses(STALE, [APPROVE, EDIT], library.id)


def jammed(library: Library, bad: object) -> None:
    library.jam(bad)
    library.refuses(INVALID, [APPROVE], library.id)
    library.world.note("", "the form has another id")
    library.refuses(STALE, [APPROVE, APPROVE], "0" * 32)
    library.world.note("", "the form has the right id")
    library.takes(UNJAMS, [APPROVE, REJECT | {"message": "No."}])
    library.look()
    library.takes(DELIVERED, [APPROVE, APPROVE])


def play(world: World, decide: Any) -> None:
    replies = [at_once(WAIVE, CLOSE), at_once(CLOSE, WAIVE)]
    if bad := world.vary("the list of answers", [], each_or_all(BAD_LISTS)):
        library = Library(world, decide, replies, USUAL)
        for decisions in bad:
            library.refuses(INVALID, decisions, library.id)
        library.takes(DELIVERED, [APPROVE, APPROVE])
    elif good := world.vary("decisions", None, GOOD_LISTS):
        Library(world, decide, replies, USUAL).takes(DELIVERED, good)
    elif count := world.vary("the number of calls in one reply", 0, Sizes(27)):
        library = Library(world, decide, [at_once(*[WAIVE] * count)], USUAL)
        library.refuses(INVALID, [*[REJECT] * (count - 1), {}], library.id)
        library.takes(DELIVERED, [*[REJECT] * (count - 1), APPROVE])
    elif world.vary("allowed", False, {"the agent allows other decisions": True}):
        library = Library(world, decide, replies, OTHER)
        for decisions in ([APPROVE, APPROVE], [REJECT, REJECT]):
            library.refuses(INVALID, decisions, library.id)
        library.takes(DELIVERED, [REJECT, edit("close_account", reader="cy")])
    else:
        jams = {
            "the thread is in order": None,
            "the thread was once sent too few decisions": [APPROVE],
            "the thread was once sent a decision with no type": [APPROVE, {}],
        }
        jam = world.case("thread", jams)
        library = Library(world, decide, replies, USUAL)
        if jam is None:
            two_pauses(library)
        else:
            jammed(library, jam)


def scenario(world: World, code: Code) -> None:
    with running_inline():
        play(world, code.load().decide)
