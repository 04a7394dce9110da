"""A queue that repeats every message, and a graph with questions side by side and in a row."""

from dataclasses import dataclass
from typing import Any, TypedDict

from langgraph.graph import START, StateGraph
from langgraph.types import interrupt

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


class Service:
    """Hands messages to the learner's caller, and judges each against the thread as it was."""

    def __init__(self, world: World, code: Code) -> None:
        self.world, self.code = world, code
        self.driver = GraphDriver(world, self.build)
        self.driver.on_write = self.save
        self.caller: Any = None
        self.starts = 0
        self.retries = False

    def save(self, write: Any) -> None:
        if not self.driver.checkpoints.get(self.driver.config):
            self.world.crash_point("before the first checkpoint")
        write.save()
        channels = [channel for channel, _ in write.values]
        what = "a question" if "__interrupt__" in channels else "what one task wrote"
        self.world.crash_point(f"after saving {what if channels else 'a checkpoint'}")

    def build(self, saver: Any) -> Any:
        builder = StateGraph(State)
        for name in ASKERS:
            builder.add_node(name, lambda state, name=name: {name: interrupt(name)})
        builder.add_node("typeset", lambda state: None)
        for name in ("editor", "lawyer", "typeset"):
            builder.add_edge(START, name)
        builder.add_edge(["editor", "lawyer", "typeset"], "printer")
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
            due |= {pause.question: message.value for pause in own}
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
        world.require(TOLD, result is is_fresh, f"your code returns {show(result)}, not {is_fresh}")


def scenario(world: World, code: Code) -> None:
    service = Service(world, code)
    service.retries = world.vary("retry", False, {"no None will follow a crash": True}, faults=1)
    repeats = world.vary("repeats", False, {"the queue repeats every earlier message": True})
    value = world.vary("the editor's answer", "yes", [*empty_values(), None, {"ok": True}])
    value = world.vary("the editor's text", value, awkward_text("yes"))
    order = world.vary("order", ASKERS, {"the lawyer is first": ("lawyer", "editor", "printer")})
    threads = world.vary("threads", ["a"], {"the service has two threads": ["a", "b"]})
    request = Input({} if repeats else {"title": "Tides"})
    for thread_id in threads:
        service.driver.config = repeatable_config(thread_id)
        sent: list[tuple[Any, str]] = []
        if repeats:
            sent += [
                (None, "None"),
                (QueuedAnswer("", "yes", "0" * 32), "an answer to no question"),
            ]
            for message, label in sent:
                service.send(message, label)
        sent.append((request, f"the input {request.value}"))
        service.send(*sent[-1])
        service.repeat(sent if repeats else [])
        for name in order:
            ids = {pause.question: pause.interrupt_id for pause in service.read().pauses}
            world.require(FRESH, name in ids, f"the {name}'s question is not waiting")
            answer = QueuedAnswer("", value if name == "editor" else f"{name} agrees", ids[name])
            sent.append((answer, f"the {name}'s answer {show(answer.value)}"))
            service.send(*sent[-1])
            service.repeat(sent if repeats else [])
