"""The check plays the wholesaler. The process may crash around each send and each write."""

import sqlite3
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass, field
from typing import NamedTuple

from handrail.explore import (
    Code,
    Database,
    Lane,
    Rule,
    Sequences,
    Sizes,
    World,
    awkward_texts,
    each_or_all,
    exceptions,
    show,
    similar_names,
)

SENDER = "The sender"
EXACT = Rule("exact", "only a due row may be sent, as it is, under its own key", SENDER)
SENT_FIRST = Rule("sent-first", "a row must not be changed before it is sent", SENDER, 2)
NO_OPEN = Rule("no-open-transaction", "no transaction may be left open", SENDER)
RECORDED = Rule("recorded", "each due row must be sent, and its outcome recorded", SENDER, 2)

RULES = (EXACT, SENT_FIRST, NO_OPEN, RECORDED)
FAULTS = 1
DEFINES = ("send_due",)

TABLE = """CREATE TABLE outbox (
    id TEXT PRIMARY KEY, payload TEXT, status TEXT, due_at INTEGER, failures INTEGER
)"""
NOW = 1000


class Row(NamedTuple):
    id: str
    payload: str = "10 x aspirin"
    status: str = "queued"
    due_at: int | None = NOW - 5
    failures: int = 0


class HttpError(Exception):
    """An exception that looks like a refusal, or like advice on when to try again."""

    status = status_code = code = 400
    retry_after = 5
    retryable = False


Reply = bool | Exception

REPLIES: dict[str, Reply] = {"accepted": True, "refused": False, "unanswered": TimeoutError()}
PLAIN: dict[Row, Reply] = {
    Row("order-1"): True,
    Row("order-2", failures=2): TimeoutError("no reply"),
    Row("order-3", due_at=NOW, failures=1): False,
    Row("order-4", due_at=0, failures=1): True,
    Row("order-5", due_at=NOW + 1, failures=1): True,
    Row("order-6", status="sent", due_at=None): True,
    Row("order-7", status="refused", due_at=None): True,
    Row("order-8", due_at=None): True,
}
LATE = Row("order-0", "5 x gauze", due_at=0)


def unusual_orders(world: World, code: Code) -> dict[Row, Reply]:
    """Rows, each with the wholesaler's reply to it. There are none in an ordinary run."""
    texts = ["", "007", "null", '{"b":1,  "a":2.50}', *awkward_texts("Gauze")]
    errors = [*exceptions(), ConnectionRefusedError("refused"), HttpError("duplicate key")]
    errors += [sqlite3.IntegrityError(), StopIteration(), ExceptionGroup("two", errors[:2])]
    replies: list[Reply] = [
        *world.vary("the replies", [], Sequences([*REPLIES.values()], count=24)),
        *world.vary("the errors", [], each_or_all(errors)),
    ]
    sizes = Sizes(260).stretched(code.numbers, 1100)
    for kind, reply in REPLIES.items():
        replies += [reply] * world.vary(f"the number of {kind} orders", 0, sizes)
    orders = {Row(f"order-{number}"): reply for number, reply in enumerate(replies)}
    for number, text in enumerate(world.vary("the payloads", [], each_or_all(texts))):
        orders[Row(f"order-{number}", text)] = True
    if failures := world.vary("each row's earlier failures", 0, Sizes(1100)):
        orders = {Row(kind, failures=failures): reply for kind, reply in REPLIES.items()}
    if keys := world.vary("the further keys", [], each_or_all(similar_names("order-1"))):
        reply = world.case("the reply", {f"those are {kind}": REPLIES[kind] for kind in REPLIES})
        orders = {Row("order-1", due_at=NOW + 1): True} | dict.fromkeys(map(Row, keys), reply)
    return orders


def is_due(row: Row, now: int) -> bool:
    return row.due_at is not None and row.due_at <= now


def after(row: Row, reply: Reply, now: int) -> Row:
    if isinstance(reply, Exception):
        return row._replace(due_at=now + 60, failures=row.failures + 1)
    return row._replace(status="sent" if reply else "refused", due_at=None)


