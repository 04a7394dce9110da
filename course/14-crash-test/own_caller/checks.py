"""A queue that repeats every message, and graphs with questions side by side and in a row."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypedDict

from langgraph.graph import START, StateGraph
from langgraph.types import Send, interrupt

from handrail.explore import Code, Lane, Rule, World, awkward_text, empty_values, show
from handrail.testing import (
    Answer,
    GraphDriver,
    Input,
    ThreadStatus,
    read_thread,
    repeatable_config,
)

READ, CALLER = "What a snapshot says", "A caller that reads first"
FRESH = Rule("fresh", "a fresh message must be delivered as it is", CALLER)
STALE = Rule("stale", "a stale message must start nothing and answer nothing", CALLER, 2)
FINISHES = Rule("finishes", "work that was cut short must be finished", READ, 2)
TOLD = Rule("told", "the result must say whether the message was fresh", READ)
SYNC = Rule("sync", 'every invoke must have durability="sync"', CALLER)

RULES = (FRESH, STALE, FINISHES, TOLD, SYNC)
FAULTS = 1
DEFINES = ("deliver",)

ASKERS = ("editor", "lawyer", "printer")


@dataclass(frozen=True)
class QueuedAnswer(Answer):
    interrupt_id: str | None = None


class State(TypedDict, total=False):
    title: str
    editor: Any
    lawyer: Any
    printer: Any


def ask(name: str) -> dict[str, Any] | None:
    answer = interrupt(name)
    # A reader's node returns nothing, so its task ends with an empty result.
    return {name: answer} if name in ASKERS else None


def side_by_side(builder: Any) -> None:
    for name in ASKERS:
        builder.add_node(name, lambda state, name=name: ask(name))
    builder.add_node("typeset", lambda state: None)
    for name in ("editor", "lawyer", "typeset"):
        builder.add_edge(START, name)
    builder.add_edge(["editor", "lawyer", "typeset"], "printer")


@dataclass(frozen=True)
class Sends:
    """One node asks all these people at once, in a task for each."""

    names: tuple[str, ...]

    def __call__(self, builder: Any) -> None:
        builder.add_node("ask", ask)
        builder.add_conditional_edges(START, lambda state: [Send("ask", n) for n in self.names])


def in_a_loop(builder: Any) -> None:
    def unasked(state: State) -> list[str]:
        return [name for name in ASKERS[:2] if name not in state]

    builder.add_node("ask", lambda state: ask(unasked(state)[0])).add_edge(START, "ask")
    builder.add_conditional_edges("ask", lambda state: ["ask"] if unasked(state) else [])


def in_a_long_row(builder: Any) -> None:
    steps = [(f"step {number}", lambda state: None) for number in range(30)]
    builder.add_sequence([("editor", lambda state: ask("editor")), *steps])
    builder.add_edge(START, "editor")


# Each graph, and the order in which its questions are answered.
PAIR, CROWD = ("reader", "editor"), tuple(f"reader {number}" for number in range(105))
CRASHING_GRAPHS = {"one node asks two people at once, by Send": (Sends(PAIR), PAIR)}
GRAPHS = {
    "the lawyer answers first": (side_by_side, ("lawyer", "editor", "printer")),
    "one node asks two people, in a loop": (in_a_loop, ASKERS[:2]),
    "thirty steps follow the question": (in_a_long_row, ("editor",)),
}


class Service:
    """Hands messages to the learner's caller, and judges each against the thread as it was."""

    def __init__(self, world: World, code: Code, shape: Callable[[Any], None]) -> None:
        self.world, self.code, self.shape = world, code, shape
        self.driver = GraphDriver(world, self.build)
        self.driver.on_write = self.save
        self.caller: Any = None
        self.starts = 0
        self.retries = self.restarts = False

    def save(self, write: Any) -> None:
        if not self.driver.checkpoints.get(self.driver.config):
            self.world.crash_point("before the first checkpoint")
        write.save()
        channels = [channel for channel, _ in write.values]
        what = "a question" if "__interrupt__" in channels else "what one task wrote"
        self.world.crash_point(f"after saving {what if channels else 'a checkpoint'}")

    def build(self, saver: Any) -> Any:
        builder = StateGraph(State)
        self.shape(builder)
        graph: Any = builder.compile(checkpointer=saver)
        stream = graph.stream

        # `invoke` goes through `stream`.
        def watched(input: object, *arguments: Any, **options: Any) -> Any:
            durability = options.get("durability")
            self.world.require(SYNC, durability == "sync", f"the durability is {durability!r}")
            self.starts += isinstance(input, dict)
            return stream(input, *arguments, **options)

        graph.stream = watched
        self.caller = self.code.load().deliver
        return graph

    def read(self) -> ThreadStatus:
        return read_thread(self.driver.graph, self.driver.config)

    def send(self, message: Input | QueuedAnswer | None, label: str) -> None:
        world = self.world
        before, self.starts = self.read(), 0
        world.note("queue", f"hands over {label}", Lane.OUTSIDE)
        with self.driver.process() as process:
            result = self.caller(self.driver.graph, message, self.driver.config)
        if not process.crashed:
            self.judge(message, before, result)
            if self.restarts:
                self.driver.restart()
            return
        if not self.retries:
            self.send(None, "None")
        self.send(message, f"{label} again")

    def repeat(self, sent: list[tuple[Any, str]]) -> None:
        for message, label in reversed(sent):
            self.send(message, f"{label} again")

    def judge(self, message: Any, before: ThreadStatus, result: object) -> None:
        world, after = self.world, self.read()
        due = {name: before.values[name] for name in ASKERS if name in before.values}
        if isinstance(message, Input):
            is_fresh = not before.started
            world.require(FRESH, after.started, "the thread has not started")
        else:
            own = [p for p in before.pauses if message and p.interrupt_id == message.interrupt_id]
            is_fresh = bool(own)
            due |= {pause.question: message.value for pause in own if pause.question in ASKERS}
        may_start = is_fresh and isinstance(message, Input)
        world.require(STALE, self.starts <= may_start, "your code starts the graph over")
        world.require(STALE, may_start or after.started == before.started, "the thread has started")
        world.require(FINISHES, not after.cut_short, "your code returns, and a task has work left")
        answers = {name: after.values[name] for name in ASKERS if name in after.values}
        world.require(
            FRESH if is_fresh else STALE,
            repr(answers) == repr({name: due[name] for name in ASKERS if name in due}),
            f"the thread's answers are {show(answers)}, and should be {show(due)}",
        )
        waiting = {pause.interrupt_id for pause in after.pauses}
        for pause in before.pauses:
            if pause.interrupt_id == getattr(message, "interrupt_id", None):
                world.require(FRESH, pause.interrupt_id not in waiting, "its question still waits")
            else:
                gone = f"the {pause.question}'s question no longer waits under its id"
                world.require(STALE, pause.interrupt_id in waiting, gone)
        if may_start:
            title = after.values.get("title")
            world.require(FRESH, title == message.value.get("title"), f"the title is {show(title)}")
        world.require(TOLD, result is is_fresh, f"your code returns {show(result)}, not {is_fresh}")


