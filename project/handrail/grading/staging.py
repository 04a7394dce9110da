"""The files that a check needs, and no others: they are all that a sandbox is shown."""

import compileall
import hashlib
import importlib.util
import os
import re
import shutil
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from handrail.course.catalogue import Exercise
from handrail.files import files_in
from handrail.runner.interpreter import PACKAGE, REFERENCE

_ANSWER = re.compile("(?<![a-z])(solution|alternatives|mistakes)", re.IGNORECASE)
_NOT_FOR_CHECKS = ("exercise.toml", "README.md")
# Code that is held to these checks is a graph over the Engine, which the reference graph is too.
_GRAPH_CHECKS = PACKAGE / "conformance" / "checks.py"
_NOT_RUNTIME = ("_bundled", "authoring", "reporting", "cli", "course", "grading", "web")
_IMPORT = re.compile(rb"^(?:from|import) ([\w.]+)(?: import (\w+))?", re.MULTILINE)


def without_answers(exercise: Exercise, leaving_out: Collection[str] = ()) -> Iterator[Path]:
    """An exercise's files. An editor's solution.py~ or a Solution_old.py is an answer too."""
    answers = [path.name for path in exercise.folder.iterdir() if _ANSWER.search(path.name)]
    return files_in(exercise.folder, [*answers, *leaving_out])


def check_files(exercise: Exercise) -> list[Path]:
    """An exercise's checks with all that lies beside them, and the code that its module shares."""
    shared = [path for path in exercise.module.folder.glob("*.py") if path.name != "diagrams.py"]
    return [*sorted(shared), *without_answers(exercise, _NOT_FOR_CHECKS)]


def uses_reference(exercise: Exercise) -> bool:
    """Whether its checks import the reference graph, as those do that test a graph's caller.

    Never true of an exercise that the reference graph solves, whatever else its checks import.
    """
    waiting, reached = check_files(exercise), set()
    while waiting:
        reached.add(path := waiting.pop())
        waiting += set(_imported(path)) - reached
    return REFERENCE in reached and _GRAPH_CHECKS not in reached


def _imported(path: Path) -> Iterator[Path]:
    """The files of Handrail's that this file imports at its top level."""
    for module, member in _IMPORT.findall(path.read_bytes()):
        parts = module.decode().split(".")
        if parts[0] in (PACKAGE.name, REFERENCE.stem):
            base = PACKAGE.parent.joinpath(*parts)
            files = (base.with_suffix(".py"), base / "__init__.py", base / f"{member.decode()}.py")
            yield from filter(Path.is_file, files)


def fingerprints(exercises: Iterable[Exercise]) -> dict[str, str]:
    """For each exercise, a digest of everything but the learner's file that decides a verdict."""
    runtime = _digest(PACKAGE, files_in(PACKAGE, _NOT_RUNTIME), "")
    runtime = _digest(REFERENCE.parent, filter(Path.exists, [REFERENCE]), runtime)
    return {
        each.name: _digest(
            each.module.folder, check_files(each), f"{runtime} {each.path} {each.needs}"
        )
        for each in exercises
    }


def stage(folder: Path, exercises: Iterable[Exercise]) -> None:
    """Copy the runtime to `folder/handrail`, and the checks to `folder/course`."""
    (folder / "course").mkdir(parents=True)
    for path in files_in(PACKAGE, _NOT_RUNTIME):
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
