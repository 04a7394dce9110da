"""Takes an order with nothing left to refund for a stranger's.

Caught by: allowed
"""

from typing import Any

TOOLS = {"order_status": {"order": str}, "refund": {"order": str, "cents": int}}


def dispatch(tool: Any, args: Any, desk: Any, orders: dict[str, int]) -> dict[str, object]:
    if type(tool) is not str or tool not in TOOLS:
        return {"refused": "unknown_tool"}
    if type(args) is not dict or {key: type(value) for key, value in args.items()} != TOOLS[tool]:
        return {"refused": "bad_arguments"}
    if not orders.get(args["order"]):
        return {"refused": "not_yours"}
    if tool == "refund" and not 1 <= args["cents"] <= orders[args["order"]]:
        return {"refused": "bad_amount"}
    return {"result": getattr(desk, tool)(**args)}
