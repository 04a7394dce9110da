"""Sends every call of a Python function elsewhere, however the caller came by that function.

Replacing a module's attribute misses `from mail import send`, a dict of tools, and a tool that was
made from the function. They all hold the one function object, so its code is replaced instead.
"""

import inspect
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import update_wrapper
from types import FunctionType
from typing import Any

from handrail.explore.patching import patched

FORWARDING_FILE = "<rerouted>"

# Python accepts new code only if it has as many closure variables as the old.
_FORWARD = """
def enclosing({variables}):
    {kind} forward(*arguments, _replacement, **named):
        lambda: [{variables}]
        return {wait} _replacement(*arguments, **named)
    return forward
"""


def can_be_rerouted(function: object) -> bool:
    yields = inspect.isgeneratorfunction(function) or inspect.isasyncgenfunction(function)
    return isinstance(function, FunctionType) and not yields


def copy_of(function: Any) -> Any:
    """A function that goes on doing what this one does, once this one is rerouted."""
    twin = FunctionType(
        function.__code__, function.__globals__, None, function.__defaults__, function.__closure__
    )
    twin.__kwdefaults__ = function.__kwdefaults__
    update_wrapper(twin, function)
    if not hasattr(function, "__wrapped__"):
        del vars(twin)["__wrapped__"]
    return twin


@contextmanager
def rerouted(function: Any, replacement: Callable[..., Any]) -> Iterator[None]:
    """Within the block, the function only calls the replacement. It keeps its signature."""
    code, defaults = function.__code__, function.__kwdefaults__
    awaits = bool(code.co_flags & inspect.CO_COROUTINE)
    variables = [f"variable{number}" for number in range(len(code.co_freevars))]
    source = _FORWARD.format(
        variables=", ".join(variables),
        kind="async def" if awaits else "def",
        wait="await" if awaits else "",
    )
    names: dict[str, Any] = {}
    exec(compile(source, FORWARDING_FILE, "exec"), names)
    with patched(function, "__signature__", inspect.signature(function)):
        function.__code__ = names["enclosing"](*variables).__code__
        function.__kwdefaults__ = {"_replacement": replacement}
        try:
            yield
        finally:
            function.__code__, function.__kwdefaults__ = code, defaults
