"""The unusual situations that a graph over the Engine must meet, as tables for `world.vary`.

Each key is a line of the story. Most values are the steps that bring the situation about.
"""

import json
from collections.abc import Callable
from functools import cache, partial
from typing import Any

from handrail.conformance.harness import GraphHarness, ReviewRequest
from handrail.engine import Budget, Job, Planner, StoreError, decision_for, museum_planner
from handrail.explore import (
    Table,
    altered_records,
    awkward_texts,
    exceptions,
    records_of_another_shape,
    show,
)

Steps = tuple[Callable[[], object], ...]

MOST_LOOKUPS = 26
MOST_REFUSALS = 102
AWKWARD_RUN_ID = " Visit/1: cafe\u0301  #2 "
AWKWARD_DRAFT = f" {' '.join(awkward_texts('Ask at the desk.'))}\n"


def starts(harness: GraphHarness) -> dict[str, Steps]:
    """What can be unusual from the start of a run: its planner, its id or its Engine."""

    def planned_by(planner: Planner, **limits: int) -> Steps:
        return (partial(harness.use_planner, planner, Budget(**limits)),)

    def failing(method: str, error: Exception) -> Steps:
        return (partial(harness.fail_next_call, method, error),)

    locked = StoreError("the database is locked")
    return {
        "the planner asks for a topic that makes the tool raise": planned_by(
            lambda job: {"tool": "lookup", "topic": "dinosaurs"}
        ),
        "the planner raises": planned_by(_failing_planner),
        "the planner drafts with no lookup": planned_by(
            lambda job: {"draft": AWKWARD_DRAFT, "cites": []}
        ),
        "the budget allows one planner step": planned_by(museum_planner, planner_steps=1),
        f"the planner wants {MOST_LOOKUPS} lookups, which the budget allows": planned_by(
            _thorough_planner, planner_steps=MOST_LOOKUPS + 1, tool_calls=MOST_LOOKUPS
        ),
        f"the run id is {show(AWKWARD_RUN_ID)}": (
            partial(setattr, harness, "next_run_id", AWKWARD_RUN_ID),
        ),
        **{
            f"the Engine's store will be locked when {method} is called": failing(method, locked)
            for method in ("review", "plan", "invoke", "review_request", "finalize")
        },
        **{
            f"Engine.review will raise {type(error).__name__}": failing("review", error)
            for error in exceptions()[:5]
        },
    }


def _failing_planner(job: Job) -> object:
    raise RuntimeError("the model is down")


def _thorough_planner(job: Job) -> object:
    wants_more = len(job.facts) < MOST_LOOKUPS
    return {"tool": "lookup", "topic": "tickets"} if wants_more else museum_planner(job)


def answers(good: dict[str, Any]) -> Table[list[object]]:
    """Answers that the Engine refuses. One run sends them all, and a failure is then shrunk."""
    return _answers(tuple(good.items()))


@cache
def _answers(fields: tuple[tuple[str, Any], ...]) -> Table[list[object]]:
    good = dict(fields)
    # None and {} are left out: LangGraph never delivers them.
    bare: tuple[object, ...] = ("yes", True, False, 0, "", [])
    odd = {f"the reviewer answers {value!r}": value for value in bare} | {
        "a stranger answers": good | {"reviewer": "visitor"},
        "the answer is dated in the future": good | {"tick": 99},
        'the answer gives "no" as its approval': good | {"approve": "no"},
        "the answer spells its reviewer ' Curator'": good | {"reviewer": " Curator"},
        "the answer is a decision as JSON text": json.dumps(good),
        "the answer is a decision inside a list": [good],
        "the answer is a decision inside a dict": {"decision": good},
        "the answer is a decision as a list of pairs": [list(pair) for pair in fields],
    }
    # Another value for either of the other two fields could make a good decision.
    exact = {name: good[name] for name in ("revision", "digest", "reviewer")}
    records = {what: good | each for what, each in altered_records(exact).items()}
    records |= records_of_another_shape(good)
    odd |= {
        f"in the answer, {what}": record
        for what, record in records.items()
        if not any(isinstance(value, list | dict | bytes) for value in record.values())
    }
    rows: dict[str, list[object]] = {what: [answer] for what, answer in odd.items()}
    stale: list[object] = [good | {"revision": 0}] * MOST_REFUSALS
    for times in (2, 4, 6, 12, 26, 52):
        rows[f"the reviewer answers for revision 0, {times} times over"] = stale[:times]
    everything = [*odd.values(), *stale][:MOST_REFUSALS]
    rows[f"the reviewer sends {MOST_REFUSALS} bad answers in a row"] = everything
    return Table(rows, combined=True)


def pauses(harness: GraphHarness, request: ReviewRequest) -> dict[str, Steps]:
    """What other processes and other runs can do while the graph is paused."""
    engine, run_id = harness.engine, harness.referee.run_id
    crash, recover = harness.restart, harness.begin_recovery
    send_input, send_none = harness.send_input, harness.send_none
    revise = partial(engine.revise, run_id, AWKWARD_DRAFT)
    reject = partial(engine.review, run_id, decision_for(request, approve=False))
    # With the reviewer's own tick, the Engine would take that answer for a harmless repeat.
    approve = partial(engine.review, run_id, decision_for(request) | {"tick": 5})
    at_last_moment = partial(partial, harness.before_next_call, "review")
    return {
        "the process crashes while paused; another records a rejection": (crash, reject),
        "another process records a rejection first": (recover, reject),
        "another process records an approval first": (recover, approve),
        "another process records a rejection just before the answer reaches the Engine": (
            at_last_moment(reject),
        ),
        "another process records an approval just before the answer reaches the Engine": (
            at_last_moment(approve),
        ),
        "the process crashes while paused; a new one sends fresh input": (crash, send_input),
        "the process crashes while paused; a new one calls invoke(None)": (crash, send_none),
        "the draft is revised, and the caller sends fresh input": (recover, revise, send_input),
        "the draft is revised, and the caller calls invoke(None)": (recover, revise, send_none),
        "meanwhile, the same graph takes another run to its pause": (
            partial(harness.run_another, "other-visit", answered=False),
        ),
        "meanwhile, the same graph takes another run to its end": (
            partial(harness.run_another, f"{run_id}0", answered=True),
        ),
        "meanwhile, a graph for another Engine takes a run with the same id to its end": (
            harness.run_on_another_engine,
        ),
        "the deadline will pass between the approval and finalize": (
            partial(
                harness.before_next_call,
                "finalize",
                partial(harness.clock.advance, engine.budget.review_ticks + 1),
            ),
        ),
    }


def second_runs(harness: GraphHarness) -> dict[str, Steps]:
    """The ways in which a second run can follow one that has ended."""
    begin = partial(harness.begin, "visit-2")
    same_thread = partial(setattr, harness.driver, "config", harness.driver.config)
    return {
        "a second run uses the same graph": (begin,),
        "a second run uses the same graph and the same thread": (begin, same_thread),
        "build_graph is called for three Engines, and a run uses the second graph": (
            begin,
            harness.rebuild_among_others,
        ),
        "a graph for another Engine gets a run with the same id, before a second run here": (
            harness.run_on_another_engine,
            begin,
        ),
    }
