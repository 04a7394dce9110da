"""How far a learner has come, and the one path through lessons, exercises and sheets."""

from functools import cached_property

from handrail.course.catalogue import Module, Work
from handrail.course.status import FINISHED, NOT_BEGUN, Statuses, current_work, known_status
from handrail.course.workspace import Workspace

Part = Module | Work


class Outline:
    """Make one for each request: it remembers what it has read."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._progress = workspace.progress
        self._statuses: Statuses = {}

    def status(self, part: Part) -> str:
        """The words of `handrail list`, and for a lesson `read` or `unread`."""
        if isinstance(part, Module):
            return "read" if self._progress.lesson_done(part.number) else "unread"
        if part not in self._statuses:
            self._statuses[part] = known_status(self._workspace, self._progress, part)
        return self._statuses[part] or "edited"

    def parts(self, module: Module) -> list[Part]:
        return [module, *module.work]

    def finished(self, parts: list[Part]) -> int:
        return sum(self.status(part) in ("read", *FINISHED) for part in parts)

    @cached_property
    def path(self) -> list[Part]:
        return [part for module in self._workspace.course.modules for part in self.parts(module)]

    def neighbours(self, part: Part) -> tuple[Part | None, Part | None]:
        padded, at = [None, *self.path, None], self.path.index(part)
        return padded[at], padded[at + 2]

    @cached_property
    def next_step(self) -> Part | None:
        """What `handrail watch` would open, or its lesson if the module is not yet begun."""
        work = current_work(self._workspace)
        if work is None:
            return next((part for part in self.path if self.status(part) == "unread"), None)
        begun = any(self.status(each) not in NOT_BEGUN for each in work.module.work)
        return work if begun or self.status(work.module) == "read" else work.module
