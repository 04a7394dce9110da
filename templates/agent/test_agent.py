"""Crash-tests the graph. Add a test or a rule for each promise that you make."""

from contextlib import closing
from typing import Any

from agent import build_graph
from langgraph.checkpoint.memory import InMemorySaver
from outside import Budget, Outbox, canned_model, open_records

from handrail.testing import Effect, crash_test

REQUEST = {"message": "Where is my parcel?"}
LIMIT = 3


def check(**options: Any) -> None:
    """Try each fault at each moment. Add `faults=2` for every pair, which takes longer."""
    with closing(open_records(":memory:")) as records:
        crash_test(
            build_graph(canned_model, Budget(records, LIMIT), Outbox(records), None),
            REQUEST,
            effects=[Effect((Outbox, "send"), key="key", needs_approval=True)],
            approve=lambda shown: {"digest": shown["digest"], "approve": True},
            reject=lambda shown: {"digest": shown["digest"], "approve": False},
            inject=["crash", "repeated_answer", "repeated_input", "timeout"],
            reset=lambda: records.executescript("DELETE FROM calls; DELETE FROM outbox"),
            **options,
        ).assert_passed()


def test_a_reply_is_sent_once_and_only_with_approval() -> None:
    check()


def test_that_holds_for_a_caller_who_takes_no_care() -> None:
    check(caller="plain")


def status_and_calls(error: Exception) -> tuple[str, int]:
    """Send the request twice to an agent whose model always fails."""
    calls = []

    def model(message: str) -> str:
        calls.append(message)
        raise error

    with closing(open_records(":memory:")) as records:
        graph = build_graph(model, Budget(records, LIMIT), Outbox(records), InMemorySaver())
        for _ in range(2):
            state = graph.invoke(REQUEST, {"configurable": {"thread_id": "run-1"}})
    return state["status"], len(calls)


def test_a_timeout_is_tried_again_until_the_budget_is_spent() -> None:
    spent = "stopped: the budget of model calls is spent"
    assert status_and_calls(TimeoutError()) == (spent, LIMIT)


def test_a_refused_key_is_tried_once_and_not_quoted() -> None:
    failed = "stopped: the model call failed with PermissionError"
    assert status_and_calls(PermissionError("sk-123 is no key")) == (failed, 1)
