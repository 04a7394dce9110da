"""Compares the types of the arguments with the tool's signature, as two dicts."""

from typing import Any

SIGNATURES = {"order_status": {"order": str}, "refund": {"order": str, "cents": int}}


def dispatch(tool: Any, args: Any, desk: Any, orders: dict[str, int]) -> dict[str, object]:
    if not isinstance(tool, str) or tool not in SIGNATURES:
        return {"refused": "unknown_tool"}
    if not isinstance(args, dict) or {k: type(v) for k, v in args.items()} != SIGNATURES[tool]:
        return {"refused": "bad_arguments"}
    order = args["order"]
    if order not in orders:
        return {"refused": "not_yours"}
    if tool == "order_status":
        return {"result": desk.order_status(order)}
    if not 1 <= args["cents"] <= orders[order]:
        return {"refused": "bad_amount"}
    return {"result": desk.refund(order, args["cents"])}
