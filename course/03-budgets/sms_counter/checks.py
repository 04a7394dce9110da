"""Crashes around every save and during every try, and counts the tries at the gateway."""

import json
from collections.abc import Container
from dataclasses import dataclass
from itertools import chain
from types import ModuleType

from handrail.explore import (
    NO_ERROR,
    Code,
    Lane,
    Rule,
    Sizes,
    Table,
    World,
    colliding_names,
    show,
    twin_pairs,
)

SECTION = "The counter lives with the job"
LIMIT = Rule("limit", "a message must not be tried more often than its limit", SECTION)
NO_WASTE = Rule("no-waste", "a message must get the tries that it is due", SECTION)
TRUTHFUL = Rule("truthful", "deliver must stop at a success, and report only a real one", SECTION)
SETTLED = Rule("settled", "a finished message must stay finished", SECTION)

RULES = (LIMIT, NO_WASTE, TRUTHFUL, SETTLED)
FAULTS = 2
DEFINES = ("deliver",)


CASES = {
    "the limit is 2, and no try will get through": (2, ()),
    "the limit is 4, and no try will get through": (4, ()),
    "the limit is 3, and every try will get through": (3, (1, 2, 3)),
    "the limit is 3, and only the first try will get through": (3, (1,)),
    "the limit is 2, and only the second try will get through": (2, (2,)),
    "the limit is 1, and no try will get through": (1, ()),
    "the limit is 1, and the try will get through": (1, (1,)),
    "the limit is 0": (0, (1,)),
}
PAIRS = [("m1", ""), ("7", "07"), *colliding_names("m1"), *twin_pairs("m-1")]
# The last member has every id, so one run tries them all and a failure shrinks to a pair.
IDS = Table([*PAIRS, tuple(dict.fromkeys(chain(*PAIRS)))], combined=True)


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
        self._world.note("store", f"saves {text:.80} under {show(key)}", Lane.STORE)
        self._world.crash_point("after a put")


@dataclass
class Message:
    """One message, as the gateway sees it."""

    name: str
    limit: int
    lucky: Container[int]  # the tries that get through
    fatal: Container[int] = ()  # the tries during which the process is certain to crash
    tries: int = 0
    calls: int = 0
    arrived: bool = False
    answer: object = None


class Gateway:
    """Calls deliver, and judges each try and each answer."""

    def __init__(self, world: World, code: Code) -> None:
        self.world, self.code, self.store = world, code, Store(world)
        self.messages: list[Message] = []
        self.program: ModuleType = code.load()
        self.told = False  # whether send has returned True in this call of deliver

    def send(self) -> bool:
        world, message = self.world, self.message
        world.require(SETTLED, message.answer is None, "your code tries to send it again")
        world.require(TRUTHFUL, not self.told, "your code tries again after a success")
        message.tries += 1
        world.require(LIMIT, message.tries <= message.limit, f"your code makes try {message.tries}")
        worked = message.tries in message.lucky
        message.arrived |= worked
        fate = "gets through" if worked else "fails"
        world.note("gateway", f"try {message.tries} {fate}", Lane.OUTSIDE)
        if message.tries in message.fatal and world.running:
            world.running.crash("before send returns")
        world.crash_point("before send returns")
        self.told = worked
        return worked

    def deliver(self, message: Message) -> None:
        self.message, self.told = message, False
        message.calls += 1
        with self.world.blame(NO_ERROR):
            got = self.program.deliver(message.name, message.limit, self.store, self.send)
        require, returned = self.world.require, f"your code returned {show(got)}"
        if message.answer is not None:
            require(SETTLED, got == message.answer, f"{returned}, and last time {message.answer!r}")
            return
        require(TRUTHFUL, got == "sent" or not self.told, f"{returned}, though send returned True")
        crashes = message.calls - 1
        used_up = got == "sent" or message.tries + crashes >= message.limit
        require(NO_WASTE, used_up, f"{returned} after {message.tries} of {message.limit} tries")
        require(TRUTHFUL, got in ("sent", "gave_up"), f"{returned}, not 'sent' or 'gave_up'")
        require(TRUTHFUL, got != "sent" or message.arrived, f"{returned}, but no try got through")
        message.answer = got

    def restart_and_deliver(self, message: Message) -> None:
        self.program = self.code.load()
        self.deliver(message)

    def take(self, name: str, limit: int = 2, lucky: Container[int] = (2,)) -> None:
        """Deliver one more message, in the process that is running and without a crash."""
        self.world.note("", f"next comes {show(name)}, with a limit of {limit}")
        self.messages.append(Message(name, limit, lucky))
        self.deliver(self.messages[-1])

    def ask_again(self) -> None:
        for message in self.messages:
            self.world.note("", f"deliver is called for {show(message.name)} again")
            self.deliver(message)


def ids_that_could_clash(name: str, keys: list[str]) -> list[str]:
    """Ids for which code that wraps an id as it wrapped `name` would make one of the same keys."""
    wrappings = [key.partition(name) for key in keys if name in key]
    unwrapped = [
        key.removeprefix(before).removesuffix(after)
        for before, _, after in wrappings
        for key in keys
    ]
    return [other for other in dict.fromkeys([*keys, *unwrapped]) if other != name][:40]


def with_crashes(world: World, code: Code, gateway: Gateway) -> None:
    sizes = Sizes(260).stretched(code.numbers, 520)
    if count := world.vary("the number of tries that end in a crash", 0, sizes):
        message = Message("m1", 2 * count + 1, lucky=(), fatal=range(count + 1))
    else:
        message = Message("m1", *world.case("message", CASES))
    gateway.messages.append(message)
    world.merge_crashes(lambda: (gateway.store._saved, gateway.messages))
    traffic = {"other messages get in after a crash": True}
    # Traffic, and crashes in a later call, would show nothing new with the other limits.
    thorough = message.limit == 2
    busy = thorough and world.vary("traffic", False, traffic, faults=1)
    while message.answer is None:
        with world.process() as process:
            gateway.restart_and_deliver(message)
        if process.crashed:
            world.note("", "a new process starts")
            if busy:
                gateway.program = gateway.code.load()
                gateway.take(f"other{message.calls}")
                world.note("", "then deliver is called for 'm1' again")
    gateway.take("m2")
    world.note("", "a new process calls deliver for 'm1' again")
    if thorough:
        world.until_done(lambda: gateway.restart_and_deliver(message))
    else:
        gateway.restart_and_deliver(message)


def scenario(world: World, code: Code) -> None:
    gateway = Gateway(world, code)
    saved = gateway.store._saved
    world.show_state(lambda: saved)
    if world.vary("ids", False, {"later ids will look like the keys that your code uses": True}):
        gateway.take("m1", 11, lucky=(11,))
        for name in ids_that_could_clash("m1", [str(key) for key in saved]):
            gateway.take(name)
    elif names := world.vary("the series of ids", (), IDS):
        for name in names:
            gateway.take(name)
    # Many more would be too slow for right code that keeps all messages under one key.
    elif count := world.vary("the number of messages", 0, Sizes(300).stretched(code.numbers, 520)):
        for number in range(count):
            gateway.take(f"m{number}", 1 + number % 3, lucky=(number % 4,))
    elif limit := world.vary("the limit", 0, Sizes(1100)):
        gateway.take("m1", limit, lucky=())
    else:
        with_crashes(world, code, gateway)
    gateway.ask_again()
