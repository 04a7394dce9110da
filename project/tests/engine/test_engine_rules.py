"""The Engine's contract, one example at a time."""

import dataclasses

import pytest

from handrail.engine import (
    QUESTION,
    Budget,
    Engine,
    ManualClock,
    Phase,
    Refused,
    always_lookup,
    decision_for,
    drive,
)


def started(run_id="run", **options):
    engine = Engine(**options)
    engine.start(run_id, QUESTION)
    return engine


def in_review(run_id="run"):
    engine = started(run_id, clock=ManualClock(5))
    for step in (engine.plan, engine.invoke, engine.plan):
        step(run_id)
    engine.clock.advance(1)
    return engine, decision_for(engine.review_request(run_id))


def refusal(call, *arguments):
    with pytest.raises(Refused) as caught:
        call(*arguments)
    return caught.value.reason


def test_the_museum_job_ends_in_a_simulated_receipt():
    engine, good = in_review()
    assert engine.review("run", good).phase is Phase.APPROVED
    job = engine.finalize("run")
    assert (job.phase, job.tool_calls, job.planner_steps) == (Phase.FINALIZED, 1, 2)
    assert (job.receipt.simulation, job.receipt.tick, job.receipt.digest) == (True, 6, job.digest)
    with pytest.raises(dataclasses.FrozenInstanceError):
        job.phase = Phase.ACTIVE


@pytest.mark.parametrize(
    ("proposal", "cause"),
    [
        (None, "bad_proposal"),
        ({}, "bad_proposal"),
        ({"tool": "delete", "topic": "all"}, "unknown_tool"),
        ({"tool": ["lookup"], "topic": "cafe"}, "unknown_tool"),
        ({"tool": "lookup"}, "bad_arguments"),
        ({"tool": "lookup", "topic": 3}, "bad_arguments"),
        ({"tool": "lookup", "topic": "cafe", "force": True}, "bad_arguments"),
        ({"draft": " ", "cites": []}, "bad_proposal"),
        ({"draft": "Hi", "cites": "cafe"}, "bad_proposal"),
        ({"draft": "Hi", "cites": ["cafe"]}, "unread_fact"),
        ({"tool": "lookup", "topic": "dinosaurs"}, "tool_error"),
    ],
)
def test_a_bad_proposal_stops_the_run_and_names_the_cause(proposal, cause):
    job = drive(started(planner=lambda job: proposal), "run", decision_for)
    assert (job.phase, job.stop_reason.partition(":")[0]) == (Phase.STOPPED, cause)


def test_a_planner_that_raises_stops_the_run():
    job = started(planner=lambda job: 1 / 0).plan("run")
    assert job.stop_reason == "planner_error: ZeroDivisionError: division by zero"


@pytest.mark.parametrize(
    ("budget", "cause", "spent"),
    [
        (Budget(planner_steps=8, tool_calls=3), "tool_budget", (4, 3)),
        (Budget(planner_steps=2, tool_calls=3), "planner_budget", (2, 2)),
        (Budget(planner_steps=0), "planner_budget", (0, 0)),
        (Budget(tool_calls=0), "tool_budget", (1, 0)),
    ],
)
def test_the_two_budgets_count_apart(budget, cause, spent):
    job = drive(started(planner=always_lookup, budget=budget), "run", decision_for)
    assert job.stop_reason.startswith(cause)
    assert (job.planner_steps, job.tool_calls) == spent


def test_a_job_keeps_the_budget_it_started_with():
    first = started(budget=Budget(tool_calls=1))
    second = Engine(planner=always_lookup, store=first.store, budget=Budget(tool_calls=5))
    assert drive(second, "run", decision_for).tool_calls == 1


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"revision": 0}, "stale_revision"),
        ({"revision": True}, "malformed_decision"),
        ({"revision": 1.0}, "malformed_decision"),
        ({"approve": "yes"}, "malformed_decision"),
        ({"approve": 1}, "malformed_decision"),
        ({"note": ""}, "malformed_decision"),
        ({"digest": "0" * 64}, "wrong_digest"),
        ({"reviewer": "visitor"}, "unknown_reviewer"),
        ({"tick": 4}, "bad_tick"),
        ({"tick": 7}, "bad_tick"),
    ],
)
def test_a_wrong_field_is_refused_noted_and_changes_nothing(changes, reason):
    engine, good = in_review()
    before = engine.load("run")
    assert refusal(engine.review, "run", good | changes) == reason
    assert engine.load("run") == before
    assert engine.history("run")[-1].detail == engine.review_request("run")["refused"] == reason
    assert engine.review("run", good).phase is Phase.APPROVED


def test_an_approval_fits_no_other_run_and_no_other_revision():
    engine, good = in_review()
    _, other = in_review("other")
    assert refusal(engine.review, "run", other) == "wrong_digest"
    revised = engine.revise("run", engine.load("run").draft)
    assert (revised.revision, revised.deadline) == (2, 15)
    assert refusal(engine.review, "run", good | {"revision": 2}) == "wrong_digest"


def test_review_checks_a_repeat_then_the_phase_then_the_deadline_then_the_fields():
    engine, good = in_review()
    approved = engine.review("run", good)
    engine.clock.advance(100)
    assert engine.review("run", good) == approved
    assert refusal(engine.review, "run", good | {"approve": False}) == "wrong_phase"
    engine, _ = in_review()
    engine.clock.advance(100)
    assert engine.review("run", "nonsense").stop_reason.startswith("deadline")


@pytest.mark.parametrize(("ticks", "phase"), [(9, Phase.FINALIZED), (10, Phase.STOPPED)])
def test_the_deadlines_own_tick_is_in_time(ticks, phase):
    engine, good = in_review()
    engine.review("run", good)
    engine.clock.advance(ticks)
    job = engine.finalize("run")
    assert (job.phase, job.receipt is not None) == (phase, phase is Phase.FINALIZED)
    assert engine.finalize("run") == job


def test_finalize_needs_an_approval():
    engine, good = in_review()
    assert refusal(engine.finalize, "run") == "not_approved"
    engine.review("run", good | {"approve": False})
    assert refusal(engine.finalize, "run") == "not_approved"
    assert engine.history("run")[-1].kind == "finalize_refused"


def test_a_request_is_refused_outside_review_and_writes_nothing():
    engine = started()
    assert refusal(engine.review_request, "run") == "wrong_phase"
    assert len(engine.history("run")) == 1


def test_starting_twice_is_harmless_unless_the_question_differs():
    engine, _ = in_review()
    assert engine.start("run", QUESTION).phase is Phase.REVIEW
    assert refusal(engine.start, "run", "Another?") == "run_exists"
    assert refusal(engine.load, "nobody") == "unknown_run"
    assert refusal(engine.start, "", QUESTION) == "bad_text"


def test_drive_returns_the_waiting_job_after_a_refusal():
    assert drive(started(), "run", lambda request: "yes").phase is Phase.REVIEW
