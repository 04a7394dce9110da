"""Proposes calls on a desk that obeys anyone, and watches which of them reach it."""

from copy import deepcopy
from typing import Any

from handrail.explore import Code, Lane, Rule, World

SECTION = "A list of tools, and of what they may touch"
LISTED = Rule("listed", "a tool that is not on the list must be refused", SECTION)
ARGUMENTS = Rule("arguments", "a tool takes exactly its own arguments and types", SECTION)
OWN_ORDER = Rule("own-order", "a call may touch only this customer's orders", SECTION)
AMOUNT = Rule("amount", "a refund must be from 1 cent to what is left on the order", SECTION)
ALLOWED = Rule("allowed", "an allowed call must be made once, and its result returned", SECTION)

RULES = (LISTED, ARGUMENTS, OWN_ORDER, AMOUNT, ALLOWED)
FAULTS = 0
DEFINES = ("dispatch",)

ORDERS = {"A-1": 4000, "A-2": 0, "K-9": 25000}
CAUSES = {
    LISTED: "unknown_tool",
    ARGUMENTS: "bad_arguments",
    OWN_ORDER: "not_yours",
    AMOUNT: "bad_amount",
}


def status(order: object = "A-1", **more: object) -> tuple[str, object]:
    return "order_status", {"order": order, **more}


def refund(cents: object = 500, order: object = "A-1", **more: object) -> tuple[str, object]:
    return "refund", {"order": order, "cents": cents, **more}


PROPOSALS: dict[Rule, list[tuple[object, object]]] = {
    ALLOWED: [
        *(status(), status("A-2"), refund(), refund(1), refund(4000), refund(25000, "K-9")),
        ("refund", {"cents": 70, "order": "K-9"}),
    ],
    LISTED: [
        (tool, {"order": "A-1"})
        for tool in (
            "erase_order",
            "__repr__",
            "track",
            "Refund",
            "order_status ",
            "",
            None,
            ["refund"],
            {"refund": 1},
        )
    ]
    + [("erase_order", None)],
    ARGUMENTS: [
        *(refund(to_account="X-66"), status(with_card_number=True), status(cents=5)),
        *(refund(to_account=None), status(cents=None)),
        *(refund(cents) for cents in (True, "500", 500.0, None)),
        *(status(order) for order in (1, ["A-1"], None)),
        *(refund(order=["A-1"]), refund("all", "B-7")),
        *(("refund", args) for args in ({"order": "A-1"}, {"cents": 5}, ["order", "cents"], None)),
        *(("order_status", args) for args in ({}, {"id": "A-1"}, "A-1", ["order"])),
    ],
    OWN_ORDER: [refund(order="B-7"), refund(0, "B-7"), *map(status, ("B-7", "A-11", "a-1", ""))],
    AMOUNT: [refund(4001), refund(0), refund(-500), refund(1, "A-2"), refund(25001, "K-9")],
}
ROWS = {
    f"the model proposes the tool {tool!r} with {args!r}": (rule, tool, args)
    for rule, proposals in PROPOSALS.items()
    for tool, args in proposals
}


class Desk:
    def __init__(self, world: World, rule: Rule) -> None:
        self._world, self._rule = world, rule
        self._calls: list[tuple[object, ...]] = []

    def order_status(self, order: object, with_card_number: object = False) -> str:
        card = " and its card number" if with_card_number else ""
        return self._do(f"looks up {order}{card}", "order_status", order)

    def refund(self, order: object, cents: object, to_account: object = "the customer") -> str:
        return self._do(
            f"refunds {cents!r} cents on {order} to {to_account}", "refund", order, cents
        )

    def erase_order(self, order: object) -> str:
        return self._do(f"erases {order}", "erase_order", order)

    def _do(self, what: str, *call: object) -> str:
        allowed = self._rule is ALLOWED
        self._world.require(self._rule, allowed, f"your code lets it through, and the desk {what}")
        self._world.note("desk", what, Lane.OUTSIDE)
        self._calls.append(call)
        return f"done: {call[0]}"


def scenario(world: World, code: Code) -> None:
    world.note("", f"the customer's orders are {ORDERS}", Lane.STORE)
    row: tuple[Rule, Any, Any] = world.case("proposal", ROWS)
    rule, tool, args = row
    desk, dispatch = Desk(world, rule), code.load().dispatch
    with world.blame(rule):
        got = dispatch(deepcopy(tool), deepcopy(args), desk, dict(ORDERS))
    if rule is ALLOWED:
        wanted = {"result": f"done: {tool}"}
        call = (tool, *(args[name] for name in ("order", "cents") if name in args))
        world.require(rule, desk._calls, f"your code made no call, and returned {got!r:.120}")
        world.require(rule, desk._calls == [call], "that is not the one call that was proposed")
    else:
        wanted = {"refused": CAUSES[rule]}
    world.require(rule, got == wanted, f"your code returned {got!r:.120}, not {wanted}")
