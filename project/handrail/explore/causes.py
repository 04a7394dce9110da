"""Finds the likely cause of an exception that the code under test raised.

The evidence is the exception's type and attributes, and the frames that it passed through.
LangGraph is never imported: its objects are read from those frames, and
framework_tests/test_causes.py pins what is read. Where the evidence fits nothing, there is no
cause, because a wrong explanation costs a learner more time than none.
"""

import ast
import linecache
import re
import sys
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import FrozenInstanceError, fields, is_dataclass
from itertools import islice
from types import FrameType, TracebackType
from typing import Any

from handrail.explore.story import Cause, CauseKind

MOST_NAMES = 20


def likely_cause(error: BaseException) -> Cause | None:
    """What probably led to this exception, and what to do about it. None if nothing fits."""
    # Looking at an object can run its code, and an error there must not change the verdict.
    with suppress(Exception):
        trace = _Trace(error)
        return (
            _missing_key(error, trace) or _graph_error(error, trace) or _python_error(error, trace)
        )
    return None


class _Trace:
    """The frames that an exception passed through, from the one that raised it outwards."""

    def __init__(self, error: BaseException) -> None:
        entries: list[TracebackType] = []
        entry = error.__traceback__
        while entry is not None:
            entries.insert(0, entry)
            entry = entry.tb_next
        self.frames = [entry.tb_frame for entry in entries]
        self.raiser = self.frames[0]
        self._offset = entries[0].tb_lasti

    def raised_in(self, module: str, function: str | None = None) -> bool:
        return _module_of(self.raiser) == module and function in (None, self.raiser.f_code.co_name)

    def variable(self, name: str, package: str = "langgraph.") -> Any:
        """The variable of this name in the nearest of a package's frames that has one, or None."""
        own = (frame for frame in self.frames if _module_of(frame).startswith(package))
        return next((frame.f_locals[name] for frame in own if name in frame.f_locals), None)

    def subscript(self) -> ast.Subscript | None:
        """The expression `a[b]` that raised, if it was one."""
        code = self.raiser.f_code
        # There is a position for every two bytes of code.
        position = next(islice(code.co_positions(), self._offset // 2, None))
        for node in ast.walk(ast.parse("".join(linecache.getlines(code.co_filename)))):
            if isinstance(node, ast.Subscript):
                span = (node.lineno, node.end_lineno, node.col_offset, node.end_col_offset)
                if span == position:
                    return node
        return None

    def subscripted(self) -> object:
        """The value of `a`, if `a[b]` raised and `a` is a local variable. Otherwise None."""
        node = self.subscript()
        if node is not None and isinstance(node.value, ast.Name):
            return self.raiser.f_locals.get(node.value.id)
        return None


def _module_of(frame: FrameType) -> str:
    return str(frame.f_globals.get("__name__"))


def _listed(names: Iterable[object]) -> str:
    shown = [f"`{str(name)[:40]}`" for name in islice(names, MOST_NAMES + 1)]
    return ", ".join(shown[:MOST_NAMES] + ["..."] * (len(shown) > MOST_NAMES)) or "none"


# A key that a node or a router did not find in the state


def _missing_key(error: BaseException, trace: _Trace) -> Cause | None:
    loop, state = trace.variable("loop", "langgraph.pregel.main"), trace.variable("input")
    if not isinstance(error, KeyError) or loop is None or not isinstance(state, dict):
        return None
    # A node that was started by Send gets that message, and not the graph's state.
    if trace.subscripted() is not state or _was_sent(trace.variable("task")):
        return None
    key = f"{error.args[0]!r:.40}"
    channel = loop.channels.get(error.args[0])
    if channel is None:
        return Cause(
            CauseKind.UNDECLARED_KEY,
            f"The state's schema does not declare {key}. LangGraph drops such a key from an input "
            "or an update, and reports no error. Add the key to the schema, or mend its spelling.",
        )
    if channel.is_available():
        return Cause(
            CauseKind.HIDDEN_KEY,
            f"The state has {key}, but this function was not given it. A node or a router gets "
            "only the keys of the class that its parameter is annotated with. Check that class.",
        )
    if _is_command(loop.input) and _began_without_checkpoint(loop):
        return Cause(
            CauseKind.EMPTY_THREAD,
            "The graph was sent a Command on a thread that has no checkpoint, so it started from "
            f"its first node with no {key} in its state. The checkpoints may have been lost in a "
            "restart, or the thread id may be another. Resume only a thread that is paused, and "
            "send any other its original input first.",
        )
    return Cause(
        CauseKind.UNSET_KEY,
        f"The schema declares {key}, but it has no value yet: a schema gives no defaults. Put it "
        "in the input, return it from an earlier node, or read it with `.get`.",
    )


def _was_sent(task: Any) -> bool:
    return task is not None and task.path[0] == "__pregel_push"


def _is_command(message: object) -> bool:
    return type(message).__name__ == "Command"


def _began_without_checkpoint(loop: Any) -> bool:
    # A loop stops `recursion_limit + 1` steps after its first, and a new thread's first is -1.
    return bool(loop.stop == loop.config["recursion_limit"])


# The errors that LangGraph raises itself


def _graph_error(error: BaseException, trace: _Trace) -> Cause | None:
    if not _module_of(trace.raiser).startswith("langgraph."):
        return None
    owner: Any = trace.raiser.f_locals.get("self")
    match type(error).__name__:
        case "GraphRecursionError":
            return Cause(
                CauseKind.RECURSION_LIMIT,
                "The graph used all the steps that its recursion limit allows. Usually a cycle "
                "has no way out, or the counter that should end it is never saved. Check that a "
                "node returns the counter under a declared key, and that a router reads it.",
            )
        case "InvalidUpdateError" if trace.raised_in("langgraph.channels.last_value"):
            return Cause(
                CauseKind.TWO_UPDATES,
                f"The key {owner.key!r:.40} got several updates in one step, and it has no reducer "
                "to merge them. Give it a reducer, or let only one node write it. If only one "
                "node was meant to run, look for a node with two ways out.",
            )
        case "InvalidUpdateError" if trace.raised_in("langgraph.graph.state", "_get_updates"):
            return Cause(
                CauseKind.NOT_AN_UPDATE,
                "A node's result, or the graph's input, is not an update of the state. Return a "
                "dict of the keys to change, a Command or None. Only a router returns the name "
                "of a node.",
            )
        case "KeyError" if trace.raised_in("langgraph.graph._branch") and owner is not None:
            return Cause(
                CauseKind.UNKNOWN_ROUTE,
                f"A router returned {error.args[0]!r:.40}, and its routes are "
                f"{_listed(owner.ends)}. Add a route for that value, or return one of these.",
            )
        # LangGraph 1.2 trips over a variable of its own on the way to its EmptyInputError.
        case "EmptyInputError" | "UnboundLocalError" if _is_taking_command(trace, owner):
            return Cause(
                CauseKind.EMPTY_COMMAND,
                "The graph was sent a Command with nothing in it. `Command(resume=None)` counts "
                "as that, so None cannot be an answer. Resume with another value.",
            )
        case "EmptyInputError":
            return Cause(
                CauseKind.EMPTY_THREAD,
                "`invoke(None)` carries on from a checkpoint, and this thread has none. Check "
                "that the graph is compiled with the checkpointer and that the thread id is the "
                "same. If nothing was saved, send the original input again.",
            )
        case "RuntimeError" | "ValueError" if _lacks_checkpointer(trace, owner):
            return Cause(
                CauseKind.NO_CHECKPOINTER,
                "The graph has no checkpointer, so it has no saved thread to read or to resume. "
                "Compile it with `builder.compile(checkpointer=checkpointer)`.",
            )
        case "RuntimeError" if _is_starting(trace) and len(owner._pending_interrupts()) > 1:
            return Cause(
                CauseKind.SEVERAL_PAUSES,
                "Several pauses are waiting, so one bare answer could be for any of them. Name "
                "the pause: `Command(resume={pause.id: answer})`.",
            )
        case "RuntimeError" if trace.raised_in("langgraph.config", "get_config"):
            return Cause(
                CauseKind.OUTSIDE_GRAPH,
                "A function such as `interrupt` was called where no graph is running. Call it in "
                "a node, and give `add_node` the function itself, without calling it.",
            )
    return None


def _is_starting(trace: _Trace) -> bool:
    """Whether the error came while LangGraph was taking in a call's input."""
    return trace.raised_in("langgraph.pregel._loop", "_first")


def _is_taking_command(trace: _Trace, owner: Any) -> bool:
    return _is_starting(trace) and _is_command(owner.input)


def _lacks_checkpointer(trace: _Trace, owner: Any) -> bool:
    reads_state = trace.raised_in("langgraph.pregel.main", "_state_checkpointer")
    return reads_state or (_is_starting(trace) and not owner.checkpointer)


# Records, dicts and imports


def _python_error(error: BaseException, trace: _Trace) -> Cause | None:
    match error:
        case ModuleNotFoundError(name=str(name)) if sys.flags.no_site:
            return _not_importable(name.partition(".")[0])
        case FrozenInstanceError() if is_dataclass(record := trace.raiser.f_locals.get("self")):
            return Cause(
                _kind_for(type(record)),
                f"`{type(record).__name__}` is a frozen dataclass, so its fields cannot be set. "
                "Make a changed copy with `dataclasses.replace`.",
            )
        case AttributeError(obj=dict() as mapping, name=str(name)) if name in mapping:
            return Cause(
                CauseKind.DICT_AS_RECORD,
                f"That value is a dict, so read it with `[{name!r}]`, and not with `.{name}`.",
            )
        case AttributeError(name="get" | "items" | "keys" | "values"):
            return _record_as_dict({type(error.obj)})
        case TypeError() if trace.subscript() is not None:
            return _record_as_dict(_classes_named_in(error, trace))
    return None


def _not_importable(package: str) -> Cause | None:
    if package in sys.stdlib_module_names or package in sys.modules:
        return None
    instead = "use plain `assert`, `try` and `except`" if package == "pytest" else "do without it"
    return Cause(
        CauseKind.STANDARD_LIBRARY_ONLY,
        "This exercise is checked on a Python that has only the standard library and Handrail, "
        f"so `{package}` cannot be imported even if you have it. Check the spelling, or {instead}.",
    )


def _classes_named_in(error: TypeError, trace: _Trace) -> set[type]:
    """The classes that the subscripted value may have. The error holds only the class's name."""
    if (value := trace.subscripted()) is not None:
        return {type(value)}
    names = re.findall(r"^'(\w+)'", str(error))
    spaces = [getattr(module, "__dict__", {}) for module in list(sys.modules.values())]
    found = (space.get(name) for name in names for space in spaces)
    classes = {each for each in found if isinstance(each, type)}
    # Several libraries may have a class of that name. Prefer those that the failing file uses.
    used = {_package_of(each) for each in trace.raiser.f_globals.values() if isinstance(each, type)}
    return {each for each in classes if _package_of(each) in used} or classes


def _package_of(kind: type) -> str:
    return kind.__module__.partition(".")[0]


def _record_as_dict(classes: set[type]) -> Cause | None:
    records = [each for each in classes if _field_names(each) and not _takes_keys(each)]
    if not records:
        return None
    record, *namesakes = records
    text = f"`{record.__name__}` is not a dict. Read its fields as attributes, with a dot."
    if namesakes:
        return Cause(CauseKind.RECORD_AS_DICT, text)
    return Cause(_kind_for(record), f"{text} They are {_listed(_field_names(record))}.")


def _takes_keys(record: type) -> bool:
    return hasattr(record, "__getitem__") and not issubclass(record, tuple)


def _field_names(record: type) -> list[str]:
    """The fields of a dataclass, a named tuple or a Pydantic model. Any other class has none."""
    if is_dataclass(record):
        return [field.name for field in fields(record)]
    return list(getattr(record, "__pydantic_fields__", None) or getattr(record, "_fields", ()))


def _kind_for(record: type) -> CauseKind:
    is_engines = record.__module__.startswith("handrail.engine.")
    return CauseKind.ENGINE_RECORD if is_engines else CauseKind.RECORD_AS_DICT
