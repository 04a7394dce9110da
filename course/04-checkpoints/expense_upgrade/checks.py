"""Opens a file of each format, with crashes, and with another copy starting at the same time."""

import re
import sqlite3
from typing import Any

from handrail.explore import Code, Database, Rule, World

SECTION = "Last year's file"
UPGRADED = Rule("upgraded", "the file must end in format 3 with every claim", SECTION, weight=2)
WHOLE = Rule("whole", "a crash must leave the file wholly in one format", SECTION)
RACED = Rule("raced", "an upgrade by another copy must not be done again", "Two writers")
NEWER = Rule("newer", "a newer format must be refused by name and left alone", SECTION)
UNLOCKED = Rule("unlocked", "open_claims must leave no transaction open", "Two writers")

RULES = (UPGRADED, WHOLE, RACED, NEWER, UNLOCKED)
FAULTS = 2
DEFINES = ("open_claims", "NewerFormat")

# A file is its format, and its claims as dicts, or None if it has no table.
File = tuple[int, list[dict[str, Any]] | None]

EUROS = {"car": 25000, "refund": -30, "stamp": 1}
COLUMNS = ["id TEXT PRIMARY KEY", "amount INTEGER NOT NULL", "currency TEXT"]
AMOUNT = """SELECT type, "notnull" FROM pragma_table_info('claims') WHERE name = 'amount'"""
STARTS = {
    "the file has format 1, with claims for 25000, -30 and 1 euros": 1,
    "the file has format 2, with claims for 2500000, -3000 and 100 cents": 2,
    "the file has format 3, with two claims in CHF and one with no currency": 3,
    "the file is new": 0,
    "the file has format 4": 4,
    "the file has format 12": 12,
}


def columns(version: int) -> list[str]:
    return [] if version == 0 else COLUMNS[: 2 if version < 3 else 3]


def file_in(version: int, start: int) -> File:
    """What a file that began in one format must hold in another."""
    if version == 0:
        return 0, None
    currency = {"currency": "EUR" if start < 3 else "CHF"} if version >= 3 else {}
    scale = 1 if version == 1 else 100
    claims = [{"id": name, "amount": euros * scale} | currency for name, euros in EUROS.items()]
    if start >= 3:
        claims[-1]["currency"] = None
    return version, claims if start else []


def statements(file: File) -> list[str]:
    version, claims = file
    table = [f"CREATE TABLE claims ({', '.join(columns(version))})"] if version else []
    rows = [f"INSERT INTO claims VALUES {tuple(claim.values())}" for claim in claims or []]
    rows = [row.replace("None", "NULL") for row in rows]
    return ["DROP TABLE IF EXISTS claims", *table, *rows, f"PRAGMA user_version = {version}"]


class Claims:
    """The file as the check sees it, and the other copy of the program."""

    def __init__(self, database: Database, start: int) -> None:
        self.database, self.start = database, start
        self.wanted = max(start, 3)
        self.raced = False

    def names(self) -> list[str]:
        return [row[1] for row in self.database.rows("PRAGMA table_info(claims)")]

    def read(self) -> File:
        [(version,)], names = self.database.rows("PRAGMA user_version"), self.names()
        if not names:
            return version, None
        rows = self.database.rows("SELECT * FROM claims")
        claims = [dict(zip(names, row, strict=True)) for row in rows]
        return version, sorted(claims, key=lambda claim: str(claim.get("id")))

    def is_in(self, version: int) -> bool:
        named = sorted(self.names()) == sorted(each.split()[0] for each in columns(version))
        return named and self.read() == file_in(version, self.start)

    def __str__(self) -> str:
        version, claims = self.read()
        if claims is None:
            return f"user_version is {version}, and there is no table of claims"
        rows = [tuple(claim.values()) for claim in claims]
        return f"user_version is {version}, and claims ({', '.join(self.names())}) holds {rows}"

    def upgrade(self, db: sqlite3.Connection, version: int) -> None:
        if db.execute("PRAGMA user_version").fetchone()[0] < 3:
            self.wanted, self.raced = version, True
            for statement in statements(file_in(version, self.start)):
                db.execute(statement)


def scenario(world: World, code: Code) -> None:
    start = world.case("file", STARTS)
    with Database(world, ";".join(statements(file_in(start, start)))) as database:
        claims = Claims(database, start)
        world.show_state(lambda: claims)
        if start < 3:
            rival = world.choose("rival", {"": 3, "the next release is installed too": 4})
            label = f"another copy starts, and upgrades a file older than format 3 to {rival}"
            database.second_writer(label, lambda db: claims.upgrade(db, rival))
        refusal, locked = world.until_done(lambda: open_once(world, code, claims))
        if claims.wanted > 3:
            judge_refusal(world, claims, refusal)
        else:
            rule = RACED if claims.raced else UPGRADED
            world.require(rule, refusal is None, f"it raised NewerFormat, though {claims}")
            world.require(rule, claims.is_in(3), f"the call returned, and {claims}")
            keys = database.rows("SELECT name FROM pragma_table_info('claims') WHERE pk")
            world.require(rule, keys == [("id",)], "id is not the table's primary key")
            [(kind, required)] = database.rows(AMOUNT)
            kept = "INT" in kind.upper() and required
            world.require(rule, kept, "the column amount is not INTEGER NOT NULL")
        world.require(UNLOCKED, not locked, "the call is over, and the file is still locked")


def open_once(world: World, code: Code, claims: Claims) -> tuple[str | None, bool]:
    """One start of the program: the words of its refusal, if any, and whether it left a lock."""
    [(version,)] = claims.database.rows("PRAGMA user_version")
    whole = version in (0, 1, 2, 3, claims.wanted) and claims.is_in(version)
    world.require(WHOLE, whole, f"it finds that {claims}")
    program, words = code.load(), None
    try:
        program.open_claims(claims.database.connect())
    except program.NewerFormat as refusal:
        words = str(refusal)
    except sqlite3.Error as error:
        if claims.wanted > 3:
            world.fail_with(NEWER, error)
        world.fail_with(RACED if claims.raced else UPGRADED, error)
    return words, claims.database.is_locked()


def judge_refusal(world: World, claims: Claims, refusal: str | None) -> None:
    if refusal is None:
        world.fail(NEWER, f"the call returned without NewerFormat, and {claims}")
    world.require(NEWER, claims.is_in(claims.wanted), f"it refused, but now {claims}")
    named = {"3", str(claims.wanted)} <= set(re.findall(r"\d+", refusal))
    world.require(NEWER, named, f"the message {refusal!r} must name {claims.wanted} and 3")
