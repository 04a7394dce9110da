"""Scans one parcel, with a crash offered around every write."""

import sqlite3

from handrail.explore import Code, Database, Lane, Rule, World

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
    CONSTRAINT known_status CHECK (status IN ('depot', 'van', 'delivered')));
INSERT INTO parcels VALUES ('P1', 'delivered'), ('P2', 'van');
INSERT INTO scans (parcel, status) VALUES ('P2', 'depot'), ('P2', 'van'), ('P1', 'delivered');
"""
BEFORE = "P1 is delivered, P2 is van; the scans are P2 depot, P2 van, P1 delivered"


def scenario(world: World, code: Code) -> None:
    status = world.case(
        "scan",
        {
            "P2 is in the van, and is scanned as delivered": "delivered",
            "P2 is in the van, and is scanned back at the depot": "depot",
        },
    )
    status = world.choose(
        "scanner",
        {
            "": status,
            "the scanner sends 'van' instead, which P2 is already": "van",
            "the scanner sends 'moon' instead, which the scans table refuses": "moon",
        },
    )
    with Database(world, SETUP) as database:
        world.show_state(lambda: saved(database))
        world.note("", f"at first, {BEFORE}", Lane.STORE)
        if status == "moon":
            refused_scan(world, code, database)
        else:
            good_scan(world, code, database, status)


def good_scan(world: World, code: Code, database: Database, status: str) -> None:
    after = BEFORE.replace("is van", f"is {status}") + f", P2 {status}"
    wanted = BEFORE if status == "van" else after

    def scan() -> bool:
        found = saved(database)
        whole = found in (BEFORE, after)
        world.require(TOGETHER, whole, f"it finds half a scan: {found}")
        code.load().record_scan(database.connect(), "P2", status)
        return found == wanted

    repeated = world.until_done(scan)
    found = saved(database)
    world.require(REPEAT if repeated else RECORDED, found == wanted, f"the call returned. {found}")


def refused_scan(world: World, code: Code, database: Database) -> None:
    db = database.connect()
    try:
        code.load().record_scan(db, "P2", "moon")
    except sqlite3.IntegrityError:
        world.note("caller", "catches the error, and later commits", Lane.OUTSIDE)
    else:
        world.fail(FAILED, "the call returned, so the caller believes that the scan was saved")
    try:
        db.commit()
    except sqlite3.ProgrammingError:
        world.fail(FAILED, "the caller's connection has been closed")
    world.require(FAILED, saved(database) == BEFORE, f"now {saved(database)}")


def saved(database: Database) -> str:
    parcels = database.rows("SELECT id, status FROM parcels ORDER BY id")
    scans = database.rows("SELECT parcel, status FROM scans ORDER BY number")
    statuses = ", ".join(f"{parcel} is {status}" for parcel, status in parcels)
    return f"{statuses}; the scans are " + ", ".join(f"{one} {status}" for one, status in scans)
