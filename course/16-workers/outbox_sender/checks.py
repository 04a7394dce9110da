"""The check plays the wholesaler. The process may crash around each send and each write."""

from typing import NamedTuple

from handrail.explore import (
    Code,
    Database,
    Lane,
    Rule,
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


Reply = bool | Exception


def orders(world: World) -> dict[Row, Reply]:
    """Each row of the outbox, with the wholesaler's reply to it."""
    plain: dict[Row, Reply] = {
        Row("order-1"): True,
        Row("order-2", failures=2): TimeoutError("no reply"),
        Row("order-3", due_at=NOW): False,
        Row("order-4", due_at=0, failures=1): True,
        Row("order-5", due_at=NOW + 1, failures=1): True,
        Row("order-6", status="sent", due_at=None): True,
        Row("order-7", status="refused", due_at=None): True,
    }
    keys = world.vary("the further keys", [], each_or_all(similar_names("order-1")))
    texts = world.vary("the further payloads", [], each_or_all(["", *awkward_texts("Gauze")]))
    errors = world.vary("the further errors", [], each_or_all(exceptions()))
    failures = world.vary("the failures of one more row", 0, Sizes(1100))
    more = world.vary("the number of further rows", 0, Sizes(1100))
    plain |= {Row(key): True for key in keys}
    plain |= {Row(f"text-{number}", text): True for number, text in enumerate(texts)}
    plain |= {Row(f"error-{number}"): error for number, error in enumerate(errors)}
    plain |= {Row("stubborn", failures=failures): OSError()} if failures else {}
    return plain | {Row(f"more-{number}"): True for number in range(more)}


def after(row: Row, reply: Reply, now: int) -> Row:
    if row.due_at is None or row.due_at > now:
        return row
    if isinstance(reply, Exception):
        return row._replace(due_at=now + 60, failures=row.failures + 1)
    return row._replace(status="sent" if reply else "refused", due_at=None)


def scenario(world: World, code: Code) -> None:
    replies = orders(world)
    with Database(world, TABLE, {"outbox": replies}) as database:
        one_round(world, code, database, replies, NOW)
        world.note("", "a minute later, the wholesaler accepts everything", Lane.OUTSIDE)
        one_round(world, code, database, dict.fromkeys(saved(database).values(), True), NOW + 60)


def saved(database: Database, *key: str) -> dict[str, Row]:
    """Every row, or the one with this key."""
    rows = database.rows("SELECT * FROM outbox" + (" WHERE id = ?" if key else ""), *key)
    return {row[0]: Row(*row) for row in rows}


def one_round(
    world: World, code: Code, database: Database, replies: dict[Row, Reply], now: int
) -> None:
    rows = {row.id: row for row in replies}
    due = {key for key, row in rows.items() if row.due_at is not None and row.due_at <= now}
    ever_sent: set[str] = set()
    in_this_call: set[str] = set()

    def require_unchanged(key: str, found: Row | None) -> None:
        what = f"before it was sent, the row {show(key)} became {show(found)}"
        world.require(SENT_FIRST, key in ever_sent or found == rows[key], what)

    def send(key: str, payload: str) -> bool:
        world.crash_point("before an order reaches the wholesaler")
        world.note("sender", f"sends {show(payload)} under the key {show(key)}")
        known = isinstance(key, str) and key in due and payload == rows[key].payload
        world.require(EXACT, known, "no due row has that id and that payload")
        world.require(NO_OPEN, not database.in_transaction(), "a transaction is open meanwhile")
        found = saved(database, key).get(key)
        require_unchanged(key, found)
        again = key in in_this_call or found != rows[key]
        world.require(EXACT, not again, "that row has been dealt with already")
        ever_sent.add(key)
        in_this_call.add(key)
        world.crash_point("after an order has reached the wholesaler")
        reply = replies[rows[key]]
        world.note("wholesaler", f"gives {show(reply)}", Lane.OUTSIDE)
        if isinstance(reply, Exception):
            raise reply
        return reply

    def program() -> None:
        in_this_call.clear()
        send_due = code.load().send_due
        try:
            send_due(database.connect(), send, now)
        except Exception as error:
            if error in replies.values():
                world.fail_with(RECORDED, error)
            raise
        world.require(NO_OPEN, not database.in_transaction(), "it returns in a transaction")

    world.until_done(program)
    found = saved(database)
    for key, row in rows.items():
        if key in due:
            require_unchanged(key, found.get(key))
        right = after(row, replies[row], now)
        what = f"the outbox should hold {show(right)}, and holds {show(found.get(key))}"
        world.require(RECORDED, found.get(key) == right, what)
    world.require(RECORDED, len(found) == len(rows), "the outbox has gained a row")
