"""Meters the service itself, with budgets on each side of what the pages need."""

from itertools import product
from typing import Any, NamedTuple

from handrail.explore import Code, Lane, Rule, Sequences, Sizes, World, awkward_text, show

SECTION = "Two budgets, two units"
CALLS = Rule("calls", "the calls must stay within max_calls", SECTION)
CHARACTERS = Rule("characters", "the characters sent must stay within max_characters", SECTION)
IN_ORDER = Rule("in-order", "pages go in order, for as long as both budgets allow", SECTION)
ACCOUNTS = Rule("accounts", "the result must show what was done and what was spent", SECTION)
REASON = Rule("reason", "the result must name the budget that stopped the run", SECTION)

RULES = (CALLS, CHARACTERS, IN_ORDER, ACCOUNTS, REASON)
FAULTS = 2
DEFINES = ("translate_all",)


class Job(NamedTuple):
    pages: list[str]
    max_calls: int
    max_characters: int
    timeouts: int = 0  # how many of the first calls are certain to time out
    translation: str | None = None  # what every page becomes, if not its capitals


BOOK = ["hello", "good day to", "hi"]
BOOKS = Sequences(["hi", "", "hello"], longest=4, count=20)
AWKWARD = awkward_text("hello")
BUDGETS = [(9, 99), (3, 18), (2, 99), (9, 17), (9, 15), (1, 5), (4, 23), (0, 99), (9, 0), (0, 0)]
JOBS = {
    f"the pages are {job.pages}, with max_calls {job.max_calls} "
    f"and max_characters {job.max_characters}": job
    for job in (
        *(Job(BOOK, calls, characters) for calls, characters in BUDGETS),
        *(Job([], 0, 0), Job([], 5, 5), Job([""], 12, 0), Job(["hi", ""], 12, 2)),
        *(Job(["hi", "", "hi"], 4, 4), Job([" hi\n", " "], 4, 4)),
    )
}


def tight_budgets(pages: list[str]) -> dict[str, Job]:
    """For each page, budgets that just cover it, and budgets that just fail to."""
    jobs = {}
    for count in range(len(pages), 0, -1):
        length = sum(map(len, pages[:count]))
        for characters, calls in product((length, max(length - 1, 0)), (len(pages) + 1, count - 1)):
            label = f"max_calls is {calls}, and max_characters is {characters}"
            jobs[label] = Job(pages, calls, characters)
    return jobs


def pick_job(world: World) -> Job:
    if pages := world.vary("the book", None, BOOKS):
        return world.case("budgets", tight_budgets(pages))
    if page := world.vary("each of two pages", "", AWKWARD):
        return world.case("budgets", tight_budgets([page, page]))
    translation = world.vary("every translation", None, ["", " ", "hello", "None"])
    translation = world.vary("every translation", translation, AWKWARD)
    if translation is not None:
        return Job(BOOK, 9, 99, translation=translation)
    if count := world.vary("the number of pages", 0, Sizes(1100)):
        return Job([f"{number:04}" for number in range(count)], count, 4 * count)
    if count := world.vary("the number of timeouts in a row", 0, Sizes(1100)):
        return Job(["hello", "hi"], count + 1, 10**9, timeouts=count)
    job = world.case("job", JOBS)
    down = world.choose("service", {"": False, "the service is down all day": True})
    return job._replace(timeouts=job.max_calls) if down else job


class Service:
    """Judges each call as it is made, and the result by its own meters."""

    def __init__(self, world: World) -> None:
        self.world = world

    def judge(self, translate_all: Any, job: Job, *, may_time_out: bool) -> None:
        self.job, self.may_time_out, self.calls, self.characters = job, may_time_out, 0, 0
        self.done: list[str] = []
        with self.world.blame(IN_ORDER):
            got = translate_all(list(job.pages), self.translate, job.max_calls, job.max_characters)
        require, returned = self.world.require, f"your code returned {show(got)}"
        stopped, done = self.obstacle(), len(self.done)
        owed = f"the service has yet to translate page {done + 1}, and both budgets cover it"
        require(IN_ORDER, stopped or done == len(job.pages), f"{returned}, but {owed}")
        shaped = isinstance(got, dict) and got.keys() == {"done", "calls", "characters", "stopped"}
        require(ACCOUNTS, shaped, f"{returned}, not a dict of the four keys")
        for rule, key, wanted in (
            (ACCOUNTS, "done", self.done),
            (ACCOUNTS, "calls", self.calls),
            (ACCOUNTS, "characters", self.characters),
            (REASON, "stopped", stopped),
        ):
            told = got[key]
            require(rule, told == wanted, f"your {key!r} is {show(told)}, not {show(wanted)}")

    def translate(self, page: object) -> str:
        world, job, sends = self.world, self.job, f"your code sends {show(page)}"
        world.require(IN_ORDER, len(self.done) < len(job.pages), f"{sends}, though all are done")
        due = job.pages[len(self.done)]
        world.require(IN_ORDER, page == due, f"{sends}, though {show(due)} is next")
        self.calls += 1
        self.characters += len(due)
        spent = f"call {self.calls}, {self.characters} characters in all"
        world.require(CALLS, self.calls <= job.max_calls, f"{sends}: {spent}")
        world.require(CHARACTERS, self.characters <= job.max_characters, f"{sends}: {spent}")
        world.note("service", f"is sent {show(page)}: {spent}", Lane.OUTSIDE)
        if self.calls <= job.timeouts or (
            self.may_time_out and world.choose("call", {"": False, "the call times out": True})
        ):
            raise TimeoutError("the service did not answer")
        self.done.append(f"{due.upper()}!" if job.translation is None else job.translation)
        return self.done[-1]

    def obstacle(self) -> str | None:
        """The budget that cannot cover the next page, if there is one of each."""
        if len(self.done) == len(self.job.pages):
            return None
        if self.calls == self.job.max_calls:
            return "call_budget"
        covered = self.characters + len(self.job.pages[len(self.done)]) <= self.job.max_characters
        return None if covered else "character_budget"


def scenario(world: World, code: Code) -> None:
    service, translate_all = Service(world), code.load().translate_all
    service.judge(translate_all, pick_job(world), may_time_out=True)
    world.note("", "the same process translates ['hello'], with max_calls 1 and max_characters 5")
    service.judge(translate_all, Job(["hello"], 1, 5, translation="Hallo"), may_time_out=False)
