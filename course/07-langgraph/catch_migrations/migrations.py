"""Right and wrong migrations. One builder makes them all, so their shapes give nothing away."""

from collections.abc import Callable
from enum import Enum
from typing import Any, TypedDict

from langgraph.graph import END, START, StateGraph
from langgraph.types import Command, interrupt

from handrail.conformance import NODE_FOR
from handrail.engine import Engine, Phase, Refused, decision_for


class Flaw(Enum):
    JAMS = "lets Refused escape, so that no later decision gets through"
    NO_REJECTION = "raises after a rejection"
    REPAIRS = "fills in the current revision and digest"
    TRUSTS_TRUE = "turns the resume value True into an approval"
    NO_STOP = "raises when the budget stops the job"
    NO_RECOVERY = "ends without a receipt when fresh input meets an APPROVED job"
    REPLAYS = "sends a refused answer to the Engine again at the next resume"
    GIVES_UP = "ends the run after a refusal, so that no later decision gets through"


class State(TypedDict):
    run_id: str
    phase: str


def migration(flaw: Flaw | None, goto: bool = False) -> Callable[[Engine, Any], Any]:
    def build_graph(engine: Engine, checkpointer: Any) -> Any:
        def first(state: State) -> str:
            return NODE_FOR.get(engine.load(state["run_id"]).phase, END)

        builder = StateGraph(State)
        if goto:
            builder.add_conditional_edges(START, first)
        else:
            builder.add_edge(START, "plan")
        for node in NODE_FOR.values():
            _add(builder, engine, node, flaw, goto)
        return builder.compile(checkpointer=checkpointer)

    return build_graph


def _add(builder: StateGraph, engine: Engine, node: str, flaw: Flaw | None, goto: bool) -> None:
    def work(state: State) -> object:
        if node == "review":
            _review(engine, state["run_id"], flaw)
        else:
            getattr(engine, node)(state["run_id"])
        update = {"phase": engine.load(state["run_id"]).phase.value}
        return Command(update=update, goto=route(update)) if goto else update

    def route(state: dict[str, str]) -> str:
        phase = Phase(state["phase"])
        if (flaw, phase) in ((Flaw.NO_REJECTION, Phase.REJECTED), (Flaw.NO_STOP, Phase.STOPPED)):
            raise KeyError(phase.value)
        lost = (Flaw.NO_RECOVERY, "plan", Phase.APPROVED), (Flaw.GIVES_UP, "review", Phase.REVIEW)
        return END if (flaw, node, phase) in lost else NODE_FOR.get(phase, END)

    builder.add_node(node, work)
    if not goto:
        builder.add_conditional_edges(node, route)


def _review(engine: Engine, run_id: str, flaw: Flaw | None) -> None:
    while engine.load(run_id).phase is Phase.REVIEW:
        request = engine.review_request(run_id)
        answer = interrupt(request)
        if flaw is Flaw.REPAIRS and isinstance(answer, dict):
            answer = answer | {"revision": request["revision"], "digest": request["digest"]}
        if flaw is Flaw.TRUSTS_TRUE and answer is True:
            answer = decision_for(request) | {"tick": engine.clock.now()}
        try:
            engine.review(run_id, answer)
        except Refused:
            if flaw is Flaw.JAMS:
                raise
        if flaw is not Flaw.REPLAYS:
            return
