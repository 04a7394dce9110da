"""Marks equal answers together, from a page that may be out of date.

A save says which `Version` of the answer its page showed. Whatever changed since then is kept: two
different marks become a conflict, and two comments are joined.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from handrail.course.errors import UsageError
from handrail.grading.folder import GradingFolder
from handrail.grading.intake.roster import Learner
from handrail.grading.scoring.marks import (
    BROWSER,
    RESTORED,
    TAB,
    GivenPoints,
    Mark,
    answer_digest,
    clean_comment,
    current_entries,
    mark_of,
)
from handrail.grading.store import MarkEntry


@dataclass(frozen=True)
class AnswerGroup:
    """All the learners who gave one answer, with their marks. A marker marks it once."""

    digest: str
    text: str
    marks: dict[Learner, Mark]

    @property
    def mark(self) -> Mark:
        """What all its marks agree on. Its comment has the lines that every comment has."""
        points = {mark.points for mark in self.marks.values()}
        ticks = {mark.ticked for mark in self.marks.values()}
        first, *others = (mark.comment.split("\n") for mark in self.marks.values())
        return Mark(
            points.pop() if len(points) == 1 else None,
            "\n".join(line for line in first if all(line in other for other in others)).strip(),
            ticks.pop() if len(ticks) == 1 else (),
            seen=max(mark.seen for mark in self.marks.values()),
        )

    @property
    def members(self) -> str:
        """A digest that changes when a learner joins or leaves."""
        return answer_digest(" ".join(sorted(learner.key for learner in self.marks)))

    @property
    def own_comments(self) -> dict[str, list[Learner]]:
        """What only some learners' comments say, and whose."""
        shared = self.mark.comment
        found: dict[str, list[Learner]] = {}
        for learner, mark in self.marks.items():
            if own := _without(mark.comment, shared):
                found.setdefault(own, []).append(learner)
        return found

    @property
    def rival_marks(self) -> list[GivenPoints]:
        """The marks to choose between, if they conflict or the learners' marks differ."""
        given = [
            GivenPoints(each.points, each.ticked)
            for mark in self.marks.values()
            for each in mark.rivals or [mark]
            if each.points is not None
        ]
        return list(dict.fromkeys(given)) if self.mark.points is None else []

    @property
    def flag(self) -> str:
        flags = [mark.flag for mark in self.marks.values() if mark.flag]
        if len({mark.points for mark in self.marks.values()}) > 1:
            flags.append("these equal answers do not all have the same mark")
        return "; ".join(dict.fromkeys(flags))

    @property
    def settled(self) -> bool:
        return self.mark.points is not None and not self.flag


@dataclass(frozen=True)
class Version:
    """What one browser tab shows of an answer: its points and its comment, each as of an entry."""

    tab: str
    points: int
    comment: int


@dataclass(frozen=True)
class Change:
    """What a marker changed. None leaves that part alone.

    The comment stands in for the lines that the learners share, or with `only_comment` for all.
    """

    given: GivenPoints | None = None
    comment: str | None = None
    only_comment: bool = False


@dataclass(frozen=True)
class Saved:
    """A group around a save, and which parts someone else had changed without the page knowing."""

    before: AnswerGroup
    after: AnswerGroup
    points_clashed: bool = False
    comment_clashed: bool = False


def answer_groups(folder: GradingFolder, question: str) -> list[AnswerGroup]:
    """The equal answers to a question, largest group first. The order gives no name away."""
    groups: dict[str, AnswerGroup] = {}
    for learner, answer in folder.answers(question):
        digest = answer_digest(answer.text)
        group = groups.setdefault(digest, AnswerGroup(digest, answer.text, {}))
        group.marks[learner] = answer.mark or Mark()
    return sorted(groups.values(), key=lambda group: (-len(group.marks), group.digest))


def mark_group(
    folder: GradingFolder, question: str, group: AnswerGroup, change: Change, shown: Version | None
) -> Saved:
    """Mark everyone who gave one answer. Call it in the transaction that read the group.

    With no version `shown`, the marker is taken to have seen everything.
    """
    if change.given is None and any(mark.flag for mark in group.marks.values()):
        # Saving the comment would settle what is flagged, without anyone having decided it.
        raise UsageError("this answer needs a new mark. Give one, and the comment is saved too.")
    shared = group.mark
    shown = shown or Version("", shared.seen, shared.seen)
    points_clashed = comment_clashed = False
    for learner, now in group.marks.items():
        log = folder.store.marks(learner.submission, question)
        given = change.given or GivenPoints(now.points, now.ticked)
        entry = MarkEntry(BROWSER, now.seen, given.points, now.comment, given.ticked, group.digest)
        if change.comment is not None:
            typed = clean_comment(change.comment)
            kept = "" if change.only_comment else _without(now.comment, shared.comment)
            if now.comment not in (_as_of(log, shown.comment, group).comment, typed):
                kept, comment_clashed = now.comment, True
            entry = replace(entry, comment=_joined([_without(kept, typed), typed]))
        if change.given and _clashes(given, now, _as_of(log, shown.points, group)):
            entry, points_clashed = _as_rival(entry, log, shown), True
        folder.store.add_mark(learner.submission, question, entry)
    return Saved(group, _read_again(folder, question, group), points_clashed, comment_clashed)


def restore_group(folder: GradingFolder, question: str, group: AnswerGroup, number: int) -> Saved:
    """Give each learner the mark, comment and flag that they had as of an entry of the log."""
    for learner, now in group.marks.items():
        log = folder.store.marks(learner.submission, question)
        earlier = current_entries([entry for entry in log if entry.number <= number])
        for entry in earlier or [MarkEntry(BROWSER, 0, None, "", (), group.digest)]:
            # Under its own name, a sheet's entry would look like an edit that the sheet made.
            restored = replace(entry, marker=entry.marker + RESTORED, seen=now.seen)
            folder.store.add_mark(learner.submission, question, restored)
    return Saved(group, _read_again(folder, question, group))


def _as_of(log: Sequence[MarkEntry], number: int, group: AnswerGroup) -> Mark:
    return mark_of([entry for entry in log if entry.number <= number], group.digest)


def _clashes(given: GivenPoints, now: Mark, shown: Mark) -> bool:
    """Whether giving these points would replace a different mark that the page never showed."""
    if now.conflict:
        return now.rivals != shown.rivals
    current = GivenPoints(now.points, now.ticked)
    return now.points is not None and current not in (
        given,
        GivenPoints(shown.points, shown.ticked),
    )


def _as_rival(entry: MarkEntry, log: Sequence[MarkEntry], shown: Version) -> MarkEntry:
    """The entry, changed to replace only what its tab showed or wrote."""
    rival = replace(entry, marker=TAB + shown.tab, seen=shown.points)
    staying = [
        e for e in current_entries(log) if e.number > rival.seen and e.marker != rival.marker
    ]
    return replace(rival, comment=_without(rival.comment, _joined(e.comment for e in staying)))


def _read_again(folder: GradingFolder, question: str, group: AnswerGroup) -> AnswerGroup:
    logs = {learner: folder.store.marks(learner.submission, question) for learner in group.marks}
    marks = {
        learner: replace(mark_of(log, group.digest), unreadable=group.marks[learner].unreadable)
        for learner, log in logs.items()
    }
    return replace(group, marks=marks)


def _without(comment: str, other: str) -> str:
    """The lines of a comment that the other does not have. Empty lines stay."""
    known = set(other.split("\n")) - {""}
    return "\n".join(line for line in comment.split("\n") if line not in known).strip()


def _joined(comments: Iterable[str]) -> str:
    return "\n".join(filter(None, comments))
