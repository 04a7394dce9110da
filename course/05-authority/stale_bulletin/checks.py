"""One review with other people's calls let in at every gap; then many histories of calls."""

from collections.abc import Callable, Iterable
from itertools import product
from typing import Any

from handrail.explore import Code, Lane, Rule, Sequences, World, awkward_texts, show, twin_pairs

SECTION = "When the draft changes"
REVISIONS = Rule("revisions", "every edit must make the next revision", SECTION)
STALE = Rule("stale", "a decision about another revision must be refused", SECTION, weight=2)
FIRST_STANDS = Rule("first-stands", "the first decision on a revision must stand", SECTION)
APPROVED_TEXT = Rule("approved-text", "the approved revision, and no other, is sent", SECTION, 2)
CLOSED = Rule("closed", "a bulletin that has been sent must stay as it is", SECTION)

RULES = (REVISIONS, STALE, FIRST_STANDS, APPROVED_TEXT, CLOSED)
FAULTS = 2
DEFINES = ("Bulletin",)

FIRST, SECOND = "School opens on Monday.", "School is closed for good."
LAST_CALLS_TOLD = 12


class School:
    """Makes each call, and knows from the calls so far what must come of it.

    With `aloud` off, the calls are told only if one of them breaks a rule.
    """

    def __init__(self, world: World, make: Callable[..., Any], text: str, *, aloud: bool) -> None:
        self.world, self.make, self.aloud = world, make, aloud
        self.revision, self.text = 1, text
        self.verdict: bool | None = None
        self.due: list[str] = []
        self.mailed: list[object] = []
        self.untold: list[tuple[str, tuple[object, ...]]] = [("Bulletin", (text,))]
        self.bulletin = make(text, self.send)

    def send(self, text: object) -> None:
        self.mailed.append(text)
        if self.aloud or self.mailed != self.due:
            self.tell()
            self.world.note("mail", f"sends {show(text)} to the parents", Lane.OUTSIDE)
        if self.mailed == self.due:
            return
        self.world.require(CLOSED, len(self.mailed) == 1, "the parents have had a bulletin already")
        state = {None: "undecided", False: "rejected", True: "approved, but publish was not called"}
        why = f"approved as {show(self.text)}" if self.due else state[self.verdict]
        self.world.fail(APPROVED_TEXT, f"revision {self.revision} is {why}")

    def request(self) -> None:
        self.call(CLOSED if self.due else REVISIONS, "request", (), (self.revision, self.text))

    def edit(self, text: str) -> None:
        if not self.due:
            self.revision, self.text, self.verdict = self.revision + 1, text, None
        self.call(CLOSED if self.due else REVISIONS, "edit", (text,), not self.due)

    def decide(self, revision: int, approve: bool) -> None:
        if revision != self.revision:
            self.call(STALE, "decide", (revision, approve), False)
            return
        if self.verdict is None:
            self.verdict = approve
        self.call(FIRST_STANDS, "decide", (revision, approve), self.verdict == approve)

    def publish(self) -> None:
        rule = CLOSED if self.due else APPROVED_TEXT
        if self.verdict:
            self.due = [self.text]
        self.call(rule, "publish", (), bool(self.due))
        if self.mailed != self.due:
            self.tell()
            self.world.fail(APPROVED_TEXT, "nothing was sent")

    def send_another(self) -> None:
        self.tell()
        other = School(self.world, self.make, self.text, aloud=True)
        other.decide(1, True)
        other.publish()
        self.world.note("", "the calls from here on go to the first bulletin")

    def finish(self) -> None:
        """End with the calls that show whatever the earlier ones have changed."""
        self.request()
        self.publish()
        self.decide(self.revision, True)
        self.publish()

    def call(self, rule: Rule, method: str, arguments: tuple[object, ...], wanted: object) -> None:
        self.untold.append((method, arguments))
        if self.aloud:
            self.tell()
        try:
            answer = getattr(self.bulletin, method)(*arguments)
        except Exception as error:
            self.tell()
            self.world.fail_with(rule, error)
        right = tuple(answer) == wanted if isinstance(answer, tuple | list) else answer is wanted
        if self.aloud or not right:
            self.tell()
            told = f"it returned {show(answer)}, not {show(wanted)}"
            self.world.require(rule, right, f"{told}. This is revision {self.revision}")

    def tell(self) -> None:
        if (earlier := len(self.untold) - LAST_CALLS_TOLD) > 0:
            self.world.note("", f"{earlier} calls go well")
        for method, arguments in self.untold[-LAST_CALLS_TOLD:]:
            self.world.note("", f"{method}({', '.join(map(show, arguments))})")
        self.untold.clear()


