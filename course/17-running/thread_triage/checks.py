"""Runs a real thread into each condition. What happened to it says what the answer must be."""

from contextlib import suppress
from typing import Any, NamedTuple, TypedDict

from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, StateGraph
from langgraph.types import Command, interrupt

from handrail.explore import Code, Rule, World, show
from handrail.testing import repeatable_config, running_inline

STATUS = Rule("status", "the status must follow the table", "Read the tasks", 2)
NODES = Rule("nodes", "the nodes must follow the table", "Read the tasks")
READ_ONLY = Rule("read-only", "looking at a thread must not change it", "Look before you touch")

RULES = (STATUS, NODES, READ_ONLY)
FAULTS = 0
DEFINES = ("diagnose",)

THREAD_ID = " Contract:07 "
# The graph is fetch, then these side by side, then close. They are not in sorted order.
REVIEWS = ("tax", "legal", "risk")
ALL = sorted(REVIEWS)


class Case(NamedTuple):
    """A crash loses the checkpoints after `last_step`, and the writes of the tasks in `lost`."""

    status: str
    nodes: list[str]
    answered: tuple[str, ...] = ()
    raises: str | None = None
    last_step: int = 3
    lost: tuple[str, ...] = ()
    renamed: bool = False
    outcome: str | None = "signed"


CASES = {
    "the thread has run to its end": Case("finished", [], REVIEWS),
    "nobody has started the thread": Case("unknown", [], last_step=-2),
    "three nodes have asked a question": Case("waiting", ALL),
    "fetch has raised": Case("failed", ["fetch"], raises="fetch"),
    "a deploy has renamed the nodes that wait": Case("stranded", [], renamed=True),
    "the process died in fetch": Case("cut short", ["fetch"], last_step=0, lost=("fetch",)),
    "the process died after fetch's result was saved": Case("cut short", [], last_step=0),
    "three nodes asked, and legal has its answer": Case("waiting", ["risk", "tax"], ("legal",)),
    "three nodes asked, and tax got its answer and returned nothing": Case(
        "waiting", ["legal", "risk"], ("tax",)
    ),
    "three nodes asked, and risk raised after its answer": Case(
        "failed", ["risk"], ("risk",), "risk"
    ),
    "risk raised after its answer, and the process died before tax's question was saved": Case(
        "failed", ["risk"], ("risk",), "risk", lost=("tax",)
    ),
    "the process died when only the question of risk was saved": Case(
        "cut short", ["legal", "tax"], lost=("tax", "legal")
    ),
    "the process died when only the input was saved": Case(
        "cut short", ["__start__"], last_step=-1, lost=("__start__",)
    ),
    "the process died after close's result was saved": Case("cut short", [], REVIEWS, last_step=2),
    "the thread has ended with an empty outcome": Case("finished", [], REVIEWS, outcome=""),
    "the thread has ended with the outcome None": Case("finished", [], REVIEWS, outcome=None),
}


class Contract(TypedDict, total=False):
    text: str
    legal: bool
    risk: bool
    outcome: str | None


class Saver(InMemorySaver):
    def __init__(self, case: Case, touched: list[str]) -> None:
        super().__init__()
        self.case, self.touched, self.dead = case, touched, False

    def put(self, config: Any, checkpoint: Any, metadata: Any, new_versions: Any) -> Any:
        self.touched.append("saves a checkpoint")
        self.dead |= metadata["step"] > self.case.last_step
        return config if self.dead else super().put(config, checkpoint, metadata, new_versions)

    def put_writes(self, config: Any, writes: Any, task_id: str, task_path: str = "") -> None:
        self.touched.append("saves a task's writes")
        if not self.dead and not task_path.endswith(self.case.lost):
            super().put_writes(config, writes, task_id, task_path)


def build(saver: Saver, suffix: str = "") -> Any:
    def node(name: str, update: Any) -> Any:
        def run(state: Contract) -> Any:
            saver.touched.append(f"runs {name}")
            if name in REVIEWS:
                interrupt(name)
            if name == saver.case.raises:
                raise ConnectionError
            return update

        return run

    builder = StateGraph(Contract).add_edge(START, "fetch")
    builder.add_node("fetch", node("fetch", {"text": "Terms"}))
    builder.add_node("close", node("close", {"outcome": saver.case.outcome}))
    for name in REVIEWS:
        builder.add_node(name + suffix, node(name, None if name == "tax" else {name: True}))
        builder.add_edge("fetch", name + suffix).add_edge(name + suffix, "close")
    return builder.compile(checkpointer=saver)


def run_thread(saver: Saver) -> None:
    graph, config = build(saver), repeatable_config(THREAD_ID)
    with running_inline(), suppress(ConnectionError):
        asked = graph.invoke({}, config, durability="sync")["__interrupt__"]
        if answers := {each.id: True for each in asked if each.value in saver.case.answered}:
            graph.invoke(Command(resume=answers), config, durability="sync")


def scenario(world: World, code: Code) -> None:
    case = world.case("the thread", CASES)
    touched: list[str] = []
    saver = Saver(case, touched)
    run_thread(saver)
    touched.clear()
    with running_inline():
        answer = code.load().diagnose(build(saver, "_v2" if case.renamed else ""), THREAD_ID)
    world.note("diagnose", f"returns {show(answer)}")
    world.require(READ_ONLY, not touched, f"your code {touched[0] if touched else ''}")
    due = f"the right answer is {show((case.status, case.nodes))}"
    is_pair = isinstance(answer, tuple | list) and len(answer) == 2
    world.require(STATUS, is_pair and answer[0] == case.status, due)
    world.require(NODES, answer[1] == case.nodes, due)
