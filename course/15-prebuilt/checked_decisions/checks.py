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


@tool("closeAccount")
def close_account(reader: str) -> str:
    """Close a reader's account."""
    ON_RUN.get()({"name": "closeAccount", "args": {"reader": reader}})
    return "closed"


@tool
def find_reader(reader: str) -> str:
    """Look a reader up. This needs no approval."""
    return "found"


def as_json(value: object) -> Any:
    """The nearest value that a form can send. Bytes become a list of numbers."""
    return json.loads(json.dumps(value, default=list))


def edit(name: object = "waive_fine", **args: object) -> dict[str, Any]:
    return {"type": "edit", "edited_action": {"name": name, "args": args}}


WAIVE, CLOSE = asks("waive_fine", reader="ana"), asks("closeAccount", reader="bo")
APPROVE, REJECT, EDIT = {"type": "approve"}, {"type": "reject"}, edit(reader="cy")
USUAL = {"waive_fine": ["approve", "edit", "reject"], "closeAccount": ["approve", "reject"]}
OTHER = {"waive_fine": ["reject"], "closeAccount": ["edit", "approve"]}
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
    *(edit(name, reader="cy") for name in ("closeAccount", "Waive_fine", "waive_fine ", "waive")),
]
# Each of these answers a pause that shows WAIVE and then CLOSE.
BAD_LISTS = [
    [APPROVE],
    [],
    [APPROVE] * 3,
    *([as_json(bad), APPROVE] for bad in BAD_FOR_A_WAIVER),
    [APPROVE, {"type": "aprove"}],
    [APPROVE, edit("closeAccount", reader="cy")],
    *lookalikes([APPROVE, APPROVE]),
    {"decisions": [APPROVE, APPROVE]},
    "no",
    [EDIT, None],
    [REJECT, REJECT | {"message": ["No."]}],
    [APPROVE, EDIT],
    [APPROVE, APPROVE, None],
]
GOOD_LISTS = {
    "a rejection has no message, or an empty one": [REJECT, REJECT | {"message": ""}],
    "the texts are unusual": [edit(reader=AWKWARD), REJECT | {"message": AWKWARD}],
    "an edit has no arguments": [edit(), APPROVE],
    "an edit has arguments that the tool does not know": [
        edit(reader="", note=None, type={"name": [0, 1.5, False]}),
        REJECT | {"message": " "},
    ],
    "an edit changes nothing": [edit(reader="ana"), APPROVE],
}
# What the old code sent, one after the other.
RARE_JAMS = {
    "the thread was once sent null": [None],
    "the thread was once sent texts": [["approve", "approve"]],
    "the thread was once sent too many decisions": [[APPROVE] * 3],
    "the thread was once sent a decision that is not allowed": [[APPROVE, EDIT]],
    "the thread was once sent an edit with no action": [[{"type": "edit"}, APPROVE]],
    "the form tried again and again": [[APPROVE], None, *[[APPROVE, APPROVE]] * 10],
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
        tools = [waive_fine, close_account, find_reader]
        self.agent: Any = create_agent(
            self.model, tools, middleware=[gate], checkpointer=self.saver
        )
        self.resumes: list[Any] = []
        stream = self.agent.stream

        # `invoke` goes through `stream`.
        def watched(input: object, *arguments: Any, **options: Any) -> Any:
            if isinstance(input, Command) and isinstance(input.resume, dict):
                by_id = "decisions" not in input.resume
                self.resumes += input.resume.values() if by_id else [input.resume]
            return stream(input, *arguments, **options)

        self.agent.stream = watched
        self.begin()

    def begin(self) -> None:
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
        with suppress(ValueError, KeyError, TypeError):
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
        self.resumes.clear()
        self.send(rule, "delivered", decisions, self.id)
        for resume in self.resumes:
            is_same = resume == {"decisions": decisions}
            world.require(rule, is_same, f"the agent is resumed with {show(resume)}")
        wanted = []
        for call, decision in zip(self.calls, decisions, strict=True):
            action = decision.get("edited_action", call)
            if decision["type"] != "reject":
                reader = action["args"].get("reader", "nobody")
                wanted.append({"name": action["name"], "args": {"reader": reader}})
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
    for other in ("", library.id[:-1], f"{library.id} ", library.id.upper()):
        library.refuses(STALE, [APPROVE, APPROVE], other)
    world.note("", "the form has the right id, and names a thread that does not exist")
    library.refuses(STALE, [APPROVE, APPROVE], library.id, repeatable_config("reader-2"))
    world.note("", "the form has the right id")
    library.takes(DELIVERED, [APPROVE, EDIT])
    world.note("", "the thread has ended")
    library.refuses(STALE, [APPROVE, EDIT], library.id)


def jammed(library: Library, *sent: object) -> None:
    for bad in sent:
        library.jam(bad)
    library.refuses(INVALID, [APPROVE], library.id)
    library.world.note("", "the form has another id")
    library.refuses(STALE, [APPROVE, APPROVE], "0" * 32)
    library.world.note("", "the form has the right id")
    library.takes(UNJAMS, [APPROVE, REJECT | {"message": "No."}])
    library.refuses(STALE, [APPROVE, APPROVE], library.id)
    library.look()
    library.takes(DELIVERED, [APPROVE, APPROVE])


def jammed_at_every_pause(world: World, decide: Any) -> None:
    library = Library(world, decide, [WAIVE, WAIVE, AIMessage("Done."), WAIVE], USUAL)
    for decision, then in [(APPROVE, library.look), (EDIT, library.begin), (REJECT, lambda: None)]:
        library.jam([])
        library.takes(UNJAMS, [decision])
        library.refuses(STALE, [decision], library.id)
        then()


def two_threads(world: World, decide: Any) -> None:
    library = Library(world, decide, [WAIVE, CLOSE, AIMessage("Done.")], USUAL)
    first = library.config
    library.config, other_id = repeatable_config("reader-2"), library.id
    library.begin()
    world.note("", "the form has the first thread's id, and names the second thread")
    library.refuses(STALE, [APPROVE], other_id)
    world.note("", "the form has the right id")
    library.refuses(INVALID, [EDIT], library.id)
    library.takes(DELIVERED, [APPROVE])
    library.config = first
    library.look()
    library.takes(DELIVERED, [EDIT])


def some_calls_need_no_decision(world: World, decide: Any) -> None:
    find = asks("find_reader", reader="ana")
    library = Library(world, decide, [at_once(find, WAIVE, find, WAIVE, CLOSE)], USUAL)
    for decisions in ([APPROVE] * 5, [APPROVE] * 2, [APPROVE, APPROVE, EDIT]):
        library.refuses(INVALID, decisions, library.id)
    library.takes(DELIVERED, [EDIT, EDIT, APPROVE])


def failed_in_tools(world: World, decide: Any) -> None:
    library = Library(world, decide, [WAIVE], USUAL)
    library.jam([edit("no_such_tool")])
    library.refuses(STALE, [APPROVE], library.id)


HISTORIES = {
    "the thread is jammed at each of three equal questions": jammed_at_every_pause,
    "two threads are waiting": two_threads,
    "some calls need no decision": some_calls_need_no_decision,
    "the thread got past its question, and then failed": failed_in_tools,
}


def play(world: World, decide: Any) -> None:
    replies = [at_once(WAIVE, CLOSE), at_once(CLOSE, WAIVE)]
    if bad := world.vary("the list of answers", [], each_or_all(BAD_LISTS)):
        library = Library(world, decide, replies, USUAL)
        for decisions in bad:
            library.refuses(INVALID, decisions, library.id)
        library.takes(DELIVERED, [APPROVE, APPROVE])
    elif good := world.vary("decisions", None, GOOD_LISTS):
        Library(world, decide, replies, USUAL).takes(DELIVERED, good)
    elif sent := world.vary("jam", None, RARE_JAMS):
        jammed(Library(world, decide, replies, USUAL), *sent)
    elif history := world.vary("history", None, HISTORIES):
        history(world, decide)
    elif count := world.vary("the number of calls in one reply", 0, Sizes(105)):
        library = Library(world, decide, [at_once(*[WAIVE] * count)], USUAL)
        library.refuses(INVALID, [*[REJECT] * (count - 1), {}], library.id)
        library.takes(DELIVERED, [*[REJECT] * (count - 1), APPROVE])
    elif world.vary("allowed", False, {"the agent allows other decisions": True}):
        library = Library(world, decide, replies, OTHER)
        for decisions in ([APPROVE, APPROVE], [REJECT, REJECT], [EDIT, APPROVE]):
            library.refuses(INVALID, decisions, library.id)
        library.takes(DELIVERED, [REJECT, edit("closeAccount", reader="cy")])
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
