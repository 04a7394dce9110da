"""What a key, a save and a verdict each do to the screen. A verdict never changes the exercise."""

from enum import Enum, auto
from functools import lru_cache

from handrail.cli.display import (
    listing,
    one_more_hint,
    progress_bar,
    tally,
    task_page,
)
from handrail.cli.terminal import from_here, inert, paint, render_markdown
from handrail.cli.watching.background import Answer, Background
from handrail.cli.watching.pages import reflow, sheet_page, verdict_page
from handrail.cli.watching.screen import Frame, Screen
from handrail.course.catalogue import Exercise, Work
from handrail.course.practice import Practice, grade
from handrail.course.status import (
    FINISHED,
    NOT_BEGUN,
    all_statuses,
    known_status,
    missing,
    unfinished_after,
)
from handrail.course.workspace import Workspace
from handrail.files import read_text
from handrail.runner.verdict import Status

_KEYS = "h hint   r read lesson   t task   c check   l list   n next   q quit"
_LINES = {"up": -1, "k": -1, "down": 1, "j": 1}
_PAGES = {"pageup": -1, "b": -1, "pagedown": 1}

_rendered = lru_cache(maxsize=4)(render_markdown)


class View(Enum):
    TASK = auto()
    RESULT = auto()
    NOTE = auto()
    LESSON = auto()
    LIST = auto()


class Session:
    def __init__(
        self, workspace: Workspace, work: Work, screen: Screen, checks: Background
    ) -> None:
        self.work = self._picked = work
        self.statuses = all_statuses(workspace)
        self._workspace = workspace
        self._screen = screen
        self._checks = checks
        self._view = View.TASK
        self._result = self._note = ""

    def open(self, work: Work) -> None:
        """Show the task of something new, or the result of something begun."""
        self._turn_to(work)
        if self.statuses[work] is Status.UNTOUCHED:
            self._show(View.TASK)
        else:
            self._check()

    def saved(self, works: list[Work]) -> None:
        """Saving another file turns to it. Many at once are a tool's doing, and turn nowhere."""
        try:
            for work in works:
                self._refresh(work)
            if len(works) == 1 and self.statuses[works[0]] not in NOT_BEGUN:
                self._turn_to(works[0])
            if self.work in works:
                self._check()
        except OSError as error:
            # On Windows an editor or a virus scanner can still be holding the file.
            self._tell(inert(f"Cannot read {error.filename}: {error.strerror}. Save it again."))

    def answered(self, answer: Answer) -> None:
        self._result = verdict_page(answer)
        if answer.final:
            self._workspace.progress.record(self.work.name, answer.source, answer.verdict.status)
            self._refresh(self.work)

    def pressed(self, key: str) -> None:
        match key:
            case "h":
                self._hint()
            case "r":
                self._show(View.LESSON)
            case "t":
                self._show(View.TASK)
            case "c":
                self._check()
            case "l":
                self.statuses, self._picked = all_statuses(self._workspace), self.work
                self._show(View.LIST)
            case "n":
                self._next()
            case "d" if self._view is View.LESSON:
                self._workspace.progress.mark_lesson(self.work.module.number)
                self._show(View.TASK)
            case "enter" if self._view is View.LIST:
                self.open(self._picked)
            case "escape":
                self._show(View.RESULT if self._result else View.TASK)
            case _ if self._view is View.LIST:
                self._pick(_LINES.get(key, 0) + 10 * _PAGES.get(key, 0))
            case _:
                self._screen.scroll(_LINES.get(key, 0), _PAGES.get(key, 0))

    def frame(self) -> Frame:
        word = "checking" if self._checks.busy else self.statuses[self.work] or "edited"
        head = (
            f"{paint(from_here(self._workspace.root / self.work.path), 'heading')}  "
            f"{paint(word, 'pending' if self._checks.busy else word)}"
        )
        foot = f"{progress_bar(self.statuses)} {tally(self.statuses)}   {self._advice()}\n{_KEYS}"
        if self._view is not View.LIST:
            return Frame(head, self._body(), foot)
        rows = listing(self._workspace, self.statuses)
        focus = [work for work, _ in rows].index(self._picked)
        lines = [">" + line[1:] if work == self._picked else line for work, line in rows]
        return Frame(head, "\n".join(lines), foot, focus)

    def _body(self) -> str:
        width = self._screen.size[0]
        if self._view is View.TASK:
            return _rendered(task_page(self.work), width)
        if self._view is View.LESSON:
            return _rendered(read_text(self.work.module.lesson), width)
        return self._note if self._view is View.NOTE else self._result or "Checking..."

    def _advice(self) -> str:
        if self._view is View.LIST:
            return "Up, Down and Enter choose."
        if self._view is View.LESSON:
            return "Press d when you have read it."
        if self._view is View.TASK and not self._workspace.progress.lesson_done(
            self.work.module.number
        ):
            return f"Read lesson {self.work.module.number} first: press r."
        if self.statuses[self.work] in FINISHED and not self._checks.busy:
            return "Press n for the next."
        return "Edit the file, and save."

    def _turn_to(self, work: Work) -> None:
        self._checks.abandon()
        self.work, self._result = work, ""
        if isinstance(work, Exercise):
            self._checks.warm(work)

    def _check(self) -> None:
        work, source = self.work, self._workspace.source(self.work)
        self._checks.abandon()
        self._result = ""
        if isinstance(work, Practice):
            self._result = sheet_page(work, grade(work, source))
        elif source is None:
            self._result = verdict_page(Answer(work, b"", missing(work), final=True))
        else:
            self._checks.start(work, source)
        self._show(View.RESULT)

    def _hint(self) -> None:
        hints, more = one_more_hint(self._workspace, self.work)
        # The newest comes first, where it cannot have scrolled out of sight.
        onward = "Press h for another, or Esc to go back." if more else "Press Esc to go back."
        self._tell("\n\n".join([*map(reflow, reversed(hints)), onward]))

    def _next(self) -> None:
        self.statuses = all_statuses(self._workspace)
        following = unfinished_after(self.statuses, self.work)
        if following is None:
            self._tell("You have finished the course. To hand it in, run: handrail submit")
        elif following == self.work:
            self._tell("This is the last one left. Press Esc to go back to it.")
        else:
            self.open(following)

    def _pick(self, step: int) -> None:
        order = list(self.statuses)
        self._picked = order[min(max(order.index(self._picked) + step, 0), len(order) - 1)]

    def _refresh(self, work: Work) -> None:
        self.statuses[work] = known_status(self._workspace, self._workspace.progress, work)

    def _tell(self, note: str) -> None:
        self._note = note
        self._show(View.NOTE)

    def _show(self, view: View) -> None:
        self._view = view
        self._screen.rewind()
