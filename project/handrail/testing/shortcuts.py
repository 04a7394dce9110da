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
from collections.abc import Callable, Mapping
from functools import lru_cache
from importlib import import_module
from types import FunctionType, ModuleType
from typing import Any

from langchain_core.runnables import config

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
    """Kept for good only for library code. The code under test is loaded anew after each crash."""
    if inspect.isfunction(function) and not options:
        return _function_signature(function)
    home = getattr(function, "__module__", None) or ""
    if inspect.ismethod(function) and home.startswith(_LIBRARIES) and not options:
        return _method_signature(function.__func__)
    return inspect.signature(function, **options)


_function_signature = lru_cache(maxsize=64)(inspect.signature)
_known_hints = lru_cache(maxsize=64)(typing.get_type_hints)


def forget_code_under_test() -> None:
    _function_signature.cache_clear()
    _known_hints.cache_clear()


def _type_hints(owner: Any, *namespaces: Any, **options: Any) -> dict[str, Any]:
    """LangGraph reads the hints of the state's class, and of a router, again for each edge."""
    is_plain = not namespaces and options.keys() <= {"include_extras"}
    if is_plain and isinstance(owner, (type, FunctionType)):
        return dict(_known_hints(owner, **options))
    return typing.get_type_hints(owner, *namespaces, **options)


def _merged_metadata(base: Mapping[str, Any], incoming: Mapping[str, Any]) -> dict[str, Any]:
    """One key needs more than a plain merge. LangChain's search for it is most of the cost."""
    merged = {**base, **incoming}
    return _merge_metadata(base, incoming) if "lc_versions" in merged else merged


_merge_metadata: Any = getattr(config, "_merge_metadata_dicts", NotImplemented)
_instructions = lru_cache(maxsize=1024)(lambda code: tuple(dis.get_instructions(code)))
_INSPECT = _ModuleWith(inspect, signature=_signature)

# The module that uses something, its name there, what that should be, and what replaces it.
_CANDIDATES = [
    ("langgraph.pregel._utils", "dis", dis, _ModuleWith(dis, get_instructions=_instructions)),
    ("langgraph._internal._runnable", "inspect", inspect, _INSPECT),
    ("langgraph.pregel._checkpoint", "signature", inspect.signature, _signature),
    ("langchain_core.utils._signature", "inspect", inspect, _INSPECT),
    (config.__name__, "_merge_metadata_dicts", _merge_metadata, _merged_metadata),
    ("langgraph.graph.state", "inspect", inspect, _INSPECT),
    ("langgraph.graph._branch", "signature", inspect.signature, _signature),
    ("langgraph.graph.state", "get_type_hints", typing.get_type_hints, _type_hints),
    ("langgraph.graph._branch", "get_type_hints", typing.get_type_hints, _type_hints),
]

import_module("langgraph.graph")
SHORTCUTS = [
    (sys.modules[user], name, replacement)
    for user, name, expected, replacement in _CANDIDATES
    if getattr(sys.modules.get(user), name, None) is expected
]