def scenario(world: World, code: Code) -> None:
    orders = unusual_orders(world, code) or PLAIN
    replies = {row.id: reply for row, reply in orders.items()}
    start = world.vary("the time", NOW, [0, 1_800_000_000, 2**53 + 1])
    outage = world.vary("the number of further calls that get the same replies", 0, Sizes(110))
    adds_row = world.vary("a worker", False, {"a worker is about to add a row": True})
    outboxes = world.vary("the outboxes", 1, {"the process serves two outboxes, in turn": 2})
    calls: list[Call] = []

    def send(key: str, payload: str) -> bool:
        return calls[0].send(key, payload)

    def program() -> None:
        send_due = code.load().send_due
        while calls:
            calls[0].make(send_due, send)
            del calls[0]

    with ExitStack() as stack:
        for _ in range(outboxes):
            database = stack.enter_context(Database(world, TABLE, {"outbox": orders}))
            times = range(start, start + 60 * outage + 1, 60)
            calls += [Call(world, database, replies, now, adds_row) for now in times]
            # Just before the retries, at their time, and when nothing is left.
            calls += [Call(world, database, {}, times[-1] + wait) for wait in (59, 60, 60)]
        world.until_done(program)


def saved(database: Database, *key: str) -> dict[str, Row]:
    """Every row, or the one with this key."""
    rows = database.rows("SELECT * FROM outbox" + (" WHERE id = ?" if key else ""), *key)
    return {row[0]: Row(*row) for row in rows}


@dataclass
class Call:
    """One call of `send_due`, made again after a crash. An order with no reply is accepted."""

    world: World
    database: Database
    replies: dict[str, Reply]
    now: int
    adds_row: bool = False
    rows: dict[str, Row] = field(default_factory=dict)
    ever_sent: set[str] = field(default_factory=set)
    sent: set[str] = field(default_factory=set)

    def make(self, send_due: Callable[..., object], send: object) -> None:
        world, database = self.world, self.database
        world.note("sender", f"is called at the time {self.now}")
        self.rows = self.rows or saved(database)
        self.sent.clear()
        due = [key for key, row in self.rows.items() if is_due(row, self.now)]
        self._require_unchanged(due, saved(database))
        try:
            send_due(database.connection(), send, self.now)
        except Exception as error:
            if error in self.replies.values():
                world.fail_with(RECORDED, error)
            raise
        world.require(NO_OPEN, not database.in_transaction(), "it returns in a transaction")
        found = saved(database)
        self._require_unchanged(due, found)
        # A row that was added during the call may be sent, or be left as it is.
        handled = self.ever_sent.union(due)
        for key, row in self.rows.items():
            right = after(row, self.replies.get(key, True), self.now) if key in handled else row
            if found.get(key) != right:
                holds = show(found.get(key))
                world.fail(RECORDED, f"the outbox should hold {show(right)}, and holds {holds}")
        world.require(RECORDED, len(found) == len(self.rows), "the outbox has gained a row")

    def send(self, key: str, payload: str) -> bool:
        world, database = self.world, self.database
        world.crash_point("before an order reaches the wholesaler")
        world.note("sender", f"sends {show(payload)} under the key {show(key)}")
        row = self.rows.get(key) if isinstance(key, str) else None
        known = row and is_due(row, self.now) and payload == row.payload
        world.require(EXACT, known, "no due row has that id and that payload")
        world.require(NO_OPEN, not database.in_transaction(), "a transaction is open meanwhile")
        found = saved(database, key)
        self._require_unchanged([key], found)
        again = key in self.sent or found.get(key) != row
        world.require(EXACT, not again, "that row has been dealt with already")
        if self.adds_row and not self.ever_sent:
            database.second_writer(f"a worker adds {LATE.id!r}", self._add_row, certain=True)
        self.ever_sent.add(key)
        self.sent.add(key)
        world.crash_point("after an order has reached the wholesaler")
        reply = self.replies.get(key, True)
        world.note("wholesaler", f"gives {show(reply)}", Lane.OUTSIDE)
        if isinstance(reply, Exception):
            raise reply.with_traceback(None)
        return reply

    def _add_row(self, db: sqlite3.Connection) -> None:
        db.execute("INSERT INTO outbox VALUES (?, ?, ?, ?, ?)", LATE)
        self.rows[LATE.id] = LATE

    def _require_unchanged(self, keys: list[str], found: dict[str, Row]) -> None:
        unsent = (key for key in keys if key not in self.ever_sent)
        key = next((key for key in unsent if found.get(key) != self.rows[key]), None)
        what = f"before it was sent, the row {show(key)} became {show(found.get(key or ''))}"
        self.world.require(SENT_FIRST, key is None, what)
