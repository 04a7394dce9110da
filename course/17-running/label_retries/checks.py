"""A carrier that fails as a script says, and orders that are continued until they have a label."""

import asyncio
import random
import socket
from collections.abc import Sequence
from contextvars import ContextVar
from copy import deepcopy
from dataclasses import dataclass, field
from itertools import count
from typing import Any

import httpx
from langgraph.checkpoint.memory import InMemorySaver

from handrail.explore import (
    Code,
    Lane,
    Rule,
    Sequences,
    Sizes,
    Table,
    World,
    awkward_text,
    exceptions,
    show,
    twin_pairs,
)

from .process import new_process

WHOLE = "The whole node"
TIMEOUT = Rule("timeout", "an attempt must get 10 seconds", "A timeout does not stop the work")
RETRIES = Rule("retries", "the table must decide, up to four attempts", "Say which failures", 2)
WAITS = Rule("waits", "2 seconds must pass between attempts", WHOLE)
ONCE = Rule("once", "each order must pay for one label of its own", WHOLE, 2)
HONEST = Rule("honest", "the graph must give the label, or raise", WHOLE)

RULES = (TIMEOUT, RETRIES, WAITS, ONCE, HONEST)
FAULTS = 0
DEFINES = ("build_graph",)

# What an attempt does: one of these, an HTTP status, or an exception. Later ones work.
HANGS, SLOW = "does not answer", "answers just before 10 seconds have passed"
FAILS_LATE, DIES = "raises HttpError(503) after 9 seconds", "the process dies"
SECONDS = {HANGS: 3600, SLOW: 9.995, FAILS_LATE: 9}
TRANSIENT = (503, HANGS, ConnectionError, 429, TimeoutError, FAILS_LATE)
FINAL_STATUSES = (400, 404, 408, 499, 428, 430, 401, 403, 409, 423, 425, 302, 0)
SCRIPTS: dict[str, list[object]] = {
    "the first attempt hangs": [HANGS],
    "the carrier is slow": [SLOW],
    **{f"the carrier answers {code}": [code] for code in (429, 500, *FINAL_STATUSES)},
    "the connection is reset": [ConnectionResetError],
    "the carrier's client times out": [TimeoutError],
    "the carrier fails slowly": [FAILS_LATE],
    "three attempts fail, each in its own way": [503, HANGS, ConnectionError, SLOW],
    "a failure that may pass is followed by one that cannot": [502, 422],
    "four attempts fail": [504, TimeoutError, 429, HANGS],
    "three attempts hang, and the fourth is slow": [HANGS, HANGS, HANGS, SLOW],
    "the process dies during the first attempt": [DIES],
    "the carrier answers with rarer statuses": [*range(501, 512), 529, 599, 600, 999],
    "the carrier refuses the order three times": [404] * 3,
    **{
        f"13 attempts in a row fail: {getattr(step, '__name__', step)}": [step] * 13
        for step in TRANSIENT
    },
}
ADDRESS = "1 Mill Lane"
# The last two pairs have equal checksums, by Adler-32 and by CRC-32.
PAIRS = [*twin_pairs("order-1"), ("7", "07"), ("a-131", "a-212"), ("plumless", "buckeroo")]
# Two orders, each with its address, whose keys meet if they are tidied, cut short or joined.
TWINS = [
    *([(one, ADDRESS), (other, ADDRESS)] for one, other in PAIRS),
    *(
        [(f"{n}{mark}b", "c"), (f"{n}", f"b{mark}c")]
        for n, mark in enumerate(["", *":-_/|, #", "::"], 10)
    ),
]
ALL_TWINS = list(dict(order for pair in TWINS for order in pair).items())


class HttpError(Exception):
    def __init__(self, status: int) -> None:
        super().__init__(f"HTTP {status}")
        self.status = status


