"""A carrier that fails as a script says, on an event loop whose clock jumps over every wait."""

import asyncio
import random
import selectors
from contextlib import closing
from typing import Any

from langgraph.checkpoint.memory import InMemorySaver

from handrail.explore import Code, Lane, Rule, World, awkward_text, exceptions, show

WHOLE = "The whole node"
TIMEOUT = Rule("timeout", "an attempt must get 10 seconds", "A timeout does not stop the work")
RETRIES = Rule("retries", "the table must decide, up to four attempts", "Say which failures", 2)
WAITS = Rule("waits", "2 seconds must pass between attempts", WHOLE)
ONCE = Rule("once", "each order must pay for one label of its own", WHOLE, 2)
HONEST = Rule("honest", "the graph must give the label, or raise", WHOLE)

RULES = (TIMEOUT, RETRIES, WAITS, ONCE, HONEST)
FAULTS = 0
DEFINES = ("build_graph",)

# What an attempt does: one of these two, an HTTP status, or an exception. Later ones work.
HANGS, SLOW = "does not answer", "answers after 9.9 seconds"
SCRIPTS: dict[str, list[object]] = {
    "the first attempt hangs": [HANGS],
    "the carrier is slow": [SLOW],
    **{f"the carrier answers {code}": [code] for code in (429, 500, 400, 404, 408, 499, 529, 599)},
    "the connection is reset": [ConnectionResetError],
    "the carrier's client times out": [TimeoutError],
    "three attempts fail, each in its own way": [503, HANGS, ConnectionError, SLOW],
    "a failure that may pass is followed by one that cannot": [502, 422],
    "four attempts fail": [504, TimeoutError, 429, HANGS],
}
# Orders whose keys meet if they are tidied or cut short.
TWINS = ["order-1", "Order-1", "order-1 ", "o" * 300 + "a", "o" * 300 + "b"]


class HttpError(Exception):
    def __init__(self, status: int) -> None:
        super().__init__(f"HTTP {status}")
        self.status = status


class JumpingSelector(selectors.DefaultSelector):
    now = 0.0

    def select(self, timeout: float | None = None) -> Any:
        self.now += timeout or 0
        return super().select(None if timeout is None else 0)


class JumpingLoop(asyncio.SelectorEventLoop):
    def __init__(self) -> None:
        self.clock = JumpingSelector()
        super().__init__(self.clock)

    def time(self) -> float:
        return self.clock.now

    def run_in_executor(self, executor: Any, func: Any, *args: Any) -> Any:
        # The clock would jump while another thread worked, so the work is done here.
        async def run() -> Any:
            return func(*args)

        return self.create_task(run())


def may_pass(step: object) -> bool:
    if isinstance(step, int):
        return step == 429 or step >= 500
    return step == HANGS or isinstance(step, TimeoutError | ConnectionError)


class Attempt:
    def __init__(self, step: object, address: object, key: object, started: float) -> None:
        self.step, self.address, self.key, self.started = step, address, repr(key), started
        self.ended: float | None = None
        self.label: str | None = None


class Carrier:
    """Only records. The attempts are judged afterwards, outside the learner's `except`."""

    HttpError = HttpError

    def __init__(self) -> None:
        self.script: list[object] = []
        self.attempts: list[Attempt] = []
        self.labels: dict[str, str] = {}

    async def buy(self, address: str, key: str) -> str:
        clock, step = asyncio.get_running_loop().time, self.script.pop(0) if self.script else None
        attempt = Attempt(step, address, key, clock())
        self.attempts.append(attempt)
        label = self.labels.setdefault(attempt.key, f"LABEL-{len(self.labels) + 1}")
        try:
            if isinstance(step, int | Exception):
                raise HttpError(step) if isinstance(step, int) else step
            await asyncio.sleep({HANGS: 3600, SLOW: 9.9, None: 0}[step])
        finally:
            attempt.ended = clock()
        attempt.label = label
        return label


def judge_attempts(world: World, carrier: Carrier, address: str, paid_before: int) -> None:
    before = None
    for number, attempt in enumerate(carrier.attempts, 1):
        step, label = attempt.step, carrier.labels[attempt.key]
        told = f"raises {type(step).__name__}" if isinstance(step, Exception) else step or "answers"
        told = f"raises HttpError({step})" if isinstance(step, int) else told
        world.note("carrier", f"attempt {number} pays for {label}, and {told}", Lane.OUTSIDE)
        if before is not None:
            world.require(RETRIES, may_pass(before.step), "the attempt before was to be the last")
            world.require(RETRIES, number <= 4, "that is a fifth attempt")
            waited = attempt.started - (before.ended or 0)
            world.require(WAITS, waited > 1.999, "it began less than 2 seconds after the last")
        world.require(ONCE, attempt.address == address, f"its address is {show(attempt.address)}")
        own = f"LABEL-{paid_before + 1}"
        world.require(ONCE, label == own, f"its key should be the one that pays for {own}")
        if step == HANGS:
            in_time = attempt.ended is not None and abs(attempt.ended - attempt.started - 10) < 0.05
            world.require(TIMEOUT, in_time, "that attempt was not cancelled after 10 seconds")
        elif step == SLOW:
            world.require(TIMEOUT, attempt.label, "that attempt was cancelled before its answer")
        before = attempt
    world.require(RETRIES, before is not None, "the graph never calls the carrier")
    gave_up = may_pass(carrier.attempts[-1].step) and len(carrier.attempts) < 4
    world.require(RETRIES, not gave_up, "another attempt should follow, and none does")


def scenario(world: World, code: Code) -> None:
    random.seed(0)  # A retry policy adds a random time to each wait.
    script = world.vary("the script", [], SCRIPTS)
    script = [step() if isinstance(step, type) else step for step in script]
    if (error := world.vary("what the carrier raises", None, exceptions())) is not None:
        script = [error]
    address = world.vary("the address", "1 Mill Lane", awkward_text("1 Mill Lane"))
    orders = world.vary("orders", ["order-1"], {"several orders go to one address": TWINS})
    carrier, saver = Carrier(), InMemorySaver()

    def call(message: object, number: int) -> bool:
        """One `ainvoke`, in a new process. Returns whether the order has its label."""
        graph, carrier.attempts = code.load().build_graph(carrier, saver), []
        config = {"configurable": {"thread_id": orders[number]}}
        state, raised = None, None
        with closing(JumpingLoop()) as loop:
            try:
                state = loop.run_until_complete(graph.ainvoke(message, config, durability="sync"))
            except Exception as error:
                raised = error
        if raised is not None and not carrier.attempts:
            world.fail_with(HONEST, raised)
        judge_attempts(world, carrier, address, number)
        label = carrier.attempts[-1].label
        if label is None:
            world.require(HONEST, raised is not None, f"ainvoke returns {show(state)}")
            return False
        if raised is not None:
            world.fail_with(HONEST, raised)
        has_label = isinstance(state, dict) and state.get("label") == label
        world.require(HONEST, has_label, f"ainvoke returns {show(state)}")
        return True

    for number, order in enumerate(orders):
        carrier.script = [*script]
        world.note("caller", f"starts the order {show(order)}", Lane.OUTSIDE)
        if not call({"order": order, "address": address}, number):
            world.note("caller", "gets an exception, and calls ainvoke(None) in a new process")
            call(None, number)
