"""What can happen to a run. The caller here behaves as the contract tells every caller to.

Crashes, a planner that never stops, and whatever can happen at the pause combine freely, up to
the bound on faults. The long tables (odd planners, malformed answers, lagging checkpoints, other
runs and other callers) are tried one row at a time: pairing them would multiply the wait and reach
no new route.
"""

from collections.abc import Callable
from functools import partial

from langgraph.checkpoint.memory import InMemorySaver

from handrail.conformance.rig import Crashed, Loadable, Request, Rig
from handrail.conformance.rules import RULES
from handrail.conformance.situations import LAGS, ODD_PLANNERS, carry_on, odd_answers
from handrail.engine import Budget, Phase, always_lookup, decision_for, museum_planner
from handrail.explore import Lane, World

__all__ = ["DEFINES", "FAULTS", "RULES", "scenario"]

FAULTS = 2
DEFINES = ("build_graph",)
REFUSALS_IN_A_ROW = 12

Move = Callable[[], Request | None]
Steps = tuple[Callable[[], object], ...]


def scenario(world: World, code: Loadable) -> None:
    play(Rig(world, code))


def play(rig: Rig) -> None:
    with rig.store:
        rig.engine.planner, rig.engine.budget = rig.pick(
            "planner",
            {
                "the museum's": (museum_planner, Budget()),
                "the planner never stops looking things up": (always_lookup, Budget(tool_calls=2)),
            },
            alone=ODD_PLANNERS,
        )
        rig.begin("visit-1")
        _see_through(rig)
        _second_run(rig)


def _second_run(rig: Rig) -> None:
    ways: dict[str, Callable[[], object] | None] = {
        "a second run uses the same graph": lambda: None,
        "a second run uses the same graph and the same thread": partial(
            setattr, rig, "thread_id", rig.thread_id
        ),
        "build_graph is called for three Engines, and a run uses the second graph": (
            rig.rebuild_among_others
        ),
    }
    if prepare := rig.pick("runs", {"one": None}, alone=ways):
        rig.clock.tick = 5
        rig.begin("visit-2")
        prepare()
        _see_through(rig)


def _see_through(rig: Rig) -> None:
    move: Move = rig.send_input
    while True:
        try:
            request = move()
        except Crashed:
            move = _recovery(rig)
            continue
        if request is None:
            return
        move = _reply(rig, request)


def _recovery(rig: Rig) -> Move:
    def without_checkpoints() -> Request | None:
        rig.checkpoints = InMemorySaver()
        return rig.send_input()

    ways: dict[str, Move] = {
        "a new process sends fresh input": rig.send_input,
        "a new process calls invoke(None)": rig.send_nothing,
        "the checkpoints are lost, and a new process sends fresh input": without_checkpoints,
    }
    if sum(step.fault for step in rig.world.steps) == 1:
        # Every way back from a first crash is part of that one fault. Only the first goes on
        # to meet more faults, since the others join its path within a node.
        move = rig.world.case("recovery", ways | _lags(rig))
        rig.calm = move != rig.send_input
        return move
    move = rig.pick("recovery", ways)
    if move == rig.send_input:
        rig.world.note("", next(iter(ways)), Lane.OUTSIDE)
    return move


def _lags(rig: Rig) -> dict[str, Move]:
    """After a crash between two nodes, the job can go on without the graph."""
    visit = rig.referee.call.visit
    if visit is None or visit.called or (visit.node == "plan" and visit.met.facts):
        return {}

    def lag(phase: Phase) -> Request | None:
        carry_on(rig.engine, rig.referee.run_id, phase, rig.clock.advance)
        return rig.send_nothing()

    return {
        f"another process takes the job on to {phase}; a new one calls invoke(None)": partial(
            lag, phase
        )
        for phase in LAGS[visit.node]
    }


def _reply(rig: Rig, request: Request) -> Move:
    if rig.clock.now() == 5:
        rig.clock.advance(1)
    good = decision_for(request)
    old = request["revision"] - 1
    stale = good | {"revision": old}
    answers: dict[str, list[object]] = {
        "approve": [good],
        f"the reviewer answers for revision {old}": [stale],
        "the reviewer rejects the draft": [decision_for(request, approve=False)],
    }
    odd: dict[str, list[object]] = {label: [answer] for label, answer in odd_answers(good).items()}
    odd[f"the reviewer answers for revision {old}, again and again"] = [stale] * REFUSALS_IN_A_ROW
    chosen = rig.pick("answer", answers, alone=odd)
    if chosen[0] is good:
        rig.world.note("", f"the reviewer approves revision {request['revision']}", Lane.OUTSIDE)
    _meanwhile(rig, request)
    return partial(_send_each, rig, chosen)


def _send_each(rig: Rig, answers: list[object]) -> Request | None:
    request = None
    for answer in answers:
        request = rig.send_answer(answer)
    return request


def _meanwhile(rig: Rig, request: Request) -> None:
    """What can happen between the reviewer's seeing a draft and the answer's arrival."""
    engine, run_id = rig.engine, rig.referee.run_id

    revise = partial(engine.revise, run_id, "Please ask at the front desk.")

    def decide(approve: bool) -> Callable[[], object]:
        return partial(engine.review, run_id, decision_for(request, approve))

    happenings: dict[str, Steps] = {
        "nothing": (),
        "the deadline passes before the answer arrives": (
            partial(rig.clock.advance, engine.budget.review_ticks + 1),
        ),
        "the draft is revised before the answer arrives": (revise,),
        "the process crashes while paused, and a new one gets the answer": (rig.restart,),
    }
    crash, again = rig.restart, rig.start_over
    series: dict[str, Steps] = {
        "the process crashes while paused; another records a rejection": (crash, decide(False)),
        "another process records a rejection first": (again, decide(False)),
        "another process records an approval first": (again, decide(True)),
        "the process crashes while paused; a new one sends fresh input": (crash, rig.send_input),
        "the process crashes while paused; a new one calls invoke(None)": (crash, rig.send_nothing),
        "the draft is revised, and the caller sends fresh input": (again, revise, rig.send_input),
        "the draft is revised, and the caller calls invoke(None)": (
            again,
            revise,
            rig.send_nothing,
        ),
        "meanwhile, the same graph takes another run to its pause": (
            partial(rig.run_another, "other-visit", answered=False),
        ),
        "meanwhile, the same graph takes another run to its end": (
            partial(rig.run_another, "other-visit", answered=True),
        ),
    }
    for step in rig.pick("meanwhile", happenings, alone=series):
        step()
