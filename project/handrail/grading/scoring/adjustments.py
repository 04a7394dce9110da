"""Reads adjustments.csv, where the instructor overrides a score or excuses some work."""

import json
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from handrail.course.catalogue import Course
from handrail.course.errors import UsageError, did_you_mean
from handrail.course.workspace import fingerprint
from handrail.grading.intake.names import Likeness, likeness, name_spellings, normal_id
from handrail.grading.intake.roster import Learner
from handrail.grading.spreadsheets import CsvRow, folded_words, read_points, read_rows
from handrail.grading.store import GradingStore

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
    """A score that the instructor set. None excuses the work from the total and its maximum.

    `who` is the learner as the row names them. `outdated` says that the work has changed since.
    """

    score: float | None
    reason: str
    who: str = ""
    outdated: bool = False


Adjustments = dict[tuple[str, str], Adjustment]


def read_adjustments(
    path: Path,
    course: Course,
    learners: Sequence[Learner],
    former: Sequence[Learner] = (),
    strict: bool = True,
) -> Adjustments:
    """The adjustments by learner's key and work's name. Raises UsageError for any bad row.

    A row for one of the `former` learners is passed over, so it is still there if they come back.
    So is a bad row, unless `strict`.
    """

    def enough(columns: set[str]) -> bool:
        return {"exercise", "score"} <= columns and bool({"learner", "id"} & columns)

    if not path.exists():
        return {}
    rows = list(read_rows(path, _HEADINGS, enough, f"the columns {', '.join(HEADER)}"))
    index = LearnerIndex(learners if rows else ())
    gone = LearnerIndex(former if rows else ())
    found: Adjustments = {}
    problems = []
    for row in rows:
        typed = row["id"] or row["learner"]
        if gone.fits(typed) and not index.fits(typed):
            continue
        try:
            learner = index.find_row(row)
            for name, adjustment in _read_row(row, course).items():
                if found.setdefault((learner.key, name), adjustment).score != adjustment.score:
                    raise ValueError(f"an earlier row adjusts {name} for {learner}. Delete one.")
        except (UsageError, ValueError) as problem:
            problems.append(f"{row.where}: {problem}")
    if problems and strict:
        raise UsageError("\n".join(problems))
    return found


def has_rows(path: Path) -> bool:
    """Whether there may be any adjustment. It spares reading the course and the class."""
    return path.exists() and len(path.read_bytes().strip().splitlines()) > 1


def remember_adjusted_files(
    store: GradingStore, adjustments: Adjustments, learners: Mapping[str, Learner]
) -> None:
    """Record which files each new adjustment is about. Call it before those can be replaced."""
    now = {
        _identity(work, each): _digests(store, learners[key], work)
        for (key, work), each in adjustments.items()
        if each.score is not None
    }
    before = store.setting("adjusted", {})
    store.remember("adjusted", {name: before.get(name, digests) for name, digests in now.items()})


def with_outdated(
    store: GradingStore, adjustments: Adjustments, learners: Mapping[str, Learner]
) -> Adjustments:
    """The adjustments, each marked if its learner has sent other files since it was recorded."""
    recorded = store.setting("adjusted", {})
    marked = {}
    for (key, work), each in adjustments.items():
        now = _digests(store, learners[key], work)
        outdated = bool(now) and recorded.get(_identity(work, each), now) != now
        marked[key, work] = replace(each, outdated=outdated)
    return marked


def _identity(work: str, adjustment: Adjustment) -> str:
    """A row by what it says. A learner's key would change when they first send something."""
    return json.dumps([adjustment.who, work, adjustment.score, adjustment.reason])


def _digests(store: GradingStore, learner: Learner, work: str) -> list[str]:
    files = store.files(learner.submission).get(work, [])
    return sorted({fingerprint(store.content(file.digest)) for file in files})


def _read_row(row: CsvRow, course: Course) -> dict[str, Adjustment]:
    if not row["reason"]:
        raise ValueError("it has no reason. Write one; the learner will see it.")
    if row["score"].lower() in ("excused", "excuse", "ex"):
        works = course.work if row["exercise"].lower() == "all" else [course.find(row["exercise"])]
        return {work.name: Adjustment(None, row["reason"]) for work in works}
    work = course.find(row["exercise"])
    try:
        points = read_points(row["score"], work.points)
        return {work.name: Adjustment(points, row["reason"], row["id"] or row["learner"])}
    except ValueError as error:
        raise ValueError(f"that is no score for {work.name}. {error} Or write: excused") from error


class LearnerIndex:
    """Finds a learner by the `submission`, `id` or `name` that the gradebook shows."""

    def __init__(self, learners: Sequence[Learner]) -> None:
        self._by_key = {learner.key: [learner] for learner in learners}
        self._by_id: dict[str, list[Learner]] = defaultdict(list)
        self._by_name: dict[str, list[Learner]] = defaultdict(list)
        for learner in learners:
            if learner.id:
                self._by_id[normal_id(learner.id)].append(learner)
            for spelling in name_spellings(learner.name):
                self._by_name[spelling].append(learner)

    def fits(self, typed: str) -> list[Learner]:
        return (
            self._by_id.get(normal_id(typed))
            or self._by_key.get(typed)
            or self._by_name.get("".join(folded_words(typed)), [])
        )

    def find_row(self, row: CsvRow) -> Learner:
        typed, name = row["id"] or row["learner"], row["learner"]
        # An unowned submission's score goes nowhere, so its name means the roster's row.
        owners = [learner for learner in self.fits(typed) if not learner.unowned]
        learner = owners[0] if len(owners) == 1 else self.find(typed)
        if row["id"] and name and name != learner.submission:
            named = self.fits(name)
            unlike = named or likeness(name, learner.name) is Likeness.DIFFERENT
            if unlike and learner not in named:
                raise ValueError(f"the id {row['id']} is {learner.name}'s, not {name}'s. Mend one.")
        return learner

    def find(self, typed: str) -> Learner:
        found = self.fits(typed)
        if len(found) > 1:
            choices = " or ".join(learner.id or learner.key for learner in found)
            raise ValueError(f"{len(found)} learners fit {typed!r}. Write {choices} instead.")
        if not found:
            names = [learner.name for (learner,) in self._by_key.values()]
            advice = did_you_mean(typed, names) or " Copy a name or an id from gradebook.csv."
            raise ValueError(f"there is no learner {typed!r}.{advice}")
        return found[0]
