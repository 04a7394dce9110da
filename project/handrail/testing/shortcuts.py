"""Caches for what LangGraph works out again and again while a graph is explored.

A graph is compiled after every crash. Much of that time goes into reading bytecode, signatures
and type hints that cannot have changed. Each shortcut gives what the function that it replaces
would give. One whose place is gone from LangGraph is left out, which costs only time.
framework_tests/test_langgraph_internals.py pins them.
"""

import dis
import inspect
import sys
import typing
from collections.abc import Callable
from functools import lru_cache
from importlib import import_module
from types import ModuleType
from typing import Any

_LIBRARIES = ("langgraph.", "handrail.testing.")


class _ModuleWith:
    """A module with some of its functions replaced, for one importer."""

    def __init__(self, module: ModuleType, **replacements: object) -> None:
        vars(self).update(vars(module), **replacements)


@lru_cache(maxsize=256)
def _method_signature(function: Callable[..., Any]) -> inspect.Signature:
    whole = inspect.signature(function)
    return whole.replace(parameters=list(whole.parameters.values())[1:])


def _signature(function: Any, **options: Any) -> inspect.Signature:
    """Cached only for library code. The code under test is loaded anew after each crash."""
    home = getattr(function, "__module__", None) or ""
    if inspect.ismethod(function) and home.startswith(_LIBRARIES) and not options:
        return _method_signature(function.__func__)
    return inspect.signature(function, **options)


_class_hints = lru_cache(maxsize=64)(typing.get_type_hints)
forget_type_hints = _class_hints.cache_clear


def _type_hints(owner: Any, *namespaces: Any, **options: Any) -> dict[str, Any]:
    """LangGraph reads the hints of the state's class once more for each node and each router."""
    if isinstance(owner, type) and not namespaces and options.keys() <= {"include_extras"}:
        return dict(_class_hints(owner, **options))
    return typing.get_type_hints(owner, *namespaces, **options)


_instructions = lru_cache(maxsize=1024)(lambda code: tuple(dis.get_instructions(code)))
_INSPECT = _ModuleWith(inspect, signature=_signature)

# The module that uses something, its name there, what that should be, and what replaces it.
_CANDIDATES = [
    ("langgraph.pregel._utils", "dis", dis, _ModuleWith(dis, get_instructions=_instructions)),
    ("langgraph._internal._runnable", "inspect", inspect, _INSPECT),
    ("langgraph.pregel._checkpoint", "signature", inspect.signature, _signature),
    ("langchain_core.utils._signature", "inspect", inspect, _INSPECT),
    ("langgraph.graph.state", "get_type_hints", typing.get_type_hints, _type_hints),
    ("langgraph.graph._branch", "get_type_hints", typing.get_type_hints, _type_hints),
]

import_module("langgraph.graph")
SHORTCUTS = [
    (sys.modules[user], name, replacement)
    for user, name, expected, replacement in _CANDIDATES
    if getattr(sys.modules.get(user), name, None) is expected
]
