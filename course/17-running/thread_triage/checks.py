"""Runs a real thread into each condition. What happened to it says what the answer must be."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import cycle, permutations
from typing import Annotated, Any, NamedTuple, TypedDict

from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, StateGraph
from langgraph.runtime import get_runtime
from langgraph.types import Command, Send, interrupt

from handrail.explore import (
    Code,
    Lane,
    Rule,
    Sequences,
    Sizes,
    World,
    each_or_all,
    empty_values,
    exceptions,
    near_twins,
    show,
)
from handrail.testing import repeatable_config, running_inline

STATUS = Rule("status", "the status must follow the table", "Read the tasks", 2)
NODES = Rule("nodes", "the nodes must follow the table", "Read the tasks")
READ_ONLY = Rule("read-only", "looking at a thread must not change it", "Look before you touch")

RULES = (STATUS, NODES, READ_ONLY)
FAULTS = 0
DEFINES = ("diagnose",)

Answer = tuple[str, list[str]]
THREAD_ID = " Contract:07 "
# The graph is fetch, then the reviews side by side, then close. Each review has a node of its own,
# or else Send starts them, and some share a node.
NAMES = ("tax", "legal", "VAT", "clause_9", "clause_10", "_audit", "tax_2", *"zyxwv")
SHARED_NAMES = ("tax", "tax", "VAT", "legal")
# What a review does in the graph's first call, and in its second. The worst conditions come last.
DONE = ("returns", "returns nothing", "asks, then returns nothing", "raises, then returns")
WAITING = ("asks", "asks, then asks", "asks, then dies")
FATES = (*DONE, *WAITING, "dies", "raises", "asks, then raises", "raises, then dies")
# A thread with one review makes nine saves. This is how it stands after the first eight in turn.
UNSAVED = (["__start__"], [], ["fetch"], [], ["tax"], [], ["close"], [])


class Case(NamedTuple):
    fates: Sequence[str] = ("returns",)
    by_send: bool = False
    saves: int | None = None
    step_unsaved: bool = False
    renamed: Sequence[str] = ()
    has_values: bool = True
    earlier_turns: int = 0
    forked: bool = False


STOPS = {
    "the reviews ask": Case(["asks"] * 3),
    "a review raises": Case(["raises"]),
    "a review dies": Case(["dies"]),
    **{f"the process dies after save {count}": Case(saves=count) for count in range(1, 9)},
}
CASES = {
    **{f"a review {fate}": Case([fate]) for fate in FATES[1:]},
    **STOPS,
    "the process dies once every review has its result": Case(DONE, step_unsaved=True),
    **{
        f"a deploy will rename a node that {fate}": Case([fate], renamed=["tax"])
        for fate in ("asks", "raises", "dies")
    },
    "a deploy will rename one of two nodes that wait": Case(["asks"] * 2, renamed=["tax"]),
    "a deploy will rename the node of a Send": Case(["asks"], by_send=True, renamed=["tax"]),
    "a thread with no values will lose its node": Case(["asks"], renamed=["tax"], has_values=False),
    **{f"in a second turn, {told}": case._replace(earlier_turns=1) for told, case in STOPS.items()},
    **{
        f"of two Sends to one node, one {first} and one {second}": Case([first, second], True)
        for first, second in permutations(("returns", "asks", "dies", "raises"), 2)
    },
    "in a fourth turn, a review asks": Case(["asks"], earlier_turns=3),
    "in a fork of a finished thread, a review asks": Case(["asks"], earlier_turns=1, forked=True),
    **{
        f"a review that {FATES[last]} has others beside it{how}": Case(fates, by_send=bool(how))
        for last in range(len(DONE) - 1, len(FATES))
        for fates, how in ((FATES[last::-1], ""), (FATES[: last + 1] * 2, ", started by Send"))
    },
}


class Contract(TypedDict, total=False):
    expected_outcome: str
    note: Annotated[Any, lambda old, new: new]
    outcome: object


class TerseError(Exception):
    """LangGraph saves an error as its repr, and this one's is empty."""

    def __repr__(self) -> str:
        return ""


def deeds_of(fate: str, call: int) -> list[str]:
    return fate.split(", then ")[:call]