def odd_errors() -> dict[str, Exception]:
    """Exceptions that look as if they belonged to another row of the table."""

    def made(name: str, base: type[Exception], *arguments: object, **attributes: object) -> Any:
        error = type(name, (base,), {})(*arguments)
        for attribute, value in attributes.items():
            setattr(error, attribute, value)
        return error

    errors = {
        "a subclass of TimeoutError": made("Late", TimeoutError),
        "a subclass of ConnectionError with the status 404": made(
            "Dropped", ConnectionError, status=404
        ),
        "a subclass of HttpError with the status 503": made("Busy", HttpError, 503),
        "another library's HttpError with the status 503": made("HttpError", Exception, status=503),
        "another library's TimeoutError": made("TimeoutError", Exception, "connection timed out"),
        "another library's ConnectionError": made("ConnectionError", OSError, "HTTP 503"),
        "an error caused by a TimeoutError": made("Bug", Exception, __cause__=TimeoutError()),
        "HttpError(400) while it handles a ConnectionError": made(
            "Refused", HttpError, 400, __context__=ConnectionError()
        ),
        "a ConnectionError caused by a ValueError": made(
            "Dropped", ConnectionError, __cause__=ValueError()
        ),
        "a group that holds a ConnectionError": ExceptionGroup("failed", [ConnectionError()]),
        "httpx.ConnectTimeout": httpx.ConnectTimeout("failed"),
        "socket.gaierror": socket.gaierror(),
    }
    return {f"the carrier raises {told}": error for told, error in errors.items()}


def may_pass(step: object) -> bool:
    if isinstance(step, HttpError):
        return step.status == 429 or step.status >= 500
    return step in (HANGS, FAILS_LATE) or isinstance(step, TimeoutError | ConnectionError)


@dataclass
class Attempt:
    step: object
    address: object
    paid_for: str
    started: float
    ended: float | None = None
    answered: bool = False


@dataclass
class Order:
    """`attempts` are those of its latest `ainvoke`."""

    name: str
    address: str
    script: list[object]
    attempts: list[Attempt] = field(default_factory=list)
    paid_for: str | None = None
    done: bool = False


CURRENT: ContextVar[Order] = ContextVar("the order that this ainvoke is for")


class Carrier:
    """Only records. The attempts are judged afterwards, outside the learner's `except`."""

    HttpError = HttpError

    def __init__(self, label: str | None = None) -> None:
        self.label = label
        self.paid: dict[str, str] = {}
        self.saver = InMemorySaver()
        self.left_by_crash: InMemorySaver | None = None

    async def buy(self, address: str, key: str) -> str:
        order, clock = CURRENT.get(), asyncio.get_running_loop().time
        step = order.script.pop(0) if order.script else None
        step = HttpError(step) if isinstance(step, int) else step
        step = step() if isinstance(step, type) else step
        paid_for = self.paid.setdefault(repr(key), f"LABEL-{len(self.paid) + 1}")
        order.attempts.append(attempt := Attempt(step, address, paid_for, clock()))
        if step == DIES:
            self.left_by_crash = deepcopy(self.saver)
        try:
            if isinstance(step, Exception):
                raise step
            await asyncio.sleep(SECONDS.get(step, 0))
            if step == FAILS_LATE:
                raise HttpError(503)
        finally:
            attempt.ended = clock()
        attempt.answered = True
        return paid_for if self.label is None else self.label


def judge_attempts(world: World, order: Order, orders: Sequence[Order]) -> None:
    before = None
    for number, attempt in enumerate(order.attempts, 1):
        step, label = attempt.step, attempt.paid_for
        told = f"raises {type(step).__name__}" if isinstance(step, Exception) else step or "answers"
        told += f"({step.status})" if isinstance(step, HttpError) else ""
        world.note("carrier", f"attempt {number} pays for {label}, and {told}", Lane.OUTSIDE)
        if before is not None:
            world.require(RETRIES, may_pass(before.step), "the attempt before was to be the last")
            world.require(RETRIES, number <= 4, "that is a fifth attempt")
            waited = before.ended is not None and attempt.started - before.ended > 1.999
            world.require(WAITS, waited, "it began less than 2 seconds after the last had ended")
        world.require(ONCE, attempt.address == order.address, f"it is to {show(attempt.address)}")
        order.paid_for = order.paid_for or label
        world.require(ONCE, label == order.paid_for, f"the order has paid for {order.paid_for} too")
        is_shared = any(other.paid_for == label for other in orders if other is not order)
        world.require(ONCE, not is_shared, "that is another order's label, since the key is equal")
        if step == HANGS:
            lasted = (attempt.ended or 0) - attempt.started
            world.require(TIMEOUT, abs(lasted - 10) < 0.005, "it was not cancelled at 10 seconds")
        elif step == SLOW:
            world.require(TIMEOUT, attempt.answered, "that attempt was cancelled before its answer")
        before = attempt
    world.require(RETRIES, before is not None, "the graph never calls the carrier")
    gave_up = may_pass(order.attempts[-1].step) and len(order.attempts) < 4
    world.require(RETRIES, not gave_up, "another attempt should follow, and none does")


