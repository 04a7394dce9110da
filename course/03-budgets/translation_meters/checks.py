"""Meters the service itself, with budgets on each side of what the pages need."""

from handrail.explore import Code, Lane, Rule, World

SECTION = "Two budgets, two units"
CALLS = Rule("calls", "the calls must stay within max_calls", SECTION)
CHARACTERS = Rule("characters", "the characters sent must stay within max_characters", SECTION)
IN_ORDER = Rule("in-order", "pages go in order, for as long as both budgets allow", SECTION)
ACCOUNTS = Rule("accounts", "the result must show what was done and what was spent", SECTION)
REASON = Rule("reason", "the result must name the budget that stopped the run", SECTION)

RULES = (CALLS, CHARACTERS, IN_ORDER, ACCOUNTS, REASON)
FAULTS = 2
DEFINES = ("translate_all",)

BOOK = ["hello", "straße café", "hi"]
BUDGETS = [(9, 99), (3, 18), (2, 99), (9, 17), (9, 15), (1, 5), (4, 23), (0, 99), (9, 0), (0, 0)]
JOBS = [
    *((BOOK, calls, characters) for calls, characters in BUDGETS),
    ([], 0, 0),
    (["hi", "", "hi"], 4, 4),
    (["hi", ""], 12, 2),
    ([""], 12, 0),
    ([" hi\n", " "], 4, 4),
]
ROWS = {
    f"the pages are {job[0]}, with max_calls {job[1]} and max_characters {job[2]}": job
    for job in JOBS
}


class Service:
    def __init__(self, world: World) -> None:
        self.world = world
        self.pages, self.max_calls, self.max_characters = world.case("job", ROWS)
        self.down = world.choose("service", {"": False, "the service is down all day": True})
        self.done: list[str] = []
        self.calls = self.characters = 0

    def translate(self, page: object) -> str:
        world, sends = self.world, f"your code sends {page!r:.60}"
        rest = self.pages[len(self.done) :]
        world.require(IN_ORDER, rest, f"{sends}, though every page is done")
        world.require(IN_ORDER, page == rest[0], f"{sends}, though {rest[0]!r} is next")
        self.calls += 1
        self.characters += len(rest[0])
        spent = f"call {self.calls}, {self.characters} characters in all"
        world.require(CALLS, self.calls <= self.max_calls, f"{sends}: {spent}")
        world.require(CHARACTERS, self.characters <= self.max_characters, f"{sends}: {spent}")
        world.note("service", f"is sent {page!r}: {spent}", Lane.OUTSIDE)
        if self.down or world.choose("call", {"": False, "the call times out": True}):
            raise TimeoutError("the service did not answer")
        self.done.append(rest[0].upper().replace("HI", "HELLO"))
        return self.done[-1]

    def obstacle(self) -> str | None:
        """The budget that cannot cover the next page, if there is one of each."""
        for page in self.pages[len(self.done) :][:1]:
            if self.calls == self.max_calls:
                return "call_budget"
            if self.characters + len(page) > self.max_characters:
                return "character_budget"
        return None


def scenario(world: World, code: Code) -> None:
    service, run = Service(world), code.load().translate_all
    with world.blame(IN_ORDER):
        got = run(list(service.pages), service.translate, service.max_calls, service.max_characters)
    returned, stopped = f"your code returned {got!r:.200}", service.obstacle()
    done = len(service.done)
    finished = stopped or done == len(service.pages)
    owed = f"the service has yet to translate page {done + 1}, and both budgets cover it"
    world.require(IN_ORDER, finished, f"{returned}, but {owed}")
    wanted = {"done": service.done, "calls": service.calls, "characters": service.characters}
    shaped = isinstance(got, dict) and got.keys() == {*wanted, "stopped"}
    world.require(ACCOUNTS, shaped, f"{returned}, not a dict of the four keys")
    for key, value in wanted.items():
        world.require(ACCOUNTS, got[key] == value, f"your {key!r} is {got[key]!r:.80}, not {value}")
    told = got["stopped"]
    world.require(REASON, told == stopped, f"your 'stopped' is {told!r:.80}, not {stopped!r}")
