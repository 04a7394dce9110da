"""Lays a story out as a table: a row for each step, and a lane for whoever took it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from handrail.explore import Lane, Step

LANES = {Lane.CODE: "Code", Lane.STORE: "Stores", Lane.OUTSIDE: "Reviewer and world"}

# A run that never ends has 2,000 steps, and its two ends tell the story.
FIRST, LAST = 20, 40


@dataclass(frozen=True)
class Row:
    """`skipped` steps are left out before it. `line` is of the learner's file, or 0."""

    number: int
    step: Step
    skipped: int
    line: int
    state_changed: bool


@dataclass(frozen=True)
class Timeline:
    """The last row says how the rule broke. `lanes` has each one's title, and whether it acts."""

    rows: Sequence[Row]
    lanes: dict[Lane, tuple[str, bool]]

    @property
    def has_state(self) -> bool:
        return any(row.step.state for row in self.rows)

    @property
    def lines(self) -> set[int]:
        return {row.line for row in self.rows if row.line}

    @property
    def last_line(self) -> int:
        """Where the learner's code last was, which is the place to start looking."""
        return next((row.line for row in reversed(self.rows) if row.line), 0)


def draw(steps: Sequence[Step], path: str) -> Timeline:
    """`path` is the learner's file, as the steps name it."""
    rows: list[Row] = []
    for index, step in enumerate(steps):
        if step.fault or index < FIRST or index >= len(steps) - LAST:
            number, state = (rows[-1].number, rows[-1].step.state) if rows else (0, "")
            rows.append(
                Row(index + 1, step, index - number, _line(step, path), step.state != state)
            )
    acting = {row.step.lane for row in rows[:-1]}
    return Timeline(rows, {lane: (title, lane in acting) for lane, title in LANES.items()})


def _line(step: Step, path: str) -> int:
    raised_at = re.fullmatch(rf"{re.escape(path)}:([0-9]{{1,9}})", step.where)
    return int(raised_at[1]) if raised_at else step.line
