"""Tries each ceiling with an editor who is pleased early, just in time, too late, or never."""

from handrail.explore import NO_ERROR, Code, Lane, Rule, World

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
WRITERS = {
    "each draft will be new": "slogan {}",
    "every draft will be the same": "Buy it",
    "every draft will be empty": "",
}
NOTES = ("shorter", "", "warmer", "warmer")


class Studio:
    def __init__(self, world: World) -> None:
        self.world = world
        self.ceiling = world.case("ceiling", CEILINGS)
        self.good = world.case("editor", EDITORS)
        self.wording = world.case("writer", WRITERS)
        self.written = self.reviewed = 0
        self.draft: str | None = None
        self.feedback: str | None = None
        self.accepted = False

    def write(self, feedback: object) -> str:
        world, call = self.world, f"your code calls write({feedback!r:.60})"
        world.require(CYCLE, not self.accepted, f"{call}, though a draft was accepted")
        world.require(CEILING, self.written < self.ceiling, f"{call}: attempt {self.written + 1}")
        world.require(CYCLE, self.reviewed == self.written, f"{call} with a draft unreviewed")
        world.require(FEEDBACK, feedback == self.feedback, f"{call}, not write({self.feedback!r})")
        self.written += 1
        self.draft = self.wording.format(self.written)
        world.note("write", f"returns {self.draft!r}", Lane.OUTSIDE)
        return self.draft

    def review(self, draft: object) -> str | None:
        fresh = draft == self.draft and self.reviewed < self.written
        self.world.require(CYCLE, fresh, f"your code reviews {draft!r:.60}, which is no new draft")
        self.accepted = self.written == self.good
        self.feedback = None if self.accepted else NOTES[self.reviewed % len(NOTES)]
        self.reviewed += 1
        self.world.note("review", f"returns {self.feedback!r}", Lane.OUTSIDE)
        return self.feedback


def scenario(world: World, code: Code) -> None:
    studio, polish = Studio(world), code.load().polish
    with world.blame(NO_ERROR):
        got = polish(studio.write, studio.review, studio.ceiling)
    returned = f"your code returned {got!r:.120}"
    world.require(CYCLE, studio.reviewed == studio.written, f"{returned} with a draft unreviewed")
    finished = studio.accepted or studio.written == studio.ceiling
    world.require(CYCLE, finished, f"{returned}, with no draft accepted and an attempt left")
    status = "accepted" if studio.accepted else "gave_up"
    wanted = {"status": status, "draft": studio.draft, "attempts": studio.written}
    world.require(OUTCOME, got == wanted, f"{returned}, not {wanted}")
