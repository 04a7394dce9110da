"""Show your task, and check it each time that you save."""

from argparse import ArgumentParser, Namespace
from concurrent.futures import Future, wait
from contextlib import closing
from enum import Enum, auto
from functools import lru_cache
from itertools import pairwise

from handrail.cli.commands.watch.console import Frame, Keyboard, Screen, full_screen
from handrail.cli.commands.watch.saves import POLL_SECONDS, SaveDetector
from handrail.cli.display import (
    MENDABLE,
    headline,
    listing,
    one_more_hint,
    progress_bar,
    tally,
    task_page,
)
from handrail.cli.terminal import Exit as Exit
from handrail.cli.terminal import from_here, inert, paint, render_markdown
from handrail.course.catalogue import Exercise, LessonPart, Needs, Work
from handrail.course.pages import Links
from handrail.course.practice import Practice, SheetResult, grade
from handrail.course.status import (
    FINISHED,
    NOT_BEGUN,
    Statuses,
    all_statuses,
    known_status,
    missing_verdict,
    named_or_current,
    on_track,
    unfinished_after,
)
from handrail.course.workspace import Workspace, find_workspace
from handrail.reporting import explain, explain_sheet
from handrail.runner.background import BackgroundRunner
from handrail.runner.command import Runner
from handrail.runner.verdict import Status, Verdict

_KEY_HELP = "h hint   r read lesson   t task   c check   l list   n next   q quit"
_PRESS_NEXT = "Press n when you are ready for the next."
_SCROLL_LINES = {"up": -1, "k": -1, "down": 1, "j": 1}
_SCROLL_PAGES = {"pageup": -1, "b": -1, "pagedown": 1}

_rendered = lru_cache(maxsize=4)(render_markdown)


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("name", nargs="?", help="default: what you are working on")


def run(options: Namespace) -> None:
    workspace = find_workspace()
    watch(workspace, named_or_current(workspace, options.name))


def watch(workspace: Workspace, work: Work) -> None:
    """Open `work` on the full screen, and check each save until the learner quits."""
    keyboard, screen = Keyboard(), Screen()
    saves = SaveDetector(workspace.root, workspace.course.work)
    with closing(BackgroundRunner(lambda: Runner(parallel=True))) as runner:
        session = WatchSession(workspace, work, screen, runner)
        with full_screen(keyboard, screen):
            session.open(work)
            _loop(session, keyboard, screen, saves)
    print(f"{tally(session.on_track)}. To carry on: handrail watch {session.work.name}")


class View(Enum):
    """What the body of the screen shows. A NOTE is a hint or a short message."""

    TASK = auto()
    RESULT = auto()
    NOTE = auto()
    LESSON = auto()
    LIST = auto()


