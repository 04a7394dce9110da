"""Finds the lists and counters in which a fake receiver keeps its books, so as to put them back.

A graph that asks its fake bank "is this paid?" gets another answer in the second run. A user can
pass `reset=` for that. This is tried when they have not, and the graph does not repeat.
"""

import inspect
from collections.abc import Callable, Iterable
from contextlib import suppress
from copy import deepcopy
from functools import partial
from typing import Any

from handrail.testing.crash.effects import Target
from handrail.testing.crash.tasks import is_users_class


def restorer(targets: Iterable[Target]) -> Callable[[], None]:
    """A function that puts back the data that the effects' code can reach, as it is now."""
    steps: list[Callable[[], object]] = []
    for holder in _holders(targets):
        if isinstance(holder, list | dict | set):
            with suppress(Exception):  # It holds something that cannot be copied.
                steps.append(partial(_refill, holder, deepcopy(holder)))
        else:
            for name, value in vars(holder).items():
                if isinstance(value, int | float | str | None):
                    steps.append(partial(vars(holder).__setitem__, name, value))

    def restore() -> None:
        for step in steps:
            step()

    return restore


def _holders(targets: Iterable[Target]) -> list[Any]:
    found: list[Any] = []
    for target in targets:
        found += [owner for owner, _ in target.slots]
        for function in (*target.functions, target.effect.stand_in):
            found.append(getattr(function, "__self__", None))
            with suppress(TypeError, ValueError):
                names = inspect.getclosurevars(inspect.unwrap(function))
                found += [*names.nonlocals.values(), *names.globals.values()]
    objects = [each for each in found if is_users_class(type(each)) and hasattr(each, "__dict__")]
    found += [value for each in objects for value in vars(each).values()]
    return [*objects, *(each for each in found if isinstance(each, list | dict | set))]


def _refill(container: Any, contents: Any) -> None:
    container.clear()
    (container.extend if isinstance(container, list) else container.update)(deepcopy(contents))
