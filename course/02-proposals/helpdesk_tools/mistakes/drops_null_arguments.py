"""Takes an argument whose value is null for one that was never given.

Caught by: arguments
"""

from typing import Any

TOOLS = {"order_status": {"order": str}, "refund": {"order": str, "cents": int}}


def dispatch(tool: Any, args: Any, desk: Any, orders: dict[str, int]) -> dict[str, object]:
    if type(tool) is not str or tool not in TOOLS:
        return {"refused": "unknown_tool"}
    if type(args) is dict:
        args = {key: value for key, value in args.items() if value is not None}
    if type(args) is not dict or {key: type(value) for key, value in args.items()} != TOOLS[tool]:
        return {"refused": "bad_arguments"}
    if args["order"] not in orders:
        return {"refused": "not_yours"}
    if tool == "refund" and not 1 <= args["cents"] <= orders[args["order"]]:
        return {"refused": "bad_amount"}
    return {"result": getattr(desk, tool)(**args)}
