"""Crashes around every save and during every try, and counts the tries at the gateway."""

import json

from handrail.explore import NO_ERROR, Code, Lane, Rule, World

SECTION = "The counter lives with the job"
LIMIT = Rule("limit", "a message must not be tried more often than its limit", SECTION)
NO_WASTE = Rule("no-waste", "a message must get the tries that it is due", SECTION)
TRUTHFUL = Rule("truthful", "deliver must stop at a success, and report only a real one", SECTION)
SETTLED = Rule("settled", "a finished message must stay finished", SECTION)

RULES = (LIMIT, NO_WASTE, TRUTHFUL, SETTLED)
FAULTS = 2
DEFINES = ("deliver",)

MANY = 11
CASES = {
    "the limit is 2, and no try will get through": (2, ()),
    "the limit is 4, and no try will get through": (4, ()),
    "the limit is 3, and every try will get through": (3, (1, 2, 3)),
    "the limit is 3, and only the first try will get through": (3, (1,)),
    "the limit is 2, and only the second try will get through": (2, (2,)),
    "the limit is 1, and no try will get through": (1, ()),
    "the limit is 0": (0, (1,)),
    # With keys made by joining an id to a number, try 11 of m1 is also try 1 of m11.
    f"the limit is {MANY}, and no try will get through": (MANY, ()),
}


class Store:
    def __init__(self, world: World) -> None:
        self._world = world
        self._saved: dict[str, str] = {}

    def get(self, key: str, default: object = None) -> object:
        self._world.ensure_alive()
        return json.loads(self._saved[key]) if key in self._saved else default

    def put(self, key: str, value: object) -> None:
        text = json.dumps(value)
        self._world.crash_point("before a put")
        self._saved[key] = text
        self._world.note("store", f"saves {text:.80} under {key!r:.40}", Lane.STORE)
        self._world.crash_point("after a put")


class Message:
    """One message, as the gateway sees it."""

    def __init__(self, world: World, name: str, limit: int, lucky: tuple[int, ...]) -> None:
        self.world, self.name, self.limit, self.lucky = world, name, limit, lucky
        self.tries = self.calls = 0
        self.arrived = self.told = False
        self.answer: object = None

    def send(self) -> bool:
        world = self.world
        world.require(SETTLED, self.answer is None, "your code tries to send it again")
        world.require(TRUTHFUL, not self.told, "your code tries again after a success")
        self.tries += 1
        world.require(LIMIT, self.tries <= self.limit, f"your code makes try {self.tries}")
        worked = self.tries in self.lucky
        self.arrived |= worked
        world.note(
            "gateway", f"try {self.tries} {'gets through' if worked else 'fails'}", Lane.OUTSIDE
        )
        world.crash_point("before send returns")
        self.told = worked
        return worked

    def deliver(self, code: Code, store: Store) -> object:
        self.calls += 1
        self.told = False
        with self.world.blame(NO_ERROR):
            return code.load().deliver(self.name, self.limit, store, self.send)

    def judge(self, got: object) -> None:
        world, returned = self.world, f"your code returned {got!r:.80}"
        world.require(TRUTHFUL, got in ("sent", "gave_up"), f"{returned}, not 'sent' or 'gave_up'")
        if got == "sent":
            world.require(TRUTHFUL, self.arrived, f"{returned}, though no try got through")
        else:
            world.require(TRUTHFUL, not self.told, f"{returned}, though send returned True")
        crashes = self.calls - 1
        used_up = got == "sent" or self.tries + crashes >= self.limit
        world.require(NO_WASTE, used_up, f"{returned} after {self.tries} of {self.limit} tries")
        self.answer = got


def scenario(world: World, code: Code) -> None:
    store = Store(world)
    world.show_state(lambda: store._saved)
    first = Message(world, "m1", *world.case("message", CASES))
    if first.limit == MANY:
        # Crashes in so long a run would show nothing new, at several times the cost.
        first.judge(first.deliver(code, store))
    else:
        first.judge(world.until_done(lambda: first.deliver(code, store)))

    world.note("", f"deliver returns {first.answer!r}; next comes m11, with a limit of 2")
    second = Message(world, "m11", 2, (2,))
    second.judge(second.deliver(code, store))

    for message in (first, second):
        world.note("", f"a new process calls deliver for {message.name} again")
        again = message.deliver(code, store)
        world.require(
            SETTLED,
            again == message.answer,
            f"your code returned {again!r:.80}, and last time {message.answer!r}",
        )
