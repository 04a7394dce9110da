"""adjustments.csv: the instructor's word on a score. Handrail reads it and never rewrites it."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from handrail.course.catalogue import Course
from handrail.course.errors import UsageError, did_you_mean
from handrail.grading.learners import Learner, plain_id, spellings
from handrail.grading.tables import Record, folded, read_points, read_records

HEADER = ("learner", "exercise", "score", "reason")

_HEADINGS = {
    "learner": ("learner", "name", "student", "submission"),
    "id": ("id",),
    "exercise": ("exercise", "item", "work"),
    "score": ("score", "points"),
    "reason": ("reason",),
}


@dataclass(frozen=True)
class Adjustment:
    """No score means excused: the work then counts toward neither the total nor its maximum."""

    score: float | None
    reason: str


Adjustments = dict[tuple[str, str], Adjustment]


def read_adjustments(path: Path, course: Course, learners: Sequence[Learner]) -> Adjustments:
    """By the learner's key and the work's name. A row that cannot be applied stops the run."""

    def enough(columns: set[str]) -> bool:
        return {"exercise", "score"} <= columns and bool({"learner", "id"} & columns)

    if not path.exists():
        return {}
    rows = list(read_records(path, _HEADINGS, enough, f"the columns {', '.join(HEADER)}"))
    directory = _Directory(learners if rows else ())
    found: Adjustments = {}
    problems = []
    for row in rows:
        try:
            learner = directory.find(row["id"] or row["learner"])
            for name, adjustment in _adjusted(row, course).items():
                if found.setdefault((learner.key, name), adjustment).score != adjustment.score:
                    raise ValueError(f"an earlier row adjusts {name} for {learner}. Delete one.")
        except (UsageError, ValueError) as problem:
            problems.append(f"{row.where}: {problem}")
    if problems:
        raise UsageError("\n".join(problems))
    return found


def _adjusted(row: Record, course: Course) -> dict[str, Adjustment]:
    if not row["reason"]:
        raise ValueError("it has no reason. Write one; the learner will see it.")
    if row["score"].lower() in ("excused", "excuse", "ex"):
        works = course.work if row["exercise"].lower() == "all" else [course.find(row["exercise"])]
        return {work.name: Adjustment(None, row["reason"]) for work in works}
    work = course.find(row["exercise"])
    try:
        return {work.name: Adjustment(read_points(row["score"], work.points), row["reason"])}
    except ValueError as error:
        raise ValueError(f"that is no score for {work.name}. {error} Or write: excused") from error


class _Directory:
    """Finds a learner by the `submission`, `id` or `name` that the gradebook shows."""

    def __init__(self, learners: Sequence[Learner]) -> None:
        self._by_key = {learner.key: [learner] for learner in learners}
        self._by_id: dict[str, list[Learner]] = defaultdict(list)
        self._by_name: dict[str, list[Learner]] = defaultdict(list)
        for learner in learners:
            if learner.id:
                self._by_id[plain_id(learner.id)].append(learner)
            for spelling in spellings(learner.name):
                self._by_name[spelling].append(learner)

    def find(self, typed: str) -> Learner:
        found = (
            self._by_id.get(plain_id(typed))
            or self._by_key.get(typed)
            or self._by_name.get("".join(folded(typed)), [])
        )
        if len(found) > 1:
            choices = " or ".join(learner.id or learner.key for learner in found)
            raise ValueError(f"{len(found)} learners fit {typed!r}. Write {choices} instead.")
        if not found:
            names = [learner.name for (learner,) in self._by_key.values()]
            advice = did_you_mean(typed, names) or " Copy a name or an id from gradebook.csv."
            raise ValueError(f"there is no learner {typed!r}.{advice}")
        return found[0]
