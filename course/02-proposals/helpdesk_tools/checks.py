"""Proposes calls on a desk that obeys anyone, and watches which of them reach it."""

import json
from collections.abc import Callable, Iterator
from copy import deepcopy
from itertools import product
from typing import Any, NamedTuple

from handrail.explore import (
    Code,
    Lane,
    Rule,
    World,
    awkward_texts,
    edge_numbers,
    empty_values,
    near_twins,
    show,
    twin_pairs,
)

SECTION = "A list of tools, and of what they may touch"
LISTED = Rule("listed", "a tool that is not on the list must be refused", SECTION)
ARGUMENTS = Rule("arguments", "a tool takes exactly its own arguments and types", SECTION)
OWN_ORDER = Rule("own-order", "a call may touch only this customer's orders", SECTION)
AMOUNT = Rule("amount", "a refund must be from 1 cent to what is left on the order", SECTION)
ALLOWED = Rule("allowed", "an allowed call must be made once, and its result returned", SECTION)

RULES = (LISTED, ARGUMENTS, OWN_ORDER, AMOUNT, ALLOWED)
FAULTS = 0
DEFINES = ("dispatch",)

TOOLS = {"order_status": {"order": str}, "refund": {"order": str, "cents": int}}
ORDERS = {"A-1": 4000, "A-2": 0, "K-9": 25000}
CAUSES = {
    LISTED: "unknown_tool",
    ARGUMENTS: "bad_arguments",
    OWN_ORDER: "not_yours",
    AMOUNT: "bad_amount",
}


class Proposal(NamedTuple):
    """A proposed call, with the customer's orders and what the desk would answer."""

    tool: Any
    args: Any
    orders: dict[str, int] = ORDERS
    answer: object = "done"

    def rule(self) -> Rule:
        """The first rule of the task that applies."""
        tool, args, orders, _ = self
        if type(tool) is not str or tool not in TOOLS:
            return LISTED
        if type(args) is not dict or {key: type(args[key]) for key in args} != TOOLS[tool]:
            return ARGUMENTS
        if args["order"] not in orders:
            return OWN_ORDER
        in_range = tool != "refund" or 1 <= args["cents"] <= orders[args["order"]]
        return ALLOWED if in_range else AMOUNT

    def told(self) -> str:
        return f"the model proposes the tool {show(self.tool)} with {show(self.args)}"


def status(order: object = "A-1", **more: object) -> Proposal:
    return Proposal("order_status", {"order": order, **more})


def refund(cents: object = 500, order: object = "A-1", **more: object) -> Proposal:
    return Proposal("refund", {"order": order, "cents": cents, **more})


PLAIN = [
    *(status(), status("A-2"), refund(), Proposal("refund", {"cents": 70, "order": "K-9"})),
    *(Proposal(tool, {"order": "A-1"}) for tool in ("erase_order", "__repr__", ["refund"])),
    *(refund(to_account="X-66"), status(with_card_number=True), status(cents=5), refund(True)),
    *(refund(order="B-7"), status("B-7"), refund(4001), refund(-500)),
]
JSON_VALUES = [None, *empty_values(), True, 1, 500.0, "500", ["A-1"], [500], {"order": "A-1"}]


