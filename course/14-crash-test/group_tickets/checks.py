"""A fare that changes with each quote, and a crash that may lose the results of recent tasks."""

from collections.abc import Iterator
from copy import deepcopy
from dataclasses import dataclass, field
from itertools import chain, zip_longest

from langgraph.types import Command

from handrail.explore import (
    Code,
    Lane,
    Rule,
    Sizes,
    World,
    awkward_text,
    edge_numbers,
    show,
    similar_names,
)
from handrail.testing import Thread, ThreadState, repeatable_config

TASKS, LAG = "Only a task is remembered", "A result that was not saved yet"
QUOTED_ONCE = Rule("quoted-once", "only a crash may repeat the quote", TASKS)
APPROVED = Rule("approved", "a ticket needs an approval of the quoted fare", TASKS)
ONCE = Rule("once", "each passenger may get only one ticket", LAG, 2)
TICKETS = Rule("tickets", "the result must be each passenger's own ticket, in order", LAG)

RULES = (QUOTED_ONCE, APPROVED, ONCE, TICKETS)
FAULTS = 1
DEFINES = ("build_workflow",)

IDS = ["t1", *similar_names("t1"), *(f"t1{mark}1" for mark in ":-_/.|# ")]
NAMESAKES = {"two passengers have the same name": {"t1": ["Bo", "Ada", "Bo"]}}
TRIPS = {
    "the trip has one passenger": {"t1": ["Ada"]},
    "the passengers have similar names": {"t1": ["Ada", "Ada1", "Ada:1", *similar_names("Ada")]},
    "the trips 1 and 11 have the same names": {"1": ["Ada"] * 12, "11": ["Ada"] * 2},
    "one trip's id ends as another's passenger begins": {
        trip: [name]
        for mark in ":-/_|"
        for trip, name in [(f"t{mark}1", f"Jo{mark}Ann"), (f"t{mark}1{mark}Jo", "Ann")]
    },
    "the trips have similar ids": {name: ["Ada"] * 2 for name in IDS},
}


@dataclass
class Trip:
    """A trip, the head teacher's answer to it, and what the railway has done for it."""

    id: str
    passengers: list[str]
    route: str
    first_fare: int
    answer: str
    fares: list[int] = field(default_factory=list)
    approved: int | None = None
    holders: dict[str, str] = field(default_factory=dict)


class Railway:
    """The railway. Each call is for the current `trip`."""

    trip: Trip

    def __init__(self, world: World, thread: Thread, may_crash: bool) -> None:
        self.world, self.thread, self.may_crash = world, thread, may_crash
        self.tickets: dict[str, str] = {}
        self.saved_at_pause: object = None

    def quote(self, route: str) -> int:
        world, fares = self.world, self.trip.fares
        world.ensure_alive()
        fares.append(self.trip.first_fare + 5 * len(fares))
        world.note("railway", f"quotes {fares[-1]} for {show(route)}", Lane.OUTSIDE)
        world.require(QUOTED_ONCE, route == self.trip.route, "that is not the trip's route")
        is_due = len(fares) <= 1 + sum(step.fault for step in world.steps)
        world.require(QUOTED_ONCE, is_due, "no crash explains this second quote")
        world.crash_point("after the quote")
        return fares[-1]

    def issue(self, passenger: str, fare: int, key: str) -> str:
        world, trip = self.world, self.trip
        world.ensure_alive()
        if repr(key) in self.tickets:
            world.note("railway", f"knows the key from {self.tickets[repr(key)]}", Lane.OUTSIDE)
        else:
            # The numbers do not rise, so sorting by them gives another order.
            ticket = self.tickets[repr(key)] = f"Ticket-{(len(self.tickets) + 1) * 617 % 997}"
            text = f"gets a new key, and issues {ticket} to {show(passenger)} at {fare}"
            world.note("railway", text, Lane.OUTSIDE)
            world.require(APPROVED, fare == trip.approved, "nobody has approved that fare")
            is_due = [*trip.holders.values()].count(passenger) < trip.passengers.count(passenger)
            world.require(ONCE, is_due, "that is one ticket too many")
            trip.holders[ticket] = passenger
        try:
            world.crash_point("before any result since the pause has been saved")
        finally:
            if world.crashed:
                self.thread.checkpoints = self.saved_at_pause
        world.crash_point("before this ticket has been saved")
        return self.tickets[repr(key)]


