"""Reads what Canvas and Moodle write into the names of the files in a download.

A learner chooses the end of each name, and that may look like a label too.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from handrail.grading.intake.archives import FileNode, NodeKind
from handrail.grading.intake.roster import Roster
from handrail.grading.intake.submission import FileMatcher

# The default group has no number.
_MOODLE = re.compile(
    r"(?P<name>.+?)(?:_(?P<id>[0-9]+))?_assignsubmission_(?:file|onlinetext)(?:_|$)"
)
_CANVAS_ANONYMOUS = re.compile(
    r"(?P<late>LATE_)?anon_(?P<id>[^\W_]+)_(?P<attachment>[0-9]{1,18})_(?=.)"
)
# What follows the name. It only looks ahead, so that it finds each place where that may end.
_CANVAS = re.compile(
    r"(?=(?P<all>_(?P<late>LATE_)?(?P<id>[0-9]+)_"
    r"(?:(?P<attachment>[0-9]{1,18})_(?=.)|(?=(?:text|link)\.html$))))"
)
# Canvas's own numbers are at least this long, and a group's number seldom is.
_USUAL_DIGITS = 3


@dataclass(frozen=True)
class PlatformLabel:
    """What Canvas or Moodle wrote into the name of a file in its download.

    `attachment` grows with each upload. `late` is None where the platform does not say.
    """

    platform: str
    name: str
    id: str
    filename: str
    late: bool | None = None
    attachment: int = 0

    @property
    def key(self) -> str:
        return f"{self.platform}:{self.id or self.name}"


class LabelReader:
    """Reads labels. The roster tells a number in a group's name from a user's id."""

    def __init__(self, matcher: FileMatcher, roster: Roster) -> None:
        self._matcher, self._roster = matcher, roster

    def platform(self, entries: Iterable[FileNode]) -> str | None:
        """The platform that named most of these, if any did."""
        votes = Counter(filter(None, map(self._vote, entries)))
        return votes.most_common(1)[0][0] if votes else None

    def read(self, node: FileNode, platform: str) -> PlatformLabel | None:
        if platform == "moodle":
            found = _MOODLE.match(node.name)
            if found is None:
                return None
            return PlatformLabel(
                platform, found["name"], found["id"] or "", node.name[found.end() :]
            )
        if node.kind is NodeKind.FOLDER:
            return None
        if found := _CANVAS_ANONYMOUS.match(node.name):
            return _canvas_label(f"anon_{found['id']}", found, node.name[found.end() :])
        readings = list(_canvas_readings(node.name))
        # No file name that a learner chooses can outweigh their own name and id at the start.
        for label in readings:
            at = self._roster.with_id(label.id)
            if at in self._roster.named(label.name) | self._roster.in_group(label.name):
                return label
        # Past the first run of numbers, a name is the learner's own.
        first_run = [each for each in readings if _only_adds_numbers(each, readings[0])]
        return max(first_run, key=self._likelihood, default=None)

    def _vote(self, node: FileNode) -> str | None:
        moodle, canvas = self.read(node, "moodle"), self.read(node, "canvas")
        # The platform's label comes first, so it leaves the longer file name.
        if moodle and not (canvas and len(canvas.filename) > len(moodle.filename)):
            return "moodle"
        # Canvas's pattern alone would fit notes_2024_10_a.txt.
        if canvas and (moodle or node.is_zip or self._is_work(node, canvas)):
            return "canvas"
        return None

    def _is_work(self, node: FileNode, label: PlatformLabel) -> bool:
        return self._matcher.work(replace(node, name=label.filename)) is not None

    def _likelihood(self, label: PlatformLabel) -> tuple[int, ...]:
        """Ranks the readings of team_1_1021_900_a.zip, or of ada_1021_900_2_a.zip."""
        digits = min(len(label.id), len(str(label.attachment)), _USUAL_DIGITS)
        exact = self._matcher.exact(label.filename) is not None
        return (
            digits,
            self._roster.with_id(label.id) is not None,
            exact and digits < _USUAL_DIGITS,
        )


def _only_adds_numbers(label: PlatformLabel, first: PlatformLabel) -> bool:
    """Whether a reading differs from the first only by the numbers that it takes into the name."""
    return not label.name.removeprefix(first.name).strip("_0123456789")


def _canvas_readings(name: str) -> Iterator[PlatformLabel]:
    """Each way to split a name into a learner or group, two numbers and a file's name."""
    for found in _CANVAS.finditer(name):
        yield _canvas_label(name[: found.start()] or found["id"], found, name[found.end("all") :])
        if found["late"]:
            return


def _canvas_label(name: str, found: re.Match[str], filename: str) -> PlatformLabel:
    attachment = int(found["attachment"] or 0)
    return PlatformLabel("canvas", name, found["id"], filename, bool(found["late"]), attachment)
