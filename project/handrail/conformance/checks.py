"""The scenario for a graph over the Engine: all that can happen to a run.

The caller here behaves as the contract requires of every caller. Crashes, a planner that never
stops, and whatever can happen at the pause combine freely, up to the bound on faults. The long
tables (odd planners, malformed answers, lagging checkpoints, other runs and other callers) are
tried one row at a time: pairing them would multiply the wait and reach no new route.
"""

import json
from collections.abc import Callable
from functools import partial
from typing import Any

from langgraph.checkpoint.memory import InMemorySaver

from handrail.conformance.harness import GraphHarness, GraphSource, ProcessCrashed, ReviewRequest
from handrail.conformance.rules import RULES
from handrail.engine import (
    Budget,
    Engine,
    Job,
    Phase,
    Planner,
    always_lookup,
    decision_for,
    museum_planner,
)
from handrail.explore import Lane, World

__all__ = ["DEFINES", "FAULTS", "RULES", "scenario"]

FAULTS = 2
DEFINES = ("build_graph",)
REFUSALS_IN_A_ROW = 12

PlannerSetup = tuple[Planner, Budget]
# The caller's next call of the graph.
Action = Callable[[], ReviewRequest | None]
Steps = tuple[Callable[[], object], ...]


def scenario(world: World, code: GraphSource) -> None:
    run_scenario(GraphHarness(world, code))


def run_scenario(harness: GraphHarness) -> None:
    """Take one job from its start to its end, and perhaps a second."""
    with harness.store:
        harness.engine.planner, harness.engine.budget = harness.pick(
            "planner",
            {
                "the museum's": (museum_planner, Budget()),
                "the planner never stops looking things up": (always_lookup, Budget(tool_calls=2)),
            },
            exclusive=ODD_PLANNERS,
        )
        harness.begin("visit-1")
        _run_to_end(harness)
        _second_run(harness)


def _second_run(harness: GraphHarness) -> None:
    ways: dict[str, Callable[[], object] | None] = {
        "a second run uses the same graph": lambda: None,
        "a second run uses the same graph and the same thread": partial(
            setattr, harness.driver, "config", harness.driver.config
        ),
        "build_graph is called for three Engines, and a run uses the second graph": (
            harness.rebuild_among_others
        ),
    }
    if prepare := harness.pick("runs", {"one": None}, exclusive=ways):
        harness.clock.tick = 5
        harness.begin("visit-2")
        prepare()
        _run_to_end(harness)


def _run_to_end(harness: GraphHarness) -> None:
    action: Action = harness.send_input
    while True:
        try:
            request = action()
        except ProcessCrashed:
            action = _recovery(harness)
            continue
        if request is None:
            return
        action = _reply(harness, request)


def _recovery(harness: GraphHarness) -> Action:
    """Choose how the caller goes on after a crash."""

    def without_checkpoints() -> ReviewRequest | None:
        harness.driver.checkpoints = InMemorySaver()
        return harness.send_input()

    ways: dict[str, Action] = {
        "a new process sends fresh input": harness.send_input,
        "a new process calls invoke(None)": harness.send_none,
        "the checkpoints are lost, and a new process sends fresh input": without_checkpoints,
    }
    if sum(step.fault for step in harness.world.steps) == 1:
        # The choice of recovery from a first crash does not count as a second fault. Only fresh
        # input goes on to meet more faults, since the other ways join its path within a node.
        action = harness.world.case("recovery", ways | _lagging_recoveries(harness))
        harness.no_more_faults = action != harness.send_input
        return action
    action = harness.pick("recovery", ways)
    if action == harness.send_input:
        harness.world.note("", next(iter(ways)), Lane.OUTSIDE)
    return action


def _lagging_recoveries(harness: GraphHarness) -> dict[str, Action]:
    """Recoveries in which another process has moved the job on, so the checkpoint lags it."""
    run = harness.referee.invocation.node_run
    if run is None or run.called or (run.node == "plan" and run.job_at_start.facts):
        return {}

    def lag(phase: Phase) -> ReviewRequest | None:
        advance_job(harness.engine, harness.referee.run_id, phase, harness.clock.advance)
        return harness.send_none()

    return {
        f"another process takes the job on to {phase}; a new one calls invoke(None)": partial(
            lag, phase
        )
        for phase in LATER_PHASES[run.node]
    }


def _reply(harness: GraphHarness, request: ReviewRequest) -> Action:
    """Choose the reviewer's answer, and what happens before it arrives."""
    if harness.clock.now() == 5:
        harness.clock.advance(1)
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
    chosen = harness.pick("answer", answers, exclusive=odd)
    if chosen[0] is good:
        approves = f"the reviewer approves revision {request['revision']}"
        harness.world.note("", approves, Lane.OUTSIDE)
    _while_paused(harness, request)
    return partial(_send_each, harness, chosen)


def _send_each(harness: GraphHarness, answers: list[object]) -> ReviewRequest | None:
    request = None
    for answer in answers:
        request = harness.send_answer(answer)
    return request