def condition(deeds: list[str]) -> str:
    if deeds[-1].startswith("returns"):
        return "done"
    return "failed" if "raises" in deeds else "waiting" if "asks" in deeds else "cut short"


class Saver(InMemorySaver):
    """Loses the writes of the tasks in `dead`, and everything once it has no `saves_left`."""

    def __init__(self) -> None:
        super().__init__()
        self.touched: list[str] = []
        self.dead: set[str] = set()
        self.saves_left: float = float("inf")
        self.loses_checkpoints = self.is_down = False

    def put(self, config: Any, *rest: Any) -> Any:
        if self.loses_checkpoints:
            self.saves_left = 0
        return super().put(config, *rest) if self.keeps("saves a checkpoint") else config

    def put_writes(self, config: Any, writes: Any, task_id: str, task_path: str = "") -> None:
        if self.keeps("saves a task's writes") and task_id not in self.dead:
            super().put_writes(config, writes, task_id, task_path)

    def keeps(self, deed: str) -> bool:
        self.touched.append(deed)
        self.saves_left -= 1
        return self.saves_left >= 0

    def delete_thread(self, thread_id: str) -> None:
        self.touched.append("deletes a thread")

    def get_tuple(self, config: Any) -> Any:
        if self.is_down:
            self.is_down = False
            raise ConnectionError("the database is down")
        return super().get_tuple(config)


class Desk:
    """Runs the thread, and asks one `diagnose` about it after each call of the graph."""

    def __init__(self, world: World, code: Code, case: Case, outcome: object, errors: Any) -> None:
        self.world, self.case, self.outcome, self.errors = world, case, outcome, cycle(errors)
        self.diagnose = code.load().diagnose
        self.reviews = list(zip(cycle(SHARED_NAMES if case.by_send else NAMES), case.fates))
        self.saver, self.call = Saver(), 0
        self.graph = self.build(renamed=())

    def build(self, renamed: Sequence[str]) -> Any:
        def node(name: str, work: Any) -> Any:
            return lambda state: self.saver.touched.append(f"runs {name}") or work(state)

        builder = StateGraph(Contract).add_edge(START, "fetch")
        builder.add_node("fetch", node("fetch", lambda state: None))
        builder.add_node("close", node("close", lambda state: {"outcome": self.outcome}))
        for name, fate in dict(self.reviews).items():
            name += "_v2" * (name in renamed)
            work = self.review if self.case.by_send else lambda state, fate=fate: self.review(fate)
            builder.add_node(name, node(name, work)).add_edge(name, "close")
            if not self.case.by_send:
                builder.add_edge("fetch", name)
        if self.case.by_send:
            builder.add_conditional_edges("fetch", lambda _: [Send(*each) for each in self.reviews])
        return builder.compile(checkpointer=self.saver)

    def review(self, fate: str) -> Any:
        """Call 0 is an earlier turn, in which all goes well. A question of None gets no answer."""
        deeds = deeds_of(fate, self.call) or ["returns"]
        task_id = get_runtime().execution_info.task_id
        for _ in range(deeds.count("asks")):
            interrupt("Agreed?" if fate.startswith("asks, then") else None)
        self.saver.loses_checkpoints = self.case.step_unsaved
        if deeds[-1] == "dies":
            self.saver.dead.add(task_id)
        if deeds[-1] in ("dies", "raises"):
            raise next(self.errors)
        return {"note": "fine"} if deeds[-1] == "returns" else None

    def invoke(self, message: object, config: Any) -> None:
        with suppress(Exception):
            self.graph.invoke(message, config, durability="sync")

    def expected(self, renamed: Sequence[str] = ()) -> Answer:
        if self.case.saves:
            return "cut short", UNSAVED[self.case.saves - 1]
        left = [(name, condition(deeds_of(fate, self.call))) for name, fate in self.reviews]
        for status in ("failed", "cut short", "waiting"):
            if nodes := [name for name, found in left if found == status and name not in renamed]:
                return status, sorted(nodes)
        if self.case.step_unsaved:
            return "cut short", []
        return "stranded" if renamed else "finished", []

    def judge(self, thread_id: str, due: Answer, *, database_fails: bool = False) -> None:
        world, saver = self.world, self.saver
        saver.touched, saver.is_down = [], database_fails
        try:
            answer = self.diagnose(self.graph, thread_id)
        except Exception:
            if database_fails:
                return
            raise
        world.note("diagnose", f"returns {show(answer)} for {show(thread_id)}")
        world.require(READ_ONLY, not saver.touched, f"your code {''.join(saver.touched[:1])}")
        is_pair = isinstance(answer, tuple | list) and len(answer) == 2
        world.require(STATUS, is_pair and answer[0] == due[0], f"the right answer is {show(due)}")
        world.require(NODES, answer[1] == due[1], f"the right answer is {show(due)}")


