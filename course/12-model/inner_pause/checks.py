"""One advert, from booking to print, with a model that never writes the same text twice."""

from langchain_core.messages import BaseMessage
from langgraph.types import Command

from handrail.explore import Code, Lane, Rule, World
from handrail.testing import Reply, ScriptedModel, Thread, ThreadState

SEE = "A pause inside a subgraph"
PAUSE = Rule("pause", "the subgraph's pause must reach the caller, once", SEE)
ONCE = Rule("once", "a resume must not book or write again", SEE)
SHOWN = Rule("shown", "the text that was shown is printed if approved, or the slot released", SEE)
TIMEOUT = Rule("timeout", "a timeout must release the slot, without a pause", SEE)
LOG = Rule("log", "the log must have each step once", SEE)

RULES = (PAUSE, ONCE, SHOWN, TIMEOUT, LOG)
FAULTS = 2
DEFINES = ("build_graph",)

SLOT, TEXT = "page 3", "Umbrellas: ahead of the weather."
ANSWERS = {
    "yes": True,
    "the client declines": False,
    "the client types 'no'": "no",
    "the client sends 1": 1,
}


class Paper:
    def __init__(self, world: World) -> None:
        self._world = world
        self.booked = False
        self.calls: list[tuple[object, ...]] = []

    def book(self) -> str:
        self._world.note("paper", "books a slot", Lane.OUTSIDE)
        self._world.require(ONCE, not self.booked, "that is a second slot for one advert")
        self.booked = True
        return SLOT

    def publish(self, slot: object, text: object) -> None:
        self._world.note("paper", f"publishes {text!r} in {slot!r}", Lane.OUTSIDE)
        self.calls.append(("publish", slot, text))

    def release(self, slot: object) -> None:
        self._world.note("paper", f"releases {slot!r}", Lane.OUTSIDE)
        self.calls.append(("release", slot))


def send(thread: Thread, message: object) -> ThreadState:
    # Under durability="sync", a subgraph that keeps no checkpoints fails inside LangGraph.
    # That would hide the learner's fault, and nothing crashes here.
    return thread.send(message, durability=None)


def scenario(world: World, code: Code) -> None:
    paper = Paper(world)
    times_out = world.choose("model", {"writes": False, "the model will time out": True})

    def reply(messages: list[BaseMessage]) -> Reply:
        world.note("model", "is asked for an advert", Lane.OUTSIDE)
        world.require(ONCE, len(model.requests) == 1, "it would write another text this time")
        world.require(SHOWN, "umbrellas" in messages[-1].text, "it is not told the product")
        return TimeoutError() if times_out else TEXT

    model = ScriptedModel(script=reply)
    thread = Thread(world, lambda saver: code.load().build_graph(model, paper, saver))
    result = send(thread, {"product": "umbrellas", "log": []})
    call, log = ("release", SLOT), ["booked", "released"]
    if times_out:
        world.require(TIMEOUT, not result.pauses, "the graph pauses, with no advert to show")
    else:
        shown = [pause.value for pause in result.pauses]
        world.note("graph", f"pauses with {shown[0]!r}" if shown else "ends")
        world.require(PAUSE, shown == [TEXT], "the client is never shown the advert")
        nested = any(thread.checkpoints.storage[thread.config["configurable"]["thread_id"]])
        world.require(SHOWN, not paper.calls, "the client has not answered yet")
        if world.choose("restart", {"no": False, "the process restarts": True}):
            thread.restart()
        answer = world.choose("answer", ANSWERS)
        world.note("client", f"answers {answer!r}", Lane.OUTSIDE)
        result = send(thread, Command(resume=answer))
        world.require(PAUSE, not result.pauses, "the graph pauses again")
        world.require(PAUSE, nested, "the pause did not come from inside a subgraph")
        log.insert(1, "written")
        if answer is True:
            call, log = ("publish", SLOT, TEXT), ["booked", "written", "published"]
    world.require(ONCE, paper.booked and model.requests, "booking or writing was left out")
    wanted = f"the paper should get one call: {call[0]}({', '.join(map(repr, call[1:]))})"
    world.require(TIMEOUT if times_out else SHOWN, paper.calls == [call], wanted)
    kept = result.state.get("log")
    world.require(LOG, kept == log, f"the log is {kept!r}, not {log}")
