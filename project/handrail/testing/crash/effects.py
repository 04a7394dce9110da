"""`Effect` declares what a graph does to the outside world. `Target` finds and wraps that code."""

import inspect
import pkgutil
import sys
from collections.abc import Callable, Iterator, Mapping
from dataclasses import KW_ONLY, dataclass
from functools import wraps
from typing import Any

from langchain_core.runnables import Runnable
from langchain_core.tools import BaseTool

from handrail.explore import BadScenario
from handrail.testing.crash.rerouting import can_be_rerouted, copy_of


class BadCrashTest(BadScenario, ValueError):
    """`crash_test` was used in a way that could not judge the graph. The message says how."""


@dataclass(frozen=True)
class Effect:
    """Something that a graph does to the outside world.

    `target` is a LangChain tool or its name, a function, a method, a @task, a dotted name as in
    `mock.patch`, or an (object, "attribute") pair. `key` names the argument on which the receiver
    drops repeats. It may be a path such as "headers.Idempotency-Key", or a function of the
    arguments.

    `stand_in` is called in the target's place, or returned if it cannot be called. `repeats` says
    that equal calls are intended. `about(question, arguments)` says whether a question is about a
    call, where the built-in guess is wrong.
    """

    target: Any
    key: str | Callable[[dict[str, Any]], object] | None = None
    needs_approval: bool = False
    _: KW_ONLY
    stand_in: Any = None
    repeats: bool = False
    about: Callable[[Any, dict[str, Any]], object] | None = None


# A wrapper hands over the call's arguments by name, and a function that makes the call.
OnCall = Callable[["Target", dict[str, Any], Callable[[], Any]], Any]

# The slot of a function that is rerouted.
CODE = "__code__"

_GIVEN_BY_LANGCHAIN = ("self", "cls", "run_manager", "callbacks")
_INJECTED_TYPES = ("Runtime", "ToolRuntime", "CrashableStore")


class Target:
    """An effect whose code has been found. `slots` are the attributes that hold that code.

    A tool that is given by its name has no slots, and is found when the graph is built.
    """

    def __init__(self, effect: Effect) -> None:
        self.effect = effect
        self.tool: BaseTool | None = None
        self.slots: list[tuple[Any, str]] = []
        self.functions: list[Any] = []
        self._shown: set[str] | None = None
        if isinstance(effect.target, str) and not {".", ":"} & set(effect.target):
            self.name: str = effect.target
            return
        owner, attribute = _locate(effect.target)
        found = owner if attribute is None else getattr(owner, attribute)
        self.name = attribute or ""
        if isinstance(found, BaseTool):
            self.tool, self.name, self.slots = found, found.name, _slots_of_tool(found)
        elif _is_task(found):
            self.name, self.slots = found.func.__name__, [(found, "func")]
        elif can_be_rerouted(found) and (attribute is None or inspect.getmodule(found) is owner):
            self.name, self.slots = attribute or found.__name__, [(found, CODE)]
        elif attribute is not None and callable(found):
            self.slots = [(owner, attribute)]
        else:
            raise BadCrashTest(
                f"the effect {effect.target!r} cannot be called. Name the function or the tool "
                "that acts on the outside world."
            )
        self._read(self.slots)

    def _read(self, slots: list[tuple[Any, str]]) -> None:
        self.functions = [
            copy_of(owner) if name == CODE else getattr(owner, name) for owner, name in slots
        ]
        self._shown = None if self.tool is None else set(self.tool.args)
        self._check_key()

    @property
    def where(self) -> str:
        code = getattr(inspect.unwrap(self.functions[0]), "__code__", None)
        return f"{code.co_filename}:{code.co_firstlineno}" if code else ""

    @property
    def key_name(self) -> str | None:
        return self.effect.key if isinstance(self.effect.key, str) else None

    def wrapper(self, owner: object, attribute: str, on_call: OnCall) -> Any:
        """What to put in one slot, so that each call goes through `on_call`."""
        original = self.functions[0] if attribute == CODE else getattr(owner, attribute)
        stand_in = self.effect.stand_in
        signature = _signature(original)
        static = inspect.getattr_static(owner, attribute, None)
        on_class = isinstance(owner, type)
        takes_self = on_class and not isinstance(static, staticmethod | classmethod)

        def call(*arguments: Any, **named: Any) -> Any:
            def act() -> Any:
                if stand_in is None:
                    return original(*arguments, **named)
                if not callable(stand_in):
                    return stand_in
                own_self = takes_self and "self" not in _signature(stand_in).parameters
                return stand_in(*arguments[own_self:], **named)

            return on_call(self, _by_name(signature, arguments, named), act)

        async def acall(*arguments: Any, **named: Any) -> Any:
            result = call(*arguments, **named)
            return await result if inspect.isawaitable(result) else result

        chosen = acall if inspect.iscoroutinefunction(original) else call
        wrapped = wraps(original, updated=())(chosen)
        return staticmethod(wrapped) if on_class and not takes_self else wrapped

    def slots_in(self, graph: Any) -> Iterator[tuple[object, str]]:
        """Slots of the graph's own tools that have this effect's name, or its method."""
        tools = list(_tools_in(graph))
        for tool in tools:
            if not self.slots and tool.name == self.effect.target:
                if self.tool is None:
                    self.tool = tool
                    self._read(_slots_of_tool(tool))
                yield from _slots_of_tool(tool)
            elif self.slots:
                for name in ("func", "coroutine"):
                    held = getattr(tool, name, None)
                    if held in self.functions or getattr(held, "__func__", None) in self.functions:
                        yield tool, name
        if not self.functions:
            names = ", ".join(sorted({tool.name for tool in tools})) or "none"
            raise BadCrashTest(
                f"the effect {self.name!r} was not found among the graph's tools ({names}). Name "
                'one of those, or pass the function, or a dotted name such as "shop.mail.send".'
            )

    def own_arguments(self, arguments: dict[str, Any]) -> dict[str, Any]:
        """The arguments without those that LangGraph injects, such as the state or the Store."""
        if self._shown and self._shown & arguments.keys():
            return {
                name: value
                for name, value in arguments.items()
                if name in self._shown or (name == self.key_name and isinstance(value, str))
            }
        return {
            name: value
            for name, value in arguments.items()
            if name not in _GIVEN_BY_LANGCHAIN
            and type(value).__name__ not in _INJECTED_TYPES
            and not (isinstance(value, dict) and "configurable" in value)
        }

    def key_of(self, arguments: dict[str, Any]) -> Any:
        """The call's key, or None if it has none."""
        if self.effect.key is None:
            return None
        if callable(self.effect.key):
            return self.effect.key(arguments)
        value: Any = arguments
        for part in self.effect.key.split("."):
            value = value.get(part) if isinstance(value, Mapping) else getattr(value, part, None)
        return value

    def _check_key(self) -> None:
        key = self.effect.key
        if key is None or callable(key):
            return
        if not isinstance(key, str):
            raise BadCrashTest(f"the key of {self.name} is {key!r}. Give an argument's name.")
        parameters = _signature(self.functions[0]).parameters
        names = [name for name in parameters if name not in _GIVEN_BY_LANGCHAIN]
        takes_any = any(each.kind is each.VAR_KEYWORD for each in parameters.values())
        if key.partition(".")[0] not in names and not takes_any:
            raise BadCrashTest(
                f"{self.name} has no argument {key!r} to serve as its key. Choose from: "
                f"{', '.join(names) or 'none, for it takes no arguments'}."
            )


