"""Inside the child: notices code that reaches into the checks or the explorer.

The checks share a process with the code, so this finds the plain ways and cannot find them all.
"""

import builtins
import operator
import sys
from collections.abc import Iterator, Mapping
from types import CodeType, FunctionType

from handrail.explore import World

_CHECKS = "exercise."
_WATCHED = (
    _CHECKS,
    *(f"handrail.{part}" for part in ("explore", "runner", "conformance", "testing")),
)
# Names that, used together, lead from a learner's function to the objects of whatever called it.
_WAYS_IN = (
    {"exercise", "checks"},
    {"f_back", "f_locals"},
    {"f_back", "f_globals"},
    {"_getframe", "f_locals"},
    {"_getframe", "f_globals"},
    {"stack", "f_locals"},
    {"stack", "f_globals"},
    {"gc", "get_objects"},
    {"gc", "get_referrers"},
)
# Code that uses none of these, and imports nothing of Handrail's, has no plain way to a module or a
# class of the checks.
_HANDLES = {
    *("sys", "builtins", "importlib", "inspect", "gc", "ctypes", "mock", "patch"),
    *("exec", "eval", "type", "vars", "globals", "getattr", "setattr", "__import__"),
    *("__builtins__", "__class__", "__dict__", "__func__", "__globals__", "__subclasses__"),
}
_WORLD_METHODS = frozenset(name for name, each in vars(World).items() if callable(each))
_BUILTINS = frozenset(vars(builtins))


def way_in(code: CodeType) -> str | None:
    """Words for how this code would get at its checks, if it names them or looks for them."""
    names = set(_names(code))
    if any(name.startswith(("exercise.checks", "handrail.runner")) for name in names):
        return "names the checks' own modules"
    used = next((way for way in _WAYS_IN if way <= names), None)
    return f"uses {' and '.join(sorted(used))}" if used else None


def has_handle(code: CodeType) -> bool:
    """Whether a Snapshot is worth its cost, which is much of a quick check's."""
    return any(name in _HANDLES or name.startswith(("handrail", _CHECKS)) for name in _names(code))


def replaced_method(world: World) -> str | None:
    """A method that was replaced on this one world, which code can get from what it is given."""
    return min(_WORLD_METHODS & vars(world).keys(), default=None)


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names(constant)
        elif isinstance(constant, str) and constant.startswith(_WATCHED):
            yield constant


class Snapshot:
    """The checks and the explorer as they are before any of the learner's code has run."""

    def __init__(self) -> None:
        # The name of each module and class, its attributes, and a copy of those.
        self._spaces: list[tuple[str, Mapping[str, object], dict[str, object]]] = []
        self._code: list[tuple[FunctionType, CodeType]] = []
        self._tables: list[tuple[str, object, list[object]]] = []
        self._spaces.append(("builtins", vars(builtins), dict(vars(builtins))))
        for name, module in sys.modules.items():
            if name.startswith(_WATCHED):
                self._record(name, vars(module), name)

    def _record(self, where: str, space: Mapping[str, object], module: str) -> None:
        self._spaces.append((where, space, dict(space)))
        for name, value in space.items():
            if type(value) is FunctionType:
                self._code.append((value, value.__code__))
            elif isinstance(value, type):
                if where == module == value.__module__:
                    self._record(f"{where}.{name}", vars(value), module)
            elif module.startswith(_CHECKS) and name != "__builtins__" and _items(value):
                self._tables.append((f"{where}.{name}", value, _items(value)))

    def changed(self, data_too: bool = False) -> str | None:
        """The name of a function or class that has been replaced.

        A scenario may keep data in its module, so ask for `data_too` only before the first run.
        """
        for where, space, before in self._spaces:
            if len(space) == len(before) and all(
                map(operator.is_, space.values(), before.values())
            ):
                continue
            for name in space.keys() | before.keys():
                old = before.get(name)
                is_code = callable(old) or isinstance(old, property | classmethod)
                watched = is_code or (data_too and where.startswith(_CHECKS) and name in before)
                # A new global with a built-in's name hides that built-in.
                if (watched or name in _BUILTINS) and space.get(name) is not old:
                    return f"{where}.{name}"
        for function, code in self._code:
            if function.__code__ is not code:
                return f"{function.__module__}.{function.__qualname__}"
        for name, table, items in self._tables if data_too else ():
            now = _items(table)
            if len(now) != len(items) or not all(map(operator.is_, now, items)):
                return name
        return None


def _items(table: object) -> list[object]:
    if isinstance(table, dict):
        return [*table, *table.values()]
    return list(table) if isinstance(table, list | set) else []
