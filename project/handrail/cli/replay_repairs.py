"""The options of `handrail replay` that name a repair."""

import json
from argparse import ArgumentParser, ArgumentTypeError

from handrail.labs.replay import ChangeSetting, ChangeStatus, ReplaceMemory


def add_repairs(parser: ArgumentParser) -> None:
    """They all add to one list, `repair`, in the order in which they were typed."""
    for flag, read, shape, purpose in (
        ("--status", _status, "KEY=STATUS", "change a memory's status"),
        ("--replace", _replacement, "KEY=TEXT", "replace a memory's text, or its {JSON}"),
        ("--set", _setting, "NAME=VALUE", "change a setting"),
    ):
        parser.add_argument(
            flag, type=read, metavar=shape, help=purpose, action="append", dest="repair"
        )


def _pair(typed: str) -> tuple[str, str]:
    name, _, value = typed.partition("=")
    if not name.strip() or not value.strip():
        raise ArgumentTypeError(f"{typed!r} needs a name, then =, then a value")
    return name.strip(), value.strip()


def _status(typed: str) -> ChangeStatus:
    return ChangeStatus(*_pair(typed))


def _replacement(typed: str) -> ReplaceMemory:
    key, value = _pair(typed)
    try:
        return ReplaceMemory(key, json.loads(value) if value.startswith("{") else value)
    except (ValueError, RecursionError) as error:
        raise ArgumentTypeError(f"this is not JSON ({error}). Check its quotes.") from error


def _setting(typed: str) -> ChangeSetting:
    name, value = _pair(typed)
    try:
        return ChangeSetting(name, json.loads(value))
    except (ValueError, RecursionError):
        # Text needs no quotes. A mistyped number is refused later, for its type.
        return ChangeSetting(name, value)
