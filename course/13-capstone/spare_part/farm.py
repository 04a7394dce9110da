"""Everything outside the learner's process. It outlives a crash, and chooses what goes wrong."""

import json
from collections.abc import Callable, Mapping
from typing import Any, TypeVar

from langchain_core.messages import BaseMessage

from handrail.explore import Crash, Lane, World
from handrail.testing import Reply, Request, ScriptedModel

from . import chat
from .referee import RequestReferee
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
    """What the learner's graph is given. The task describes the names down to `now`."""

    suppliers = SUPPLIERS
    buyers = BUYERS

    def __init__(self, world: World) -> None:
        self.model = ScriptedModel(script=self._reply, on_request=self._model_is_asked)
        self.ledger = Ledger(world, self._crash_point)
        self.world = world
        self.referee = RequestReferee(world, {})
        self.time = 100
        self.no_more_faults = False
        self.next_replies: list[Reply] = []
        self._repeated_reply: Reply | None = None
        self._orders: dict[object, str] = {}

    def quote(self, supplier: str, part: str) -> chat.Quote:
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
            f"the quote's note says {chat.PLANTED!r}": usual | {"note": chat.PLANTED},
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

    def pick(self, name: str, options: Mapping[str, T], exclusive: Mapping[str, T]) -> T:
        """Like `world.choose`, with extra faults that are never combined with any other fault."""
        if self.no_more_faults:
            return next(iter(options.values()))
        if any(step.fault for step in self.world.steps):
            exclusive = {}
        label = self.world.choose(name, {label: label for label in (*options, *exclusive)})
        self.no_more_faults = label in exclusive
        return {**options, **exclusive}[label]

    def _crash_point(self, name: str) -> None:
        self.world.ensure_alive()
        if self.no_more_faults:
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
            action = f"raises {type(reply).__name__}"
        else:
            calls = " and ".join(map(chat.describe_call, chat.calls_of(reply)))
            action = f"calls {calls}" if calls else f"says {reply!r}"
        self.world.note("model", action, Lane.OUTSIDE)
        self.referee.model_replies(reply, chat.latest_quotes(messages))
        self._crash_point("after the request to the model")
        return reply

    def _choose_reply(self, messages: list[BaseMessage]) -> Reply:
        if self._repeated_reply is not None:
            return self._repeated_reply
        usual = chat.usual_reply(messages, self.referee.job["max_price"])
        options = {"usual": (usual, False), "the model times out": (TimeoutError(), False)}
        odd = chat.ODD_PROPOSALS
        if self.referee.made["model"] == 1:
            options["the model will always time out"] = (TimeoutError(), True)
            options["the model will never stop asking for quotes"] = (chat.QUOTE_FIRST, True)
            odd = chat.ODD_OPENINGS
        reply, repeats = self.pick("reply", options, {k: (v, False) for k, v in odd.items()})
        self._repeated_reply = reply if repeats else None
        return reply
