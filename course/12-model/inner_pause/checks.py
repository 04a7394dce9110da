"""Adverts, from booking to print, with a model that never writes the same text twice."""

from dataclasses import dataclass, field, replace
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage
from langgraph.types import Command

from handrail.explore import NO_ERROR, Code, Lane, Rule, World, awkward_text, lookalikes, show
from handrail.testing import Reply, ScriptedModel, Thread, repeatable_config

SEE = "A pause inside a subgraph"
PAUSE = Rule("pause", "the subgraph's pause must reach the caller, once", SEE)
ONCE = Rule("once", "a resume must not book or write again", SEE)
SHOWN = Rule("shown", "the text that was shown is printed if approved, or the slot released", SEE)
TIMEOUT = Rule("timeout", "a timeout must release the slot, without a pause", "The repaired parent")
LOG = Rule("log", "the log must have each step once", SEE)

RULES = (PAUSE, ONCE, SHOWN, TIMEOUT, LOG)
FAULTS = 2
DEFINES = ("build_graph",)

SLOT, TEXT = "page 3", "Umbrellas: ahead of the weather."
ANSWERS = {"yes": True, "the client declines": False, "the client types 'no'": "no"}
NOT_TRUE = [*lookalikes(True), "True", "y", TEXT, {}, {"approved": True}, {"approve": True}]
CONTENTS = ["", " \n", [{"type": "text", "text": "Stay "}, {"type": "text", "text": "dry."}]]


class ReadTimeout(TimeoutError):
    """A client's own kind of timeout."""


@dataclass
class Advert:
    """What one advert meets, and then what has been done about it."""

    product: str = "umbrellas"
    slot: str = SLOT
    reply: AIMessage | TimeoutError = field(default_factory=lambda: AIMessage(TEXT))
    answer: object = True
    booked: bool = field(default=False, init=False)
    asked: bool = field(default=False, init=False)
    calls: list[tuple[object, ...]] = field(default_factory=list, init=False)


class Paper:
    """Plays the paper and the model for whichever advert the graph is working on."""

    def __init__(self, world: World) -> None:
        self._world = world
        self.advert = Advert()

    def book(self) -> str:
        self._world.note("paper", f"books the slot {show(self.advert.slot)}", Lane.OUTSIDE)
        self._world.require(ONCE, not self.advert.booked, "that is a second slot for one advert")
        self.advert.booked = True
        return self.advert.slot

    def publish(self, slot: object, text: object) -> None:
        self._world.note("paper", f"publishes {show(text)} in {show(slot)}", Lane.OUTSIDE)
        self.advert.calls.append(("publish", slot, text))

    def release(self, slot: object) -> None:
        self._world.note("paper", f"releases {show(slot)}", Lane.OUTSIDE)
        self.advert.calls.append(("release", slot))

    def write(self, messages: list[BaseMessage]) -> Reply:
        world, advert = self._world, self.advert
        world.note("model", "is asked for an advert", Lane.OUTSIDE)
        world.require(ONCE, not advert.asked, "it would write another text this time")
        world.require(ONCE, advert.booked, "no slot has been booked for it")
        world.require(SHOWN, advert.product in messages[-1].text, "it is not told the product")
        advert.asked = True
        if isinstance(advert.reply, TimeoutError):
            world.note("model", f"raises {advert.reply!r}", Lane.OUTSIDE)
        return advert.reply


def send(world: World, thread: Thread, message: object) -> tuple[dict[str, Any], bool]:
    """Run the graph. Returns its last state, and whether a subgraph paused."""
    state, paused_inside = {}, False
    # Under durability="sync", a subgraph that keeps no checkpoints fails inside LangGraph.
    # That would hide the learner's fault, and nothing crashes here.
    with world.blame(NO_ERROR):
        events = thread.stream(message, stream_mode="values", subgraphs=True, durability=None)
        for inside, values in events:
            paused_inside |= bool(inside) and "__interrupt__" in values
            state |= {} if inside else values
    return state, paused_inside


