"""Books one seat while other offices sell theirs."""

import json
import reprlib
import sqlite3
from functools import partial
from string import ascii_uppercase

from handrail.explore import Code, Database, Rule, World

NOTHING_LOST = Rule("nothing-lost", "a sold seat must stay sold", see="Two writers", weight=2)
ONE_SEAT = Rule("one-seat", "a customer must keep the one seat that they have", see="One commit")
ANSWER = Rule("answer", "book must sell the lowest free seat and return it", see="Two writers")
VERSION = Rule("version", "each sale must add 1 to the version", see="Two writers")
UNLOCKED = Rule("unlocked", "book must leave no transaction open", see="Two writers")

RULES = (NOTHING_LOST, ONE_SEAT, ANSWER, VERSION, UNLOCKED)
FAULTS = 3
DEFINES = ("book",)

Seats = list[str | None]

HOUSES: dict[str, tuple[Seats, tuple[str, ...]]] = {
    "Kim asks for the last seat": (["Ada", None], ("Bo",)),
    "Kim asks for a seat, and five are free": ([None, "Ada", *[None] * 4], ("Bo", "Cy", "Di")),
    "Kim asks for a seat here and at another office": ([None, None], ("Kim",)),
    "Kim asks for a seat, and the show is full": (["Ada", "Kimberly"], ()),
    "Kim has seat 1 of a full show, and asks again": (["Ada", "Kim"], ()),
    "Kim has seat 1, seat 0 is free, and Kim asks again": ([None, "Kim"], ()),
}
CROWD = tuple(ascii_uppercase[:20])
RUSH = "Kim asks for one of 21 seats, in a rush: other offices sell at every chance"
FIRST_VERSION = 7
MATINEE = ("matinee", FIRST_VERSION, '["Kim", null]')


def scenario(world: World, code: Code) -> None:
    rush = world.choose("trade", {"": False, RUSH: True})
    empty: Seats = [None] * (len(CROWD) + 1)
    opening, buyers = (empty, CROWD) if rush else world.case("house", HOUSES)
    sold = {seat: name for seat, name in enumerate(opening) if name}

    def sell(buyer: str, db: sqlite3.Connection) -> None:
        (text,) = db.execute("SELECT seats FROM shows WHERE id = 'gala'").fetchone()
        seats = read_seats(world, text, len(opening))
        if None in seats and buyer not in seats:
            seat = seats.index(None)
            seats[seat] = sold[seat] = buyer
            update = "UPDATE shows SET seats = ?, version = version + 1 WHERE id = 'gala'"
            db.execute(update, (json.dumps(seats),))

    setup = f"""
    CREATE TABLE shows (id TEXT PRIMARY KEY, version INTEGER NOT NULL, seats TEXT NOT NULL);
    INSERT INTO shows VALUES {MATINEE}, ('gala', {FIRST_VERSION}, '{json.dumps(opening)}');
    """
    with Database(world, setup) as database:
        world.show_state(lambda: database.rows("SELECT * FROM shows WHERE id = 'gala'"))
        for buyer in buyers:
            label = f"another office serves {buyer}"
            database.second_writer(label, partial(sell, buyer), certain=rush)

        def book() -> tuple[object, bool]:
            return code.load().book(database.connect(), "gala", "Kim"), database.is_locked()

        # Outside a process no crash is offered: the short cases have tried them all.
        answer, locked = book() if rush else world.until_done(book)
        shows = database.rows("SELECT * FROM shows ORDER BY id")
    world.require(NOTHING_LOST, shows[1:] == [MATINEE], "another show changed, or a show is gone")
    _, version, text = shows[0]
    seats = read_seats(world, text, len(opening))
    judge(world, seats, sold, answer)
    sales = opening.count(None) - seats.count(None)
    world.require(
        VERSION,
        version == FIRST_VERSION + sales,
        f"the version went from {FIRST_VERSION} to {version}, and the number of sales was {sales}",
    )
    world.require(UNLOCKED, not locked, f"book returned {answer}, and still holds its lock")


def judge(world: World, seats: Seats, sold: dict[int, str], answer: object) -> None:
    found = f"book returned {reprlib.repr(answer)}, and the saved seats are {json.dumps(seats)}"
    for seat, name in sold.items():
        world.require(NOTHING_LOST, seats[seat] == name, f"{name} bought seat {seat}, but {found}")
    world.require(ONE_SEAT, seats.count("Kim") <= 1, found)
    if "Kim" not in seats:
        world.require(ANSWER, answer is None and None not in seats, found)
        return
    seat = seats.index("Kim")
    right = type(answer) is int and answer == seat
    if seat in sold:
        world.require(ONE_SEAT, right, found)
    else:
        world.require(ANSWER, right and None not in seats[:seat], found)


def read_seats(world: World, text: str, size: int) -> Seats:
    try:
        seats = json.loads(text)
    except ValueError:
        seats = None
    if not isinstance(seats, list) or len(seats) != size:
        world.fail(NOTHING_LOST, f"the seats are no longer a JSON list of {size}: {text!r}")
    return seats
