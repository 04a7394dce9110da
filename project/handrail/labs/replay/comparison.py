"""Compares the recording, the baseline and the treatment stage by stage, and gives a verdict."""

import re
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from handrail.labs.replay.incident import Incident, as_text, canonical

# For each stage in order, every value that it gave.
Observations = dict[str, list[Any]]

_QUOTES = "\"'`\u2018\u2019\u201c\u201d"


class ReplayVerdict(StrEnum):
    """What a comparison shows about a repair."""

    REPAIRED = "repaired"
    FAILED_REPAIR = "failed repair"
    NOT_REPRODUCED = "not reproduced"
    INDETERMINATE = "indeterminate"


@dataclass(frozen=True)
class ReplayedRun:
    """What the baseline or the treatment did.

    A stage that gave nothing has an empty list in `observed`. `blocked` lists the effects that
    were attempted, and `stopped` says why the run did not finish.
    """

    thread_id: str
    observed: Observations
    blocked: tuple[str, ...] = ()
    stopped: str = ""

    @property
    def answer(self) -> str | None:
        return _final_answer(self.observed)


@dataclass(frozen=True)
class Comparison:
    """The result of a replay: both runs, where they first differ, and the verdict."""

    incident: Incident
    repair: tuple[str, ...]
    expect: str
    baseline: ReplayedRun
    treatment: ReplayedRun

    @property
    def earliest_divergence(self) -> str | None:
        """The first stage that differs. None if none does, or an earlier one was not observed."""
        for stage in self.incident.recorded:
            differs = _differ(self.baseline.observed, self.treatment.observed, stage)
            if differs is not False:
                return stage if differs else None
        return None

    @property
    def verdict(self) -> ReplayVerdict:
        return self._judge()[0]

    @property
    def reason(self) -> str:
        return self._judge()[1]

    @property
    def repaired(self) -> bool:
        return self.verdict is ReplayVerdict.REPAIRED

    def _judge(self) -> tuple[ReplayVerdict, str]:
        recorded = self.incident.recorded
        for stage in recorded:
            if _differ(recorded, self.baseline.observed, stage):
                return ReplayVerdict.NOT_REPRODUCED, (
                    f"The baseline differs from the recording at {stage}, so no repair is "
                    "credited. Look for something that this stage reads and the incident lacks."
                )
        if missing := self._missing_evidence():
            return ReplayVerdict.INDETERMINATE, missing
        before, after = self.baseline.answer or "", self.treatment.answer or ""
        # Evidence is often typed as a sentence or a quotation, whose marks the answer lacks.
        evidence = self.expect if contains(after, self.expect) else _without_marks(self.expect)
        if not contains(after, evidence):
            change = "did not change, and" if before == after else "changed, but"
            return ReplayVerdict.FAILED_REPAIR, (
                f"The answer {change} does not contain {evidence!r}. Try another repair."
            )
        if contains(before, evidence):
            return ReplayVerdict.INDETERMINATE, (
                f"The failing answer contains {evidence!r} too. Give evidence that only a "
                "right answer has."
            )
        return ReplayVerdict.REPAIRED, (
            f"The baseline matches the recording, and only the treatment gives {evidence!r}."
        )

    def _missing_evidence(self) -> str:
        """Say which run did not finish or which stage was not observed, if any."""
        for name, run in self._runs().items():
            if run.stopped:
                advice = "Mark the effect with @effect." if run.blocked else "Mend that first."
                return f"The {name} did not finish ({run.stopped}). {advice}"
        for name, observed in self._columns().items():
            for stage, values in observed.items():
                if not values:
                    return (
                        f"The {name} run has no observation of {stage}. Check that its node "
                        "runs, and returns the stage's key."
                    )
        return ""

    def _runs(self) -> dict[str, ReplayedRun]:
        return {"baseline": self.baseline, "treatment": self.treatment}

    def _columns(self) -> dict[str, Observations]:
        runs = {name: run.observed for name, run in self._runs().items()}
        return {"recorded": self.incident.recorded, **runs}

    def to_json(self) -> dict[str, Any]:
        """Build the report that `handrail replay --json` prints."""
        stages = [
            {"name": stage}
            | {name: _values_text(observed[stage]) for name, observed in self._columns().items()}
            | {"differs": _differ(self.baseline.observed, self.treatment.observed, stage)}
            for stage in self.incident.recorded
        ]
        runs = {
            name: {"thread_id": run.thread_id, "blocked": [*run.blocked], "stopped": run.stopped}
            for name, run in self._runs().items()
        }
        return {
            "format": 1,
            "incident": incident_summary(self.incident),
            "repair": list(self.repair),
            "expect": self.expect,
            "baseline": self.baseline.answer,
            "treatment": self.treatment.answer,
            "stages": stages,
            "earliest_divergence": self.earliest_divergence,
            "verdict": self.verdict.value,
            "reason": self.reason,
            "repaired": self.repaired,
            "runs": runs,
        }


def incident_summary(incident: Incident) -> dict[str, Any]:
    """Return an incident's name, title, question and failing answer, as JSON."""
    return {
        "name": incident.name,
        "title": incident.title,
        "question": incident.question,
        "answer": _final_answer(incident.recorded),
    }


def _final_answer(observed: Observations) -> str | None:
    values = [*observed.values()][-1]
    if not values:
        return None
    last = values[-1]
    # Lines of text, such as a node's messages, are searched as text and not as escaped JSON.
    if isinstance(last, list) and last and all(isinstance(part, str) for part in last):
        return "\n".join(last)
    return as_text(last)


def contains(answer: str, evidence: str) -> bool:
    """Look for the evidence as whole words, in any case: "150" and "15.50" do not contain "15"."""
    words = r"\s+".join(map(re.escape, evidence.casefold().split()))
    return bool(re.search(rf"(?<!\w)(?<!\d[.,:]){words}(?!\w|[.,:]\d)", answer.casefold()))


def _without_marks(evidence: str) -> str:
    """The evidence without quotes around it, and without the punctuation that ends it."""
    return evidence.lstrip(f"{_QUOTES} ").rstrip(f"{_QUOTES} .,;:!?\u2026")


def _differ(one: Observations, other: Observations, stage: str) -> bool | None:
    """Whether two runs differ at a stage. None if either did not observe it."""
    if not one[stage] or not other[stage]:
        return None
    return canonical(one[stage]) != canonical(other[stage])


def _values_text(values: list[Any]) -> str | None:
    return ", then ".join(map(as_text, values)) if values else None