def judge_result(world: World, order: Order, result: Any, label: str | None) -> None:
    last = order.attempts[-1]
    if not last.answered:
        world.require(HONEST, isinstance(result, Exception), f"ainvoke returns {show(result)}")
    elif last.step != DIES:
        if isinstance(result, Exception):
            world.fail_with(HONEST, result)
        due = last.paid_for if label is None else label
        order.done = isinstance(result, dict) and result.get("label") == due
        world.require(HONEST, order.done, f"ainvoke returns {show(result)}, not {show(due)}")


async def call(graph: Any, orders: Sequence[Order]) -> list[object]:
    """One `ainvoke` for each order, all side by side. Returns each state or exception."""

    async def one(order: Order) -> object:
        CURRENT.set(order)
        message = None if order.attempts else {"order": order.name, "address": order.address}
        config, order.attempts = {"configurable": {"thread_id": f"thread {order.name}"}}, []
        try:
            return await graph.ainvoke(message, config, durability="sync")
        except Exception as error:
            return error

    return await asyncio.gather(*map(one, orders))


def vary_orders(world: World) -> list[list[Order]]:
    """Batches, which follow one another. The orders of one batch run side by side."""
    script = world.vary("the script", [], SCRIPTS)
    for name, errors in (("what the carrier raises", exceptions()), ("the error", odd_errors())):
        if (error := world.vary(name, None, errors)) is not None:
            script = [error]
    steps = Sequences([*TRANSIENT[:4], 404], longest=9, count=16)
    script = world.vary("what the attempts do", script, steps)
    address = world.vary("the address", ADDRESS, awkward_text(ADDRESS))
    if world.vary("the order", False, {"the order and its address are empty texts": True}):
        return [[Order("", "", [503, 404])]]
    if twins := world.vary("the list of orders", [], Table([*TWINS, ALL_TWINS], combined=True)):
        return [[Order(name, address, [])] for name, address in twins]
    if number := world.vary("the number of orders in a row", 0, Sizes(12)):
        return [[Order(f"order-{n}", f"{n} Mill Lane", [503] * 3)] for n in range(number)]
    if number := world.vary("the number of orders side by side", 0, Sizes(35)):
        scripts = ([HANGS, 503, SLOW], [FAILS_LATE] * 5, [SLOW])
        return [[Order(f"order-{n}", f"{n} Mill Lane", [*scripts[n % 3]]) for n in range(number)]]
    return [[Order("order-1", address, [*script])]]


def scenario(world: World, code: Code) -> None:
    random.seed(0)  # A retry policy adds a random time to each wait.
    batches = vary_orders(world)
    orders = [order for batch in batches for order in batch]
    label = world.vary("the label", None, [" label\u00e9 07\n", ""])
    has_other = world.vary("graphs", False, {"the process has a second graph and carrier": True})
    carrier = Carrier(label)
    for life in count(1):
        with new_process(code, life) as (program, loop):
            if has_other:
                program.build_graph(Carrier("another carrier's label"), InMemorySaver())
            graph = program.build_graph(carrier, carrier.saver)
            # The first process gives up on a failed order. Later ones try it a second time.
            for batch in batches * min(life, 2):
                waiting = [order for order in batch if not order.done]
                verb = "continues" if life > 1 else "starts"
                results = loop.run_until_complete(call(graph, waiting))
                for order, result in zip(waiting, results, strict=True):
                    told = f"{verb} the order {show(order.name)}, to {show(order.address)}"
                    world.note("caller", told, Lane.OUTSIDE)
                    if isinstance(result, Exception) and not order.attempts:
                        world.fail_with(HONEST, result)
                    judge_attempts(world, order, orders)
                    judge_result(world, order, result, label)
        if all(order.done for order in orders):
            return
        carrier.saver = carrier.left_by_crash or carrier.saver
        world.note("", "a new process starts, and will call ainvoke(None)")