def send_strays(service: Service) -> None:
    """Messages that are never fresh, though they come close."""
    status = service.read()
    service.send(None, "None")
    if status.started:
        service.send(Input({"title": "Dunes"}, id="2"), "another input")
    waiting = status.pauses[0].interrupt_id or "" if status.pauses else "f" * 32
    # One label serves them all, because the ids differ from run to run.
    for other in ("", "0" * 32, waiting[:-1], f"{waiting} ", f"x{waiting}"):
        service.send(QueuedAnswer(waiting, "no", other), "an answer to no question")


def save_all_but_the_last_question(write: Any) -> None:
    questions = dict(write.values).get("__interrupt__", ())
    if not any(question.value == CROWD[-1] for question in questions):
        write.save()


def recover_a_crowd(service: Service) -> None:
    """The check makes this crash itself, because trying each of so many would be slow."""
    driver = service.driver
    driver.on_write = save_all_but_the_last_question
    driver.invoke({"title": "Tides"})
    service.world.note("", "an earlier process died before it had saved the last question")
    driver.on_write = service.save
    service.send(None, "None")
    answer = QueuedAnswer("", "yes", service.read().pauses[-1].interrupt_id)
    service.send(answer, "the answer to the last question")


def scenario(world: World, code: Code) -> None:
    if world.vary("crowd", False, {f"one node asks {len(CROWD)} people at once": True}):
        recover_a_crowd(Service(world, code, Sends(CROWD)))
        return
    shape, order = world.vary("tasks", (side_by_side, ASKERS), CRASHING_GRAPHS, faults=1)
    shape, order = world.vary("graph", (shape, order), GRAPHS)
    service = Service(world, code, shape)
    service.retries = world.vary("retry", False, {"no None will follow a crash": True}, faults=1)
    service.restarts = world.vary("restarts", False, {"each message meets a new process": True})
    strays = world.vary("strays", False, {"the queue also has messages that are never due": True})
    unusual = [*empty_values(), None, "yes", {"ok": True}, ["a", "b"], {"0" * 32: "yes"}]
    values = world.vary("every answer", [], {f"every answer is {show(v)}": [v] for v in unusual})
    text = world.vary("the title and every answer", "", awkward_text("Tides"))
    values = [text] if text else values
    threads = world.vary("threads", ["a"], {"the service has two threads": ["a", "A"]})
    repeats = strays or service.restarts or (shape, order) != (side_by_side, ASKERS)
    request = Input({} if strays else {"title": text or "Tides"})
    for thread_id in threads:
        service.driver.config = repeatable_config(thread_id)
        sent: list[tuple[Any, str]] = []
        for name in ("", *order):
            if strays:
                send_strays(service)
            if name:
                ids = {pause.question: pause.interrupt_id for pause in service.read().pauses}
                world.require(FRESH, name in ids, f"the {name}'s question is not waiting")
                answer = QueuedAnswer("", values[0] if values else f"{name} agrees", ids[name])
                sent.append((answer, f"the {name}'s answer {show(answer.value)}"))
            else:
                sent.append((request, f"the input {show(request.value)}"))
            service.send(*sent[-1])
            service.repeat(sent if repeats else [])
        if strays:
            send_strays(service)
