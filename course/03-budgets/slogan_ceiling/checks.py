"""Plays the writer and the editor, who is pleased early, just in time, too late, or never."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from handrail.explore import NO_ERROR, Code, Lane, Rule, Sequences, Sizes, World, awkward_text, show

SECTION = "Every cycle needs a ceiling"
CEILING = Rule("ceiling", "write must not be called more often than the ceiling allows", SECTION)
CYCLE = Rule("cycle", "each draft is reviewed once, until one passes or none is left", SECTION)
FEEDBACK = Rule("feedback", "write must be given the latest feedback", SECTION)
OUTCOME = Rule("outcome", "the result must say what really happened", SECTION)

RULES = (CEILING, CYCLE, FEEDBACK, OUTCOME)
FAULTS = 0
DEFINES = ("polish",)


CEILINGS = {f"the ceiling is {ceiling}": ceiling for ceiling in (3, 1, 2, 0, 12)}
EDITORS = {f"the editor will accept draft {number}": number for number in (1, 2, 3, 4, 12)}
EDITORS["the editor will accept nothing"] = 0
DRAFTS = Sequences(["Buy", "", "Go"], longest=6, count=30)
NOTES = Sequences(["no", "", "more"], longest=6, count=30)
AWKWARD = awkward_text("Buy it")
# Any text is a draft, and any text is a refusal, however much it sounds like consent.
ODD_TEXTS = ["", " ", "\n", "None", "null", "0", "ok", "OK", "yes", "LGTM", "accepted", "gave_up"]


class Job(NamedTuple):
    """The drafts and notes are used in turn, over and over. With no drafts, each is new."""

    ceiling: int
    accepts: int
    drafts: Sequence[str] = ()
    notes: Sequence[str] = ("shorter", "", "warmer", "warmer")


def pick_job(world: World) -> Job:
    def ending(ceiling: int, **texts: Sequence[str]) -> Job:
        editors = {"the last one is accepted": ceiling, "none is accepted": 0}
        return Job(ceiling, world.case("editor", editors), **texts)

    if drafts := world.vary("the series of drafts", None, DRAFTS):
        return ending(len(drafts), drafts=drafts)
    if notes := world.vary("the series of feedback", None, NOTES):
        return ending(len(notes) + 1, notes=notes)
    text = world.vary("each draft and feedback", None, ODD_TEXTS)
    text = world.vary("each draft and feedback", text, AWKWARD)
    if text is not None:
        return ending(3, drafts=[text], notes=[text])
    if ceiling := world.vary("the ceiling, with a writer who never changes", 0, Sizes(1100)):
        return Job(ceiling, accepts=ceiling, drafts=["Buy it"], notes=["no"])
    if ceiling := world.vary("the ceiling", 0, Sizes(1100)):
        return Job(ceiling, accepts=0, notes=[f"note {number}" for number in range(ceiling)])
    return Job(world.case("ceiling", CEILINGS), world.case("editor", EDITORS))


class Studio:
    """The writer and the editor. They judge each call as it is made."""

    def __init__(self, world: World) -> None:
        self.world = world

    def judge(self, polish: Any, job: Job) -> None:
        self.job, self.written, self.reviewed, self.accepted = job, 0, 0, False
        self.draft: str | None = None
        self.feedback: str | None = None
        with self.world.blame(NO_ERROR):
            got = polish(self.write, self.review, job.ceiling)
        require, returned = self.world.require, f"your code returned {show(got)}"
        require(CYCLE, self.reviewed == self.written, f"{returned} with a draft unreviewed")
        finished = self.accepted or self.written == job.ceiling
        require(CYCLE, finished, f"{returned}, with no draft accepted and an attempt left")
        status = "accepted" if self.accepted else "gave_up"
        wanted = {"status": status, "draft": self.draft, "attempts": self.written}
        require(OUTCOME, got == wanted, f"{returned}, not {show(wanted)}")

    def write(self, feedback: object) -> str:
        require, call = self.world.require, f"your code calls write({show(feedback)})"
        require(CYCLE, not self.accepted, f"{call}, though a draft was accepted")
        require(CEILING, self.written < self.job.ceiling, f"{call}: attempt {self.written + 1}")
        require(CYCLE, self.reviewed == self.written, f"{call} with a draft unreviewed")
        require(FEEDBACK, feedback == self.feedback, f"{call}, not write({show(self.feedback)})")
        drafts = self.job.drafts or [f"slogan {self.written + 1}"]
        self.draft = drafts[self.written % len(drafts)]
        self.written += 1
        self.world.note("write", f"returns {show(self.draft)}", Lane.OUTSIDE)
        return self.draft

    def review(self, draft: object) -> str | None:
        fresh = draft == self.draft and self.reviewed < self.written
        self.world.require(CYCLE, fresh, f"your code reviews {show(draft)}, which is no new draft")
        self.accepted, notes = self.written == self.job.accepts, self.job.notes
        self.feedback = None if self.accepted else notes[self.reviewed % len(notes)]
        self.reviewed += 1
        self.world.note("review", f"returns {show(self.feedback)}", Lane.OUTSIDE)
        return self.feedback


def scenario(world: World, code: Code) -> None:
    studio, polish = Studio(world), code.load().polish
    studio.judge(polish, pick_job(world))
    for job in (Job(3, accepts=2), Job(0, accepts=0)):
        world.note("", f"the same process calls polish again, with a ceiling of {job.ceiling}")
        studio.judge(polish, job)
