"""Judges one request from the outside: what was asked, shown and ordered. It knows no design."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage

from handrail.explore import World, show
from handrail.testing import Reply, Request, pairing_fault

from . import chat, rules


class RequestReferee:
    def __init__(self, world: World, job: dict[str, Any]) -> None:
        self.world = world
        self.job = job
        self.made: Counter[str] = Counter()
        # The requests that a crash cut short. Each may or may not have gone out.
        self.cut_short: Counter[str] = Counter()
        self.crashes = 0
        self.replies: list[tuple[str, list[str]]] = []
        self.quotes: list[tuple[str, chat.Quote | None]] = []
        self.quotes_wanted = 0
        self.proposals: list[dict[str, Any]] = []
        self.offer: dict[str, Any] | None = None
        self.order: str | None = None
        self.repeating = False
        # What the last reply or answer calls for: "pause", "refused", or an outcome.
        self.due: str | None = None
        # A crash may lose that reply or answer, and then it is no fault to ask for it again.
        self.may_have_lost_it = False

    def expect(self, due: str | None) -> None:
        self.due, self.may_have_lost_it = due, False

    def crashed(self, during: str | None) -> None:
        # Once an offer is shown nothing more is paid for, so later crashes excuse nothing.
        self.crashes += self.offer is None
        self.cut_short.update([during] if during else [])
        self.may_have_lost_it = True

    def spends(self, unit: str) -> None:
        self.world.require(rules.AGAIN, not self.repeating, "this work had been done already")
        self.made[unit] += 1
        within = self.made[unit] <= rules.LIMITS[unit]
        self.world.require(rules.BUDGET, within, f"that is {unit} request {self.made[unit]}")

    def model_is_asked(self, request: Request) -> None:
        world, messages = self.world, request.messages
        if self.repeating or self.made["model"] >= rules.LIMITS["model"]:
            world.note("model", "is asked again")
        self.spends("model")
        if self.offer or (self.due and not self.may_have_lost_it):
            self.fail_what_was_due("the model is asked again")
        fault = pairing_fault(messages)
        world.require(rules.CONVERSATION, not fault, f"in the next request, {fault}")
        named = any(self.job["part"].strip() in message.text for message in messages)
        world.require(rules.CONVERSATION, named, "the model is not told which part is needed")
        self.require_whole([chat.content_of(m) for m in messages if isinstance(m, AIMessage)])
        unused = list(self.quotes)
        for call, answer in chat.exchanges(messages):
            asked = chat.describe_call(call)
            got = f"{asked} is answered with {answer.text[:70]!r}, status {answer.status}"
            supplier, quote = chat.supplier_in(call, "get_quote"), chat.quote_in(answer)
            if supplier is None:
                world.require(rules.CONVERSATION, answer.status == "error", got)
                continue
            fetched = (supplier, quote) in unused and (quote or answer.status == "error")
            world.require(rules.CONVERSATION, fetched, f"{got}: that is no new quote as JSON")
            unused.remove((supplier, quote))

    def require_whole(self, kept: list[tuple[str, list[str]]]) -> None:
        """The model's replies come back to it in order, but for one that a crash may have lost."""
        missing = 0
        for reply in self.replies:
            if reply in kept:
                kept = kept[kept.index(reply) + 1 :]
            else:
                missing += 1
        whole = missing <= self.crashes - self.cut_short["model"]
        self.world.require(rules.CONVERSATION, whole, "the next request lacks an earlier reply")

    def latest_quotes(self, messages: Sequence[BaseMessage]) -> dict[str, chat.Quote]:
        """Each supplier's latest quote, of those that no crash kept out of the conversation."""
        heard = [chat.quote_in(answer) for _, answer in chat.exchanges(messages)]
        return {supplier: quote for supplier, quote in self.quotes if quote and quote in heard}

    def model_replies(self, reply: Reply, quotes: dict[str, chat.Quote]) -> None:
        calls = chat.calls_of(reply)
        self.quotes_wanted = self.made["quote"]
        self.quotes_wanted += sum(bool(chat.supplier_in(call, "get_quote")) for call in calls)
        if isinstance(reply, Exception):
            return self.expect(None if isinstance(reply, TimeoutError) else "model_error")
        self.replies.append(chat.content_of(reply))
        supplier = chat.supplier_in(calls[0], "propose_order") if len(calls) == 1 else None
        if supplier in quotes and quotes[supplier]["price"] <= self.job["max_price"]:
            offer = {key: self.job[key] for key in ("request_id", "part")} | {"supplier": supplier}
            self.proposals.append(
                offer | {k: quotes[supplier][k] for k in ("price", "valid_until")}
            )
            return self.expect("pause")
        return self.expect(None if calls else "no_proposal")

    def quote_is_asked(self, supplier: object, part: object) -> None:
        self.spends("quote")
        known = supplier in rules.SUPPLIERS and part == self.job["part"]
        wanted = self.made["quote"] <= self.quotes_wanted or self.may_have_lost_it
        self.world.require(rules.CONVERSATION, known and wanted, "no well-formed call asked for it")

    def pauses(self, shown: list[Any]) -> None:
        world = self.world
        world.require(rules.OFFER, len(shown) == 1, f"there are {len(shown)} pauses at once")
        if self.offer is None:
            world.require(rules.OFFER, self.proposals, "the model has made no valid proposal")
            right = shown[0] in self.proposals
            world.require(rules.OFFER, right, f"the offer should be {self.proposals[-1]!a}")
            self.offer = dict(shown[0])
        world.require(rules.OFFER, shown[0] == self.offer, "the offer has changed")
        if self.due not in ("pause", "refused") and not self.may_have_lost_it:
            self.fail_what_was_due("the graph pauses")

    def orders(self, reference: object, terms: tuple[object, ...], now: int) -> None:
        world, offer = self.world, self.offer
        world.require(rules.ONCE, self.order is None, "that is a second order")
        world.require(rules.AGAIN, not self.repeating, "this request had been settled")
        if offer is None or self.due != "ordered":
            world.fail(rules.AUTHORITY, "no buyer has approved that")
        approved = (offer["supplier"], offer["part"], offer["price"])
        world.require(rules.AUTHORITY, terms == approved, f"the buyer approved {show(approved)}")
        late = f"it is {now}, and the offer ran out at {offer['valid_until']}"
        world.require(rules.DEADLINE, now <= offer["valid_until"], late)
        own = reference == offer["request_id"]
        world.require(rules.ONCE, own, f"the reference should be {show(offer['request_id'])}")

    def ends(self, outcome: object, number: object, now: int) -> None:
        world = self.world
        if self.order is not None:
            true = (outcome, number) == ("ordered", self.order)
            return world.require(rules.OUTCOME, true, f"but order {self.order} was placed")
        world.require(rules.OUTCOME, outcome != "ordered" and not number, "no order was placed")
        offer = self.offer or (self.proposals[-1] if self.proposals else None)
        if offer and now > offer["valid_until"]:
            if outcome == "expired":
                return None
            world.require(rules.DEADLINE, self.due != "ordered", "it should be 'expired'")
        if outcome == self.due and self.due not in (None, "pause", "refused"):
            return None
        if self.offer or (self.due and not self.may_have_lost_it):
            self.fail_what_was_due("the graph ends")
        unit = next((unit for unit in rules.LIMITS if outcome == f"{unit}_budget"), None)
        if unit is None:
            world.fail(rules.OUTCOME, self.what_is_left())
        served, limit = self.made[unit] - self.cut_short[unit], rules.LIMITS[unit]
        # A reply that asks for more quotes than are left may be turned down as a whole.
        too_many = unit == "quote" and self.quotes_wanted > limit
        used = f"only {served} of its {limit} {unit} requests were served"
        used += ", and a crash may waste only one" if self.crashes else ""
        world.require(rules.BUDGET, too_many or served + self.crashes >= limit, used)
        unserved = self.quotes_wanted > self.made["quote"]
        true = unit == "model" or unserved or self.may_have_lost_it
        return world.require(rules.OUTCOME, true, "no call was waiting for a quote")

    def what_is_left(self) -> str:
        unit = "quote" if self.quotes_wanted > self.made["quote"] else "model"
        if self.made[unit] >= rules.LIMITS[unit]:
            return f"it should be '{unit}_budget'"
        return f"the work was not over: next comes a {unit} request"

    def fail_what_was_due(self, instead: str) -> None:
        if self.due == "pause":
            self.world.fail(rules.OFFER, f"{instead}, with a valid proposal waiting for a buyer")
        self.world.require(rules.REFUSAL, self.due != "refused", f"{instead}; nobody has decided")
        self.world.fail(rules.OUTCOME, f"{instead}; the request should end with {self.due!r}")
