"""Finds the files that a check needs, and copies them to the folder that a sandbox shows."""

import compileall
import hashlib
import importlib.util
import os
import re
import shutil
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from handrail import released_imports
from handrail.course.catalogue import Exercise
from handrail.course.imports import imports_in
from handrail.files import files_in
from handrail.runner.interpreter import NOT_RUNTIME, PACKAGE, REFERENCE

_ANSWER = re.compile("(?<![a-z])(solution|alternatives|mistakes)", re.IGNORECASE)
_NOT_FOR_CHECKS = ("exercise.toml", "README.md")
# The reference graph passes these checks, so it solves any exercise that uses them.
_GRAPH_CHECKS = PACKAGE / "conformance" / "checks.py"
# These use only the standard library, so no import leads from them to the reference graph.
_CORE = tuple(PACKAGE / name for name in ("engine", "explore", "runner"))


def is_answer(path: Path) -> bool:
    return bool(_ANSWER.search(path.name))


def without_answers(exercise: Exercise, leaving_out: Collection[str] = ()) -> Iterator[Path]:
    """An exercise's files without its answers, even a solution.py~ or a Solution_old.py."""
    answers = [path.name for path in exercise.folder.iterdir() if is_answer(path)]
    return files_in(exercise.folder, [*answers, *leaving_out])


def check_files(exercise: Exercise) -> list[Path]:
    """An exercise's checks, the files beside them, and the code that its module shares."""
    shared = [path for path in exercise.module.folder.glob("*.py") if path.name != "diagrams.py"]
    return [*sorted(shared), *without_answers(exercise, _NOT_FOR_CHECKS)]


def uses_reference(exercise: Exercise) -> bool:
    """Whether its checks import the reference graph, as those do that test a graph's caller.

    Never true of an exercise that the reference graph solves, whatever else its checks import.
    """
    waiting = {path for path in check_files(exercise) if path.suffix == ".py"}
    reached = set()
    while waiting:
        reached.add(path := waiting.pop())
        waiting |= _imported_files(path) - reached
    return REFERENCE in reached and _GRAPH_CHECKS not in reached


def _imported_files(path: Path) -> set[Path]:
    """The files of Handrail's that a file imports by name, outside the core.

    A package's __init__.py counts only when a name comes from it. Python runs it for any
    submodule too, but then `conformance.callers` would always bring in the graph's checks.
    """
    in_package = path.is_relative_to(PACKAGE)
    package = ".".join(path.relative_to(PACKAGE.parent).parent.parts) if in_package else ""
    files = set()
    for module, member in imports_in(path.read_bytes(), package):
        files |= set(_module_files(f"{module}.{member}") or _module_files(module))
    return {file for file in files if not any(map(file.is_relative_to, _CORE))}


def _module_files(module: str) -> list[Path]:
    """The file of one of Handrail's modules, and those that an old module's names have moved to."""
    if module.partition(".")[0] not in (PACKAGE.name, REFERENCE.stem):
        return []
    homes, _ = released_imports.MOVED.get(module.removeprefix("handrail."), ((), {}))
    names = [module, *(f"handrail.{home}" for home in homes)]
    bases = [PACKAGE.parent.joinpath(*name.split(".")) for name in names]
    files = [file for base in bases for file in (base.with_suffix(".py"), base / "__init__.py")]
    return list(filter(Path.is_file, files))


def fingerprints(exercises: Iterable[Exercise]) -> dict[str, str]:
    """For each exercise, a digest of everything but the learner's file that decides a verdict."""
    runtime = _digest(PACKAGE, files_in(PACKAGE, NOT_RUNTIME), "")
    runtime = _digest(REFERENCE.parent, filter(Path.exists, [REFERENCE]), runtime)
    return {
        each.name: _digest(
            each.module.folder, check_files(each), f"{runtime} {each.path} {each.needs}"
        )
        for each in exercises
    }


def stage(folder: Path, exercises: Iterable[Exercise]) -> None:
    """Copy the runtime to `folder/handrail`, and the checks to `folder/course`."""
    for path in files_in(PACKAGE, NOT_RUNTIME):
        _copy(path, folder / "handrail" / path.relative_to(PACKAGE))
    for exercise in exercises:
        for path in check_files(exercise):
            _copy(path, folder / "course" / path.relative_to(exercise.module.folder.parent))


def _copy(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.copy2(source, target)
    if source.suffix == ".py":
        # The copy is read-only in the sandbox, where every check would compile it anew.
        compiled = [importlib.util.cache_from_source(str(path)) for path in (source, target)]
        with suppress(OSError):
            os.makedirs(os.path.dirname(compiled[1]), exist_ok=True)
            shutil.copyfile(*compiled)
        compileall.compile_file(target, quiet=2)


def _digest(root: Path, files: Iterable[Path], salt: str) -> str:
    digest = hashlib.sha256(salt.encode())
    for path in files:
        digest.update(os.fsencode(path.relative_to(root).as_posix()))
        digest.update(hashlib.sha256(path.read_bytes()).digest())
    return digest.hexdigest()
