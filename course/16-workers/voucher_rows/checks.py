"""Threads share one outbox. The process may crash on either side of each row's commit."""

from collections.abc import Iterator, Mapping
from copy import deepcopy
from itertools import zip_longest
from typing import Any

from langgraph.types import Command

from handrail.explore import (
    NO_ERROR,
    Code,
    Lane,
    Rule,
    Sequences,
    Sizes,
    World,
    awkward_text,
    each_or_all,
    show,
    similar_names,
)
from handrail.testing import Thread, repeatable_config

KEY = "A key for each row"
APPROVED_FIRST = Rule("approved-first", "only an approved voucher may be queued", KEY)
ONCE = Rule("once", "a voucher must not get a second row", KEY, 2)
NONE_LOST = Rule("none-lost", "every approved voucher must get a row", KEY, 2)

RULES = (APPROVED_FIRST, ONCE, NONE_LOST)
FAULTS = 2
DEFINES = ("build_graph",)

MEAL = {"passenger": "P1", "euros": 20}
HOTEL = {"passenger": "P2", "euros": 90}
ODD_VOUCHERS: list[dict[str, Any]] = [
    {},
    {"passenger": "", "euros": 0},
    {"id": "V1", "key": "V1", "euros": 10**9, "approved": False},
    {"passenger": None, "euros": -12.345, "legs": [{"to": "OSL"}, {"to": "LIM"}], "_note": []},
]
# Ids whose keys meet if they are tidied, cut short, escaped or joined carelessly to a position.
# The last two have one CRC-32.
THREAD_IDS = [
    *(f"flight{mark}1" for mark in [*":-_/. |#", "%3A", "::"]),
    *("flight:0", "a:flight", *filter(None, similar_names("flight")), "plumless", "buckeroo"),
]
# Each voucher of a thread, with the reviewer's answer.
Answers = list[tuple[dict[str, Any], bool]]

PLAIN: Answers = [(MEAL, True), (HOTEL, False), (MEAL, True)]
CHOICES = [(voucher, approve) for voucher in (MEAL, HOTEL) for approve in (True, False)]


class Airline:
    """One graph, one outbox and many threads, of which one runs at a time."""

    def __init__(self, world: World, code: Code) -> None:
        self.world = world
        self.worker = Thread(world, lambda saver: self._build(code, saver))
        self.restarts = False
        # What happens after a crash, before the thread that crashed goes on.
        self.meanwhile: Iterator[None] = iter(())
        # A story calls each key by a number, since a right key may be random.
        self.keys: dict[str, int] = {}
        # The approved vouchers of the running thread, and those of them that have no row.
        self.approved: list[object] = []
        self.owed: list[object] = []
        self._connections: list[object] = []

    def _build(self, code: Code, saver: object) -> object:
        outbox = Outbox(self)
        # They are kept, so that the next process's objects get other addresses.
        self._connections += [outbox, saver]
        return code.load().build_graph(outbox, saver)

    def thread(self, thread_id: str, answers: Answers) -> Iterator[None]:
        """Runs a thread, and gives way to the others at each of its pauses."""
        world, approved, owed = self.world, list[object](), list[object]()

        def send(message: object) -> list[object]:
            if self.restarts:
                self.worker.restart()
            while True:
                self.approved, self.owed = approved, owed
                self.worker.config = repeatable_config(thread_id) | {"recursion_limit": 1000}
                with self.worker.process() as process, world.blame(NO_ERROR):
                    result = self.worker.invoke(message)
                if not process.crashed:
                    pauses = result.get("__interrupt__", ()) if isinstance(result, Mapping) else ()
                    return [pause.value for pause in pauses]
                others, self.meanwhile = self.meanwhile, iter(())
                list(others)
                world.note("", f"a new process calls invoke(None) on {show(thread_id)}")
                message = None

        world.note("caller", f"starts the thread {show(thread_id)}", Lane.OUTSIDE)
        asked = send({"vouchers": [deepcopy(voucher) for voucher, _ in answers]})
        for voucher, approve in answers:
            what = f"the graph should ask about {show(voucher)}, and asks about {show(asked)}"
            world.require(APPROVED_FIRST, asked == [voucher], what)
            yield
            verb = "approves" if approve else "rejects"
            world.note("reviewer", f"{verb} {show(voucher)} in {show(thread_id)}", Lane.OUTSIDE)
            if approve:
                approved.append(voucher)
                owed.append(voucher)
            asked = send(Command(resume=approve))
        world.require(APPROVED_FIRST, not asked, "the graph asks again after the last voucher")
        world.require(NONE_LOST, not owed, f"the thread ends with no row for {show(owed)}")


