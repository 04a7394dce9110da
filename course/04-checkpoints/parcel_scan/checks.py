"""Scans parcels on one connection, with a crash offered around every write."""

import sqlite3
from itertools import chain
from typing import Any, NamedTuple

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

RECORDED = Rule("recorded", "a scan must be saved when the call returns", see="One commit")
TOGETHER = Rule("together", "a status and its scan must be saved together", see="One commit")
REPEAT = Rule("repeat", "the same scan again must change nothing", see="One commit")
FAILED = Rule("failed-write", "a refused scan must raise and leave nothing", see="One commit")

RULES = (RECORDED, TOGETHER, REPEAT, FAILED)
FAULTS = 2
DEFINES = ("record_scan",)

SETUP = """
CREATE TABLE parcels (id TEXT PRIMARY KEY, status TEXT NOT NULL);
CREATE TABLE scans (number INTEGER PRIMARY KEY, parcel TEXT NOT NULL, status TEXT NOT NULL
    CONSTRAINT known_status CHECK (status IN ({})));
"""
KNOWN = ("depot", "van", "delivered")

Scan = tuple[str, str]


class Depot(NamedTuple):
    """What the file holds: each parcel's status, and the numbered scans."""

    parcels: dict[str, str]
    scans: list[tuple[int, str, str]]

    def after(self, parcel: str, status: str) -> "Depot":
        if self.parcels[parcel] == status:
            return self
        number = self.scans[-1][0] + 1 if self.scans else 1
        return Depot(self.parcels | {parcel: status}, [*self.scans, (number, parcel, status)])

    def __str__(self) -> str:
        return f"the parcels are {show(self.parcels)}, and the scans are {show(self.scans)}"


class Job(NamedTuple):
    scans: list[Scan]
    start: Depot = Depot(
        {"P1": "delivered", "P2": "van"},
        [(1, "P2", "depot"), (2, "P2", "van"), (5, "P1", "delivered")],
    )
    known: tuple[str, ...] = KNOWN


JOBS = {
    "P2 is in the van, and will be delivered": Job([("P2", "delivered")]),
    "P2 is in the van, and will go back to the depot": Job([("P2", "depot")]),
}
SCANNER_FAULTS = {
    "the scanner sends 'van' instead, which P2 is already": Job([("P2", "van")]),
    "the scanner sends 'moon' instead, which the scans table refuses": Job([("P2", "moon")]),
}
DAYS = Sequences([(each, status) for each in ("P2", "P1") for status in (*KNOWN, "moon")], 8, 30)
# After the power cut, a parcel's last scan may be missing or may tell another status.
DAMAGED = {
    f"an old power cut left P2 in the van, with the scans {scans}": Depot({"P2": "van"}, scans)
    for scans in ([], [(1, "P2", "depot")])
}
IDS = each_or_all(similar_names("P2"))
STATUSES = each_or_all(["returned", *similar_names("van")])
AWKWARD = awkward_text("held")


def pick_job(world: World) -> Job:
    if scans := world.vary("the series of scans", None, DAYS):
        return Job(scans)
    if start := world.vary("damage", None, DAMAGED):
        return Job([("P2", world.case("scan", {f"next is {s!r}": s for s in KNOWN}))], start)
    if ids := world.vary("the list of other parcels", None, IDS):
        start = Depot(dict.fromkeys(["P2", *ids], "depot"), [])
        return Job([(parcel, "van") for parcel in start.parcels], start)
    if statuses := world.vary("the list of unknown statuses", None, STATUSES):
        return Job([("P2", status) for status in statuses])
    statuses = world.vary("the list of further known statuses", None, STATUSES)
    if text := world.vary("a further known status", None, AWKWARD):
        statuses = [text]
    if statuses:
        day = chain.from_iterable((status, status, "van") for status in statuses)
        return Job([("P2", status) for status in day], known=(*KNOWN, *statuses))
    if count := world.vary("the number of earlier scans, and of other parcels", 0, Sizes(1100)):
        history = [(at + 1, "P2", KNOWN[(count - at) % 2]) for at in range(count)]
        others = {f"A{number}": "depot" for number in range(count)}
        return Job([("P2", "delivered")], Depot(others | {"P2": "van"}, history))
    return world.choose("scanner", {"": world.case("scan", JOBS), **SCANNER_FAULTS})


def saved(database: Database) -> Depot:
    parcels = database.rows("SELECT id, status FROM parcels ORDER BY id")
    scans = database.rows("SELECT number, parcel, status FROM scans ORDER BY number")
    return Depot(dict(parcels), scans)


def scenario(world: World, code: Code) -> None:
    job = pick_job(world)
    known = ", ".join("'" + status.replace("'", "''") + "'" for status in job.known)
    rows = {"parcels": job.start.parcels.items(), "scans": job.start.scans}
    with Database(world, SETUP.format(known), rows) as database:
        world.show_state(lambda: saved(database))
        world.note("", f"at first, {job.start}", Lane.STORE)
        depot, waiting = job.start, list(job.scans)
        world.merge_crashes(lambda: (database.snapshot(), len(waiting)))
        tables = database.rows("SELECT sql FROM sqlite_master")

        def work() -> None:
            nonlocal depot
            record_scan, found = code.load().record_scan, saved(database)
            whole = found in (depot, *(depot.after(*s) for s in waiting[:1] if s[1] in job.known))
            world.require(TOGETHER, whole, f"it finds half a scan: {found}")
            while waiting:
                parcel, status = waiting[0]
                world.note("caller", f"scans {show(parcel)} as {show(status)}", Lane.OUTSIDE)
                if status in job.known:
                    depot_after = depot.after(parcel, status)
                    rule = REPEAT if found == depot_after else RECORDED
                    record_scan(database.connection(), parcel, status)
                    depot, found = depot_after, saved(database)
                    world.require(rule, found == depot, f"the call returned, and {found}")
                else:
                    refuse(world, record_scan, database.connection(), waiting[0])
                    found = saved(database)
                    world.require(FAILED, found == depot, f"now {found}")
                del waiting[0]

        world.until_done(work)
        same = database.rows("SELECT sql FROM sqlite_master") == tables
        world.require(RECORDED, same, "your code has changed how the tables are defined")


def refuse(world: World, record_scan: Any, db: sqlite3.Connection, scan: Scan) -> None:
    try:
        record_scan(db, *scan)
    except sqlite3.IntegrityError:
        world.note("caller", "catches the error, and later commits", Lane.OUTSIDE)
    except Exception as error:
        world.fail_with(FAILED, error)
    else:
        world.fail(FAILED, "the call returned, so the caller believes that the scan was saved")
    try:
        db.commit()
    except sqlite3.ProgrammingError:
        world.fail(FAILED, "the caller's connection has been closed")
