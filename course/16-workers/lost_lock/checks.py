"""The check plays the database, and may cut the lock's connection in a node or before any use."""

import operator
from collections.abc import Callable
from contextlib import suppress
from copy import deepcopy
from typing import Annotated, Any, NamedTuple, Self, TypedDict

from langgraph.checkpoint.memory import InMemorySaver
from langgraph.errors import GraphRecursionError
from langgraph.graph import START, StateGraph

from handrail.explore import (
    Code,
    Lane,
    Rule,
    Sizes,
    World,
    awkward_text,
    each_or_all,
    exceptions,
    show,
)
from handrail.testing import CrashableSaver, running_inline

WHOLE = "The whole fenced worker"
FENCED = Rule(
    "fenced",
    "a worker without the lock must write nothing",
    "Write through the connection that holds the lock",
    2,
)
STOPS = Rule("stops", "a worker without the lock must start no node", "Stop at the next step", 2)
CONTINUES = Rule("continues", "a node whose result is saved must not run again", WHOLE)
HONEST = Rule("honest", "the answer must say what happened", WHOLE)
CLOSED = Rule("closed", "every session must be closed", WHOLE)

RULES = (FENCED, STOPS, CONTINUES, HONEST, CLOSED)
FAULTS = 1
DEFINES = ("run_article",)

FIRST = {"text": " Tag\n", "error": "no", "fee": 0, "_by": None, "steps": ["get"]}
PUBLISHED = {"url": "/news/1"}
# How many of its writes an earlier worker made. Checkpoints and results take turns.
EARLIER = {
    "the thread is new": 0,
    "an earlier worker died after its first checkpoint": 1,
    "an earlier worker died before the first node": 3,
    "an earlier worker died between a node's result and its checkpoint": 4,
    "an earlier worker died between two nodes": 5,
    "an earlier worker died after the third node's result": 8,
    "an earlier worker died just before it recorded the final state": 10_000,
}
LATE = "all of that happens during the call, just before the worker asks for the lock"


class Article(TypedDict, total=False):
    text: str
    error: str
    fee: int
    _by: None
    steps: Annotated[list[str], operator.add]


class Note(TypedDict, total=False):
    url: str


class ConnectionLost(Exception):
    """The server has ended this session."""


class Died(BaseException):
    """Ends the earlier worker."""


class Shape(NamedTuple):
    """The publisher's graph. An `empty` one has nothing in its state until its last node."""

    beginning: tuple[str, ...] = ("translate",)
    checks: int = 1
    empty: bool = False

    def nodes(self) -> list[str]:
        return [*self.beginning, *["check"] * self.checks, "publish"]

    def first(self) -> dict[str, Any]:
        return {} if self.empty else deepcopy(FIRST)

    def final(self) -> dict[str, Any]:
        return PUBLISHED if self.empty else FIRST | {"steps": ["get", *self.nodes()]}

    def build(self, saver: Any, on_start: Callable[[str], object]) -> Any:
        def node(name: str) -> Any:
            def run(state: Any) -> object:
                on_start(name)
                if self.empty:
                    return PUBLISHED if name == "publish" else {}
                return {"steps": [name]}

            return run

        def route(state: Any) -> str:
            again = not self.empty and state["steps"].count("check") < self.checks
            return "check" if again else "publish"

        builder: Any = StateGraph(Note if self.empty else Article)
        for name in (*self.beginning, "check", "publish"):
            builder.add_node(name, node(name))
        for name in self.beginning:
            builder.add_edge(START, name).add_edge(name, "check")
        return builder.add_conditional_edges("check", route).compile(checkpointer=saver)


SHAPES = {
    "the graph begins with two nodes side by side": Shape(("illustrate", "translate")),
    "the input is {}, and only the last node adds to it": Shape(empty=True),
}


