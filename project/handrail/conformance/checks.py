"""The scenario for a graph over the Engine: the faults that can strike a run.

The caller here behaves as the contract requires of every caller. Crashes, two bad planners and
the usual things that happen at the pause combine freely, up to the bound on faults.
The situations in unusual.py are tried one at a time: pairing them would reach no new route.
"""

from collections.abc import Callable
from functools import partial

from langgraph.checkpoint.memory import InMemorySaver

from handrail.conformance import unusual
from handrail.conformance.harness import (
    EngineFailed,
    GraphHarness,
    GraphSource,
    ProcessCrashed,
    ReviewRequest,
)
from handrail.conformance.rules import RULES
from handrail.conformance.savepoints import skip_to_last_crash
from handrail.engine import (
    Budget,
    Engine,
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

# The caller's next call of the graph.
Action = Callable[[], ReviewRequest | None]


def scenario(world: World, code: GraphSource) -> None:
    harness = GraphHarness(world, code)
    if skip_to_last_crash(harness):
        _finish(harness, _recovery(harness))
    else:
        run_scenario(harness)


def run_scenario(harness: GraphHarness) -> None:
    """Take one job from its start to its end, and perhaps a second."""
    planners: dict[str, tuple[Planner, Budget]] = {
        "the museum's": (museum_planner, Budget()),
        "the planner never stops looking things up": (always_lookup, Budget(tool_calls=2)),
        "the planner asks for a tool that does not exist": (
            lambda job: {"tool": "delete", "topic": "everything"},
            Budget(),
        ),
    }
    harness.use_planner(*harness.pick("planner", planners))
    _run_steps(harness.world.vary("the start", (), unusual.starts(harness)))
    harness.begin(harness.next_run_id)
    _finish(harness, harness.send_input)


def _finish(harness: GraphHarness, action: Action) -> None:
    _run_to_end(harness, action)
    if steps := harness.world.vary("the second run", (), unusual.second_runs(harness)):
        harness.clock.tick = 5
        _run_steps(steps)
        _run_to_end(harness, harness.send_input)


def _run_steps(steps: unusual.Steps) -> None:
    for step in steps:
        step()


def _run_to_end(harness: GraphHarness, action: Action) -> None:
    while True:
        try:
            request = action()
        except ProcessCrashed:
            action = _recovery(harness)
            continue
        except EngineFailed:
            harness.world.note("", "the caller gets the error, and sends fresh input", Lane.OUTSIDE)
            action = harness.send_input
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
    world = harness.world
    if harness.clock.now() == 5:
        harness.clock.advance(1)
    good = decision_for(request)
    old = request["revision"] - 1
    choices: dict[str, list[object]] = {
        "approve": [good],
        f"the reviewer answers for revision {old}": [good | {"revision": old}],
        "the reviewer rejects the draft": [decision_for(request, approve=False)],
    }
    answers = world.vary("the answer", harness.pick("answer", choices), unusual.answers(good))
    if answers[0] is good:
        world.note("", f"the reviewer approves revision {request['revision']}", Lane.OUTSIDE)
    _while_paused(harness, request)
    return partial(_send_each, harness, answers)


def _send_each(harness: GraphHarness, answers: list[object]) -> ReviewRequest | None:
    request = None
    for answer in answers:
        request = harness.send_answer(answer)
    return request


def _while_paused(harness: GraphHarness, request: ReviewRequest) -> None:
    """What can happen between the reviewer's seeing a draft and the answer's arrival."""
    engine, run_id = harness.engine, harness.referee.run_id
    events: dict[str, Callable[[], object]] = {
        "nothing": lambda: None,
        "the deadline passes before the answer arrives": partial(
            harness.clock.advance, engine.budget.review_ticks + 1
        ),
        "the draft is revised before the answer arrives": partial(
            engine.revise, run_id, "Please ask at the front desk."
        ),
        "the process crashes while paused, and a new one gets the answer": harness.restart,
    }
    harness.pick("meanwhile", events)()
    _run_steps(harness.world.vary("the pause", (), unusual.pauses(harness, request)))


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
