"""Everything outside the learner's process. It outlives a crash, and chooses what goes wrong."""

import json
from copy import copy
from dataclasses import dataclass
from typing import Any

from langchain_core.messages import BaseMessage

from handrail.explore import Crash, Lane, World, show
from handrail.testing import Reply, Request, ScriptedModel

from . import chat
from .referee import RequestReferee
from .rules import AT_MODEL, AT_SUPPLIER, BEFORE_ORDER, BUYERS, SUPPLIERS


@dataclass
class Script:
    """What is still to happen in a request, before the world goes back to its usual ways."""

    replies: list[Reply]
    quotes: list[Any]
    crashes: list[str]


class Ledger:
    def __init__(self, farm: "Farm") -> None:
        self._farm = farm
        self.saved: dict[str, str] = {}
        farm.world.show_state(lambda: ", ".join(f"{k}={v[:40]}" for k, v in self.saved.items()))

    def get(self, key: str, default: object = None) -> Any:
        return json.loads(self.saved[key]) if key in self.saved else default

    def put(self, key: str, value: object) -> None:
        text = json.dumps(value)
        self._farm.before_a_write()
        self.saved[key] = text
        self._farm.world.note("ledger", f"{key} = {text if len(text) < 40 else '...'}", Lane.STORE)
        self._farm.ledger_written = True


class Farm:
    """What the learner's graph is given. The task describes the names down to `now`.

    A process cannot tell whether it died just before a request to the model or a supplier, or just
    after. So one crash stands for both, and the referee holds the code to whichever is stricter.
    """

    suppliers = SUPPLIERS
    buyers = BUYERS

    def __init__(self, world: World, time: int) -> None:
        self.world = world
        self.model = ScriptedModel(script=self._reply, on_request=self._model_is_asked)
        self.ledger = Ledger(self)
        self.referee = RequestReferee(world, {})
        self.script = Script([], [], [])
        self.time = time
        self.orders: dict[object, str] = {}
        self.ledger_written = False

    def quote(self, supplier: str, part: str) -> chat.Quote:
        referee = self.referee
        self.world.note("supplier", f"{supplier} is asked for a quote", Lane.OUTSIDE)
        referee.quote_is_asked(supplier, part)
        self._crash_point(AT_SUPPLIER, "quote")
        change = self.script.quotes.pop(0) if self.script.quotes else {}
        if isinstance(change, ConnectionError):
            self.world.note("supplier", f"raises {type(change).__name__}", Lane.OUTSIDE)
            referee.quotes.append((supplier, None))
            raise type(change)(f"{supplier} did not answer")
        # No two quotes are alike, so a stale or repeated one shows.
        number = referee.made["quote"] - 1
        price = referee.job["max_price"] - 900 + 10 * number
        quote = {"price": price, "valid_until": self.time + 10 + number, "note": "In stock."}
        if change:
            self.world.note("supplier", f"quotes {show(quote | change)}", Lane.OUTSIDE)
        referee.quotes.append((supplier, quote | change))
        return quote | change

    def place_order(self, reference: str, supplier: str, part: str, price: int) -> str:
        self._crash_point(BEFORE_ORDER)
        self.world.note("supplier", f"{supplier} takes an order: {part} at {price}", Lane.OUTSIDE)
        self.referee.orders(reference, (supplier, part, price), self.time)
        self.referee.order = self.orders[reference] = f"PO-{len(self.orders) + 1}"
        self._crash_point("after the order is placed")
        return self.orders[reference]

    def find_order(self, reference: str) -> str | None:
        return self.orders.get(reference)

    def now(self) -> int:
        return self.time

    def before_a_write(self) -> None:
        """Offer the crash after a write to the ledger, unless a call since then has offered it."""
        self.world.ensure_alive()
        if self.ledger_written:
            self._crash_point("after a write to the ledger")

    def durable_state(self) -> object:
        # Every crash sets may_have_lost_it, so its value before the crash decides nothing.
        judged = vars(self.referee) | {"world": None, "may_have_lost_it": True}
        return self.ledger.saved, self.orders, self.time, self.script, judged

    def _crash_point(self, name: str, request: str | None = None) -> None:
        self.world.ensure_alive()
        self.ledger_written = False
        try:
            if name in self.script.crashes and self.world.running:
                self.script.crashes.remove(name)
                self.world.running.crash(name)
            self.world.crash_point(name)
        except Crash:
            self.referee.crashed(request)
            raise

    def _model_is_asked(self, request: Request) -> None:
        self.referee.model_is_asked(request)
        self._crash_point(AT_MODEL, "model")

    def _reply(self, messages: list[BaseMessage]) -> Reply:
        quotes = self.referee.latest_quotes(messages)
        if not self.script.replies:
            usual = chat.usual_reply(messages, quotes, self.referee.job["max_price"])
            options = {"usual": [usual], "the model times out": [TimeoutError()]}
            if self.referee.made["model"] == 1:
                options["the model will always time out"] = [TimeoutError()] * 5
                options["the model will never stop asking for quotes"] = [chat.QUOTE_FIRST] * 5
            self.script.replies = self.world.choose("reply", options)
        reply = self.script.replies.pop(0)
        if isinstance(reply, Exception):
            action = f"raises {type(reply).__name__}"
        else:
            calls = " and ".join(map(chat.describe_call, chat.calls_of(reply)))
            action = f"calls {calls}" if calls else f"says {reply!r}"
        self.world.note("model", action, Lane.OUTSIDE)
        self.referee.model_replies(reply, quotes)
        # A copy, so that a planned error gathers no traceback from one run to the next.
        return copy(reply) if isinstance(reply, Exception) else reply