def begin(world: World, thread: Thread, advert: Advert) -> str | None:
    """Take an advert as far as its pause, and return the pause's id. None after a timeout."""
    state, paused_inside = send(world, thread, {"product": advert.product, "log": []})
    pauses = state.get("__interrupt__", ())
    if isinstance(advert.reply, TimeoutError):
        world.require(TIMEOUT, not pauses, "the graph pauses, with no advert to show")
        judge_end(world, advert, state, TIMEOUT, ("release", advert.slot), ["booked", "released"])
        return None
    shown, text = [pause.value for pause in pauses], str(advert.reply.text)
    world.note("graph", f"pauses with {show(shown[0])}" if shown else "ends")
    world.require(PAUSE, shown == [text], f"the client is never shown the advert {show(text)}")
    world.require(PAUSE, paused_inside, "the pause does not come from inside a subgraph")
    world.require(SHOWN, not advert.calls, "the client has not answered yet")
    return pauses[0].id


def resume(world: World, thread: Thread, advert: Advert, pause_id: str) -> None:
    world.note("client", f"answers {show(advert.answer)}", Lane.OUTSIDE)
    state, _ = send(world, thread, Command(resume={pause_id: advert.answer}))
    world.require(PAUSE, "__interrupt__" not in state, "the graph pauses again")
    call, last = ("release", advert.slot), "released"
    if advert.answer is True:
        call, last = ("publish", advert.slot, str(advert.reply.text)), "published"
    judge_end(world, advert, state, SHOWN, call, ["booked", "written", last])


def judge_end(
    world: World, advert: Advert, state: dict[str, Any], rule: Rule, call: tuple, log: list[str]
) -> None:
    world.require(ONCE, advert.booked and advert.asked, "booking or writing was left out")
    wanted = f"the paper should get one call: {call[0]}({', '.join(map(show, call[1:]))})"
    world.require(rule, advert.calls == [call], wanted)
    world.require(LOG, state.get("log") == log, f"the log is {show(state.get('log'))}, not {log}")


def unusual_adverts(world: World) -> list[Advert]:
    if answer := world.vary("answer", [], {f"the answer will be {show(a)}": [a] for a in NOT_TRUE}):
        return [Advert(answer=answer[0])]
    advert = Advert(
        world.vary("the product", "umbrellas", ["", f" Caf\u00e9 Umbrellas, {'X' * 300}L "]),
        world.vary("the slot", SLOT, ["", " Page 03/b "]),
        AIMessage(world.vary("the model's content", TEXT, CONTENTS)),
    )
    if (text := world.vary("the model's text", TEXT, awkward_text(TEXT))) != TEXT:
        advert.reply = AIMessage(text)
    if advert != Advert():
        late = [replace(advert, reply=TimeoutError())] if advert.slot != SLOT else []
        return [advert, replace(advert, answer=False), *late]
    others = [
        Advert(slot="page 4", reply=ReadTimeout("no reply")),
        Advert(slot="page 5", reply=AIMessage("Stay dry."), answer=False),
        Advert(slot="page 6", reply=AIMessage("Sing in the rain.")),
        Advert(slot="page 7"),
    ]
    return world.vary("adverts", [], {"five adverts are under way at once": [advert, *others]})


def scenario(world: World, code: Code) -> None:
    paper = Paper(world)
    model = ScriptedModel(script=paper.write)
    thread = Thread(world, lambda saver: code.load().build_graph(model, paper, saver))
    adverts = unusual_adverts(world) or [Advert()]
    if world.choose("model", {"writes": False, "the model will time out": True}):
        adverts[0].reply = TimeoutError()
    waiting = []
    for number, advert in enumerate(adverts, start=1):
        if number > 1:
            world.note("client", f"orders advert {number}, on a new thread", Lane.OUTSIDE)
        paper.advert, thread.config = advert, repeatable_config(f"advert-{number}")
        if pause_id := begin(world, thread, advert):
            waiting.append((number, advert, pause_id))
    for number, advert, pause_id in waiting:
        if world.choose("restart", {"no": False, "the process restarts": True}):
            thread.restart()
        if len(adverts) > 1:
            world.note("client", f"comes back to advert {number}", Lane.OUTSIDE)
        advert.answer = world.choose("answer", ANSWERS | {"yes": advert.answer})
        paper.advert, thread.config = advert, repeatable_config(f"advert-{number}")
        resume(world, thread, advert, pause_id)