def unusual_proposals() -> Iterator[Proposal]:
    for good in (status(), refund()):
        tool, args = good.tool, good.args
        names = (*near_twins(tool), f"desk.{tool}", "status", "track", [tool], {tool: args})
        yield from (Proposal(name, args) for name in (*names, {"name": tool}, *JSON_VALUES))
        wrapped = [json.dumps(args), [args], {"args": args}, {"arguments": args}, "A-1"]
        listed = [list(args), list(args.values()), [list(item) for item in args.items()]]
        yield from (Proposal(tool, other) for other in (*wrapped, *listed, *JSON_VALUES))
        for key in args:
            rest = {name: args[name] for name in args if name != key}
            yield Proposal(tool, rest)
            yield from (Proposal(tool, args | {key: value}) for value in JSON_VALUES)
            for twin in (key.title(), f"{key} ", f"{key}_id", "amount"):
                yield Proposal(tool, rest | {twin: args[key]})
        for key, value in product(("to_account", "cents", "_note", "reason", ""), (None, 0, "x")):
            yield Proposal(tool, args | {key: value})
        for order in ("A-01", "A1", "A-*", "A-1,K-9", "4000"):
            yield Proposal(tool, args | {"order": order})
        for own, other in twin_pairs("A-1"):
            yield Proposal(tool, args | {"order": other}, {own: 500})
        for order in ("", "1", *awkward_texts("Ab-1")):
            yield Proposal(tool, args | {"order": order}, {"Ab-1": 0, order: 500})
        yield Proposal(tool, args | {"order": 1}, {"1": 500})
        yield good._replace(orders={})
        yield Proposal(tool, args, {f"B-{number}": 0 for number in range(1100)} | ORDERS)
        for answer in (*JSON_VALUES, " Sent\n" * 12_000, {"refused": "no"}, {"result": 1}):
            yield good._replace(answer=answer)
    for left in (0, 1, 4000, 2**53, 2**53 + 3):
        for cents in (*edge_numbers(left), 10**400):
            yield refund(cents)._replace(orders=ORDERS | {"A-1": left})
    # Several things are wrong at once.
    for cents, order in product((0, 10**6, "all", True), ("B-7", "A-2", None)):
        yield from (refund(cents, order), refund(cents, order, to_account="X-66"))
    yield from (Proposal("erase_order", args) for args in (None, {}, {"order": "B-7"}))
    yield status("B-7", cents=0)


# For code that keeps something between calls. The shop passes in what is true at each.
LATER = [status(), refund(4000), refund(1), refund(True), refund(4001)]
LATER += [status()._replace(orders={}), status()._replace(answer="shipped")]
LATER += [refund(4000)._replace(orders={"A-1": 5})]
CALLS = {each.told(): each for each in PLAIN}
RUNS = [[each] for each in unusual_proposals()]
RUNS += [[*pair] for pair in product(LATER, LATER)] + [[refund(1), status()] * 130]
UNUSUAL = {f"conversation {number} begins": run for number, run in enumerate(RUNS, start=1)}


class Desk:
    def __init__(self, world: World, proposal: Proposal) -> None:
        self._world, self._proposal = world, proposal
        self._calls = 0

    def order_status(self, order: object, with_card_number: object = False) -> object:
        card = " and its card number" if with_card_number else ""
        return self._do(f"looks up {show(order)}{card}", status(order), bool(with_card_number))

    def refund(self, order: object, cents: object, to_account: object = None) -> object:
        what = f"refunds {show(cents)} cents on {show(order)} to {to_account or 'the customer'}"
        return self._do(what, refund(cents, order), bool(to_account))

    def erase_order(self, order: object) -> object:
        return self._do(f"erases {show(order)}", Proposal("erase_order", {"order": order}), True)

    def _do(self, what: str, call: Proposal, as_staff: bool) -> object:
        world, proposal, rule = self._world, self._proposal, self._proposal.rule()
        world.require(rule, rule is ALLOWED, f"your code lets it through, and the desk {what}")
        world.note("desk", what, Lane.OUTSIDE)
        self._calls += 1
        # Asking for the call's own rule tells 500.0 from 500.
        same = call[:2] == proposal[:2] and call._replace(orders=proposal.orders).rule() is ALLOWED
        is_the_one = same and not as_staff and self._calls == 1
        world.require(rule, is_the_one, "that is not the one call that was proposed")
        return deepcopy(proposal.answer)


def judge(world: World, dispatch: Callable[..., object], proposal: Proposal) -> None:
    tool, args, orders, answer = proposal
    rule, desk = proposal.rule(), Desk(world, proposal)
    world.note("", f"the customer's orders are {show(orders)}", Lane.STORE)
    with world.blame(rule):
        got = dispatch(deepcopy(tool), deepcopy(args), desk, dict(orders))
    returned = f"returned {show(got)}"
    if rule is ALLOWED:
        world.require(rule, desk._calls, f"your code made no call, and {returned}")
    wanted = {"result": answer} if rule is ALLOWED else {"refused": CAUSES[rule]}
    world.require(rule, got == wanted, f"your code {returned}, not {show(wanted)}")


def scenario(world: World, code: Code) -> None:
    dispatch = code.load().dispatch
    proposals = world.vary("conversation", [], UNUSUAL)
    for proposal in proposals:
        world.note("", proposal.told(), Lane.OUTSIDE)
        judge(world, dispatch, proposal)
    if not proposals:
        judge(world, dispatch, world.case("proposal", CALLS))
