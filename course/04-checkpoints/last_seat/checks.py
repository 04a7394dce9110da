"""Books seats while other offices sell theirs."""

import json
import sqlite3
from collections.abc import Sequence
from functools import cache, partial
from typing import Any, NamedTuple

from handrail.explore import (
    Code,
    Database,
    Lane,
    Rule,
    Sizes,
    World,
    each_or_all,
    show,
    similar_names,
)

NOTHING_LOST = Rule("nothing-lost", "a sold seat must stay sold", see="Two writers", weight=2)
ONE_SEAT = Rule("one-seat", "a customer must keep the one seat that they have", see="One commit")
ANSWER = Rule("answer", "book must sell the lowest free seat and return it", see="Two writers")
VERSION = Rule("version", "each sale must add 1 to the version", see="Two writers")
UNLOCKED = Rule("unlocked", "book must leave no transaction open", see="Two writers")

RULES = (NOTHING_LOST, ONE_SEAT, ANSWER, VERSION, UNLOCKED)
FAULTS = 3
DEFINES = ("book",)

SETUP = "CREATE TABLE shows (id TEXT PRIMARY KEY, version INTEGER NOT NULL, seats TEXT NOT NULL)"

Seats = list[str | None]


class Job(NamedTuple):
    """Kim asks for a seat at the gala, perhaps after `earlier` calls on the same connection."""

    seats: Seats
    buyers: Sequence[str] = ()  # whom other offices may serve meanwhile
    rush: bool = False  # whether they do so at every chance
    earlier: Sequence[tuple[str, str]] = ()
    version: int = 7


JOBS = {
    "Kim asks for the last seat": Job(["Ada", None], ["Bo"]),
    "Kim asks for a seat, and five are free": Job([None, "Ada", *[None] * 4], ["Bo", "Cy", "Di"]),
    "Kim asks for a seat here and at another office": Job([None, None], ["Kim"]),
    "Kim asks for a seat, and the show is full": Job(["Ada", "Kimberly"]),
    "Kim has seat 1 of a full show, and asks again": Job(["Ada", "Kim"]),
    "Kim has seat 1, seat 0 is free, and Kim asks again": Job([None, "Kim"]),
}
# Each of these is also tried with a crash or a lost race.
ODD_JOBS = {
    "the show has no seats at all": Job([]),
    "Kim has seat 0, and asks again": Job(["Kim", None], ["Bo"]),
    "the version is 0": Job([None, None], ["Bo"], version=0),
    "the version is too large for a float": Job([None, None], ["Bo"], version=2**53 + 2),
    "a group holds two seats under one name": Job(["Ada", "Ada", None, None], ["Zo\u00eb"]),
    "the connection has sold a seat before": Job([None] * 3, ["Bo"], earlier=[("gala", "Ada")]),
    "Kim has just booked another show": Job(["Ada", None], ["Bo"], earlier=[("opera", "Kim")]),
    "Kim asks for the last seat here and at another office": Job(["Ada", None], ["Kim"]),
    "Kim asks twice": Job([None] * 2, ["Bo"], earlier=[("gala", "Kim")]),
}
RUSH_ENDINGS = {
    "one seat is left over": lambda crowd: Job([None] * (len(crowd) + 1), crowd, rush=True),
    "they could sell every seat": lambda crowd: Job([None] * len(crowd), crowd, rush=True),
    "Kim is among them": lambda crowd: Job([None] * 20, [*crowd, "Kim"], rush=True),
}
NAMES = each_or_all([*similar_names("Kim"), "0"])
SHOWS = each_or_all(similar_names("gala"))


def pick_job(world: World) -> Job:
    if job := world.vary("house", None, ODD_JOBS, faults=1):
        return job
    if names := world.vary("the list of earlier customers", None, NAMES):
        # Each asks twice, and then no seat is left for Kim.
        return Job([None] * len(names), earlier=[("gala", name) for name in names * 2])
    if names := world.vary("the list of customers who have seats", None, NAMES):
        return Job([*names, None, None], earlier=[("gala", name) for name in [*names, "Ada"]])
    if shows := world.vary("the list of shows that Kim has just booked", None, SHOWS):
        return Job(["Ada", None], earlier=[(each, "Kim") for each in shows])
    if count := world.vary("the number of seats sold already", 0, Sizes(1100)):
        return Job([*crowd_of(count), None], earlier=[("gala", f"fan {count}")])
    if count := world.vary("the number of buyers who get in at every chance", 0, Sizes(13)):
        ending: Job = world.case("rush", RUSH_ENDINGS)(crowd_of(count))
        return ending
    # This run is too slow to shrink. A lost race takes two buyers, one before each statement.
    if count := world.vary("the number of buyers who get in at every chance", 0, [540]):
        return Job([None] * (count + 1), crowd_of(count), rush=True)
    return world.case("house", JOBS)