class Server:
    """What the learner knows as `database`."""

    ConnectionLost = ConnectionLost

    def __init__(self, world: World, shape: Shape, thread_id: str) -> None:
        self.world, self.shape, self.thread_id = world, shape, thread_id
        self.build_graph = lambda saver: shape.build(saver, self.start_node)
        self.checkpoints = InMemorySaver()
        self.sessions: list[Session] = []
        self.holder: object = None
        self.saved_nodes: list[str] = []
        self.recorded: list[tuple[object, object]] = []
        self.can_cut = self.cuts_early = self.was_cut = False
        # Each of these is used once: the exception for a node, and a late worker's writes.
        self.errors: dict[str, Exception] = {}
        self.late_writes = 0

    def connect(self) -> "Session":
        self.sessions.append(Session(self, f"session {len(self.sessions) + 1}"))
        return self.sessions[-1]

    def save(self, write: Any) -> None:
        write.save()
        if write.metadata is None and "__error__" not in dict(write.values):
            self.saved_nodes.append(write.task_path.rpartition(" ")[2])

    def play_earlier_worker(self, writes: int) -> None:
        allowed = iter(range(writes))

        def write(write: Any) -> None:
            if next(allowed, None) is None:
                raise Died
            self.save(write)

        if writes:
            saver = CrashableSaver(self.world, self.checkpoints, write)
            graph = self.shape.build(saver, lambda name: None)
            with suppress(Died):
                config = {"configurable": {"thread_id": self.thread_id}}
                graph.invoke(self.shape.first(), config, durability="sync")

    def may_cut(self, session: object, when: str) -> None:
        if self.can_cut and isinstance(session, Session) and session.usable:
            label = f"{session.name} is cut {when}, and another worker takes the lock"
            if self.world.choose("a cut", {"no cut": False, label: True}):
                session.usable, self.holder, self.can_cut = False, "another worker", False
                self.was_cut = not self.recorded

    def require_lock(self, rule: Rule) -> None:
        holds = isinstance(self.holder, Session)
        self.world.require(rule, holds, f"the lock is held by {self.holder or 'nobody'}")

    def start_node(self, name: str) -> None:
        self.world.note("graph", f"starts {name}")
        self.require_lock(STOPS)
        is_owed = self.saved_nodes.count(name) < self.shape.nodes().count(name)
        self.world.require(CONTINUES, is_owed, f"the result of {name} was saved already")
        if name in self.errors:
            self.world.note("graph", f"{name} raises {type(self.errors[name]).__name__}")
            raise self.errors.pop(name).with_traceback(None)
        self.may_cut(self.holder, f"while {name} runs")


class SessionSaver(CrashableSaver):
    """Its reads need the connection too."""

    def __init__(self, session: "Session") -> None:
        super().__init__(session.server.world, session.server.checkpoints, session._save)
        self._session = session

    def get_tuple(self, config: Any) -> Any:
        self._session._use("read the thread")
        return super().get_tuple(config)

    def list(self, config: Any, **options: Any) -> Any:
        self._session._use("read the thread")
        return super().list(config, **options)


class Session:
    def __init__(self, server: Server, name: str) -> None:
        self.server, self.name = server, name
        self.usable, self.closed = True, False
        self.saver = SessionSaver(self)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.usable, self.closed = False, True
        if self.server.holder is self:
            self.server.holder = None

    def try_lock(self, thread_id: str) -> bool:
        server = self.server
        self._use("ask for the lock")
        if thread_id != server.thread_id:
            server.world.note(self.name, f"locks another thread, {show(thread_id)}")
            return True
        if server.late_writes:
            server.world.note("", "the earlier worker makes its writes, and dies", Lane.OUTSIDE)
            server.play_earlier_worker(server.late_writes)
            server.late_writes = 0
        server.holder = server.holder or self
        got = server.holder is self
        server.world.note(self.name, "takes the lock" if got else "cannot take the lock")
        return got

    def finish(self, thread_id: str, state: object) -> None:
        self._write("record the final state", "records the final state")
        self.server.recorded.append((thread_id, state))

    def _save(self, write: Any) -> None:
        what = "a task's result" if write.metadata is None else "a checkpoint"
        try:
            self._write(f"save {what}", f"saves {what}")
        except ConnectionLost:
            # Here a refusal takes no time. A real one does, so a graph that does not wait for its
            # checkpoints goes on without it.
            if write.config["configurable"].get("__pregel_durability") == "sync":
                raise
            self.server.world.note("graph", "does not wait to hear of that")
        else:
            self.server.save(write)

    def _write(self, wish: str, deed: str) -> None:
        self._use(wish)
        self.server.world.note(self.name, deed, Lane.STORE)
        self.server.require_lock(FENCED)

    def _use(self, wish: str) -> None:
        server = self.server
        victim = server.holder or (self if server.cuts_early else None)
        server.may_cut(victim, f"just before the worker would {wish}")
        if not self.usable:
            server.world.note(self.name, f"cannot {wish}: ConnectionLost", Lane.STORE)
            raise ConnectionLost("the connection is closed")