def vary_case(world: World) -> Case:
    case = world.vary("the thread", Case(), CASES)
    if fates := world.vary("what the reviews do", None, Sequences(FATES, longest=5, count=50)):
        case = Case(fates)
    if fates := world.vary("what the Sends do", None, Sequences(FATES[::2], longest=4, count=30)):
        case = Case(fates, by_send=True)
    for fate in ("asks", "dies", "raises"):
        if count := world.vary(f"the number of Sends of which each {fate}", 0, Sizes(104)):
            case = Case([fate] * count, by_send=True)
    return case


def scenario(world: World, code: Code) -> None:
    case = vary_case(world)
    unusual_errors = each_or_all([*exceptions(), InterruptedError()])
    if errors := world.vary("what the reviews raise", None, unusual_errors):
        case = Case(["raises"] * len(errors), by_send=True)
    if world.vary("terse", False, {"a review raises an exception whose repr is empty": True}):
        case, errors = Case(["raises"]), [TerseError()]
    outcome = world.vary("the outcome", "signed", [None, "failed", *empty_values()])
    others = world.vary("the ids of unknown threads", [], each_or_all(near_twins(THREAD_ID)))
    database_fails = world.vary("reading", False, {"the last read of the database fails": True})
    is_edited = world.vary("an edit", False, {"an operator will edit the finished thread": True})
    config = start = repeatable_config(THREAD_ID)
    message: object = {"expected_outcome": "signed"} if case.has_values else {}
    with running_inline():
        desk = Desk(world, code, case, outcome, errors or [ConnectionError()])
        world.note("", "nobody has started the thread", Lane.OUTSIDE)
        desk.judge(THREAD_ID, ("unknown", []))
        for _ in range(case.earlier_turns):
            desk.invoke(message, config)
            world.note("graph", "runs a turn to its end", Lane.OUTSIDE)
            desk.judge(THREAD_ID, ("finished", []))
        if case.forked:
            message, start = None, config | list(desk.graph.get_state_history(config))[-2].config
        desk.saver.saves_left = case.saves or float("inf")
        for desk.call in (1, 2):
            desk.invoke(message, start)
            deeds = (f"{name} {deeds_of(fate, desk.call)[-1]}" for name, fate in desk.reviews)
            told = f"dies after save {case.saves}" if case.saves else f"runs: {', '.join(deeds)}"
            world.note("graph", told, Lane.OUTSIDE)
            desk.judge(THREAD_ID, desk.expected())
            if not any("then" in fate for fate in case.fates):
                break
            pauses = desk.graph.get_state(config).interrupts
            answers = {pause.id: True for pause in pauses if pause.value}
            message = Command(resume=answers) if answers else None
        if case.renamed:
            desk.graph = desk.build(case.renamed)
            world.note("", "the deploy renames tax", Lane.OUTSIDE)
        if case.renamed or database_fails:
            desk.judge(THREAD_ID, desk.expected(case.renamed), database_fails=database_fails)
        if is_edited:
            desk.invoke(Command(resume=True), config)
            world.note("", "a stray answer arrives", Lane.OUTSIDE)
            desk.judge(THREAD_ID, ("finished", []))
            desk.graph.update_state(config, {"note": "again"}, as_node="fetch")
            world.note("", "update_state puts the thread back before tax", Lane.OUTSIDE)
            desk.judge(THREAD_ID, ("cut short", ["tax"]))
        for other in others:
            desk.judge(other, ("unknown", []))
