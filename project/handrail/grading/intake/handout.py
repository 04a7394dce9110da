"""Recognises the files of a student copy, for when a learner hands in their whole clone of one."""

import re

from handrail.course.catalogue import Course, Exercise
from handrail.files import files_in
from handrail.grading.checking.staging import without_answers
from handrail.runner.interpreter import PACKAGE

EXERCISE_FILES = ("README.md", "exercise.toml", "starter.py", "checks.py")
PROJECT_FILES = (
    "LICENSE",
    "Makefile",
    "pyproject.toml",
    "constraints.txt",
    "requirements-graph.txt",
)

# Known by their folders, so that a copy from another release is recognised too.
_WITH_HANDRAIL = re.compile(
    r"(^|/)(project/langgraph_migration\.py|docs/[^/]+\.(md|png|svg)|course/[^/]+\.(md|toml)"
    r"|templates/[^/]+/.+|framework_tests/(offline|test_\w+)\.py)$"
)
_IN_PACKAGE = re.compile(r"(?:^|/)project/handrail/([^/]+)")


class Handout:
    """Tells the files that were handed out from those that a learner made.

    Each `path` is a file's, from the top of a submission.
    """

    def __init__(self, course: Course) -> None:
        self._modules = {module.folder.name: module for module in course.modules}
        self._package = {entry.name for entry in PACKAGE.iterdir()}
        self._names: dict[str, set[str]] = {}

    def has(self, path: str) -> bool:
        """Whether a student copy has a file at this place."""
        parts = path.split("/")
        if parts[-1] in ("README.md", *PROJECT_FILES) or _WITH_HANDRAIL.search(path):
            return True
        if any(entry in self._package for entry in _IN_PACKAGE.findall(path)):
            return True
        return any(
            "/".join(parts[at + 1 :]) in self._in_module(name)
            for at, name in enumerate(parts)
            if name in self._modules
        )

    def starter_of(self, path: str) -> Exercise | None:
        """The exercise whose starter.py this is. A learner may have done the work in it."""
        match path.split("/"):
            case [*_, module, name, "starter.py"] if module in self._modules:
                return self._modules[module].by_name.get(name)
        return None

    def _in_module(self, name: str) -> set[str]:
        if name not in self._names:
            module = self._modules[name]
            paths = list(files_in(module.folder, module.by_name))
            paths += [path for each in module.by_name.values() for path in without_answers(each)]
            self._names[name] = {path.relative_to(module.folder).as_posix() for path in paths}
        return self._names[name]
