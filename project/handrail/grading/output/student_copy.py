"""Makes the copy of a course to hand out, without its solutions, keys and hidden checks."""

import re
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path

from handrail.authoring.scaffold import TEMPLATES
from handrail.course.catalogue import COURSE, ROOT, Exercise, Module
from handrail.course.errors import CourseError, UsageError
from handrail.course.practice import without_keys
from handrail.course.practice.contract_tests import FRAMEWORK_TESTS, PATTERN
from handrail.files import files_in, read_text, write_atomically
from handrail.grading.checking.staging import is_answer, without_answers
from handrail.grading.intake.handout import EXERCISE_FILES, PROJECT_FILES
from handrail.runner.interpreter import PACKAGE, REFERENCE

NamedFiles = Iterator[tuple[str, bytes]]

_GITIGNORE = ".gitignore"
_IMPORTS_HIDDEN = re.compile(rb"^\s*from\s+\.(hidden|\s+import\b[^#\n]*\bhidden)", re.MULTILINE)


def module_files(modules: Iterable[Module], keys: bool = False) -> NamedFiles:
    """The modules' files for learners. With `keys`, their sheets keep the keys."""
    for module in modules:
        yield from _read(module.folder.parent, _copied(module))
        if sheet := module.practice:
            content = sheet.original.read_bytes() if keys else without_keys(sheet)
            yield f"{module.folder.name}/{sheet.original.name}", content


def hidden_files(exercise: Exercise) -> NamedFiles:
    """An exercise's hidden checks and what belongs to them, named as `module_files` names files."""
    paths = set(without_answers(exercise)) - set(without_answers(exercise, _hidden(exercise)))
    return _read(exercise.module.folder.parent, sorted(paths))


def unusual_files(module: Module) -> list[Path]:
    """The files that are copied only because a check or a lesson might need them."""
    pages = [part.file for part in module.parts]
    usual = {*pages, module.folder / "module.toml", module.folder / "diagrams.py"}
    usual |= {each.folder / name for each in module.exercises for name in EXERCISE_FILES}
    text = "".join(map(read_text, [*pages, *(each.task for each in module.exercises)]))
    usual |= {path for path in module.folder.glob("*.svg") if path.name in text}
    return [path for path in _copied(module) if path not in usual]


def _copied(module: Module) -> list[Path]:
    shared = [*module.folder.glob("*.svg"), *module.folder.glob("*.py")]
    paths = [*(part.file for part in module.parts), module.folder / "module.toml"]
    paths += sorted(path for path in shared if path.suffix == ".svg" or not is_answer(path))
    for exercise in module.exercises:
        hidden = _hidden(exercise)
        public = list(without_answers(exercise, hidden))
        for path in public if hidden else ():
            if path.suffix == ".py" and _IMPORTS_HIDDEN.search(path.read_bytes()):
                raise CourseError(
                    f"{path} imports a hidden file, which learners will not have. Import that "
                    "only in hidden_checks.py."
                )
        paths += public
    return paths


def _hidden(exercise: Exercise) -> list[str]:
    """The entries of an exercise's folder that belong to its hidden checks."""
    names = [path.name for path in exercise.folder.iterdir()]
    has_any = exercise.hidden_checks.is_file()
    return [name for name in names if has_any and name.lower().startswith("hidden")]


def own_copy(modules: Iterable[Module]) -> NamedFiles:
    """An instructor's modules, for learners who have Handrail already."""
    yield _GITIGNORE, _template("student_gitignore")
    yield from module_files(modules)


def program_files() -> NamedFiles:
    return in_folder("project/handrail", _read(PACKAGE, files_in(PACKAGE, ["_bundled"])))


def whole_copy(modules: Iterable[Module]) -> NamedFiles:
    """These modules with Handrail itself, and the reference graph that the lessons need."""
    if missing := [name for name in PROJECT_FILES if not (ROOT / name).is_file()]:
        raise UsageError(
            f"this Handrail has no {missing[0]}, so a copy of it could not be installed. Run this "
            "in a clone of Handrail's repository, or copy your own modules with --course."
        )
    yield "README.md", _template("student_readme.md")
    yield _GITIGNORE, _template("student_gitignore")
    yield from _read(ROOT, [*(ROOT / name for name in PROJECT_FILES), *files_in(ROOT / "docs")])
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


def add_to_copy(out: Path, files: NamedFiles) -> list[Path]:
    """Write the files into an earlier copy, or into an empty repository, or else to a new folder.

    Returns the other files that these modules' folders still hold from before.
    """
    new = dict(files)
    entries = {path.name for path in out.iterdir()} if out.is_dir() else set()
    if entries != {".git"} and not _is_a_copy(out, whole="Makefile" in new):
        write_folder(out, iter(new.items()))
        return []
    # A module appears last, with its module.toml, so a stop leaves no half of a new one.
    for name in sorted(new, key=lambda name: name.endswith("/module.toml")):
        # The instructor may have added to these two.
        if not (name in (_GITIGNORE, "README.md") and name in entries):
            write_atomically(out / name, new[name])
    settings = [out / name for name in new if name.endswith("/module.toml")]
    held = [path for each in settings for path in files_in(each.parent)]
    return [path for path in held if path.relative_to(out).as_posix() not in new]


def _is_a_copy(folder: Path, whole: bool) -> bool:
    """Whether this is a student copy of the same kind. Never true of an instructor's own course."""
    ignore, heading = folder / _GITIGNORE, _template("student_gitignore").splitlines()[0]
    return (
        ignore.is_file()
        and heading in ignore.read_bytes()
        and (folder / "project/handrail").is_dir() == whole
        and not any((folder / "course" if whole else folder).glob("*/*/solution.py"))
    )


def _template(name: str) -> bytes:
    return (Path(__file__).with_name("templates") / name).read_bytes()


def _read(root: Path, paths: Iterable[Path]) -> NamedFiles:
    return ((path.relative_to(root).as_posix(), path.read_bytes()) for path in paths)
