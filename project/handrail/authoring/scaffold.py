"""Makes the files of a new module, exercise, agent or service, as (path, content) pairs.

Each works from the start, so that its author can change it a piece at a time.
"""

import re
import secrets
import string
import sys
from collections.abc import Iterator
from pathlib import Path

from handrail.course import markdown
from handrail.course.catalogue import COURSE, ROOT, Course, load_course
from handrail.course.errors import UsageError
from handrail.files import files_in, read_text, toml_value

TEMPLATES = ROOT / "templates"

# The built-in course ends below this number, and has room to grow.
FIRST_OWN_NUMBER = 20


def new_module(folder: Path) -> Iterator[tuple[str, bytes]]:
    """Return a module's files. Raises UsageError if `folder` has no free number and topic."""
    taken = {module.number: module.folder for module in course_with(folder.parent).modules}
    free = max(FIRST_OWN_NUMBER - 1, *taken) + 1
    found = re.fullmatch(r"([0-9]{1,4})-([a-z0-9-]+)", folder.name)
    if found is None:
        topic = "-".join(re.findall("[a-z]+", folder.name.lower())) or "my-topic"
        example = folder.with_name(f"{free}-{topic}") if folder.name else f"{free}-{topic}"
        raise UsageError(f"a module's folder has a number and a topic. Name it like: {example}")
    if int(found[1]) in taken:
        raise UsageError(f"{taken[int(found[1])]} has that number. Take another, such as {free}.")
    return _fill_template("module", title=found[2].replace("-", " ").capitalize())


def new_exercise(folder: Path) -> Iterator[tuple[str, bytes]]:
    """Return an exercise's files. Raises UsageError if `folder` cannot be an exercise."""
    name, home = folder.name, folder.parent
    if not (home / "module.toml").is_file():
        raise UsageError(
            f"{home} is not a module. Name a folder inside one, as in mine/20-my-topic/{name}, "
            "or make one first with: handrail new module"
        )
    if not re.fullmatch(r"[a-z][a-z0-9_]*", name):
        raise UsageError(f"{name!r} cannot name a file. Use small letters, digits and underscores.")
    course = course_with(home.parent)
    used = {work.name for work in course.work} | sys.stdlib_module_names
    if name in used or re.fullmatch("practice_[0-9]+", name):
        raise UsageError(f"the course or Python already has a {name}. Choose another name.")
    module = next(each for each in course.modules if each.folder.samefile(home))
    sections = markdown.headings(read_text(module.lesson))
    if not sections:
        raise UsageError(f"{module.lesson} has no heading for a rule to point to. Add one.")
    order = max((each.settings.get("order", int) for each in module.exercises), default=0) + 1
    see = toml_value(sections[-1])[1:-1]
    title = name.replace("_", " ").capitalize()
    return _fill_template("exercise", name=name, title=title, order=str(order), see=see)


def new_agent() -> Iterator[tuple[str, bytes]]:
    """Return the files of a LangGraph agent with its crash test."""
    return _copy_project("agent")


def new_service() -> Iterator[tuple[str, bytes]]:
    """Return the files of an agent behind an HTTP API, with tokens of its own in .env."""
    yield from _copy_project("service")
    # The service's tests deploy agent.py over the threads of this copy.
    yield "deployed_agent.py", (TEMPLATES / "service" / "agent.py").read_bytes()
    names = ("CALLERS__SHOP", "REVIEWERS__ME")
    yield ".env", "".join(f"{name}={secrets.token_hex(24)}\n" for name in names).encode()


def course_with(root: Path) -> Course:
    """Load the built-in course, with the author's own modules in `root` if it has any yet."""
    own = any(root.glob("*/module.toml")) and root.resolve() != COURSE
    return load_course([root] if own else [])


def _copy_project(kind: str) -> Iterator[tuple[str, bytes]]:
    for path in filter(Path.is_file, (TEMPLATES / kind).iterdir()):
        # The template's gitignore has no dot, or it would govern the template's own folder.
        yield ".gitignore" if path.name == "gitignore" else path.name, path.read_bytes()


def _fill_template(kind: str, **fields: str) -> Iterator[tuple[str, bytes]]:
    for path in files_in(TEMPLATES / kind):
        text = string.Template(read_text(path)).substitute(fields)
        yield path.relative_to(TEMPLATES / kind).as_posix(), text.encode()
