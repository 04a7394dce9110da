"""Loads the file under test afresh for every simulated process, so that a crash loses globals."""

import dis
import importlib.util
import linecache
import sys
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager
from functools import cached_property, partial
from itertools import takewhile
from pathlib import Path
from types import CodeType, ModuleType

from handrail.explore.patching import simulated_system
from handrail.explore.tracebacks import describe, locate

MODULE_NAME = "learner"


class DidNotLoad(Exception):
    """The file cannot be checked at all. The message is for the learner."""


class NotText(DidNotLoad):
    """The file was not saved as UTF-8, so the code in it may be right."""


class Code:
    """A learner's file, compiled once. Raises DidNotLoad if it is not valid Python.

    If `folder` is given, the file may import the modules that lie there.
    """

    def __init__(self, source: bytes, filename: str, folder: str | None = None) -> None:
        self.filename = filename
        self._loads = 0
        self._siblings = None if folder is None else _Siblings(Path(folder))
        if b"\0" in source:
            raise NotText(f"{filename} is not UTF-8 text; it may be UTF-16. Save it as UTF-8.")
        try:
            self.text = importlib.util.decode_source(source)
            self.compiled = compile(self.text, filename, "exec", dont_inherit=True)
        except UnicodeError as error:
            raise NotText(f"{filename} is not UTF-8 text. Save it as UTF-8.") from error
        except SyntaxError as error:
            if error.lineno is None:
                message = f"{filename} is not UTF-8 text ({error.msg}). Save it as UTF-8."
                raise NotText(message) from error
            raise DidNotLoad(_explain(error, filename)) from error
        except RecursionError as error:
            raise DidNotLoad(f"{filename} nests too deeply for Python to read it") from error
        # So that a debugger can show the lines of a file that is not where its name says.
        lines = self.text.splitlines(keepends=True)
        linecache.cache[filename] = (len(self.text), None, lines, filename)

    @cached_property
    def numbers(self) -> frozenset[int]:
        """The whole numbers that the file's code names. Any of them may be a hidden cap."""
        return frozenset(_numbers_in(self.compiled))

    def load(self) -> ModuleType:
        """Run the file from its first line. Nothing that an earlier load made is in the result."""
        module = sys.modules[MODULE_NAME] = ModuleType(MODULE_NAME)
        module.__file__ = self.filename
        self._loads += 1
        vars(module)["hash"] = partial(_salted_hash, self._loads)
        if self._siblings is not None:
            self._siblings.forget()
            module.__package__ = self._siblings.package
        exec(self.compiled, vars(module))
        return module

    def a_day_for_each_load(self) -> AbstractContextManager[None]:
        """In this block each load starts a day later, with a process id of its own."""
        return simulated_system(lambda: 1.9e9 + 100_000 * self._loads, lambda: self._loads)

    def require(self, names: Iterable[str]) -> None:
        """Load the file once, and see that it defines what the task asks for."""
        try:
            module = self.load()
        except MemoryError:
            raise
        except Exception as error:
            place = locate(error, self.filename)
            raise DidNotLoad(
                f"your file raised {describe(error)} at {place} as it loaded"
            ) from error
        if missing := [name for name in names if not hasattr(module, name)]:
            raise DidNotLoad(f"{self.filename} must define {' and '.join(missing)}")


def _salted_hash(salt: int, value: object) -> int:
    """Python gives text another hash() in each real process, so each load gets another too."""
    # A class's __hash__ sets the order of a set, which must be the same in every schedule.
    if sys._getframe(1).f_code.co_name == "__hash__" or not _holds_text(value):
        return hash(value)
    return hash((salt, value))


def _holds_text(value: object) -> bool:
    if isinstance(value, tuple | frozenset):
        return any(map(_holds_text, value))
    return isinstance(value, str | bytes)


def _numbers_in(constant: object) -> Iterator[int]:
    if isinstance(constant, CodeType):
        for instruction in dis.get_instructions(constant):
            if instruction.opcode in dis.hasconst or instruction.opname == "LOAD_SMALL_INT":
                yield from _numbers_in(instruction.argval)
    elif isinstance(constant, tuple | frozenset):
        for part in constant:
            yield from _numbers_in(part)
    elif isinstance(constant, int) or (isinstance(constant, float) and constant.is_integer()):
        yield abs(int(constant))


def _explain(error: SyntaxError, filename: str) -> str:
    line = (error.text or "").strip()[:200]
    return f"{type(error).__name__} at {filename}:{error.lineno}: {error.msg}\n\n    {line}".strip()


class _Siblings:
    """Lets the file import the modules beside it, and its package if it is in one."""

    def __init__(self, folder: Path) -> None:
        upward = (folder, *folder.parents)
        packages = list(takewhile(lambda each: (each / "__init__.py").is_file(), upward))
        self.package = ".".join(each.name for each in reversed(packages))
        self._loaded_before = set(sys.modules)
        self._roots = [folder]
        sys.path.insert(0, str(packages[-1].parent if packages else folder))
        if packages:
            self._roots.append(packages[-1].parent)
            # Last, so that a package's own types.py or langgraph.py shadows nothing.
            sys.path.append(str(folder))
        self._is_sibling: dict[str, bool] = {}

    def forget(self) -> None:
        """A crash loses the globals of these modules too, so the next load imports them anew."""
        for name in sys.modules.keys() - self._loaded_before:
            top = name.partition(".")[0]
            if top not in self._is_sibling:
                self._is_sibling[top] = top not in self._loaded_before and self._lies_here(top)
            if self._is_sibling[top]:
                del sys.modules[name]

    def _lies_here(self, name: str) -> bool:
        module = sys.modules.get(name)
        places = getattr(module, "__path__", None) or [getattr(module, "__file__", None) or ""]
        return any(Path(place).parent in self._roots for place in places)
