"""Equal answers are marked once: a pile holds everyone who gave one."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from handrail.course.errors import UsageError
from handrail.course.practice import Question
from handrail.grading.folder import GradingFolder
from handrail.grading.learners import Learner
from handrail.grading.marks import Mark, answer_digest


@dataclass(frozen=True)
class Pile:
    digest: str
    text: str
    marks: dict[Learner, Mark]

    @property
    def mark(self) -> Mark:
        """What all its marks agree on."""
        points, comments, ticks = (
            {getattr(mark, part) for mark in self.marks.values()}
            for part in ("points", "comment", "ticked")
        )
        return Mark(
            points.pop() if len(points) == 1 else None,
            comments.pop() if len(comments) == 1 else "",
            ticks.pop() if len(ticks) == 1 else (),
        )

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
class Score:
    """No points takes the mark away."""

    points: float | None
    ticked: Sequence[int] = ()


def piles(folder: GradingFolder, question: str) -> list[Pile]:
    """The largest first. The rest of the order says nothing about whose answer is whose."""
    found: dict[str, Pile] = {}
    for learner, answer in folder.answers(question):
        digest = answer_digest(answer.text)
        pile = found.setdefault(digest, Pile(digest, answer.text, {}))
        pile.marks[learner] = answer.mark or Mark()
    return sorted(found.values(), key=lambda pile: (-len(pile.marks), pile.digest))


def reflowed(answer: str) -> str:
    """Joins the lines that an editor wrapped. Short lines, lists and code keep their breaks."""
    return re.sub(r"(?<=[^\n]{60})\n(?=[^\W\d])", " ", answer)


def by_rubric(question: Question, ticked: Sequence[int]) -> Score:
    earned = sum(item.points for at, item in enumerate(question.rubric) if at in ticked)
    return Score(max(0, min(earned, question.points)), ticked)


def mark_pile(
    folder: GradingFolder, question: str, digest: str, score: Score | None, comment: str | None
) -> Pile:
    """What is None stays, for each learner, as it was."""
    pile = next((each for each in piles(folder, question) if each.digest == digest), None)
    if pile is None:
        raise UsageError("nobody has this answer any more. Load the page again.")
    if score is None and any(mark.flag for mark in pile.marks.values()):
        # Saving the comment would settle what is flagged, without anyone having decided it.
        raise UsageError("this answer needs a new mark. Give one, and the comment is saved too.")
    marks = {}
    for learner, old in pile.marks.items():
        new = score or Score(old.points, old.ticked)
        words = old.comment if comment is None else comment
        answer = folder.mark(
            learner.key, question, new.points, words, ticked=new.ticked, shown=pile.text
        )
        marks[learner] = answer.mark or Mark()
    return Pile(digest, pile.text, marks)
