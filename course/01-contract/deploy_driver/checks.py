"""Drives a deployment through failed steps, rebuilds, an absent operator, a rival and crashes."""

from collections.abc import Callable

from handrail.engine import Reason, Refused
from handrail.explore import NO_ERROR, Code, Lane, Rule, Sizes, World, near_twins, show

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
KNOWN = ("QUEUED", "BUILT", "WAITING", "APPROVED", *FINAL)
# A message may write a name with repr, so there are none here that repr would escape.
NEWER = [
    *("", "CANARY", "ROLLED_BACK", "CANCELED", "PAUSED", "DONE", "build", "{0} %s", "STAGE_" * 40),
    *(twin for phase in KNOWN for twin in near_twins(phase) if twin.isprintable()),
    *(name for phase in KNOWN for name in (f"{phase}_CANARY", f"CANARY_{phase}")),
]
MOST_READS = 200
ANSWERS = {"yes": True, "the operator says no": False, "the operator is away": None}
RIVALS = {
    "nobody": "",
    "a colleague approves first": "APPROVED",
    "a colleague cancels first": "CANCELLED",
}


class Pipeline:
    def __init__(self, world: World, phase: str = "QUEUED", rebuilds: int = 0) -> None:
        self._world = world
        self._phase = phase
        self._rebuilds = rebuilds
        self._reads = 0
        self._answers: list[bool | None] = []
        self._overtaken = False
        # Each call of drive is given the very same function, as a real caller would do.
        self._ask = self._ask_operator

    def phase(self) -> str:
        self._reads += 1
        self._world.ensure_alive()
        if self._reads > MOST_READS:
            self._world.fail(self._due(), f"your code reads {self._phase} over and over")
        # A new phase appears only when it is read, so code may trust the table where that is sure.
        if self._reads == 1 and self._phase in KNOWN and not self._rebuilds:
            phases = {"": self._phase, "the pipeline has a new phase, FROZEN": "FROZEN"}
            self._phase = self._world.choose("phase", phases)
            self._world.update_state()
        # A phase that is read from a store is equal to a literal, but is not the same object.
        return "".join(self._phase)

    def build(self) -> None:
        self._enter("build", "QUEUED")
        self._leave("build", {"": "BUILT", "the build fails": "FAILED"})

    def test(self) -> None:
        self._enter("test", "BUILT")
        if self._rebuilds:
            self._phase, self._reads = "QUEUED", 0
            self._rebuilds -= 1
            return
        troubles = {"the tests fail": "FAILED", "the tests want a fresh build": "QUEUED"}
        self._leave("test", {"": "WAITING"} | troubles)

    def decide(self, answer: object) -> None:
        world, call = self._world, f"your code calls decide({show(answer)})"
        if self._overtaken and len(self._answers) == 1:
            world.require(ANSWER, answer is self._answers[0], call)
            self._answers.append(None)
            usual = Refused(Reason.WRONG_PHASE, f"the deployment is {self._phase}")
            other = {"the refusal gives another reason": Refused(Reason.STALE_REVISION)}
            refusal = world.vary("refusal", usual, other, faults=1)
            world.note("decide", f"raises Refused: the phase is {self._phase}", Lane.STORE)
            raise refusal
        self._enter("decide", "WAITING")
        world.require(WAITS, self._answers != [None], call)
        world.require(ANSWER, self._answers, f"{call} without asking")
        world.require(ANSWER, answer is self._answers[0], call)
        self._leave("decide", {"": "APPROVED" if answer else "CANCELLED"})

    def release(self) -> None:
        self._enter("release", "APPROVED")
        self._leave("release", {"": "LIVE", "the release fails": "FAILED"})

    def _ask_operator(self) -> bool | None:
        world = self._world
        self._enter("ask", "WAITING")
        world.require(
            WAITS if None in self._answers else ANSWER, not self._answers, "your code asks again"
        )
        answer = world.choose("answer", ANSWERS)
        if answer is not None and (decided := world.choose("rival", RIVALS)):
            self._phase, self._overtaken, self._reads = decided, True, 0
        self._answers.append(answer)
        world.note("ask", f"returns {answer}", Lane.OUTSIDE)
        return answer

    def _enter(self, call: str, phase: str) -> None:
        otherwise = f"your code calls {call}() while the phase is {self._phase}"
        self._world.require(IN_TURN, self._phase == phase, otherwise)

    def _leave(self, call: str, outcomes: dict[str, str]) -> None:
        self._reads = 0
        # A long run of rebuilds has no faults, and is left out of the story.
        if self._rebuilds:
            self._phase = outcomes[""]
            return
        self._phase = self._world.choose(call, outcomes)
        self._world.note(call, f"saves the phase {self._phase}", Lane.STORE)
        self._world.crash_point(f"after {call}")

    def _due(self) -> Rule:
        """The rule that says how this call of drive has to end."""
        if self._phase not in KNOWN:
            return UNKNOWN
        if self._overtaken:
            return OVERTAKEN
        return WAITS if self._answers == [None] else TO_THE_END


def drive_once(world: World, drive: Callable[..., object], pipeline: Pipeline) -> Rule:
    pipeline._answers, pipeline._overtaken, pipeline._reads = [], False, 0
    try:
        got = drive(pipeline, pipeline._ask)
    except Exception as error:
        rule = pipeline._due()
        if rule is UNKNOWN and isinstance(error, ValueError):
            world.require(rule, pipeline._phase in str(error), f"it says only {show(str(error))}")
            return rule
        world.fail_with(NO_ERROR if rule is TO_THE_END else rule, error)
    rule, phase = pipeline._due(), pipeline._phase
    returned = f"your code returned {show(got)}"
    world.require(rule, rule is not UNKNOWN, f"{returned}, and raised nothing")
    ended = phase in FINAL or rule is WAITS
    world.require(rule, ended, f"{returned} with the step for {phase} still to be made")
    world.require(rule, got == phase, f"{returned}, though the phase is {phase}")
    return rule


def scenario(world: World, code: Code) -> None:
    world.repeat_faults()
    phase = world.vary("the phase at the start", "QUEUED", NEWER)
    rebuilds = world.vary("the number of times that the tests want a fresh build", 0, Sizes(1100))
    more = world.vary("deployments", 0, {"one process is to drive two deployments": 1}, faults=1)
    pipelines = [Pipeline(world, phase, rebuilds), *(Pipeline(world) for _ in range(more))]
    world.show_state(lambda: ", ".join(each._phase for each in pipelines))
    world.merge_crashes(lambda: [(each._phase, each._rebuilds) for each in pipelines])

    def process() -> None:
        drive = code.load().drive
        for number, pipeline in enumerate(pipelines):
            if number:
                world.note("", "drive is called for the second deployment", Lane.OUTSIDE)
            while drive_once(world, drive, pipeline) is WAITS:
                world.note("", "later, drive is called again", Lane.OUTSIDE)

    world.until_done(process)
