"""The check plays the database, and may cut the lock's connection in a node or before a write."""

import operator
from collections.abc import Callable
from contextlib import suppress
from typing import Annotated, Any, Self, TypedDict

from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, StateGraph

from handrail.explore import Code, Lane, Rule, World, awkward_text, each_or_all, exceptions, show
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

NODES = ("translate", "check", "publish")
# How many checkpoints the earlier worker saved, and the nodes whose results it saved.
EARLIER = {
    "the thread is new": (0, 0),
    "an earlier worker died after its first checkpoint": (1, 0),
    "an earlier worker died between the result of translate and its checkpoint": (2, 1),
    "an earlier worker died just before it recorded the final state": (5, 3),
}


class Article(TypedDict):
    text: str
    steps: Annotated[list[str], operator.add]


class ConnectionLost(Exception):
    """The server has ended this session."""


class Died(BaseException):
    """Ends the earlier worker."""


def build(saver: Any, on_start: Callable[[str], object]) -> Any:
    def node(name: str) -> Any:
        def run(state: Article) -> dict[str, list[str]]:
            on_start(name)
            return {"steps": [name]}

        return run

    builder = StateGraph(Article).add_sequence([(name, node(name)) for name in NODES])
    return builder.add_edge(START, NODES[0]).compile(checkpointer=saver)


class Server:
    """What the learner knows as `database`. It serves one call, on one thread."""

    ConnectionLost = ConnectionLost

    def __init__(self, world: World, thread_id: str, error: Exception | None) -> None:
        self.world, self.thread_id, self.error = world, thread_id, error
        self.checkpoints = InMemorySaver()
        self.sessions: list[Session] = []
        self.holder: object = None
        self.saved_nodes: tuple[str, ...] = ()
        self.recorded: list[object] = []
        self.was_cut = False

    def connect(self) -> "Session":
        self.sessions.append(Session(self, f"session {len(self.sessions) + 1}"))
        return self.sessions[-1]

    def play_earlier_worker(self, first: dict[str, str], checkpoints: int, nodes: int) -> None:
        saved = []

        def write(write: Any) -> None:
            if write.metadata is not None:
                saved.append(write)
            if len(saved) > checkpoints:
                raise Died
            write.save()

        self.saved_nodes = NODES[:nodes]
        if checkpoints:
            graph = build(CrashableSaver(self.world, self.checkpoints, write), lambda name: None)
            with suppress(Died):
                config = {"configurable": {"thread_id": self.thread_id}}
                graph.invoke(first, config, durability="sync")

    def may_cut(self, when: str) -> None:
        if isinstance(self.holder, Session) and self.error is None:
            label = f"{self.holder.name} is cut {when}, and another worker takes the lock"
            if self.world.choose("a cut", {"no cut": False, label: True}):
                self.holder.usable, self.holder, self.was_cut = False, "another worker", True

    def require_lock(self, rule: Rule) -> None:
        holds = isinstance(self.holder, Session)
        self.world.require(rule, holds, f"the lock is held by {self.holder or 'nobody'}")

    def start_node(self, name: str) -> None:
        self.world.note("graph", f"starts {name}")
        self.require_lock(STOPS)
        self.world.require(CONTINUES, name not in self.saved_nodes, f"{name} has run twice")
        if self.error is not None:
            self.world.note("graph", f"{name} raises {type(self.error).__name__}")
            raise self.error
        self.may_cut(f"while {name} runs")


class Session:
    def __init__(self, server: Server, name: str) -> None:
        self.server, self.name = server, name
        self.usable, self.closed = True, False
        self.saver = CrashableSaver(server.world, server.checkpoints, self._save)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.usable, self.closed = False, True
        if self.server.holder is self:
            self.server.holder = None

    def try_lock(self, thread_id: str) -> bool:
        self._use("ask for the lock")
        if thread_id != self.server.thread_id:
            self.server.world.note(self.name, f"locks another thread, {show(thread_id)}")
            return True
        self.server.holder = self.server.holder or self
        got = self.server.holder is self
        self.server.world.note(self.name, "takes the lock" if got else "cannot take the lock")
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
            write.save()

    def _write(self, wish: str, deed: str) -> None:
        self.server.may_cut(f"just before the worker would {wish}")
        self._use(wish)
        self.server.world.note(self.name, deed, Lane.STORE)
        self.server.require_lock(FENCED)

    def _use(self, wish: str) -> None:
        if not self.usable:
            self.server.world.note(self.name, f"cannot {wish}: ConnectionLost", Lane.STORE)
            raise ConnectionLost("the connection is closed")


def scenario(world: World, code: Code) -> None:
    run_article = code.load().run_article
    errors = world.vary("what translate raises", [], each_or_all(exceptions()))
    thread_id = world.vary("the thread id", "article-1", awkward_text("article-1"))
    with running_inline():
        for error in errors:
            one_call(run_article, Server(world, thread_id, error), (0, 0))
        earlier = (0, 0)
        server = Server(world, thread_id, None)
        if not errors:
            earlier = world.case("the thread", EARLIER | {"another worker has the lock": None})
        if earlier is None:
            server.holder = "another worker"
        one_call(run_article, server, earlier or (0, 0))


def one_call(run_article: Callable[..., object], server: Server, earlier: tuple[int, int]) -> None:
    world, first, busy = server.world, {"text": "Guten Tag"}, server.holder is not None
    server.play_earlier_worker(first, *earlier)
    answer: object
    try:
        answer = run_article(
            server, lambda saver: build(saver, server.start_node), server.thread_id, dict(first)
        )
        world.note("worker", f"returns {show(answer)}")
    except Exception as error:
        if error is not server.error:
            world.fail_with(HONEST, error)
        answer = error
    due = server.error or ("busy" if busy else "lost" if server.was_cut else "done")
    world.require(HONEST, answer == due, f"the right outcome is {show(due)}")
    final = [(server.thread_id, first | {"steps": list(NODES)})] if due == "done" else []
    what = f"it recorded {show(server.recorded)}, and should have recorded {show(final)}"
    world.require(HONEST, server.recorded == final, what)
    still_open = [each.name for each in server.sessions if not each.closed]
    world.require(CLOSED, not still_open, f"{' and '.join(still_open)} is still open")