class Outbox:
    """One process's connection to the rows."""

    def __init__(self, airline: Airline) -> None:
        self._airline = airline

    def count(self, prefix: str) -> int:
        return sum(key.startswith(prefix) for key in self._airline.keys)

    def enqueue(self, key: str, voucher: object) -> None:
        airline = self._airline
        world, keys = airline.world, airline.keys
        if not isinstance(key, str):
            world.fail(NONE_LOST, f"the outbox refuses the key {show(key)}, which is not a str")
        world.crash_point("before the row is committed")
        if key in keys:
            why = f"its key is that of row {keys[key]}"
            world.note("outbox", f"drops {show(voucher)}: {why}", Lane.STORE)
            return
        row = keys[key] = len(keys) + 1
        world.note("outbox", f"commits {show(voucher)} as row {row}: its key is new", Lane.STORE)
        approved = voucher in airline.approved
        world.require(APPROVED_FIRST, approved, "nobody has approved that voucher")
        world.require(ONCE, voucher in airline.owed, "that voucher has a row already")
        airline.owed.remove(voucher)
        world.crash_point("after the row is committed, and before the node's result is saved")


def unusual_threads(world: World, code: Code) -> dict[str, Answers]:
    """Threads by their ids, in the order in which they run. There are none in an ordinary run."""
    if answers := world.vary("the answers", [], Sequences(CHOICES, longest=5, count=12)):
        return {"flight": answers}
    if note := world.vary("a voucher's note", "", awkward_text("Sorry")):
        return {"flight": [(MEAL | {"note": note}, True)]}
    if vouchers := world.vary("the vouchers", [], each_or_all(ODD_VOUCHERS)):
        return {
            "flight": [(voucher, True) for voucher in vouchers * 2],
            "bus": [(vouchers[0], True)],
        }
    if others := world.vary("the other thread ids", [], each_or_all(THREAD_IDS)):
        return {thread_id: [(MEAL, True)] for thread_id in ("flight", *others)}
    sizes = Sizes(27).stretched(code.numbers, 130)
    if count := world.vary("the number of rejections in a row", 0, sizes):
        return {"flight": [*[(MEAL, False)] * count, (MEAL, True)]}
    if count := world.vary("the number of vouchers", 0, sizes):
        # The first thread's keys begin with a key of the second. And with no separator,
        # "flight" + "10" is "flight1" + "0", and "10" + "flight" is "1" + "0flight".
        counts = {"flight:1": 1, "flight": count, "flight1": 1, "0flight": 2}
        return {thread_id: [(MEAL, True)] * each for thread_id, each in counts.items()}
    return {}


def scenario(world: World, code: Code) -> None:
    airline = Airline(world, code)
    with code.a_day_for_each_load():
        run_threads(world, code, airline)


def run_threads(world: World, code: Code, airline: Airline) -> None:
    if threads := unusual_threads(world, code):
        for thread_id, answers in threads.items():
            list(airline.thread(thread_id, answers))
        return
    first, second = airline.thread("flight", PLAIN), airline.thread("flight1", [(MEAL, True)])
    airline.restarts = world.vary("the worker", False, {"each call is made in a new process": True})
    if world.vary("the order", False, {"after a crash, another thread runs first": True}, faults=1):
        airline.meanwhile = airline.thread("bus", [(MEAL, True)])
    if world.vary("the order", False, {"three threads take turns": True}):
        list(zip_longest(first, second, airline.thread("bus", [(HOTEL, False), *PLAIN])))
    list(first)
    list(second)
