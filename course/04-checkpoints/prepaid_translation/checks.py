"""Keeps the service's own bill, and compares it with the account at every call."""

import reprlib
import sqlite3
from dataclasses import dataclass

from handrail.explore import Code, Database, Lane, Rule, World

SECTION = "Pay before you call"
PAY_FIRST = Rule("pay-first", "every call must be paid for before it starts", SECTION, weight=2)
NO_OVERDRAFT = Rule("no-overdraft", "the credits must never go below 0", "Two writers")
NO_WASTE = Rule("no-waste", "a credit must be taken only for a call", SECTION)
KEEP_TRYING = Rule("keep-trying", "only an empty account is a reason to give up", SECTION)
KEPT = Rule("kept", "a translation must be saved, returned and used again", SECTION)
UNLOCKED = Rule("unlocked", "no lock may be held during a call, or after the return", "Two writers")

RULES = (PAY_FIRST, NO_OVERDRAFT, NO_WASTE, KEEP_TRYING, KEPT, UNLOCKED)
FAULTS = 2
DEFINES = ("translate",)


@dataclass(frozen=True)
class Case:
    credits: int
    saved: str | None = None
    reply: str = "Bonjour\n"
    timeouts: int = 0


CASES = {
    "the account has 1 credit": Case(1),
    "the account has 3 credits": Case(3),
    "the account has no credit": Case(0),
    "the account has 1 credit, and the translation will be empty": Case(1, reply=""),
    "the page has its translation, and there is no credit": Case(0, saved="Salut"),
    "the page has an empty translation, and there is 1 credit": Case(1, saved=""),
    "the account has 11 credits, and the first 10 calls will time out": Case(11, timeouts=10),
}


class Meter:
    """The service, and the other worker."""

    def __init__(self, world: World, database: Database, case: Case) -> None:
        self.world, self.database, self.case = world, database, case
        self.calls = self.spent_elsewhere = 0
        self.lives = 0
        self.answered = False

    def credits(self) -> int:
        credits = int(self.database.rows("SELECT total(credits) FROM account")[0][0])
        self.world.require(NO_OVERDRAFT, credits >= 0, f"the account is at {credits}")
        return credits

    def paid(self) -> int:
        return self.case.credits - self.spent_elsewhere - self.credits()

    def translations(self) -> dict[str, object]:
        return dict(self.database.rows("SELECT id, translation FROM pages"))

    def other_worker(self, db: sqlite3.Connection) -> None:
        spent = db.execute("UPDATE account SET credits = credits - 1 WHERE credits > 0")
        self.spent_elsewhere += spent.rowcount

    def service(self, text: object) -> str:
        world = self.world
        world.crash_point("before the call goes out")
        self.calls += 1
        world.note("service", f"bills for call {self.calls}", Lane.OUTSIDE)
        world.require(KEPT, text == "Hello", f"it was sent {reprlib.repr(text)}, not 'Hello'")
        needed = self.translations().get("home") is None
        world.require(KEPT, needed, "the page had its translation already")
        paid = self.paid()
        unpaid = f"no new credit is committed for it. Credits taken by your code so far: {paid}"
        world.require(PAY_FIRST, paid >= self.calls, unpaid)
        world.require(UNLOCKED, not self.database.is_locked(), "the other workers are locked out")
        world.crash_point("while waiting for the answer")
        if self.calls <= self.case.timeouts or world.choose("call", {"": 0, "it times out": 1}):
            raise TimeoutError("the service did not answer")
        self.answered = True
        return self.case.reply


def scenario(world: World, code: Code) -> None:
    case = world.case("account", CASES)
    setup = f"""
    CREATE TABLE account (credits INTEGER NOT NULL);
    CREATE TABLE pages (id TEXT PRIMARY KEY, text TEXT NOT NULL, translation TEXT);
    INSERT INTO account VALUES ({case.credits});
    INSERT INTO pages VALUES ('about', 'Us', NULL), ('welcome', 'Hello', NULL),
        ('home', 'Hello', {"NULL" if case.saved is None else repr(case.saved)});
    """
    with Database(world, setup) as database:
        meter = Meter(world, database, case)
        world.show_state(lambda: database.rows("SELECT * FROM account, pages WHERE id = 'home'"))

        def work() -> tuple[object, bool]:
            meter.lives += 1
            meter.answered = False
            answer = code.load().translate(database.connect(), "home", meter.service)
            return answer, database.is_locked()

        if case.timeouts:
            # Outside a process no crash is offered: the short cases have tried them all.
            answer, locked = work()
        else:
            database.second_writer("another worker takes a credit, if any", meter.other_worker)
            answer, locked = world.until_done(work)
        judge(world, meter, answer)
        world.require(UNLOCKED, not locked, "translate returned with a transaction still open")


def judge(world: World, meter: Meter, answer: object) -> None:
    paid, case, pages = meter.paid(), meter.case, meter.translations()
    bill = f"credits taken by your code: {paid}; calls made: {meter.calls}"
    world.require(PAY_FIRST, paid >= meter.calls, bill)
    world.require(NO_WASTE, paid - meter.calls < meter.lives, bill)
    returned = f"translate returned {reprlib.repr(answer)}"
    if case.saved is None and pages.get("home") is None and not meter.answered:
        gave_up = answer is None and meter.credits() == 0
        world.require(KEEP_TRYING, gave_up, f"{returned}, and the account is at {meter.credits()}")
        return
    wanted = case.reply if case.saved is None else case.saved
    kept = answer == wanted and pages == {"about": None, "welcome": None, "home": wanted}
    world.require(KEPT, kept, f"the translation is {wanted!r}. {returned}; saved: {pages}")
