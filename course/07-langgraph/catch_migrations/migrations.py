"""Right and wrong migrations. One builder makes them all, so their shapes give nothing away."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum
from functools import partial
from typing import Any, TypedDict

from langgraph.graph import END, START, StateGraph
from langgraph.types import Command, interrupt

from handrail.conformance import NODE_FOR
from handrail.engine import Engine, Job, Phase, Refused, decision_for


class Style(Enum):
    EDGES = "conditional edges"
    GOTO = "a router at START, Command(goto=...) and many reads of the Engine"
    LOADER = "a dataclass for its state, and a fifth node, load, that comes first"


class Flaw(Enum):
    JAMS = "lets Refused escape for an answer that is no dict, so that nothing later gets through"
    GIVES_UP = "ends the run after a stale decision, so that no later one gets through"
    GOES_DEAF = "goes on pausing after a refusal, but drops every later decision that is good"
    NO_REJECTION = "raises KeyError after a rejection"
    FINALIZES_REJECTION = "sends a rejected job to finalize, which raises Refused"
    REPAIRS = "fills in the current revision and digest"
    TRUSTS_TRUE = "turns the resume value True into an approval"
    NO_STOP = "raises KeyError when the budget for tool calls stops the job"
    REVIEWS_STOPPED = "asks for a review of a job that its budget stopped, which raises Refused"
    NO_RECOVERY = "ends without a receipt when fresh input meets an APPROVED job"
    CLAIMS_RECEIPT = "reports FINALIZED, with no receipt, when fresh input meets an APPROVED job"
    REPLAYS = "asks again inside the node, so each resume sends every refused answer again"
    RESENDS = "keeps a refused answer, and sends it once more at the next resume"


class State(TypedDict):
    run_id: str
    phase: str


@dataclass
class StateObject:
    run_id: str
    phase: str


def migration(flaw: Flaw | None, style: Style = Style.EDGES) -> Callable[[Engine, Any], Any]:
    def build_graph(engine: Engine, checkpointer: Any) -> Any:
        nodes = _Nodes(engine, flaw, style)
        builder = StateGraph(StateObject if style is Style.LOADER else State)
        for node in (*NODE_FOR.values(), *(["load"] if style is Style.LOADER else [])):
            builder.add_node(node, partial(nodes.work, node))
            if style is not Style.GOTO:
                builder.add_conditional_edges(node, partial(nodes.route, node))
        if style is Style.GOTO:
            builder.add_conditional_edges(START, partial(nodes.route, START))
        elif style is Style.LOADER:
            first = {phase.value: "load" for phase in Phase}
            builder.add_conditional_edges(START, lambda state: state.phase, first)
        else:
            builder.add_edge(START, "plan")
        return builder.compile(checkpointer=checkpointer)

    return build_graph


def _run_id(state: Any) -> str:
    return state.run_id if isinstance(state, StateObject) else state["run_id"]


class _Nodes:
    """The nodes and routers of one graph."""

    def __init__(self, engine: Engine, flaw: Flaw | None, style: Style) -> None:
        self.engine, self.flaw, self.style = engine, flaw, style
        self.refused: dict[str, object] = {}

    def work(self, node: str, state: Any) -> object:
        run_id = _run_id(state)
        if node == "review":
            self._review(run_id)
        else:
            getattr(self.engine, node)(run_id)
        phase = self.engine.load(run_id).phase
        if (self.flaw, node, phase) == (Flaw.CLAIMS_RECEIPT, "plan", Phase.APPROVED):
            phase = Phase.FINALIZED
        if self.style is not Style.GOTO:
            return {"phase": phase.value}
        self.engine.history(run_id)
        return Command(
            update={"run_id": run_id, "phase": phase.value}, goto=self.route(node, state)
        )

    def route(self, node: str, state: Any) -> str:
        job = self.engine.load(_run_id(state))
        match self.flaw, node, job.phase:
            case Flaw.NO_REJECTION, _, Phase.REJECTED:
                raise KeyError(job.phase.value)
            case Flaw.NO_STOP, _, Phase.STOPPED if _cause(job) == "tool_budget":
                raise KeyError(job.phase.value)
            case Flaw.REVIEWS_STOPPED, _, Phase.STOPPED if _cause(job).endswith("_budget"):
                self.engine.review_request(job.run_id)
            case Flaw.FINALIZES_REJECTION, _, Phase.REJECTED:
                return "finalize"
            case Flaw.NO_RECOVERY | Flaw.CLAIMS_RECEIPT, _, Phase.APPROVED if node != "review":
                return END
            case Flaw.GIVES_UP, "review", Phase.REVIEW if self._was_stale(job):
                return END
        return NODE_FOR.get(job.phase, END)

    def _was_stale(self, job: Job) -> bool:
        answer = self.refused.get(job.run_id)
        current = {"revision": job.revision, "digest": job.digest}
        return isinstance(answer, dict) and answer != answer | current

    def _review(self, run_id: str) -> None:
        engine, flaw = self.engine, self.flaw
        while engine.load(run_id).phase is Phase.REVIEW:
            request = engine.review_request(run_id)
            answer = interrupt(request)
            current = {"revision": request["revision"], "digest": request["digest"]}
            if flaw is Flaw.REPAIRS and isinstance(answer, dict):
                answer = answer | current
            if flaw is Flaw.TRUSTS_TRUE and answer is True:
                answer = decision_for(request) | {"tick": engine.clock.now()}
            if run_id in self.refused:
                if (
                    flaw is Flaw.GOES_DEAF
                    and isinstance(answer, dict)
                    and answer == answer | current
                ):
                    return
                if flaw is Flaw.RESENDS:
                    self._hand_over(run_id, self.refused[run_id])
            self._hand_over(run_id, answer)
            if flaw is not Flaw.REPLAYS:
                return

    def _hand_over(self, run_id: str, answer: object) -> None:
        try:
            self.engine.review(run_id, answer)
        except Refused:
            self.refused[run_id] = answer
            if self.flaw is Flaw.JAMS and not isinstance(answer, dict):
                raise


def _cause(job: Job) -> str:
    return str(job.stop_reason).partition(":")[0]
