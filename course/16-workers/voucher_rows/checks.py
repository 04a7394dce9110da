"""Threads share one outbox. The process may crash on either side of each row's commit."""

from typing import Any

from langgraph.types import Command

from handrail.explore import Code, Lane, Rule, Sizes, World, awkward_text, show
from handrail.testing import Thread, repeatable_config

KEY = "A key for each row"
APPROVED_FIRST = Rule("approved-first", "only an approved voucher may be queued", KEY)
ONCE = Rule("once", "a voucher must not get a second row", KEY, 2)
NONE_LOST = Rule("none-lost", "every approved voucher must get a row", KEY, 2)

RULES = (APPROVED_FIRST, ONCE, NONE_LOST)
FAULTS = 1
DEFINES = ("build_graph",)

MEAL = {"passenger": "P1", "euros": 20}
HOTEL = {"passenger": "P2", "euros": 90}
# Ids whose keys meet if they are tidied, cut short, or joined carelessly to a position.
THREAD_IDS = {
    "thread ids differ only by case, a space or their ends": [
        *("Flight", "flight ", "flight:1", "flight:0", "a:flight", "flight-1"),
        *("f" * 300 + "a", "f" * 300 + "b"),
    ]
}


class Outbox:
    """Holds every thread's rows. `owed` has the approved vouchers of this thread with no row."""

    def __init__(self, world: World) -> None:
        self._world = world
        # A story calls each key by a number, since a right key may be random.
        self._keys: dict[str, int] = {}
        self.approved: list[object] = []
        self.owed: list[object] = []

    def count(self, prefix: str) -> int:
        return sum(key.startswith(prefix) for key in self._keys)

    def enqueue(self, key: str, voucher: object) -> None:
        world = self._world
        if not isinstance(key, str):
            world.fail(NONE_LOST, f"the outbox refuses the key {show(key)}, which is not a str")
        world.crash_point("before the row is committed")
        if key in self._keys:
            why = f"its key is that of row {self._keys[key]}"
            world.note("outbox", f"drops {show(voucher)}: {why}", Lane.STORE)
            return
        row = self._keys[key] = len(self._keys) + 1
        world.note("outbox", f"commits {show(voucher)} as row {row}: its key is new", Lane.STORE)
        world.require(APPROVED_FIRST, voucher in self.approved, "nobody has approved that voucher")
        world.require(ONCE, voucher in self.owed, "that voucher has a row already")
        self.owed.remove(voucher)
        world.crash_point("after the row is committed, and before the node's result is saved")


def scenario(world: World, code: Code) -> None:
    outbox = Outbox(world)
    note = world.vary("a voucher's note", None, awkward_text("Sorry"))
    more = world.vary("the number of further vouchers", 0, Sizes(27))
    others = world.vary("the other threads", [], THREAD_IDS)
    odd = [] if note is None else [({"passenger": "", "euros": 0, "note": note}, True)]
    thread = Thread(world, lambda saver: code.load().build_graph(outbox, saver))

    def run(thread_id: str, answers: list[tuple[dict[str, Any], bool]]) -> None:
        thread.config = repeatable_config(thread_id)
        run_thread(world, thread, outbox, thread_id, answers)

    if more:
        # The first thread's keys begin with a key of the second. Below, "flight1" + "0" is
        # "flight" + "10".
        run("flight:1", [(MEAL, True)])
        run("flight", [(MEAL, True)] * more)
    else:
        run("flight", [(MEAL, True), (HOTEL, False), (MEAL, True), *odd])
    for thread_id in ("flight1", *others):
        run(thread_id, [(MEAL, True)])


def run_thread(
    world: World,
    thread: Thread,
    outbox: Outbox,
    thread_id: str,
    answers: list[tuple[dict[str, Any], bool]],
) -> None:
    outbox.approved = []
    world.note("caller", f"starts the thread {show(thread_id)}", Lane.OUTSIDE)
    pauses = thread.send({"vouchers": [dict(voucher) for voucher, _ in answers]}).pauses
    for voucher, approve in answers:
        asked = [pause.value for pause in pauses]
        what = f"the graph should ask about {show(voucher)}, and asks about {show(asked)}"
        world.require(APPROVED_FIRST, asked == [voucher], what)
        verb = "approves" if approve else "rejects"
        world.note("reviewer", f"{verb} {show(voucher)}", Lane.OUTSIDE)
        if approve:
            outbox.approved.append(voucher)
            outbox.owed.append(voucher)
        pauses = thread.send(Command(resume=approve)).pauses
    world.require(APPROVED_FIRST, not pauses, "the graph asks again after the last voucher")
    world.require(
        NONE_LOST, not outbox.owed, f"the thread ends with no row for {show(outbox.owed)}"
    )
