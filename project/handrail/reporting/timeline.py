"""Lays a story out as a table: a row for each step, and a lane for whoever took it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from handrail.explore import Lane, Step
from handrail.explore.story import steps_to_show

LANE_TITLES = {Lane.CODE: "Code", Lane.STORE: "Stores", Lane.OUTSIDE: "Reviewer and world"}

# A run that never ends is cut off at 2,000 steps. Only this many at each end are shown.
FIRST_STEPS, LAST_STEPS = 20, 40


@dataclass(frozen=True)
class TimelineRow:
    """One step, after `skipped` that are left out. `line` is in the learner's file, or 0."""

    number: int
    step: Step
    skipped: int
    line: int
    state_changed: bool


@dataclass(frozen=True)
class Timeline:
    """A story as a table. Its last row says how the rule broke.

    `lanes` gives each lane's title, and whether any step is in it.
    """

    rows: Sequence[TimelineRow]
    lanes: dict[Lane, tuple[str, bool]]

    @property
    def has_state(self) -> bool:
        return any(row.step.state for row in self.rows)

    @property
    def lines(self) -> set[int]:
        """The lines of the learner's file that took a step."""
        return {row.line for row in self.rows if row.line}

    @property
    def last_line(self) -> int:
        """Where the learner's code last was, which is the place to start looking."""
        return next((row.line for row in reversed(self.rows) if row.line), 0)


def build_timeline(steps: Sequence[Step], path: str) -> Timeline:
    """Lay out a story's steps. `path` is the learner's file, as the steps name it."""
    rows: list[TimelineRow] = []
    for index in steps_to_show(steps, FIRST_STEPS, LAST_STEPS):
        step = steps[index]
        last_number, last_state = (rows[-1].number, rows[-1].step.state) if rows else (0, "")
        skipped, state_changed = index - last_number, step.state != last_state
        rows.append(TimelineRow(index + 1, step, skipped, _line(step, path), state_changed))
    acting = {row.step.lane for row in rows[:-1]}
    return Timeline(rows, {lane: (title, lane in acting) for lane, title in LANE_TITLES.items()})


def _line(step: Step, path: str) -> int:
    raised_at = re.fullmatch(rf"{re.escape(path)}:([0-9]{{1,9}})", step.where)
    return int(raised_at[1]) if raised_at else step.line