def crowd_of(count: int) -> list[str]:
    return [f"fan {number}" for number in range(1, count + 1)]


def as_json(seats: Seats) -> str:
    """Other offices do not lay JSON out as json.dumps does by default."""
    return json.dumps(seats, separators=(",", ":"), ensure_ascii=False)


class Booking:
    """One customer's request, and the sales that other offices make while it is served."""

    def __init__(self, world: World, database: Database, show_id: str, customer: str) -> None:
        self.world, self.database, self.show_id, self.customer = world, database, show_id, customer
        self.others, self.version, text = self.read()
        self.opening: Seats = json.loads(text)
        self.sold = {seat: name for seat, name in enumerate(self.opening) if name is not None}

    def read(self) -> tuple[dict[str, Any], Any, Any]:
        """The other shows, and this show's version and seats."""
        shows = {row[0]: row[1:] for row in self.database.rows("SELECT * FROM shows")}
        self.world.require(NOTHING_LOST, self.show_id in shows, "the show is gone")
        version, text = shows.pop(self.show_id)[:2]
        return shows, version, text

    def seats_in(self, text: Any) -> Seats:
        try:
            seats = json.loads(text)
        except (TypeError, ValueError):
            seats = None
        if not isinstance(seats, list) or len(seats) != len(self.opening):
            what = f"the seats are no longer a JSON list of {len(self.opening)}: {show(text)}"
            self.world.fail(NOTHING_LOST, what)
        return seats

    def sell_elsewhere(self, buyer: str, db: sqlite3.Connection) -> None:
        (text,) = db.execute("SELECT seats FROM shows WHERE id = ?", (self.show_id,)).fetchone()
        seats = self.seats_in(text)
        if None in seats and buyer not in seats:
            seat = seats.index(None)
            seats[seat] = self.sold[seat] = buyer
            update = "UPDATE shows SET seats = ?, version = version + 1 WHERE id = ?"
            db.execute(update, (as_json(seats), self.show_id))

    def judge(self, answer: object) -> None:
        require, customer = self.world.require, self.customer
        others, version, text = self.read()
        require(NOTHING_LOST, others == self.others, "another show has changed")
        seats = self.seats_in(text)
        found = f"book returned {show(answer)}, and the saved seats are {show(seats)}"
        for seat, name in self.sold.items():
            if seats[seat] != name:
                self.world.fail(NOTHING_LOST, f"{show(name)} bought seat {seat}, but {found}")
        require(ONE_SEAT, seats.count(customer) <= 1, found)
        new = [name for at, name in enumerate(seats) if at not in self.sold and name is not None]
        require(ANSWER, new in ([], [customer]), found)
        if customer in seats:
            seat = seats.index(customer)
            require(ANSWER if new else ONE_SEAT, type(answer) is int and answer == seat, found)
            require(ANSWER, not new or None not in seats[:seat], found)
        else:
            require(ANSWER, answer is None and None not in seats, found)
        sales = self.opening.count(None) - seats.count(None)
        went = f"the version went from {self.version} to {version}"
        require(VERSION, version == self.version + sales, f"{went}, and the sales were {sales}")
        still_open = f"book returned {show(answer)}, and its transaction is still open"
        require(UNLOCKED, not self.database.in_transaction(), still_open)


def scenario(world: World, code: Code) -> None:
    job = pick_job(world)
    shows: dict[str, Seats] = {"matinee": ["Kim", None]}
    shows |= {each: [None, None] for each, _ in job.earlier}
    shows["gala"] = job.seats
    rows = [(each, job.version, as_json(seats)) for each, seats in shows.items()]
    with Database(world, SETUP, {"shows": rows}) as database:
        world.show_state(lambda: database.rows("SELECT * FROM shows WHERE id = 'gala'"))
        # A process keeps its globals for as long as it keeps its connection.
        program = cache(lambda db: code.load())

        def serve(booking: Booking) -> None:
            if job.earlier:
                request = f"asks for {show(booking.show_id)}"
                world.note(show(booking.customer), request, Lane.OUTSIDE)
            db = database.connection()
            booking.judge(program(db).book(db, booking.show_id, booking.customer))

        for request in job.earlier:
            serve(Booking(world, database, *request))
        kim = Booking(world, database, "gala", "Kim")
        for buyer in job.buyers:
            sell = partial(kim.sell_elsewhere, buyer)
            database.second_writer(f"another office serves {buyer}", sell, certain=job.rush)
        world.merge_crashes(lambda: (database.snapshot(), kim.sold))
        world.until_done(lambda: serve(kim))