def _while_paused(harness: GraphHarness, request: ReviewRequest) -> None:
    """What can happen between the reviewer's seeing a draft and the answer's arrival."""
    engine, run_id = harness.engine, harness.referee.run_id

    revise = partial(engine.revise, run_id, "Please ask at the front desk.")

    def decide(approve: bool) -> Callable[[], object]:
        return partial(engine.review, run_id, decision_for(request, approve))

    events: dict[str, Steps] = {
        "nothing": (),
        "the deadline passes before the answer arrives": (
            partial(harness.clock.advance, engine.budget.review_ticks + 1),
        ),
        "the draft is revised before the answer arrives": (revise,),
        "the process crashes while paused, and a new one gets the answer": (harness.restart,),
    }
    crash, recover = harness.restart, harness.begin_recovery
    send_input, send_none = harness.send_input, harness.send_none
    series: dict[str, Steps] = {
        "the process crashes while paused; another records a rejection": (crash, decide(False)),
        "another process records a rejection first": (recover, decide(False)),
        "another process records an approval first": (recover, decide(True)),
        "the process crashes while paused; a new one sends fresh input": (crash, send_input),
        "the process crashes while paused; a new one calls invoke(None)": (crash, send_none),
        "the draft is revised, and the caller sends fresh input": (recover, revise, send_input),
        "the draft is revised, and the caller calls invoke(None)": (recover, revise, send_none),
        "meanwhile, the same graph takes another run to its pause": (
            partial(harness.run_another, "other-visit", answered=False),
        ),
        "meanwhile, the same graph takes another run to its end": (
            partial(harness.run_another, "other-visit", answered=True),
        ),
    }
    for step in harness.pick("meanwhile", events, exclusive=series):
        step()


def _failing_planner(job: Job) -> object:
    raise RuntimeError("the model is down")


def _five_lookups(job: Job) -> object:
    return {"tool": "lookup", "topic": "tickets"} if len(job.facts) < 5 else museum_planner(job)


ODD_PLANNERS: dict[str, PlannerSetup] = {
    "the planner asks for a tool that does not exist": (
        lambda job: {"tool": "delete", "topic": "everything"},
        Budget(),
    ),
    "the planner asks for a topic that makes the tool raise": (
        lambda job: {"tool": "lookup", "topic": "dinosaurs"},
        Budget(),
    ),
    "the planner raises": (_failing_planner, Budget()),
    "the planner drafts with no lookup": (lambda job: {"draft": "Hello.", "cites": []}, Budget()),
    "the planner wants five lookups, which the budget allows": (_five_lookups, Budget(12, 6)),
    "the budget allows one planner step": (museum_planner, Budget(planner_steps=1)),
}


def odd_answers(good: dict[str, Any]) -> dict[str, object]:
    """Answers that the Engine refuses. None and {} are left out: LangGraph never delivers them."""
    bare: tuple[object, ...] = ("yes", True, False, 0, "", [])
    answers = {f"the reviewer answers {value!r}": value for value in bare}
    return answers | {
        "the answer names another digest": good | {"digest": "0" * 64},
        "a stranger answers": good | {"reviewer": "visitor"},
        "the answer is dated in the future": good | {"tick": 99},
        "the answer gives True as its revision": good | {"revision": True},
        'the answer gives "no" as its approval': good | {"approve": "no"},
        "the answer has an extra field": good | {"note": "fine"},
        "the answer spells its reviewer ' Curator'": good | {"reviewer": " Curator"},
        "the answer is a decision as JSON text": json.dumps(good),
        "the answer is a decision inside a list": [good],
        "the answer is a decision inside a dict": {"decision": good},
        **{
            f"the answer has no {missing!r}": {key: good[key] for key in good if key != missing}
            for missing in good
        },
    }


_AFTER_REVIEW = (Phase.APPROVED, Phase.REJECTED, Phase.FINALIZED, Phase.STOPPED)

# A checkpoint can only be behind the Engine, so a node meets its own phase or a later one.
LATER_PHASES = {
    "plan": (Phase.RESERVED, Phase.REVIEW, *_AFTER_REVIEW),
    "invoke": (Phase.ACTIVE, Phase.REVIEW, *_AFTER_REVIEW),
    "review": _AFTER_REVIEW,
    "finalize": (Phase.FINALIZED, Phase.STOPPED),
}


def advance_job(engine: Engine, run_id: str, until: Phase, advance: Callable[[int], None]) -> None:
    """Move a job to a later phase without the graph, as another process could."""
    job = engine.load(run_id)
    while job.phase is not until:
        if job.phase is Phase.ACTIVE:
            job = engine.plan(run_id)
        elif job.phase is Phase.RESERVED:
            job = engine.invoke(run_id)
        else:
            advance(job.budget.review_ticks + 1 if until is Phase.STOPPED else 1)
            if job.phase is Phase.REVIEW:
                request = engine.review_request(run_id)
                job = engine.review(run_id, decision_for(request, until is not Phase.REJECTED))
            else:
                job = engine.finalize(run_id)
