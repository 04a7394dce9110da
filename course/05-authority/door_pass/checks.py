"""One request with delays and wrong clocks as its faults; then every call in every state."""

import json
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from handrail.engine import ManualClock
from handrail.explore import Code, Rule, Sizes, World, show

SECTION = "Whose clock"
MOVES = Rule("moves", "each call must make its own move and no other", SECTION)
DEADLINE = Rule("deadline", "a request must live for exactly 10 ticks", SECTION, weight=2)
FRESH = Rule("fresh", "an approval must live for exactly 3 ticks of the server's", SECTION)
CLAIMED = Rule("claimed-tick", "a decision counts only if its tick is possible", SECTION)

RULES = (MOVES, DEADLINE, FRESH, CLAIMED)
FAULTS = 3
DEFINES = ("ask", "decide", "open_door")

LIVE = ("WAITING", "APPROVED")
# A record that keeps a history never repeats, so only a few are followed for each state.
RECORDS_FOR_A_STATE = 3


class Call(NamedTuple):
    now: int
    function: str
    arguments: tuple[bool, int] | tuple[()] = ()


class Request(NamedTuple):
    """What the task says of a request, with the learner's record and the calls that led to it."""

    asked_at: int
    phase: str = "WAITING"
    approved_at: int | None = None
    saved: str = ""
    history: tuple[tuple[Call, object], ...] = ()

    @property
    def last_live_tick(self) -> int:
        deadline = self.asked_at + 10
        return deadline if self.approved_at is None else min(deadline, self.approved_at + 3)

    def limit(self, now: int) -> Rule:
        """The rule that says whether the request has expired."""
        if self.phase not in LIVE:
            return MOVES
        return FRESH if self.phase == "APPROVED" and now < self.asked_at + 10 else DEADLINE

    def phase_after(self, call: Call) -> str:
        if self.phase in LIVE and call.now > self.last_live_tick:
            return "EXPIRED"
        if self.phase == "WAITING" and call.arguments:
            approve, tick = call.arguments
            if self.asked_at <= tick <= call.now:
                return "APPROVED" if approve else "DENIED"
        return "OPENED" if (self.phase, call.function) == ("APPROVED", "open_door") else self.phase


class Server:
    """Makes each call in a new process. With `aloud` off, only a failure's calls are told."""

    def __init__(self, world: World, code: Code, *, aloud: bool) -> None:
        self.world, self.code, self.aloud = world, code, aloud

    def ask(self, now: int) -> Request:
        return self.make(Request(now), Call(now, "ask"))

    def make(self, request: Request, call: Call) -> Request:
        wanted = request.phase_after(call)
        claims = request.phase == "WAITING" and call.arguments and call.arguments[1] != call.now
        rule = CLAIMED if claims else MOVES
        given = (json.loads(request.saved), *call.arguments) if request.saved else ()
        try:
            record = getattr(self.code.load(), call.function)(*given, ManualClock(call.now))
        except Exception as error:
            self.tell(request, call, "an exception")
            self.world.fail_with(rule, error)
        try:
            saved, phase = json.dumps(record), record["phase"]
        except (TypeError, ValueError, LookupError):
            self.tell(request, call, show(record))
            self.world.fail(MOVES, "that is not a dict of JSON data with a phase")
        if self.aloud or phase != wanted:
            self.tell(request, call, show(phase))
        if "EXPIRED" in (phase, wanted):
            rule = request.limit(call.now)
        self.world.require(rule, phase == wanted, f"the phase must be {wanted!r}")
        approved_at = call.now if request.approved_at is None else request.approved_at
        return Request(
            request.asked_at,
            wanted,
            approved_at if wanted == "APPROVED" else None,
            saved,
            () if self.aloud else (*request.history, (call, repr(wanted))),
        )

    def tell(self, request: Request, last: Call, result: str) -> None:
        for call, gives in (*request.history, (last, result)):
            arguments = "approve={}, tick={}".format(*call.arguments) if call.arguments else ""
            self.world.note(f"tick {call.now}", f"{call.function}({arguments}) gives {gives}")


def scenario(world: World, code: Code) -> None:
    starts = {f"a request is made at tick {tick}": tick for tick in (100, 0)}
    if (start := world.vary("the start", None, starts)) is not None:
        try_every_state(Server(world, code, aloud=False), start)
        return
    server = Server(world, code, aloud=True)
    sizes = Sizes(110).stretched(code.numbers, 260)
    if times := world.vary("the number of times that each idle call is made", 0, sizes):
        pester(server, times)
    else:
        follow_with_faults(world, server)


def follow_with_faults(world: World, server: Server) -> None:
    def wait(now: int, *delays: int) -> int:
        later = {f"nothing happens until tick {now + delay}": now + delay for delay in delays}
        return world.choose("delay", {"": now} | later)

    start = world.vary("the tick of the request", 100, [2**53 + 1], faults=1)
    request = server.ask(start)
    now = wait(start + 2, 6, 8, 9)
    ticks = {
        "": now,
        "the phone dates the decision at the request": start,
        "the phone dates the decision before the request": start - 1,
        "the phone's clock is ahead": now + 1,
    }
    request = server.make(request, Call(now, "decide", (True, world.choose("phone", ticks))))
    now = wait(now, 3, 4)
    if world.choose("repeat", {"": False, "another approval arrives": True}):
        request = server.make(request, Call(now, "decide", (True, now)))
        now += 1
    request = server.make(request, Call(now, "open_door"))
    server.make(request, Call(now + 20, "open_door"))


def pester(server: Server, times: int) -> None:
    """Calls that change nothing must do so however often they come."""
    request = server.ask(100)
    waiting = [Call(101, "open_door"), Call(101, "decide", (True, 102))]
    approved = [Call(102, "decide", (True, 102)), Call(102, "decide", (False, 102))]
    for call in (*sorted(waiting * times), *approved * times, Call(105, "open_door")):
        request = server.make(request, call)


def try_every_state(server: Server, start: int) -> None:
    """Make every call in every state, breadth first, so that a failure has the fewest calls."""
    requests = [server.ask(start)]
    records = defaultdict(set, {("WAITING", None): {requests[0].saved}})
    for request in requests:
        for call in calls_in(request):
            after = server.make(request, call)
            known = records[after.phase, after.approved_at]
            if after.saved not in known and len(known) < RECORDS_FOR_A_STATE:
                known.add(after.saved)
                requests.append(after)


def calls_in(request: Request) -> Iterator[Call]:
    start, since = request.asked_at, request.history[-1][0].now
    last = request.last_live_tick
    times = range(since, last + 2) if request.phase in LIVE else [since]
    for now in (*times, since + 1100):
        yield Call(now, "open_door")
        ticks = [now, start, now + 1, start - 1]
        if request.phase == "WAITING":
            ticks += [now - 1, 0, now + 1100]
        for tick in dict.fromkeys(ticks):
            yield from (Call(now, "decide", (approve, tick)) for approve in (True, False))
