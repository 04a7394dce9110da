"""One request from start to end, with delays, wrong clocks and extra calls as the faults."""

import json
import reprlib

from handrail.engine import ManualClock
from handrail.explore import Code, Rule, World

SECTION = "Whose clock"
MOVES = Rule("moves", "each call must make its own move and no other", SECTION)
DEADLINE = Rule("deadline", "a request must live for exactly 10 ticks", SECTION, weight=2)
FRESH = Rule("fresh", "an approval must live for exactly 3 ticks of the server's", SECTION)
CLAIMED = Rule("claimed-tick", "a decision counts only if its tick is possible", SECTION)

RULES = (MOVES, DEADLINE, FRESH, CLAIMED)
FAULTS = 3
DEFINES = ("ask", "decide", "open_door")


class Server:
    """Makes each call in a new process, and knows which phase must come of it."""

    def __init__(self, world: World, code: Code, now: int) -> None:
        self.world, self.code = world, code
        self.now = self.asked_at = self.approved_at = now
        self.phase, self.saved = "WAITING", ""
        self.limit = DEADLINE
        self.call(MOVES, "ask()", "ask")

    def wait(self, *delays: int) -> None:
        options = {"": 0} | {f"nothing happens until tick {self.now + n}": n for n in delays}
        self.now += self.world.choose("delay", options)

    def decide(self, approve: bool, tick: int) -> None:
        self.expire()
        rule = CLAIMED if self.phase == "WAITING" and tick != self.now else MOVES
        if self.phase == "WAITING" and self.asked_at <= tick <= self.now:
            self.phase, self.approved_at = "APPROVED" if approve else "DENIED", self.now
        words = f"decide(approve={approve}, tick={tick})"
        self.call(rule, words, "decide", json.loads(self.saved), approve, tick)

    def open_door(self) -> None:
        self.expire()
        if self.phase == "APPROVED":
            self.phase = "OPENED"
        self.call(MOVES, "open_door()", "open_door", json.loads(self.saved))

    def expire(self) -> None:
        """Let time do its work, and note which rule decides whether the record has expired."""
        if self.phase not in ("WAITING", "APPROVED"):
            self.limit = MOVES
            return
        deadline, approved = self.asked_at + 10, self.phase == "APPROVED"
        self.limit = FRESH if approved and self.now < deadline else DEADLINE
        if self.now > deadline or (approved and self.now > self.approved_at + 3):
            self.phase = "EXPIRED"

    def call(self, rule: Rule, words: str, function: str, *arguments: object) -> None:
        world = self.world
        with world.blame(rule):
            record = getattr(self.code.load(), function)(*arguments, ManualClock(self.now))
        try:
            self.saved, phase = json.dumps(record), record["phase"]
        except (TypeError, ValueError, LookupError):
            shown = reprlib.repr(record)
            world.fail(MOVES, f"{words} returned {shown}, not a dict of JSON data with a phase")
        world.note(f"tick {self.now}", f"{words} gives {reprlib.repr(phase)}")
        if "EXPIRED" in (phase, self.phase):
            rule = self.limit
        world.require(rule, phase == self.phase, f"the phase must be {self.phase!r}")


def scenario(world: World, code: Code) -> None:
    approve, start = world.case(
        "guard", {"the guard will approve": (True, 100), "the guard will deny": (False, 0)}
    )
    server = Server(world, code, start)
    server.now += 2
    server.wait(6, 8, 9)
    if world.choose("early", {"": False, "the robot tries the door early": True}):
        server.open_door()
    ticks = {
        "": server.now,
        "the phone dates the decision at the request": start,
        "the phone dates the decision before the request": start - 1,
        "the phone's clock is ahead": server.now + 1,
    }
    server.decide(approve, world.choose("phone", ticks))
    server.wait(2, 3, 4, 20)
    again = {"": None, "an approval arrives": True, "a denial arrives": False}
    if (second := world.choose("second", again)) is not None:
        server.decide(second, server.now)
        server.now += 2
    server.open_door()
    server.now += 20
    if world.choose("last", {"": False, "much later, an approval arrives": True}):
        server.decide(True, server.now)
    server.open_door()
