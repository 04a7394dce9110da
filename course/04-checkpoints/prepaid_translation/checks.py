"""Keeps the service's own bill, and compares it with the account at every call."""

import sqlite3
from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple

from handrail.explore import (
    Code,
    Database,
    Lane,
    Rule,
    Sizes,
    World,
    awkward_text,
    each_or_all,
    show,
    similar_names,
)

SECTION = "Charge before you call"
PAY_FIRST = Rule("pay-first", "every call must be paid for before it starts", SECTION, weight=2)
NO_OVERDRAFT = Rule("no-overdraft", "the credits must never go below 0", "Two writers")
NO_WASTE = Rule("no-waste", "a credit must be taken only for a call", SECTION)
KEEP_TRYING = Rule("keep-trying", "only an empty account is a reason to give up", SECTION)
KEPT = Rule("kept", "a translation must be saved, returned and used again", SECTION)
UNLOCKED = Rule("unlocked", "no lock may be held during a call, or after the return", "Two writers")

RULES = (PAY_FIRST, NO_OVERDRAFT, NO_WASTE, KEEP_TRYING, KEPT, UNLOCKED)
FAULTS = 2
DEFINES = ("translate",)


SETUP = """
CREATE TABLE account (credits INTEGER NOT NULL);
CREATE TABLE pages (id TEXT PRIMARY KEY, text TEXT NOT NULL, translation TEXT);
"""


class Page(NamedTuple):
    """A page, and what the service will do with it."""

    id: str = "home"
    text: str = "Hello"
    saved: str | None = None
    reply: str = "Bonjour\n"
    timeouts: int = 0  # how many of the first calls are certain to time out


class Job(NamedTuple):
    credits: int
    page: Page = Page()
    earlier: Sequence[Page] = ()  # translated first, on the same connection
    rivals: int = 0  # how many other workers take a credit at every chance


JOBS = {
    "the account has 1 credit": Job(1),
    "the account has 3 credits": Job(3),
    "the account has no credit": Job(0),
    "the page has its translation, and there is no credit": Job(0, Page(saved="Salut")),
    "the page has an empty translation, and there is 1 credit": Job(1, Page(saved="")),
}
SAME_TEXT = Page("start", reply="Salut")
# Each of these is also tried with one fault.
ODD_JOBS = {
    "the account has 2 credits, and the translation will be empty": Job(2, Page(reply="")),
    "the account has 2 credits, and another page goes first": Job(2, earlier=[SAME_TEXT]),
}
EDGE_JOBS = {
    "the account has 1 credit, and another page goes first": Job(1, earlier=[SAME_TEXT]),
    "the page has its translation, and there are 3 credits": Job(3, Page(saved=" Salut\n")),
    "the account has more credits than a float can count": Job(2**53 + 2),
}
ODD_TEXTS = ["", " ", "Hello", "None", "NULL", "007", "TimeoutError"]
AWKWARD = awkward_text("Hello")
IDS = each_or_all(similar_names("home"))


def pick_job(world: World) -> Job:
    if job := world.vary("job", None, ODD_JOBS, faults=1):
        return job
    if job := world.vary("job", None, EDGE_JOBS):
        return job
    text = world.vary("the text", None, ["", " "])
    if (text := world.vary("the text", text, AWKWARD)) is not None:
        return Job(3, Page(text=text))
    reply = world.vary("the translation", None, ODD_TEXTS)
    if (reply := world.vary("the translation", reply, AWKWARD)) is not None:
        # The page is asked for twice: once it is bought, and once it is found.
        return Job(3, Page(reply=reply), earlier=[Page(reply=reply)])
    if ids := world.vary("the list of pages that go first", None, IDS):
        return Job(99, earlier=[Page(each, reply=f"Salut {at}") for at, each in enumerate(ids)])
    if count := world.vary("the number of timeouts in a row", 0, Sizes(1100)):
        return Job(count + 1, Page(timeouts=count))
    if count := world.vary("the number of credits, with a service that is down", 0, Sizes(13)):
        return Job(count, Page(timeouts=count))
    if count := world.vary("the number of workers who get in at every chance", 0, Sizes(2300)):
        return Job(count + 2, Page(timeouts=1), rivals=count)
    return world.case("account", JOBS)


