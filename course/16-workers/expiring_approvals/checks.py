"""One call on the approvals. Another reviewer may decide first, and the process may crash."""

import sqlite3
from collections.abc import Callable
from typing import Any

from handrail.explore import (
    Code,
    Database,
    Rule,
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
# The approval's decision, and when its request is due.
Pair = tuple[str | None, int | None]


def scenario(world: World, code: Code) -> None:
    calls = {f"the check calls {name}": name for name in DEFINES}
    name = world.case("the function", calls)
    function = getattr(code.load(), name)
    if name == "waiting":
        check_list(world, code, function)
    else:
        check_call(world, name, function)


def check_list(world: World, code: Code, waiting: Callable[..., object]) -> None:
    rows = [("c", 90, None), ("b", 90, None), ("d", 60, None), ("a", 50, None), ("e", 20, None)]
    rows += [("f", 90, "approve"), ("g", 90, ""), ("h", 1000, None), ("i", 51, None)]
    names = world.vary("the further ids", [], each_or_all(similar_names("grant")))
    more = world.vary(
        "the number of further approvals", 0, Sizes(1100).stretched(code.numbers, 11_000)
    )
    rows += [(name, 90, None) for name in [*names, *(f"more-{each}" for each in range(more))]]
    approvals = [(name, f"t-{name}", end, decision) for name, end, decision in rows]
    requests = [(f"t-{name}", end) for name, end, _ in rows]
    with Database(world, TABLES, {"approvals": approvals, "requests": requests}) as database:
        before = database.snapshot()
        for now in (50, 0, 1000):
            listed = waiting(database.connection(), now)
            world.note("waiting", f"at {now}, returns {show(listed)}")
            open_ones = sorted((end, name) for name, end, decision in rows if decision is None)
            right = [name for end, name in open_ones if end > now]
            world.require(LISTED, listed == right, f"the right list is {show(right)}")
            same = database.snapshot() == before and not database.in_transaction()
            world.require(LISTED, same, "it has changed the database, or left a transaction open")


def model(name: str, pair: Pair, decision: str, now: int) -> tuple[object, Pair]:
    """What a call returns and leaves, if nothing else happens during it."""
    saved, due_at = pair
    if name == "decide":
        return (True, (decision, now)) if saved is None and now < DEADLINE else (False, pair)
    if saved is not None:
        return saved, pair
    return ("expire", ("expire", due_at)) if now >= DEADLINE else (None, (None, DEADLINE))


def check_call(world: World, name: str, function: Callable[..., object]) -> None:
    saved, now = world.case("the approval", SAVED), world.case("the time", TIMES)
    key, decision = "grant-1", "approve"
    if saved is None and now == 50:
        key = world.vary("the approval's id", key, awkward_text(key))
        decision = world.vary("the decision", decision, awkward_text(decision))
        decision = world.vary("the decision", decision, ["", "reject"])
        now = world.vary("the time", now, [0])
    approvals = [("earlier", "t1", 30, "approve"), (key, "t1", DEADLINE, saved)]
    approvals += [("Grant-1", "t2", DEADLINE, None), ("overdue", "t3", 0, None)]
    # A reviewer finds the request asleep. A worker has it because it is due.
    start: Pair = (saved, DEADLINE if name == "decide" else 0)
    requests = [("t1", start[1]), ("t2", DEADLINE), ("t3", 0)]
    with Database(world, TABLES, {"approvals": approvals, "requests": requests}) as database:
        theirs = offer_other_reviewer(database, key) if saved is None else []
        others = other_rows(database, key)
        arguments = (key, decision, now) if name == "decide" else (key, now)
        answer = None
        with world.process() as process:
            answer = function(database.connect(), *arguments)
            world.note(name, f"returns {show(answer)}")
            world.require(AS_STATED, not database.in_transaction(), "a transaction is left open")
        same = other_rows(database, key) == others
        world.require(AS_STATED, same, "something else in the tables has changed")
        (pair,) = database.rows(
            "SELECT decision, due_at FROM approvals, requests"
            " WHERE approvals.id = ? AND requests.id = 't1'",
            key,
        )

    holds = f"the decision is {show(pair[0])}, and the request is due at {pair[1]}"
    first = theirs[0] if theirs else saved
    world.require(FIRST_STANDS, first in (None, pair[0]), f"{show(first)} came first, but {holds}")
    if theirs or (name == "decide" and saved is None and pair[0] is not None):
        due = pair[1] is not None and pair[1] <= max(now, THEIR_NOW)
        world.require(WOKEN, due, holds)
    allowed = [model(name, start, decision, now)]
    if theirs:
        # The other reviewer came wholly before this call, or else wholly after it.
        after: Pair = (theirs[0], THEIR_NOW)
        late = [(None, after)] if allowed[0][0] is None else []
        allowed = [model(name, after, decision, now), *late]
    elif process.crashed:
        allowed.append((None, start))
    right = any(pair == left and (process.crashed or answer == said) for said, left in allowed)
    said, (right_decision, right_due) = allowed[0]
    what = f"it should return {show(said)}, and leave {show(right_decision)}, due at {right_due}"
    world.require(AS_STATED, right, f"{holds}; {what}")


def offer_other_reviewer(database: Database, key: str) -> list[str]:
    """Returns a list that gets the other reviewer's decision, if that wins."""
    won: list[str] = []

    def reject(db: sqlite3.Connection) -> None:
        statement = "UPDATE approvals SET decision = 'reject' WHERE id = ? AND decision IS NULL"
        if db.execute(statement, (key,)).rowcount:
            db.execute("UPDATE requests SET due_at = ? WHERE id = 't1'", (THEIR_NOW,))
            won.append("reject")

    label = f"another reviewer, whose clock says {THEIR_NOW}, rejects it if it is still open"
    database.second_writer(label, reject)
    return won


def other_rows(database: Database, key: str) -> list[Any]:
    """Everything but the two values that the call may change."""
    return [
        database.rows(
            "SELECT id, thread_id, expires_at, CASE WHEN id != ? THEN decision END"
            " FROM approvals ORDER BY id",
            key,
        ),
        database.rows("SELECT id, CASE WHEN id != 't1' THEN due_at END FROM requests ORDER BY id"),
    ]
