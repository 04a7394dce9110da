"""Opens a file of each format, with crashes, and with another copy starting at the same time."""

import re
import sqlite3
from contextlib import closing
from functools import cache
from types import ModuleType

from handrail.explore import Code, Database, Lane, Rule, Sizes, Table, World, show, similar_names

SECTION = "Last year's file"
UPGRADED = Rule("upgraded", "the file must end in format 3 with every claim", SECTION, weight=2)
WHOLE = Rule("whole", "a crash must leave the file wholly in one format", SECTION)
RACED = Rule("raced", "an upgrade by another copy must not be done again", "Two writers")
NEWER = Rule("newer", "a newer format must be refused by name and left alone", SECTION)
UNLOCKED = Rule("unlocked", "open_claims must leave no transaction open", "Two writers")

RULES = (UPGRADED, WHOLE, RACED, NEWER, UNLOCKED)
FAULTS = 2
DEFINES = ("open_claims", "NewerFormat")

COLUMNS = {"id": "TEXT PRIMARY KEY", "amount": "INTEGER NOT NULL", "currency": "TEXT"}
STARTS = {
    "the file has format 1": 1,
    "the file has format 2": 2,
    "the file has format 3": 3,
    "the file is new": 0,
    "the file has format 4": 4,
}
OLD_FORMATS = {label: start for label, start in STARTS.items() if 0 < start <= 3}
NEWER_FORMATS = {f"the file has format {n}, and no table of claims": n for n in (5, 12, 30, 65_539)}

# A claim's id, its true value in cents, and its currency.
Claim = tuple[str, int, str | None]

EUROS = {"car": 25000, "refund": -30, "stamp": 1}
ODD_EUROS = [
    {"nothing": 0},
    {"bus": 7, "tram": 7},
    {"round": 100, "rounder": 10_000},
    {"bridge": 2**53 + 1},
    *({"car": 2, twin: 3} for twin in similar_names("car")),
]
EVERY_ODD_CLAIM = {name: euros for each in ODD_EUROS for name, euros in each.items()}
CLAIMS = Table([*ODD_EUROS, EVERY_ODD_CLAIM], combined=True)


def claims_from(euros: dict[str, int], start: int) -> list[Claim]:
    """The claims of a file that began in the format `start`."""
    currencies = ["CHF", None, "", "eur", "EUR"] if start >= 3 else ["EUR"]
    cents_over = 0 if start == 1 else 5
    return [
        (name, amount * 100 + cents_over * (at % 2), currencies[at % len(currencies)])
        for at, (name, amount) in enumerate(euros.items() if start else [])
    ]


def columns(version: int) -> list[str]:
    return list(COLUMNS)[: 2 if version < 3 else 3]


def create_table(version: int) -> str:
    return f"CREATE TABLE claims ({', '.join(f'{c} {COLUMNS[c]}' for c in columns(version))})"


