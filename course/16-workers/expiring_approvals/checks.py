"""One call, which may meet another reviewer and a crash. Then lists, and many calls in a row."""

import sqlite3
from collections.abc import Callable
from typing import NamedTuple

from handrail.explore import (
    Code,
    Database,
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

FIRST = "The first decision stands"
LISTED = Rule("listed", "the list must have all that can be decided, in order", "Listing who waits")
FIRST_STANDS = Rule("first-stands", "a saved decision must never be changed", FIRST, 2)
WOKEN = Rule("woken", "a decision must leave its request due", "A wake-up that is lost", 2)
AS_STATED = Rule("as-stated", "a call must return and save what the task says", FIRST, 2)

RULES = (LISTED, FIRST_STANDS, WOKEN, AS_STATED)
FAULTS = 2
DEFINES = ("waiting", "decide", "settle")

TABLES = """
CREATE TABLE approvals (id TEXT PRIMARY KEY, thread_id TEXT, expires_at INTEGER, decision TEXT);
CREATE TABLE requests (id TEXT PRIMARY KEY, due_at INTEGER);
"""
LEFT_OPEN = "a transaction is left open"
DEADLINE, THEIR_NOW = 100, 40
TIMES = {
    "it is 50, and the approval expires at 100": 50,
    "it is 100, the second at which the approval expires": 100,
    "it is 150, and the approval expired at 100": 150,
    "it is 99, and the approval expires at 100": 99,
}
SAVED = {
    "the approval is open": None,
    "the approval has the decision 'reject'": "reject",
    "the approval has the decision 'approve'": "approve",
    "the approval has the decision 'expire'": "expire",
    "the approval has an empty text as its decision": "",
}
# Pairs of `now` and `expires_at`.
ODD_TIMES = [(0, 1), (0, 0), (50, 0), (50, 10**10), (10**10, 100), (2**53, 2**53 + 1)]
# The approval's decision, and when its request is due.
Pair = tuple[str | None, int | None]


class Call(NamedTuple):
    name: str
    now: int
    decision: str = "approve"

    def __repr__(self) -> str:
        return f"{self.name} at {self.now}"

    def make(self, world: World, module: object, db: sqlite3.Connection, key: str) -> object:
        arguments = {"waiting": (), "settle": (key,), "decide": (key, self.decision)}[self.name]
        answer = getattr(module, self.name)(db, *arguments, self.now)
        world.note(self.name, f"at {self.now}, returns {show(answer)}")
        return answer

    def model(self, pair: Pair, deadline: int = DEADLINE) -> tuple[object, Pair]:
        """What `decide` or `settle` returns and leaves, if nothing else happens during it."""
        (saved, due_at), overdue = pair, self.now >= deadline
        if self.name == "decide":
            counts = saved is None and not overdue
            return counts, (self.decision, self.now) if counts else pair
        if saved is not None:
            return saved, pair
        return ("expire", ("expire", due_at)) if overdue else (None, (None, deadline))


def scenario(world: World, code: Code) -> None:
    calls = {f"the check calls {name}": name for name in DEFINES}
    name = world.case("the function", calls | {"the check makes several calls": None})
    if name is None:
        check_history(world, code)
    elif name == "waiting":
        check_list(world, code)
    else:
        check_call(world, code, name)


def check_list(world: World, code: Code) -> None:
    rows = [("c", 90, None), ("b", 90, None), ("d", 60, None), ("a", 50, None), ("e", 20, None)]
    rows += [("f", 90, "approve"), ("g", 90, ""), ("h", 1000, None), ("i", 51, None)]
    rows += [("j", 90, "expire"), ("k", 90, "ask me later"), ("l", 10**10, None), ("m", 0, None)]
    names = world.vary("the further ids", [], each_or_all([*similar_names("grant"), "9", "10"]))
    more = world.vary(
        "the number of further approvals", 0, Sizes(1100).stretched(code.numbers, 11_000)
    )
    rows += [(name, 90, None) for name in [*names, *(f"more-{each}" for each in range(more))]]
    approvals = [(name, f"t{at}", end, decision) for at, (name, end, decision) in enumerate(rows)]
    approvals += [("before-b", "t1", 30, "approve")]
    requests = [(f"t{at}", (end, 0, None)[at % 3]) for at, (_, end, _) in enumerate(rows)]
    open_ones = sorted((end, name) for name, end, decision in rows if decision is None)
    module = code.load()
    with Database(world, TABLES, {"approvals": approvals, "requests": requests}) as database:
        before = database.snapshot()
        for now in (50, 0, 1000, 10**10):
            listed = Call("waiting", now).make(world, module, database.connection(), "")
            right = [name for end, name in open_ones if end > now]
            world.require(LISTED, listed == right, f"the right list is {show(right)}")
            same = database.snapshot() == before and not database.in_transaction()
            world.require(LISTED, same, "it has changed the database, or left a transaction open")

        # One reviewer comes before the first statement. The other comes after it, if it can.
        for key in ("e", "a"):
            database.second_writer(f"a reviewer decides {key!r}", reviewer(key, []), certain=True)
        listed = Call("waiting", 0).make(world, module, database.connection(), "")
        right = [name for end, name in open_ones if end > 0 and name != "e"]
        what = f"the right list is {show(right)}, or else that without 'a'"
        world.require(LISTED, listed in (right, right[1:]), what)


def check_call(world: World, code: Code, name: str) -> None:
    saved, now = world.case("the approval", SAVED), world.case("the time", TIMES)
    key, decision, deadline, their_decision = "grant-1", "approve", DEADLINE, "reject"
    # A reviewer finds the request asleep. A worker has it because it is due.
    due_at: int | None = DEADLINE if name == "decide" else 0
    twins: list[str] = []
    if now in (50, DEADLINE) and saved in (None, "reject"):
        due_at = world.vary("the request's due_at", due_at, [None, 3, 70, 100, 500])
        key = world.vary("the approval's id", key, awkward_text(key))
        key = world.vary("the approval's id", key, ["", "07", "grant-_", "T1"])
        twins = world.vary("the further ids", [], each_or_all(similar_names(key)))
        saved = saved and world.vary("the saved decision", saved, awkward_text(saved))
    if now == 50:
        now, deadline = world.vary("the time, with the deadline", (now, deadline), ODD_TIMES)
    if (now, deadline) == (50, DEADLINE) and saved is None:
        decision = world.vary("the decision", decision, awkward_text(decision))
        decision = world.vary("the decision", decision, ["", "reject", "expire", "007"])
        # The other reviewer then writes the value that is there, so a look at it shows no change.
        due_at = world.vary("the request's due_at", due_at, [THEIR_NOW], faults=1)
    if saved is None:
        others = ["approve", "expire", ""]
        their_decision = world.vary("the other reviewer's decision", "reject", others, faults=1)

    approvals = [("earlier", "t1", 30, "approve"), (key, "t1", deadline, saved)]
    approvals += [("next", "t1", 300, None)] if saved is not None else []
    approvals += [("grant-2", "T1", DEADLINE, None), ("overdue", "t1 ", 0, None)]
    approvals += [(twin, twin, DEADLINE, None) for twin in twins]
    requests = {thread_id: end for _, thread_id, end, _ in approvals} | {"t1": due_at}
    call, start, theirs = Call(name, now, decision), (saved, due_at), list[str]()
    with Database(
        world, TABLES, {"approvals": approvals, "requests": requests.items()}
    ) as database:
        if saved is None:
            label = f"another reviewer, whose clock says {THEIR_NOW}, answers {their_decision!r}"
            database.second_writer(label, reviewer(key, theirs, their_decision))
        before, answer = other_rows(database, key), None
        with world.process() as process:
            answer = call.make(world, code.load(), database.connect(), key)
            world.require(AS_STATED, not database.in_transaction(), LEFT_OPEN)
        same = other_rows(database, key) == before
        world.require(AS_STATED, same, "something else in the tables has changed")
        pair = read_pair(database, key)

    first = theirs[0] if theirs else saved
    what = f"{show(first)} came first, but {describe(pair)}"
    world.require(FIRST_STANDS, first in (None, pair[0]), what)
    if theirs or (name == "decide" and saved is None and pair[0] is not None):
        due = pair[1] is not None and pair[1] <= max(now, THEIR_NOW)
        world.require(WOKEN, due, describe(pair))
    allowed = [call.model(start, deadline)]
    if theirs:
        # The other reviewer came wholly before this call, or else wholly after it.
        after: Pair = (theirs[0], THEIR_NOW)
        late = [(None, after)] if allowed[0][0] is None else []
        allowed = [call.model(after), *late]
    elif process.crashed:
        allowed.append((None, start))
    if process.crashed:
        answer = next((said for said, left in allowed if left == pair), None)
    require_one_of(world, allowed, answer, pair)


def check_history(world: World, code: Code) -> None:
    """Each of two processes keeps its globals and its connection from call to call."""
    calls = [Call("settle", 50), Call("waiting", 55), Call("decide", 60), Call("settle", 150)]
    steps = [(process, call) for process in "AB" for call in calls]
    history = world.vary("the calls", steps[:4] * 2, Sequences(steps, count=140))
    history = steps[:1] * world.vary("the number of early calls", 0, Sizes(110)) + history
    modules = {process: code.load() for process in "AB"}
    tables = {"approvals": [("grant-1", "t1", DEADLINE, None)], "requests": [("t1", 0)]}
    for _ in range(world.vary("the number of databases, used in turn,", 1, [2])):
        with Database(world, TABLES, tables) as database:
            connections = {process: database.connect() for process in "AB"}
            for process, call in history:
                world.note("", f"process {process} calls {call}", Lane.OUTSIDE)
                start = read_pair(database, "grant-1")
                answer = call.make(world, modules[process], connections[process], "grant-1")
                world.require(AS_STATED, not database.in_transaction(), LEFT_OPEN)
                if call.name == "waiting":
                    right = ["grant-1"] if start[0] is None else []
                    world.require(LISTED, answer == right, f"the right list is {right}")
                else:
                    pair = read_pair(database, "grant-1")
                    require_one_of(world, [call.model(start)], answer, pair)


def require_one_of(
    world: World, allowed: list[tuple[object, Pair]], answer: object, pair: Pair
) -> None:
    right = any((type(said), said, left) == (type(answer), answer, pair) for said, left in allowed)
    said, (decision, due_at) = allowed[0]
    what = f"it should return {show(said)}, and leave {show(decision)}, due at {due_at}"
    world.require(AS_STATED, right, f"{describe(pair)}; {what}")


def describe(pair: Pair) -> str:
    return f"the decision is {show(pair[0])}, and the request is due at {pair[1]}"


def reviewer(
    key: str, won: list[str], decision: str = "reject"
) -> Callable[[sqlite3.Connection], None]:
    """Another reviewer's transaction. It adds its decision to `won`, if that counts."""

    def decide(db: sqlite3.Connection) -> None:
        save = """UPDATE approvals SET decision = ? WHERE id = ? AND decision IS NULL
                  RETURNING thread_id"""
        for (thread_id,) in db.execute(save, (decision, key)).fetchall():
            db.execute("UPDATE requests SET due_at = ? WHERE id = ?", (THEIR_NOW, thread_id))
            won.append(decision)

    return decide


def read_pair(database: Database, key: str) -> Pair:
    query = """SELECT (SELECT decision FROM approvals WHERE id = ?),
                      (SELECT due_at FROM requests WHERE id = 't1')"""
    pair: Pair = database.rows(query, key)[0]
    return pair


def other_rows(database: Database, key: str) -> list[object]:
    """Everything but the two values that the call may change."""
    return [
        database.rows(
            "SELECT id, thread_id, expires_at, CASE WHEN id != ? THEN decision END"
            " FROM approvals ORDER BY id",
            key,
        ),
        database.rows("SELECT id, CASE WHEN id != 't1' THEN due_at END FROM requests ORDER BY id"),
    ]