class WatchSession:
    """The state of `watch`. A key or a save can switch to other work; a verdict never does."""

    def __init__(
        self, workspace: Workspace, work: Work, screen: Screen, runner: BackgroundRunner
    ) -> None:
        self.work = self._selected = work
        self.statuses = all_statuses(workspace)
        self._track = workspace.progress.track
        self._workspace = workspace
        self._screen = screen
        self._runner = runner
        # The check that is running: its exercise, the source that it was given, and its verdict.
        self._running: tuple[Exercise, bytes, Future[Verdict]] | None = None
        self._view = View.TASK
        self._result = self._note = ""
        # The part of the lesson that is on show, and the one that the last story pointed to.
        self._part = work.module.parts[0]
        self._part_for_story: LessonPart | None = None

    @property
    def on_track(self) -> Statuses:
        return on_track(self._track, self.statuses)

    @property
    def _listed(self) -> Statuses:
        """What the list shows: the track, and the work that is open even if it is outside."""
        shown = {*self.on_track, self.work}
        return {work: status for work, status in self.statuses.items() if work in shown}

    def open(self, work: Work) -> None:
        """Switch to `work`. Show its task if it is untouched, and otherwise check it."""
        self._switch_to(work)
        if self.statuses[work] is Status.UNTOUCHED:
            self._show(View.TASK)
        else:
            self._check()

    def on_save(self, works: list[Work]) -> None:
        """Check the current work if it was saved. Saving one other file switches to that one.

        Several files saved at once come from a tool such as git, so they cause no switch.
        """
        try:
            for work in works:
                self._refresh(work)
            if len(works) == 1 and self.statuses[works[0]] not in NOT_BEGUN:
                self._switch_to(works[0])
            if self.work in works:
                self._check()
        except OSError as error:
            # On Windows an editor or a virus scanner can still be holding the file.
            self._show_note(
                inert(f"Cannot read {error.filename}: {error.strerror}. Save it again.")
            )

    def wait_for_check(self, seconds: float) -> bool:
        """Wait up to `seconds` for the running check to end. Returns False if none is running."""
        if self._running is not None:
            wait([self._running[2]], seconds)
        return self._running is not None

    def poll_check(self) -> bool:
        """Take the running check's first look or its verdict. Returns whether one had come."""
        if self._running is None:
            return False
        exercise, source, future = self._running
        if first_look := self._runner.take_first_look():
            self._result = _first_look_page(exercise, first_look)
            return True
        if not future.done():
            return False
        self._running, verdict = None, future.result()
        self._result = _verdict_page(exercise, verdict)
        if verdict.story and verdict.story.rule.see:
            self._part_for_story = exercise.module.part_for(verdict.story.rule.see)
        self._workspace.progress.record(exercise.name, source, verdict.status)
        self._refresh(exercise)
        return True

    def on_key(self, key: str) -> None:
        match key:
            case "h":
                self._hint()
            case "r":
                self._read()
            case "t":
                self._show(View.TASK)
            case "c":
                self._check()
            case "l":
                self._reload()
                self._selected = self.work
                self._show(View.LIST)
            case "n":
                self._next()
            case "d" if self._view is View.LESSON:
                self._finish_part()
            case "enter" if self._view is View.LIST:
                self.open(self._selected)
            case "escape":
                self._show(View.RESULT if self._result else View.TASK)
            case _ if self._view is View.LIST:
                self._move_selection(_SCROLL_LINES.get(key, 0) + 10 * _SCROLL_PAGES.get(key, 0))
            case _:
                self._screen.scroll(_SCROLL_LINES.get(key, 0), _SCROLL_PAGES.get(key, 0))

    def frame(self) -> Frame:
        """What the screen should show now."""
        label = "checking" if self._running else self.statuses[self.work] or "edited"
        head = (
            f"{paint(from_here(self._workspace.root / self.work.path), 'heading')}  "
            f"{paint(label, 'pending' if self._running else label)}"
        )
        foot = (
            f"{progress_bar(self.on_track)} {tally(self.on_track)}   {self._advice()}\n{_KEY_HELP}"
        )
        if self._view is not View.LIST:
            return Frame(head, self._body(), foot)
        rows = listing(self._workspace, self._listed)
        focus = [work for work, _ in rows].index(self._selected)
        lines = [">" + line[1:] if work == self._selected else line for work, line in rows]
        return Frame(head, "\n".join(lines), foot, focus)

    def _body(self) -> str:
        width = self._screen.size[0]
        if self._view is View.TASK:
            return _rendered(task_page(self._workspace, self.work), width)
        if self._view is View.LESSON:
            return _rendered(Links(self._workspace.course).for_terminal(self._part), width)
        return self._note if self._view is View.NOTE else self._result or "Checking..."

    def _advice(self) -> str:
        if self._view is View.LIST:
            return "Up, Down and Enter choose."
        if self._view is View.LESSON and self._part.is_whole_lesson:
            return "Press d when you have read it."
        if self._view is View.LESSON:
            return f"Part {self._part.number}/{len(self._part.module.parts)}: d done, r next part."
        lesson = self.work.module.number
        if self._view is View.TASK and not self._workspace.progress.lesson_done(lesson):
            return f"Read lesson {lesson} first: press r."
        if self.statuses[self.work] in FINISHED and not self._running:
            return "Press n for the next."
        return "Edit the file, and save."

    def _switch_to(self, work: Work) -> None:
        self._discard_result()
        self.work = self._selected = work
        if isinstance(work, Exercise):
            self._runner.warm(work.needs is Needs.GRAPH)

    def _discard_result(self) -> None:
        self._runner.cancel()
        self._running, self._result, self._part_for_story = None, "", None

    def _check(self) -> None:
        work, source = self.work, self._workspace.source(self.work)
        self._discard_result()
        if isinstance(work, Practice):
            self._result = _sheet_page(work, grade(work, source))
        elif source is None:
            self._result = _verdict_page(work, missing_verdict(work))
        else:
            # A graph's full check takes seconds, so the result for one fault is shown meanwhile.
            future = self._runner.start(work.check(source), first_look=work.needs is Needs.GRAPH)
            self._running = (work, source, future)
        self._show(View.RESULT)

    def _read(self) -> None:
        """Show the part of the lesson that is most needed or, if one is on show, the next."""
        module = self.work.module
        if self._view is View.LESSON:
            part = self._part.following
        else:
            part = self._part_for_story or self._workspace.progress.first_unread(module)
        self._part = part or module.parts[0]
        self._show(View.LESSON)

    def _finish_part(self) -> None:
        self._workspace.progress.mark_part(self._part)
        unread = self._workspace.progress.first_unread(self._part.module)
        self._part = unread or self._part
        self._show(View.LESSON if unread else View.TASK)

    def _hint(self) -> None:
        hints, more = one_more_hint(self._workspace, self.work)
        # The newest comes first, where it cannot have scrolled out of sight.
        advice = "Press h for another, or Esc to go back." if more else "Press Esc to go back."
        self._show_note("\n\n".join([*map(_reflow, reversed(hints)), advice]))

    def _next(self) -> None:
        self._reload()
        following = unfinished_after(self.statuses, self.work, self._track)
        if following is None:
            whole = "your track" if self._track.modules else "the course"
            self._show_note(f"You have finished {whole}. To hand it in, run: handrail submit")
        elif following == self.work:
            self._show_note("This is the last one left. Press Esc to go back to it.")
        else:
            self.open(following)

    def _move_selection(self, step: int) -> None:
        order = list(self._listed)
        self._selected = order[min(max(order.index(self._selected) + step, 0), len(order) - 1)]

    def _reload(self) -> None:
        """Take in what other commands have changed."""
        self.statuses, self._track = all_statuses(self._workspace), self._workspace.progress.track

    def _refresh(self, work: Work) -> None:
        self.statuses[work] = known_status(self._workspace, self._workspace.progress, work)

    def _show_note(self, note: str) -> None:
        self._note = note
        self._show(View.NOTE)

    def _show(self, view: View) -> None:
        self._view = view
        self._screen.scroll_to_top()


