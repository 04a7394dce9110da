"""A fare that changes with each quote, and a crash that loses the results of recent tasks."""

from copy import deepcopy

from langgraph.types import Command

from handrail.explore import (
    Code,
    Lane,
    Rule,
    Sizes,
    World,
    awkward_text,
    edge_numbers,
    near_twins,
    show,
)
from handrail.testing import Thread, repeatable_config

TASKS, LAG = "Only a task is remembered", "A result that was not saved yet"
QUOTED_ONCE = Rule("quoted-once", "only a crash may repeat the quote", TASKS)
APPROVED = Rule("approved", "a ticket needs an approval of the quoted fare", TASKS)
ONCE = Rule("once", "each passenger may get only one ticket", LAG, 2)
TICKETS = Rule("tickets", "the result must be each passenger's own ticket, in order", LAG)

RULES = (QUOTED_ONCE, APPROVED, ONCE, TICKETS)
FAULTS = 1
DEFINES = ("build_workflow",)

TRIPS = {
    "two passengers have the same name": {"t1": ["Bo", "Ada", "Bo"]},
    "the trips t1 and t11 have the same names": {"t1": ["Ada"] * 12, "t11": ["Ada"] * 2},
    "trips with similar ids follow": {name: ["Ada"] for name in ["t1", *near_twins("t1")]},
}


class Railway:
    """The railway. All but `tickets` is about the current trip."""

    def __init__(self, world: World, thread: Thread, route: str, first_fare: int) -> None:
        self.world, self.thread, self.route, self.first_fare = world, thread, route, first_fare
        self.tickets: dict[str, str] = {}
        self.begin([])

    def begin(self, passengers: list[str]) -> None:
        self.without_ticket = [*passengers]
        self.fares: list[int] = []
        self.approved: int | None = None
        self.holders: dict[str, str] = {}
        self.saved_at_pause: object = None

    def quote(self, route: str) -> int:
        world = self.world
        world.ensure_alive()
        self.fares.append(self.first_fare + 5 * len(self.fares))
        world.note("railway", f"quotes {self.fares[-1]} for {show(route)}", Lane.OUTSIDE)
        world.require(QUOTED_ONCE, route == self.route, "that is not the trip's route")
        is_due = len(self.fares) <= 1 + sum(step.fault for step in world.steps)
        world.require(QUOTED_ONCE, is_due, "no crash explains this second quote")
        world.crash_point("after the quote")
        return self.fares[-1]

    def issue(self, passenger: str, fare: int, key: str) -> str:
        world = self.world
        world.ensure_alive()
        if repr(key) in self.tickets:
            world.note("railway", f"knows the key from {self.tickets[repr(key)]}", Lane.OUTSIDE)
        else:
            ticket = self.tickets[repr(key)] = f"ticket-{len(self.tickets) + 1}"
            text = f"gets a new key, and issues {ticket} to {show(passenger)} at {fare}"
            world.note("railway", text, Lane.OUTSIDE)
            world.require(APPROVED, fare == self.approved, "nobody has approved that fare")
            world.require(ONCE, passenger in self.without_ticket, "that is one ticket too many")
            self.without_ticket.remove(passenger)
            self.holders[ticket] = passenger
        try:
            world.crash_point("before any result since the pause has been saved")
        finally:
            if world.crashed:
                self.thread.checkpoints = deepcopy(self.saved_at_pause)
        return self.tickets[repr(key)]


def scenario(world: World, code: Code) -> None:
    answer = world.vary("answer", "yes", {"the head teacher will say no": "no"}, faults=1)
    name = world.vary("the first name", "Ada", awkward_text("Ada"))
    route = world.vary("the route", "coast", awkward_text("coast"))
    fare = world.vary("the fare", 18, edge_numbers(smallest=0))
    size = world.vary("the number of passengers", 2, Sizes(110).stretched(code.numbers, 520))
    trips = world.vary("trips", {"t1": [name, *(f"Pupil {n}" for n in range(1, size))]}, TRIPS)
    thread = Thread(world, lambda saver: code.load().build_workflow(railway, saver))
    railway: Railway = Railway(world, thread, route, fare)
    for number, (trip, passengers) in enumerate(trips.items()):
        world.note("caller", f"sends the trip {show(trip)}", Lane.OUTSIDE)
        railway.begin(passengers)
        thread.config = repeatable_config(f"thread-{number}")
        now = thread.send({"id": trip, "route": route, "passengers": [*passengers]})
        world.require(APPROVED, now.pauses, "the workflow ends without a question")
        while now.pauses:
            world.note("workflow", f"asks {show(now.pauses[0].value)}")
            world.require(QUOTED_ONCE, railway.fares, "the route has not been quoted")
            due = {"fare": railway.fares[-1]}
            world.require(APPROVED, now.pauses[0].value == due, f"the question should be {due}")
            world.note("teacher", f"answers {answer!r}", Lane.OUTSIDE)
            railway.approved = due["fare"] if answer == "yes" else None
            railway.saved_at_pause = deepcopy(thread.checkpoints)
            now = thread.send(Command(resume=answer))
        result = now.state.get("result")
        world.note("workflow", f"returns {show(result)}")
        world.require(TICKETS, isinstance(result, list), "that is not a list")
        # Each ticket is taken out, so that it cannot count for two passengers of one name.
        holders = [railway.holders.pop(str(ticket), None) for ticket in result or []]
        is_right = holders == (passengers if answer == "yes" else [])
        world.require(TICKETS, is_right, f"of this trip's passengers, that covers {show(holders)}")