def rows_in(version: int, claims: list[Claim]) -> list[tuple[object, ...]]:
    """How a format stores the claims."""
    if version >= 3:
        return sorted(claims)
    return sorted((name, cents // 100 if version == 1 else cents) for name, cents, _ in claims)


@cache
def flaw_in(create: str, version: int) -> str:
    """What is wrong with a table's declaration, or "". A copy of the table is tried out."""
    with closing(sqlite3.connect(":memory:")) as db:
        db.execute(create)
        query = """SELECT name, upper(type), "notnull", pk, dflt_value FROM pragma_table_info(?)"""
        found = {row[0]: row[1:] for row in db.execute(query, ("claims",))}
        if found.keys() != set(columns(version)):
            return f"its columns are {', '.join(found)}"
        if [name for name in found if found[name][2]] != ["id"] or found["id"][0] != "TEXT":
            return "id is not TEXT PRIMARY KEY"
        if "INT" not in found["amount"][0] or found["amount"][1:] != (1, 0, None):
            return "amount is not INTEGER NOT NULL"
        if version >= 3 and found["currency"][0] != "TEXT":
            return "currency is not TEXT"
        insert = f"INSERT INTO claims ({', '.join(columns(version))}) VALUES "
        insert += f"({', '.join('?' * len(found))})"
        for row in rows_in(version, claims_from(EUROS | EVERY_ODD_CLAIM, 1)):
            try:
                db.execute(insert, row)
            except sqlite3.IntegrityError:
                return f"its declaration refuses the claim {show(row)}"
    return ""


class File:
    """The file as the check sees it, and the other copy of the program."""

    def __init__(self, world: World, start: int, claims: list[Claim]) -> None:
        has_table = 0 < start <= 4
        setup = f"{create_table(start) if has_table else ''}; PRAGMA user_version = {start}"
        rows = {"claims": rows_in(start, claims)} if has_table else {}
        self.world, self.claims, self.database = world, claims, Database(world, setup, rows)
        # What the file must still hold in the end, once it is in a newer format.
        self.newer = self.database.snapshot() if start > 3 else None
        self.newest, self.raced, self.may_return = start, False, False

    def version(self) -> int:
        version: int = self.database.rows("PRAGMA user_version")[0][0]
        return version

    def flaw(self, version: int) -> str:
        """Why the file is not wholly in this format, or ""."""
        if (found := self.version()) != version or not 0 <= version <= 3:
            return f"user_version is {found}"
        table = self.database.rows("SELECT sql FROM sqlite_master WHERE lower(name) = 'claims'")
        if bool(table) != bool(version):
            return f"format {version} has {'a' if table else 'no'} table of claims"
        if not table:
            return ""
        if flaw := flaw_in(table[0][0], version):
            return f"the table is wrong for format {version}: {flaw}"
        rows = self.database.rows(f"SELECT {', '.join(columns(version))} FROM claims ORDER BY id")
        if rows == (wanted := rows_in(version, self.claims)):
            return ""
        return f"in format {version} the claims are {show(rows)}, not {show(wanted)}"

    def __str__(self) -> str:
        has_table = self.database.rows("PRAGMA table_info(claims)")
        claims = show(self.database.rows("SELECT * FROM claims")) if has_table else "not there"
        return f"user_version is {self.version()}, and the claims are {claims}"

    def upgrade_elsewhere(self, db: sqlite3.Connection, version: int) -> None:
        (found,) = db.execute("PRAGMA user_version").fetchone()
        if found >= version:
            return
        self.judge_whole()
        # Code that had seen format 3 already may return, so long as it changes nothing.
        self.newest, self.raced, self.may_return = version, True, found == 3
        self.claims = [*self.claims, *([("taxi", 1250, "CHF")] if version >= 3 else [])]
        db.execute("DROP TABLE IF EXISTS claims")
        db.execute(create_table(version))
        marks = ", ".join("?" * len(columns(version)))
        db.executemany(f"INSERT INTO claims VALUES ({marks})", rows_in(version, self.claims))
        db.execute(f"PRAGMA user_version = {version}")
        self.newer = self.database.snapshot() if version > 3 else None

    def judge_whole(self) -> None:
        if self.newer is None:
            flaw = self.flaw(self.version())
            self.world.require(WHOLE, not flaw, f"it finds that {flaw}")

    def open(self, program: ModuleType) -> None:
        """One start of the program."""
        self.judge_whole()
        world, refusal, self.may_return = self.world, None, False
        try:
            program.open_claims(self.database.connection())
        except program.NewerFormat as error:
            refusal = str(error)
        except sqlite3.Error as error:
            world.fail_with(NEWER if self.newer else RACED if self.raced else UPGRADED, error)
        if self.newer:
            self.judge_refusal(refusal)
        else:
            rule, flaw = RACED if self.raced else UPGRADED, self.flaw(3)
            world.require(rule, refusal is None, f"it raised NewerFormat, though {self}")
            world.require(rule, not flaw, f"the call returned, and {flaw}")
        still_open = self.database.in_transaction()
        world.require(UNLOCKED, not still_open, "the call is over, and its transaction is open")

    def judge_refusal(self, refusal: str | None) -> None:
        require, state = self.world.require, str(self)
        returned = f"the call returned without NewerFormat, and {state}"
        require(NEWER, refusal is not None or self.may_return, returned)
        same = self.database.snapshot() == self.newer
        require(NEWER, same, f"a file in format {self.newest} has been changed: {state}")
        named = refusal is None or {"3", str(self.newest)} <= set(re.findall(r"\d+", refusal))
        require(NEWER, named, f"the message {show(refusal)} must name {self.newest} and 3")


def pick_file(world: World) -> tuple[int, dict[str, int], bool]:
    """The file's format, its claims in euros, and whether it is an ordinary one."""
    if start := world.vary("format", 0, NEWER_FORMATS):
        return start, {}, False
    euros: dict[str, int] | None = world.vary("claims", None, {"the table is empty": {}})
    euros = world.vary("what is claimed, in euros,", euros, CLAIMS)
    if count := world.vary("the number of claims", 0, Sizes(1100)):
        euros = {f"c{number}": number for number in range(count)}
    if euros is not None:
        return world.case("file", OLD_FORMATS), euros, False
    return world.case("file", STARTS), EUROS, True


def scenario(world: World, code: Code) -> None:
    start, euros, ordinary = pick_file(world)
    loaded = [code.load()]
    others = {f"the same process has just opened another file, of format {n}": n for n in (1, 4)}
    if ordinary and (other := world.vary("earlier file", 0, others)):
        earlier = File(world, other, claims_from(EUROS, other))
        with earlier.database:
            earlier.open(loaded[0])
    file = File(world, start, claims_from(euros, start))
    with file.database as database:
        world.show_state(lambda: file)
        world.note("", f"at first, {file}", Lane.STORE)
        if ordinary and start <= 3:
            rival = world.choose("rival", {"": 3, "the next release is installed too": 4})
            if start < 2:
                stepwise = {"other copies commit each format by itself": start + 1}
                rival = world.vary("steps", rival, stepwise, faults=1)
            label = f"another copy starts, and brings an older file to format {rival}"
            if rival > start:
                database.second_writer(label, lambda db: file.upgrade_elsewhere(db, rival))
        world.merge_crashes(lambda: (database.snapshot(), file.claims, file.raced, file.newer))
        world.until_done(lambda: file.open(loaded.pop() if loaded else code.load()))
