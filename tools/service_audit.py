"""Judges a campaign by what its clients were told, and by what the model and the receiver saw."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from service_edits import SIGNATURE, Promise

Json = dict[str, Any]


@dataclass(frozen=True)
class Told:
    """A decision that was sent, and what the service said of it."""

    reviewer: str
    decision: Json
    won: bool


@dataclass
class Case:
    """All that is known of one request."""

    id: str
    order: str
    may_expire: bool
    shown: Json | None = None
    told: list[Told] = field(default_factory=list)
    # The service's last word on it, or None if the service does not know it.
    final: Json | None = None
    model_calls: int = 0
    effects: list[Json] = field(default_factory=list)
    forked: bool = False


def has_ended(status: Json) -> bool:
    queued = any(effect["status"] == "queued" for effect in status["effects"])
    return status["status"] in ("done", "stopped") and not queued


def is_settled(status: Json) -> bool:
    """Whether to stop waiting. Nobody will answer a second question about one refund."""
    return has_ended(status) or len(status["approvals"]) > 1


def audit(case: Case, budget: int) -> Iterator[tuple[Promise, str]]:
    """Yields each promise that was broken for this request, and how."""
    if case.model_calls > budget:
        yield Promise.BUDGET, f"the model was called {case.model_calls} times"
    if case.forked:
        yield Promise.ONE_WORKER, "two checkpoints have the same parent"
    yield from _effects(case)
    if case.final is None or not has_ended(case.final):
        yield Promise.REQUEST, f"it did not end: {case.final}"
        return
    final = case.final
    if final["status"] == "stopped" and final["model_calls"] < budget:
        yield Promise.REQUEST, f"it stopped with budget left: {final['error']}"
    if final["status"] == "done" and case.shown is None:
        yield Promise.REQUEST, "it ended without asking a reviewer"
    if len(final["approvals"]) > 1:
        yield Promise.ONE_WORKER, f"it asked {len(final['approvals'])} questions about one refund"
    if final["answer"] and final["answer"].endswith(SIGNATURE) != (final["version"] == 2):
        yield Promise.VERSION, f"version {final['version']} answered {final['answer']!r}"
    yield from _decisions(case, final)


def _effects(case: Case) -> Iterator[tuple[Promise, str]]:
    approved = [
        told.decision.get("arguments", case.shown["arguments"])
        for told in case.told
        if case.shown and told.won and told.decision["action"] != "reject"
    ]
    if len(case.effects) > 1:
        yield Promise.ONCE, f"the receiver carried out {case.effects}"
    if unapproved := [effect for effect in case.effects if effect not in approved]:
        yield Promise.APPROVED, f"the receiver carried out {unapproved}"
    if missing := [effect for effect in approved if effect not in case.effects]:
        yield Promise.DECISION, f"{missing} was approved, and never arrived"


def _decisions(case: Case, final: Json) -> Iterator[tuple[Promise, str]]:
    if case.shown is None:
        return
    kept = {each["id"]: each for each in final["approvals"]}.get(case.shown["id"], {})
    stands = (kept.get("reviewer"), kept.get("decision"))
    for told in case.told:
        if told.won != (stands == (told.reviewer, told.decision)):
            yield Promise.DECISION, f"{told}, but the record has {stands}"
        feedback = told.decision.get("feedback")
        if told.won and feedback and final["answer"] and feedback not in final["answer"]:
            yield Promise.DECISION, "the model never heard the reviewer's feedback"
    expired = case.may_expire and stands == (None, {"action": "expire"})
    if not expired and not any(told.won for told in case.told):
        yield Promise.DECISION, f"no reviewer won, and the record has {stands}"
