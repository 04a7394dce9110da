"""Makes the copy of a course to hand out, without its solutions and keys."""

import shutil
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path

from handrail.authoring.scaffold import TEMPLATES
from handrail.course.catalogue import COURSE, ROOT, Module
from handrail.course.errors import UsageError
from handrail.course.practice import without_keys
from handrail.course.practice.contract_tests import FRAMEWORK_TESTS, PATTERN
from handrail.files import files_in
from handrail.grading.checking.staging import without_answers
from handrail.runner.interpreter import PACKAGE, REFERENCE

NamedFiles = Iterator[tuple[str, bytes]]

_PROJECT_FILES = (
    "LICENSE",
    "Makefile",
    "pyproject.toml",
    "constraints.txt",
    "requirements-graph.txt",
)


def module_files(modules: Iterable[Module], keys: bool = False) -> NamedFiles:
    """The modules' files for learners. Only known parts are copied, never an author's notes."""
    for module in modules:
        paths = [*(part.file for part in module.parts), module.folder / "module.toml"]
        paths += [*module.folder.glob("*.svg"), *module.folder.glob("*.py")]
        for exercise in module.exercises:
            paths += without_answers(exercise)
        for path in paths:
            yield path.relative_to(module.folder.parent).as_posix(), path.read_bytes()
        if sheet := module.practice:
            content = sheet.original.read_bytes() if keys else without_keys(sheet)
            yield f"{module.folder.name}/{sheet.original.name}", content


def program_files() -> NamedFiles:
    return in_folder("project/handrail", _read(PACKAGE, files_in(PACKAGE, ["_bundled"])))


def whole_copy(modules: Iterable[Module]) -> NamedFiles:
    """These modules with Handrail itself, and the reference graph that the lessons need."""
    if missing := [name for name in _PROJECT_FILES if not (ROOT / name).is_file()]:
        raise UsageError(
            f"this Handrail has no {missing[0]}, so a copy of it could not be installed. Run this "
            "in a clone of Handrail's repository, or copy your own modules with --course."
        )
    yield "README.md", (Path(__file__).parent / "templates/student_readme.md").read_bytes()
    yield from _read(ROOT, [*(ROOT / name for name in _PROJECT_FILES), *files_in(ROOT / "docs")])
    yield from _read(ROOT, [*COURSE.glob("*.md"), *COURSE.glob("*.toml")])
    yield from in_folder("course", module_files(modules))
    yield from program_files()
    yield f"project/{REFERENCE.name}", REFERENCE.read_bytes()
    yield from _read(ROOT, [FRAMEWORK_TESTS / "offline.py", *FRAMEWORK_TESTS.glob(PATTERN)])
    yield from _read(ROOT, files_in(TEMPLATES, ["module", "exercise"]))


def in_folder(folder: str, files: NamedFiles) -> NamedFiles:
    return ((f"{folder}/{name}", content) for name, content in files)


def write_folder(out: Path, files: NamedFiles) -> None:
    """Write the files to a new folder, which appears whole or not at all."""
    if out.exists() and (not out.is_dir() or any(out.iterdir())):
        raise UsageError(f"{out} is already there. Delete it, or name a new folder.")
    out.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=out.parent, prefix=".handrail-") as scratch:
        draft = Path(scratch, "draft")
        for name, content in files:
            (draft / name).parent.mkdir(parents=True, exist_ok=True)
            (draft / name).write_bytes(content)
        if out.exists():
            out.rmdir()
        shutil.move(draft, out)


def _read(root: Path, paths: Iterable[Path]) -> NamedFiles:
    return ((path.relative_to(root).as_posix(), path.read_bytes()) for path in paths)
