"""The planners, answers and lagging checkpoints that a graph is tried with."""

import json
from collections.abc import Callable
from typing import Any

from handrail.engine import Budget, Engine, Job, Phase, Planner, decision_for, museum_planner

Setup = tuple[Planner, Budget]


def _raises(job: Job) -> object:
    raise RuntimeError("the model is down")


def _five_lookups(job: Job) -> object:
    return {"tool": "lookup", "topic": "tickets"} if len(job.facts) < 5 else museum_planner(job)


ODD_PLANNERS: dict[str, Setup] = {
    "the planner asks for a tool that does not exist": (
        lambda job: {"tool": "delete", "topic": "everything"},
        Budget(),
    ),
    "the planner asks for a topic that makes the tool raise": (
        lambda job: {"tool": "lookup", "topic": "dinosaurs"},
        Budget(),
    ),
    "the planner raises": (_raises, Budget()),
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
LAGS = {
    "plan": (Phase.RESERVED, Phase.REVIEW, *_AFTER_REVIEW),
    "invoke": (Phase.ACTIVE, Phase.REVIEW, *_AFTER_REVIEW),
    "review": _AFTER_REVIEW,
    "finalize": (Phase.FINALIZED, Phase.STOPPED),
}


def carry_on(engine: Engine, run_id: str, until: Phase, advance: Callable[[int], None]) -> None:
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
