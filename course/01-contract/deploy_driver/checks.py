"""Drives a deployment through failed steps, rebuilds, an absent operator, a rival and crashes."""

from handrail.engine import Reason, Refused
from handrail.explore import NO_ERROR, Code, Lane, Rule, World

SECTION = "The driver loop"
IN_TURN = Rule("in-turn", "each call must be made in its own phase", SECTION)
TO_THE_END = Rule("to-the-end", "drive must reach a final phase, and return it", SECTION)
ANSWER = Rule("their-answer", "the operator is asked once, and their answer is used", SECTION)
WAITS = Rule("waits", "with no answer, drive must decide nothing and return WAITING", SECTION)
OVERTAKEN = Rule("overtaken", "drive must carry on from a colleague's decision", SECTION)
UNKNOWN = Rule("unknown-phase", "an unknown phase must raise a ValueError that names it", SECTION)

RULES = (IN_TURN, TO_THE_END, ANSWER, WAITS, OVERTAKEN, UNKNOWN)
FAULTS = 3
DEFINES = ("drive",)

FINAL = ("LIVE", "FAILED", "CANCELLED")
NEWER = ("FROZEN", "CANARY")
MANY_REBUILDS = 60
MOST_READS = 200
ANSWERS = {"yes": True, "the operator says no": False, "the operator is away": None}
RIVALS = {
    "nobody": "",
    "a colleague approves first": "APPROVED",
    "a colleague cancels first": "CANCELLED",
}


class Pipeline:
    def __init__(self, world: World) -> None:
        self._world = world
        self._phase = "QUEUED"
        self._rebuilds = self._reads = 0
        self._answers: list[bool | None] = []
        self._overtaken = False

    def phase(self) -> str:
        self._reads += 1
        self._world.ensure_alive()
        if self._reads > MOST_READS:
            self._world.fail(self._due(), f"your code reads {self._phase} over and over")
        return self._phase

    def build(self) -> None:
        self._enter("build", "QUEUED")
        self._leave("build", {"": "BUILT", "the build fails": "FAILED"})

    def test(self) -> None:
        self._enter("test", "BUILT")
        self._rebuilds = max(self._rebuilds - 1, 0)
        self._leave(
            "test",
            {
                "": "QUEUED" if self._rebuilds else "WAITING",
                "the tests fail": "FAILED",
                "the tests want a fresh build": "QUEUED",
                "the pipeline has a new phase, FROZEN": "FROZEN",
            },
        )

    def decide(self, answer: object) -> None:
        world, call = self._world, f"your code calls decide({answer!r:.40})"
        if self._overtaken and self._answers == [answer]:
            self._answers.append(None)
            world.note("decide", f"raises Refused: the phase is {self._phase}", Lane.STORE)
            raise Refused(Reason.WRONG_PHASE, f"the deployment is {self._phase}")
        self._enter("decide", "WAITING")
        world.require(WAITS, self._answers != [None], call)
        world.require(ANSWER, self._answers, f"{call} without asking")
        world.require(ANSWER, answer is self._answers[0], call)
        self._leave("decide", {"": "APPROVED" if answer else "CANCELLED"})

    def release(self) -> None:
        self._enter("release", "APPROVED")
        outcomes = {"": "LIVE", "the release fails": "FAILED"}
        self._leave("release", outcomes | {"the pipeline has a new phase, CANARY": "CANARY"})

    def _ask(self) -> bool | None:
        world = self._world
        self._enter("ask", "WAITING")
        world.require(
            WAITS if None in self._answers else ANSWER, not self._answers, "your code asks again"
        )
        answer = world.choose("answer", ANSWERS)
        if answer is not None and (decided := world.choose("rival", RIVALS)):
            self._phase, self._overtaken = decided, True
        self._answers.append(answer)
        world.note("ask", f"returns {answer}", Lane.OUTSIDE)
        return answer

    def _enter(self, call: str, phase: str) -> None:
        otherwise = f"your code calls {call}() while the phase is {self._phase}"
        self._world.require(IN_TURN, self._phase == phase, otherwise)

    def _leave(self, call: str, outcomes: dict[str, str]) -> None:
        # No faults during the long run of rebuilds: they would multiply and show nothing new.
        calm = self._rebuilds > 0
        self._phase = outcomes[""] if calm else self._world.choose(call, outcomes)
        self._reads = 0
        self._world.note(call, f"saves the phase {self._phase}", Lane.STORE)
        if not calm:
            self._world.crash_point(f"after {call}")

    def _due(self) -> Rule:
        """The rule that says how this call of drive has to end."""
        if self._phase in NEWER:
            return UNKNOWN
        if self._overtaken:
            return OVERTAKEN
        return WAITS if self._answers == [None] else TO_THE_END


def drive_once(world: World, code: Code, pipeline: Pipeline) -> Rule:
    pipeline._answers, pipeline._overtaken, pipeline._reads = [], False, 0
    try:
        got = code.load().drive(pipeline, pipeline._ask)
    except Exception as error:
        rule = pipeline._due()
        if rule is UNKNOWN and isinstance(error, ValueError):
            world.require(rule, pipeline._phase in str(error), f"it says only {str(error)!r:.120}")
            return rule
        world.fail_with(NO_ERROR if rule is TO_THE_END else rule, error)
    rule, phase = pipeline._due(), pipeline._phase
    returned = f"your code returned {got!r:.80}"
    world.require(rule, rule is not UNKNOWN, f"{returned}, and raised nothing")
    ended = phase in FINAL or rule is WAITS
    world.require(rule, ended, f"{returned} with the step for {phase} still to be made")
    world.require(rule, got == phase, f"{returned}, though the phase is {phase}")
    return rule


def scenario(world: World, code: Code) -> None:
    pipeline = Pipeline(world)
    world.show_state(lambda: pipeline._phase)
    days = {"": 0, f"the tests will pass only on build number {MANY_REBUILDS}": MANY_REBUILDS}
    pipeline._rebuilds = world.choose("day", days)
    while world.until_done(lambda: drive_once(world, code, pipeline)) is WAITS:
        world.note("", "later, drive is called again", Lane.OUTSIDE)