def book(world: World, thread: Thread, railway: Railway, trip: Trip) -> Iterator[None]:
    """Take one trip to its end. It yields while a question waits, so that trips can overlap."""

    def send(message: object) -> ThreadState:
        railway.trip, thread.config = trip, repeatable_config(f"trip {trip.id}")
        return thread.send(message)

    world.note("caller", f"sends the trip {show(trip.id)}", Lane.OUTSIDE)
    now = send({"id": trip.id, "route": trip.route, "passengers": [*trip.passengers]})
    world.require(APPROVED, now.pauses, "the workflow ends without a question")
    while now.pauses:
        world.note("workflow", f"asks {show(now.pauses[0].value)}")
        world.require(QUOTED_ONCE, trip.fares, "the route has not been quoted")
        due = {"fare": trip.fares[-1]}
        world.require(APPROVED, now.pauses[0].value == due, f"the question should be {due}")
        yield
        with thread.process():
            world.crash_point("while the question waits")
        world.note("teacher", f"answers {trip.answer!r} for {show(trip.id)}", Lane.OUTSIDE)
        trip.approved = due["fare"] if trip.answer == "yes" else None
        if railway.may_crash:
            railway.saved_at_pause = deepcopy(thread.checkpoints)
        now = send(Command(resume=trip.answer))
    result = now.state.get("result")
    world.note("workflow", f"returns {show(result)}")
    world.require(TICKETS, isinstance(result, list), "that is not a list")
    # Each ticket is taken out, so that it cannot count for two passengers of one name.
    holders = [trip.holders.pop(str(ticket), None) for ticket in result or []]
    is_right = holders == (trip.passengers if trip.answer == "yes" else [])
    world.require(TICKETS, is_right, f"of this trip's passengers, that covers {show(holders)}")


def scenario(world: World, code: Code) -> None:
    with code.a_day_for_each_load():
        play(world, code)


def play(world: World, code: Code) -> None:
    answer = world.vary("answer", "yes", {"the head teacher will say no": "no"}, faults=1)
    name = world.vary("the name of both passengers", "", awkward_text("Ada"))
    route = world.vary("the route", "coast", awkward_text("coast"))
    fare = world.vary("the fare", 18, [0], faults=1)
    fare = world.vary("the quoted fare", fare, edge_numbers(smallest=1))
    size = world.vary("the number of passengers", 2, Sizes(110).stretched(code.numbers, 520))
    passengers = [name] * 2 if name else ["Ada", *(f"Pupil {n}" for n in range(1, size))]
    groups = world.vary("namesakes", {"t1": passengers}, NAMESAKES, faults=1)
    groups = world.vary("trips", groups, TRIPS)
    trips = [Trip(*group, route, fare, answer) for group in groups.items()]
    if overlap := world.vary("overlap", False, {"four trips wait at once": True}):
        trips += [Trip("t2", ["Bo"], route, 7, "no"), Trip("t3", ["Ada", "Cy"], route, 40, "yes")]
        trips += [Trip("t4", ["Di"], "hills", 25, "yes")]
    thread = Thread(world, lambda saver: code.load().build_workflow(railway, saver))
    # Only a run with one trip has crashes, and copying the checkpoints of many would be slow.
    railway: Railway = Railway(world, thread, may_crash=len(trips) == 1)
    runs = [book(world, thread, railway, trip) for trip in trips]
    list(zip_longest(*runs) if overlap else chain(*runs))
