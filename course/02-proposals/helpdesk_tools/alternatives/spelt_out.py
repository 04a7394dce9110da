"""One branch for each tool, and no getattr."""

from typing import Any


def dispatch(tool: Any, args: Any, desk: Any, orders: dict[str, int]) -> dict[str, object]:
    if tool not in ("order_status", "refund"):
        return {"refused": "unknown_tool"}
    match tool, args:
        case "order_status", {"order": str(order)} if len(args) == 1:
            if order in orders:
                return {"result": desk.order_status(order)}
        case "refund", {"order": str(order), "cents": cents} if (
            len(args) == 2 and type(cents) is int
        ):
            if order in orders:
                if cents < 1 or cents > orders[order]:
                    return {"refused": "bad_amount"}
                return {"result": desk.refund(order, cents)}
        case _:
            return {"refused": "bad_arguments"}
    return {"refused": "not_yours"}