class Meter:
    """The service and the other workers. They keep the bill for one page at a time."""

    def __init__(self, world: World, database: Database) -> None:
        self.world, self.database = world, database
        # Every page gets the very same function, so that a cache of it would show.
        self.service = self.take_call

    def begin(self, page: Page) -> None:
        self.page = page
        self.opening_credits, self.opening_pages = self.credits(), self.pages()
        self.calls = self.spent_elsewhere = self.lives = 0
        self.answered = False

    def credits(self) -> int:
        credits: int = sum(row[0] for row in self.database.rows("SELECT credits FROM account"))
        self.world.require(NO_OVERDRAFT, credits >= 0, f"the account is at {credits}")
        return credits

    def pages(self) -> dict[str, Any]:
        rows = self.database.rows("SELECT id, text, translation FROM pages")
        return {row[0]: row[1:] for row in rows}

    def other_worker(self, db: sqlite3.Connection) -> None:
        spent = db.execute("UPDATE account SET credits = credits - 1 WHERE credits > 0")
        self.spent_elsewhere += spent.rowcount

    def judge_bill(self) -> None:
        paid = self.opening_credits - self.spent_elsewhere - self.credits()
        bill = f"credits taken and committed by your code: {paid}; calls made: {self.calls}"
        self.world.require(PAY_FIRST, paid >= self.calls, bill)
        self.world.require(NO_WASTE, paid - self.calls < self.lives, bill)

    def take_call(self, text: object) -> str:
        world, page = self.world, self.page
        world.crash_point("before the call goes out")
        self.calls += 1
        world.note("service", f"bills for call {self.calls}", Lane.OUTSIDE)
        world.require(KEPT, text == page.text, f"it was sent {show(text)}, not {show(page.text)}")
        # Reading the file is slow, so in a long run of timeouts it is read only now and then.
        if not 13 < self.calls <= page.timeouts or self.calls % 50 == 0:
            needed = self.pages().get(page.id) == (page.text, None) and not self.answered
            world.require(KEPT, needed, "the page had its translation already")
            self.judge_bill()
            world.require(UNLOCKED, not self.database.in_transaction(), "a transaction is open")
        world.crash_point("while waiting for the answer")
        if self.calls <= page.timeouts:
            world.note("", "it times out", Lane.OUTSIDE)
        elif not (world.running and world.choose("call", {"": False, "it times out": True})):
            self.answered = True
            return page.reply
        raise TimeoutError("the service did not answer")

    def run(self, translate: Any, db: sqlite3.Connection) -> None:
        self.lives, self.answered = self.lives + 1, False
        require, page = self.world.require, self.page
        answer = translate(db, page.id, self.service)
        self.judge_bill()
        returned, pages = f"translate returned {show(answer)}", self.pages()
        _, wanted = self.opening_pages[page.id]
        # A process that has crashed since may have saved the answer to its call.
        saved_before = self.lives > 1 and self.calls and pages.get(page.id) != (page.text, None)
        if wanted is None and (self.answered or saved_before):
            wanted = page.reply
        if wanted is None:
            require(KEPT, answer is None, f"{returned}, which the service never gave for this page")
            credits = self.credits()
            require(KEEP_TRYING, credits == 0, f"{returned}, and the account is at {credits}")
        require(KEPT, answer == wanted, f"{returned}, not {show(wanted)}")
        wanted_pages = self.opening_pages | {page.id: (page.text, wanted)}
        for each in wanted_pages | pages:
            found, due = pages.get(each), wanted_pages.get(each)
            if found != due:
                self.world.fail(KEPT, f"page {show(each)} holds {show(found)}, not {show(due)}")
        require(UNLOCKED, not self.database.in_transaction(), f"{returned} in an open transaction")


def scenario(world: World, code: Code) -> None:
    job = pick_job(world)
    pages = [Page("about", "Us"), Page("welcome"), *job.earlier, job.page]
    rows = {page.id: (page.id, page.text, page.saved) for page in pages}
    with Database(world, SETUP, {"account": [(job.credits,)], "pages": rows.values()}) as database:
        world.show_state(lambda: database.rows("SELECT * FROM account, pages WHERE id = 'home'"))
        # A process keeps its globals for as long as it keeps its connection.
        program = cache(lambda db: code.load())
        meter = Meter(world, database)

        def work() -> None:
            if job.earlier:
                world.note("caller", f"asks for the page {show(meter.page.id)}", Lane.OUTSIDE)
            db = database.connection()
            meter.run(program(db).translate, db)

        for page in job.earlier:
            meter.begin(page)
            work()
        meter.begin(job.page)
        for _ in range(job.rivals or 1):
            label = "another worker takes a credit, if any"
            database.second_writer(label, meter.other_worker, certain=job.rivals > 0)
        world.merge_crashes(
            lambda: (database.snapshot(), meter.calls, meter.spent_elsewhere, meter.lives)
        )
        world.until_done(work)