def _locate(target: Any) -> tuple[Any, str | None]:
    """The object that holds the target and the attribute's name, or the target itself and None."""
    if isinstance(target, BaseTool) or _is_task(target) or can_be_rerouted(target):
        return target, None
    if isinstance(target, str):
        path, _, attribute = target.replace(":", ".").rpartition(".")
        try:
            owner = pkgutil.resolve_name(path)
        except (ImportError, AttributeError, ValueError) as error:
            raise BadCrashTest(
                f"the effect {target!r} was not found ({error}). Write it as in mock.patch, such "
                'as "shop.mail.send", or pass the tool itself.'
            ) from None
    elif isinstance(target, tuple | list) and len(target) == 2 and isinstance(target[1], str):
        owner, attribute = target
    elif inspect.ismethod(target):
        owner, attribute = target.__self__, target.__name__
    elif inspect.isfunction(target):
        owner, attribute = sys.modules.get(target.__module__), target.__name__
        if getattr(owner, attribute, None) is not target:
            raise BadCrashTest(
                f"the function {attribute} is no attribute of its module, so it cannot be "
                'replaced. Put it on an object, and write Effect((that_object, "name")).'
            )
    else:
        raise BadCrashTest(
            f'an effect cannot be {target!r}. Give a tool, an (object, "attribute") pair or a '
            "dotted name."
        )
    if not hasattr(owner, attribute):
        name = getattr(owner, "__name__", type(owner).__name__)
        raise BadCrashTest(
            f"the effect {attribute!r} was not found: {name} has no such attribute. Check its name."
        )
    return owner, attribute


def _tools_in(graph: Any) -> Iterator[BaseTool]:
    for each in (graph, *(inner for _, inner in graph.get_subgraphs(recurse=True))):
        for node in getattr(each, "nodes", {}).values():
            yield from _tools_of(node.bound)


def _tools_of(runnable: Any) -> Iterator[BaseTool]:
    """A ToolNode's tools, also behind `with_retry`, `with_fallbacks` or a pipe."""
    yield from getattr(runnable, "tools_by_name", {}).values()
    wrapped = (getattr(runnable, name, None) for name in ("bound", "runnable"))
    for inner in (*wrapped, *getattr(runnable, "steps", ())):
        if isinstance(inner, Runnable):
            yield from _tools_of(inner)


def _is_task(target: object) -> bool:
    return type(target).__module__ == "langgraph.func" and hasattr(target, "func")


def _slots_of_tool(tool: BaseTool) -> list[tuple[Any, str]]:
    if names := [name for name in ("func", "coroutine") if getattr(tool, name, None)]:
        return [(tool, name) for name in names]
    own_async = type(tool)._arun is not BaseTool._arun
    return [(tool, "_run"), (tool, "_arun")] if own_async else [(tool, "_run")]


def _takes_anything(*args: Any, **kwargs: Any) -> None: ...


def _signature(function: Any) -> inspect.Signature:
    try:
        return inspect.signature(function)
    except (TypeError, ValueError):
        return inspect.signature(_takes_anything)


def _by_name(
    signature: inspect.Signature, arguments: tuple[Any, ...], named: dict[str, Any]
) -> dict[str, Any]:
    bound = signature.bind(*arguments, **named)
    bound.apply_defaults()
    by_name: dict[str, Any] = {}
    for name, value in bound.arguments.items():
        kind = signature.parameters[name].kind
        if kind is inspect.Parameter.VAR_KEYWORD:
            by_name |= value
        elif kind is not inspect.Parameter.VAR_POSITIONAL or value:
            by_name[name] = value
    return by_name