Action = Callable[[School], None]
ACTIONS: dict[str, Action] = {
    "edit": lambda school: school.edit(SECOND),
    "approve": lambda school: school.decide(school.revision, True),
    "reject": lambda school: school.decide(school.revision, False),
    "publish": School.publish,
    "restore": lambda school: school.edit(FIRST),
    "approve last": lambda school: school.decide(school.revision - 1, True),
    "reject last": lambda school: school.decide(school.revision - 1, False),
    "approve next": lambda school: school.decide(school.revision + 1, True),
    "reject next": lambda school: school.decide(school.revision + 1, False),
    "request": School.request,
    "erase": lambda school: school.edit(""),
    "approve first": lambda school: school.decide(1, True),
    "approve -1": lambda school: school.decide(-1, True),
    "send another": School.send_another,
}
OTHERS = {
    "": None,
    "someone edits the text": "edit",
    "a deputy approves": "approve",
    "a deputy rejects": "reject",
    "another bulletin is made": "send another",
}
STATES = [[], ["approve"], ["reject"], ["approve", "publish"]]


def follow(school: School, history: Iterable[str]) -> None:
    for action in history:
        ACTIONS[action](school)
    school.finish()


def try_short_histories(start: Callable[[str], School]) -> None:
    """Any two actions in each state, with and without an earlier revision in some state."""
    for earlier in ([], ["approve", "edit"], ["reject", "edit"]):
        for state, *actions in product(STATES, list(ACTIONS)[:-1], list(ACTIONS)[:5]):
            follow(start(FIRST), [*earlier, *state, *actions])


def try_texts(start: Callable[[str], School]) -> None:
    for text in ("", " ", *awkward_texts(FIRST), FIRST * 5000):
        start(text).finish()
    for one, other in [(FIRST, ""), ("", FIRST), (FIRST, FIRST * 5000), *twin_pairs(FIRST)]:
        school = start(one)
        school.decide(1, True)
        school.edit(other)
        school.finish()


def try_repeats(start: Callable[[str], School]) -> None:
    actions = ["approve", "reject", "publish", "reject last", "request"]
    for state, action in product(STATES, actions):
        follow(start(FIRST), [*state, *[action] * 110])
    for cycle in (["reject", "restore"], ["approve", "edit"], ["approve", "publish"]):
        follow(start(FIRST), cycle * 260)
    follow(start(FIRST), ["edit", "approve first"] * 1100)


MANY_BULLETINS = {
    "many bulletins are made, and this is one of them": try_short_histories,
    "bulletins with unusual texts are made, and this is one of them": try_texts,
    "the same calls come over and over": try_repeats,
}


def scenario(world: World, code: Code) -> None:
    make = code.load().Bulletin
    if try_many := world.vary("the bulletins", None, MANY_BULLETINS):
        try_many(lambda text: School(world, make, text, aloud=False))
        return
    school = School(world, make, FIRST, aloud=True)
    if history := world.vary("the history", None, Sequences(list(ACTIONS), longest=14, count=60)):
        follow(school, history)
        return

    def let_others_in() -> None:
        while other := world.choose("others", OTHERS):
            ACTIONS[other](school)

    school.request()
    let_others_in()
    school.decide(1, True)
    let_others_in()
    school.publish()
    let_others_in()
    school.finish()