def _loop(session: WatchSession, keyboard: Keyboard, screen: Screen, saves: SaveDetector) -> None:
    drawn_size = screen.size
    screen.draw(session.frame())
    while True:
        is_checking = session.wait_for_check(POLL_SECONDS)
        for key in keyboard.read_keys(0 if is_checking else POLL_SECONDS):
            if key == "q":
                return
            session.on_key(key)
            screen.draw(session.frame())
        if saved := saves.poll():
            session.on_save(saved)
        has_new_verdict = session.poll_check()
        if saved or has_new_verdict or drawn_size != screen.size:
            drawn_size = screen.size
            screen.draw(session.frame())


def _first_look_page(exercise: Exercise, verdict: Verdict) -> str:
    label = paint("First look, at one fault only. The full check is running.", "pending")
    # No PASSED here: that word is kept for the verdict that is recorded.
    return f"{label}\nSo far, {inert(explain(exercise, verdict))}."


def _verdict_page(exercise: Exercise, verdict: Verdict) -> str:
    page = headline(verdict.status, exercise.name, explain(exercise, verdict))
    if verdict.passed:
        return f"{page}\n\n{_reflow(exercise.debrief)}\n\n{_PRESS_NEXT}"
    if verdict.story:
        again = f"handrail check {exercise.name} --schedule {verdict.story.short_schedule} --debug"
        return f"{page}\nWith your prints: {again}"
    return f"{page}\n\nMend it and save." if verdict.status in MENDABLE else page


def _sheet_page(practice: Practice, sheet: SheetResult) -> str:
    page = headline(sheet.status, practice.name, explain_sheet(practice, sheet))
    return f"{page}\n\n{_PRESS_NEXT}" if sheet.status in FINISHED else page


def _reflow(text: str) -> str:
    """Join the lines of each paragraph, so that the screen can wrap them to its own width."""
    lines = text.split("\n")
    joined = lines[0]
    for before, line in pairwise(lines):
        prose = len(before) > 60 and before[0] != " " and line[:1] not in ("", " ", "-")
        joined += (" " if prose else "\n") + line
    return joined
