"""One review from start to end, with other people's calls let in at every gap."""

import reprlib
from collections.abc import Callable
from typing import Any

from handrail.explore import Code, Lane, Rule, World

SECTION = "When the draft changes"
REVISIONS = Rule("revisions", "every edit must make the next revision", SECTION)
STALE = Rule("stale", "a decision about another revision must be refused", SECTION, weight=2)
FIRST_STANDS = Rule("first-stands", "the first decision on a revision must stand", SECTION)
APPROVED_TEXT = Rule("approved-text", "the approved revision, and no other, is sent", SECTION, 2)
CLOSED = Rule("closed", "a bulletin that has been sent must stay as it is", SECTION)

RULES = (REVISIONS, STALE, FIRST_STANDS, APPROVED_TEXT, CLOSED)
FAULTS = 2
DEFINES = ("Bulletin",)

FIRST, SECOND = "School opens on Monday.", "School is closed for good.\n"


class School:
    """Makes each call, and knows from the calls so far what must come of it."""

    def __init__(self, world: World, make: Callable[..., Any]) -> None:
        self.world = world
        self.texts = [FIRST]
        self.verdicts: dict[int, bool] = {}
        self.due: list[str] = []
        self.mailed: list[object] = []
        self.bulletin = make(FIRST, self.send)

    @property
    def revision(self) -> int:
        return len(self.texts)

    def send(self, text: object) -> None:
        self.world.note("mail", f"sends {reprlib.repr(text)} to the parents", Lane.OUTSIDE)
        self.mailed.append(text)
        again = bool(self.due) and len(self.mailed) > 1
        self.world.require(CLOSED, not again, "the parents have had a bulletin already")
        state = "approved, but publish was not called for this text"
        if not self.verdicts.get(self.revision):
            state = "rejected" if self.revision in self.verdicts else "undecided"
        self.world.require(
            APPROVED_TEXT, self.mailed == self.due, f"revision {self.revision} is {state}"
        )

    def edit(self, text: str) -> None:
        if not self.due:
            self.texts.append(text)
        self.call(CLOSED if self.due else REVISIONS, "edit", (text,), not self.due)

    def decide(self, revision: int, approve: bool) -> None:
        if revision == self.revision:
            stands = self.verdicts.setdefault(revision, approve) == approve
            self.call(FIRST_STANDS, "decide", (revision, approve), stands)
        else:
            self.call(STALE, "decide", (revision, approve), False)

    def publish(self) -> None:
        rule = CLOSED if self.due else APPROVED_TEXT
        if self.verdicts.get(self.revision):
            self.due = self.texts[-1:]
        self.call(rule, "publish", (), bool(self.due))

    def call(self, rule: Rule, method: str, arguments: tuple[object, ...], wanted: bool) -> None:
        world = self.world
        world.note("", f"{method}({', '.join(map(repr, arguments))})")
        with world.blame(rule):
            answer = getattr(self.bulletin, method)(*arguments)
            shown = self.bulletin.request()
        told = f"it returned {reprlib.repr(answer)}, not {wanted}. This is revision {self.revision}"
        world.require(rule, answer is wanted, told)
        world.require(APPROVED_TEXT, self.mailed == self.due, "nothing was sent")
        current = (self.revision, self.texts[-1])
        same = isinstance(shown, tuple | list) and tuple(shown) == current
        told = f"request() now returns {reprlib.repr(shown)}, not {current}"
        world.require(CLOSED if self.due else REVISIONS, same, told)

    def let_others_in(self) -> None:
        others: dict[str, Callable[[], None] | None] = {
            "": None,
            "someone edits the text": lambda: self.edit(SECOND),
            "someone saves the first text again": lambda: self.edit(FIRST),
            "someone deletes all the text": lambda: self.edit(""),
            "a deputy approves": lambda: self.decide(self.revision, True),
            "a deputy rejects": lambda: self.decide(self.revision, False),
            "an old rejection arrives": lambda: self.decide(self.revision - 1, False),
            "someone approves the next revision": lambda: self.decide(self.revision + 1, True),
            "someone presses publish": self.publish,
        }
        while other := self.world.choose("others", others):
            other()


def scenario(world: World, code: Code) -> None:
    approve = world.case(
        "head",
        {
            f"the head teacher reads revision 1, {FIRST!r}, and will approve it": True,
            f"the head teacher reads revision 1, {FIRST!r}, and will reject it": False,
        },
    )
    make = code.load().Bulletin
    if world.choose("history", {"": False, "first, another bulletin is approved and sent": True}):
        earlier = School(world, make)
        earlier.decide(1, True)
        earlier.publish()
        world.note("", "this week's Bulletin is made")
    school = School(world, make)
    school.let_others_in()
    school.decide(1, approve)
    school.let_others_in()
    school.publish()
    school.let_others_in()
    if school.revision not in school.verdicts:
        world.note("", "the head teacher reads the new revision", Lane.OUTSIDE)
        school.decide(school.revision, True)
    school.publish()
