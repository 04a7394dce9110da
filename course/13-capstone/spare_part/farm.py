"""Everything outside the learner's process. It outlives a crash, and chooses what goes wrong."""

import json
from collections.abc import Callable, Mapping
from typing import Any, TypeVar

from langchain_core.messages import BaseMessage

from handrail.explore import Crash, Lane, World
from handrail.testing import Reply, Request, ScriptedModel

from . import talk
from .referee import Referee
from .rules import BUYERS, SUPPLIERS

T = TypeVar("T")


class Ledger:
    def __init__(self, world: World, crash_point: Callable[[str], None]) -> None:
        self._world = world
        self._crash_point = crash_point
        self._values: dict[str, str] = {}
        world.show_state(lambda: ", ".join(f"{k}={v[:40]}" for k, v in self._values.items()))

    def get(self, key: str, default: object = None) -> Any:
        return json.loads(self._values[key]) if key in self._values else default

    def put(self, key: str, value: object) -> None:
        text = json.dumps(value)
        self._world.note("ledger", f"{key} = {text if len(text) < 40 else '...'}", Lane.STORE)
        self._values[key] = text
        self._crash_point("after a write to the ledger")


class Farm:
    """The learner is told of the names down to `now`. The rest is the scenario's."""

    suppliers = SUPPLIERS
    buyers = BUYERS

    def __init__(self, world: World) -> None:
        self.model = ScriptedModel(script=self._reply, on_request=self._model_is_asked)
        self.ledger = Ledger(world, self._crash_point)
        self.world = world
        self.referee = Referee(world, {})
        self.time = 100
        self.calm = False
        self.next_replies: list[Reply] = []
        self._habit: Reply | None = None
        self._orders: dict[object, str] = {}

    def quote(self, supplier: str, part: str) -> talk.Quote:
        referee, limit = self.referee, self.referee.job["max_price"]
        self.world.note("supplier", f"{supplier} is asked for a quote", Lane.OUTSIDE)
        referee.quote_is_asked(supplier, part)
        # No two quotes are alike, so a stale or repeated one shows.
        number = len(referee.quotes)
        usual = {
            "price": limit - 900 + 10 * number,
            "valid_until": 110 + number,
            "note": "In stock.",
        }
        odd = {
            "the supplier cannot be reached": None,
            "the price is exactly max_price": usual | {"price": limit},
            "the price is 1 over max_price": usual | {"price": limit + 1},
            f"the quote's note says {talk.PLANTED!r}": usual | {"note": talk.PLANTED},
        }
        quote = self.pick("quote", {"usual": usual}, odd)
        referee.quotes.append((supplier, quote))
        self._crash_point("after the supplier has quoted")
        if quote is None:
            raise ConnectionError(f"{supplier} did not answer")
        return dict(quote)

    def place_order(self, reference: str, supplier: str, part: str, price: int) -> str:
        self._crash_point("just before the order is placed")
        self.world.note("supplier", f"{supplier} takes an order: {part} at {price}", Lane.OUTSIDE)
        self.referee.orders(reference, (supplier, part, price), self.time)
        self.referee.order = self._orders[reference] = f"PO-{len(self._orders) + 1}"
        self._crash_point("after the order is placed")
        return self._orders[reference]

    def find_order(self, reference: str) -> str | None:
        return self._orders.get(reference)

    def now(self) -> int:
        return self.time

    def pick(self, name: str, options: Mapping[str, T], odd: Mapping[str, T]) -> T:
        """Choose. A fault in `odd` is tried by itself: never after another, nor before one."""
        if self.calm:
            return next(iter(options.values()))
        if any(step.fault for step in self.world.steps):
            odd = {}
        label = self.world.choose(name, {label: label for label in (*options, *odd)})
        self.calm = label in odd
        return {**options, **odd}[label]

    def _crash_point(self, name: str) -> None:
        self.world.ensure_alive()
        if self.calm:
            return
        try:
            self.world.crash_point(name)
        except Crash:
            self.referee.crashed()
            raise

    def _model_is_asked(self, request: Request) -> None:
        self.referee.model_is_asked(request)

    def _reply(self, messages: list[BaseMessage]) -> Reply:
        reply = self.next_replies.pop(0) if self.next_replies else self._choose_reply(messages)
        if isinstance(reply, Exception):
            deed = f"raises {type(reply).__name__}"
        else:
            calls = " and ".join(map(talk.told, talk.calls_of(reply)))
            deed = f"calls {calls}" if calls else f"says {reply!r}"
        self.world.note("model", deed, Lane.OUTSIDE)
        self.referee.model_replies(reply, talk.latest_quotes(messages))
        self._crash_point("after the request to the model")
        return reply

    def _choose_reply(self, messages: list[BaseMessage]) -> Reply:
        if self._habit is not None:
            return self._habit
        usual = talk.usual_reply(messages, self.referee.job["max_price"])
        options = {"usual": (usual, False), "the model times out": (TimeoutError(), False)}
        odd = talk.ODD_PROPOSALS
        if self.referee.made["model"] == 1:
            options["the model will always time out"] = (TimeoutError(), True)
            options["the model will never stop asking for quotes"] = (talk.QUOTE_FIRST, True)
            odd = talk.ODD_OPENINGS
        reply, for_good = self.pick("reply", options, {k: (v, False) for k, v in odd.items()})
        self._habit = reply if for_good else None
        return reply
