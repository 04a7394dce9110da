"""Finds each learner's row in a platform's file, and decides what goes into its cell."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from handrail.grading.intake.claims import is_anonymous
from handrail.grading.intake.names import Likeness, NameIndex, joined, likeness, normal_id
from handrail.grading.intake.roster import Learner
from handrail.grading.scoring.results import Total
from handrail.grading.spreadsheets import to_cell

NUMBER = re.compile(r"[0-9]+([.,][0-9]+)?")


@dataclass(frozen=True)
class PlatformRow:
    """Who a row of the platform's file is. `blind_name` is Moodle's, like Participant 12."""

    id: str
    name: str
    blind_name: str = ""

    def __str__(self) -> str:
        return f"{self.name} ({self.id})" if self.id else self.name


@dataclass(frozen=True)
class ScoreFormat:
    """How a column takes its scores: their maximum, their decimal mark and its word for excused."""

    out_of: float
    comma: bool
    excused: str


@dataclass(frozen=True)
class CellChange:
    who: str
    before: str
    after: str


@dataclass
class PlatformScores:
    """Each learner's total out of `most`, to fill in.

    `notices` collects what did not fit, and `changes` every cell that was given a new value.
    """

    totals: dict[Learner, Total]
    most: int
    notices: list[str] = field(default_factory=list)
    changes: list[CellChange] = field(default_factory=list)

    def place(self, rows: Sequence[PlatformRow], platform: str) -> list[Learner | None]:
        """Find the learner for each row, or None.

        A learner with an id is matched by that, unless the file has none of the class's ids.
        """
        by_id = defaultdict(set)
        for at, row in enumerate(rows):
            by_id[normal_id(row.id)].add(at)
        by_name = NameIndex([row.name] for row in rows)
        owned = self.owned()
        same_ids = any(each.id and normal_id(each.id) in by_id for each in owned)
        claims = defaultdict(list)
        for learner in owned:
            named = by_name.find(learner.name)
            fits = by_id[normal_id(learner.id)] if learner.id and same_ids else set(named)
            if len(fits) != 1:
                self.notices.append(f"{learner} fits no one row. Enter it by hand.")
            elif fits <= named or self._may_be(learner, rows[min(fits)], bool(named), platform):
                claims[min(fits)].append(learner)
        placed: list[Learner | None] = [None] * len(rows)
        for at, learners in claims.items():
            matched_by_id = [each for each in learners if each.id and same_ids and each.submitted]
            surest = matched_by_id or learners
            if len(surest) == 1:
                placed[at] = surest[0]
                learners.remove(surest[0])
            self.notices += [f"{each} fits no one row. Enter it by hand." for each in learners]
        if unplaced := placed.count(None):
            self.notices.append(
                f"No learner here fits {unplaced} of the file's rows, which stay as they were. "
                "To give 0 to those who sent nothing, grade with --roster."
            )
        return placed

    def owned(self) -> list[Learner]:
        """The learners whose work is surely theirs. The others get a notice."""
        unowned = {each for each in self.totals if each.unowned or is_anonymous(each.name, each.id)}
        self.notices += [
            f"{each} is left out: it is not settled whose work that is. Grade with --roster, and "
            "see its note in gradebook.csv."
            for each in self.totals
            if each in unowned
        ]
        return [each for each in self.totals if each not in unowned]

    def _may_be(
        self, learner: Learner, row: PlatformRow, names_another: bool, platform: str
    ) -> bool:
        """Whether a row that has a learner's id is theirs, though its name is spelled otherwise."""
        blind = (_without_digits(row.blind_name), "participant")
        if row.blind_name and _without_digits(learner.name) in blind:
            return True
        like = likeness(learner.name, row.name)
        if like is Likeness.SAME and not names_another:
            return True
        # Canvas names a group's work after the group, but gives it a member's id.
        own_id = platform == "canvas" and learner.key == f"canvas:{learner.id}"
        if not names_another and (own_id or like is Likeness.PARTLY):
            self.notices.append(f"{learner} was matched by id with {row}. Check that it is theirs.")
            return True
        self.notices.append(
            f"{learner} is left out, because the file gives that id to {row.name}. Grade again "
            "with this file as --roster."
        )
        return False

    def note_scaling(self, out_of: float) -> None:
        if out_of != self.most:
            self.notices.append(f"Scores were scaled from {self.most} points to {out_of:g}.")

    def fill(self, learner: Learner, before: str, style: ScoreFormat) -> str:
        """What a cell is to hold. One that holds something gives way only to a judged score."""
        total = self.totals[learner]
        after, held = _cell(total, style), before.strip()
        if held == after or (NUMBER.fullmatch(held) and after == _respelled(held, style)):
            return before
        if held in ("", "-") and not after:
            return before
        if held not in ("", "-") and not (after and total.judged):
            why = "they sent nothing to judge" if after else f"their score is {_state(total)}"
            self.notices.append(f"{learner} keeps {held}, because {why}.")
            return before
        self.changes.append(CellChange(str(learner), held, after))
        return after


def _cell(total: Total, style: ScoreFormat) -> str:
    """A total, scaled, or blank until it is final.

    Someone who is excused from a part gets their share of the rest.
    """
    if total.score is None:
        return ""
    if not total.max_score:
        return style.excused
    return _spelled(total.score / total.max_score * style.out_of, style)


def _state(total: Total) -> str:
    return total.cell if total.score is None else "excused"


def _spelled(points: float, style: ScoreFormat) -> str:
    return to_cell(points).replace(".", "," if style.comma else ".")


def _respelled(cell: str, style: ScoreFormat) -> str:
    return _spelled(read_number(cell), style)


def read_number(cell: str) -> float:
    return float(cell.replace(",", "."))


def _without_digits(name: str) -> str:
    return re.sub("[0-9]", "", joined(name))