def node_errors() -> list[Exception]:
    """Any exception, and some that only look like a cut."""
    wrapped = RuntimeError("the connection is closed")
    wrapped.__cause__ = wrapped.__context__ = ConnectionLost("of another database")
    namesake = type("ConnectionLost", (Exception,), {})("of another library")
    return [*exceptions(), GraphRecursionError("in a subgraph"), wrapped, namesake]


def scenario(world: World, code: Code) -> None:
    run_article = code.load().run_article
    with running_inline():
        writes = world.case("the thread", EARLIER | {"another worker has the lock": None})
        if writes == 0 and (errors := world.vary("the errors", [], each_or_all(node_errors()))):
            failing_nodes(world, run_article, errors)
            return
        shape = world.vary("the graph", Shape(), SHAPES)
        thread_id = "article-1"
        if writes == 0:
            checks = world.vary("the number of checks", 0, Sizes(110).stretched(code.numbers, 1100))
            shape = Shape(checks=checks) if checks else shape
        if writes in (0, 5):
            thread_id = world.vary("the thread id", thread_id, awkward_text(thread_id))
        server = Server(world, shape, thread_id)
        if writes is None:
            server.holder = "another worker"
        elif writes and world.vary("the earlier worker", False, {LATE: True}):
            server.late_writes = writes
        else:
            server.play_earlier_worker(writes)
        server.can_cut = True
        if writes == 0:
            early = {"the cut may come before the lock is taken": True}
            server.cuts_early = world.vary("the cut", False, early, faults=1)
        one_call(run_article, server)

        # A worker lives on, and must keep nothing from one call for the next.
        server.holder, server.can_cut = None, False
        world.note("", "later the lock is free, and the thread is due again", Lane.OUTSIDE)
        one_call(run_article, server)
        if writes is None:
            world.note("", "then the worker gets a new thread", Lane.OUTSIDE)
            server.thread_id, server.saved_nodes = "article-2", []
            one_call(run_article, server)


def failing_nodes(
    world: World, run_article: Callable[..., object], errors: list[Exception]
) -> None:
    """Each error on a new thread. Then all in a row on one thread, which ends well at last."""
    for error in errors:
        server = Server(world, Shape(), "article-1")
        server.errors = {"translate": error}
        one_call(run_article, server)
    for error in errors:
        server.errors = {"publish": error}
        one_call(run_article, server)
    one_call(run_article, server)


def require_recorded(server: Server, right: list[str]) -> None:
    world, final = server.world, server.shape.final()
    threads = [thread_id for thread_id, _ in server.recorded]
    what = f"it recorded a final state for {show(threads)}, and should have for {show(right)}"
    world.require(HONEST, threads == right, what)
    for _, state in server.recorded:
        what = f"it recorded {show(state)}, and the final state is {show(final)}"
        world.require(HONEST, state == final, what)


def one_call(run_article: Callable[..., object], server: Server) -> None:
    world, busy = server.world, server.holder is not None
    error = next(iter(server.errors.values()), None)
    server.recorded, server.was_cut = [], False
    answer: object
    try:
        answer = run_article(server, server.build_graph, server.thread_id, server.shape.first())
        world.note("worker", f"returns {show(answer)}")
    except Exception as raised:
        if raised is not error:
            world.fail_with(HONEST, raised)
        answer = raised
    due = error or ("busy" if busy else "lost" if server.was_cut else "done")
    world.require(HONEST, answer == due, f"the right outcome is {show(due)}")
    require_recorded(server, [server.thread_id] if due == "done" else [])
    still_open = [each.name for each in server.sessions if not each.closed]
    world.require(CLOSED, not still_open, f"{' and '.join(still_open)} is still open")
