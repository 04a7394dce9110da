"""How tasks, results, hints and progress look in the terminal, for the learner's commands."""

from handrail.cli.terminal import from_here, inert, paint, print_markdown
from handrail.course.catalogue import Exercise, Module, Work
from handrail.course.pages import Links
from handrail.course.practice import Practice
from handrail.course.status import FINISHED, Statuses
from handrail.course.tracks import by_course_part
from handrail.course.workspace import Progress, Workspace
from handrail.explore.report import counted
from handrail.runner.verdict import Status

# The statuses that a learner fixes by editing their code.
MENDABLE = (Status.FAILED, Status.ERROR, Status.TIMEOUT)


def task_page(workspace: Workspace, work: Work) -> str:
    """What the learner is asked to do, as Markdown."""
    if isinstance(work, Exercise):
        return Links(workspace.course).for_terminal(work)
    return (
        f"# {work.name}: {work.module.title}\n\n"
        f"Open `{work.path}`. It asks {counted(len(work.questions), 'question')}, each in a "
        "comment above its empty answer. Write each answer between its quotes, and save.\n\n"
        "Choices and predictions are graded at once. Written answers wait for an instructor; once "
        f"you have written one, `handrail solution {work.name}` shows its rubric."
    )


def show_task(workspace: Workspace, work: Work) -> None:
    """Print the task, and the commands that the learner needs for it."""
    print_markdown(task_page(workspace, work))
    print(f"\nRead first: handrail read {work.module.number}")
    print(f"Then edit:  {from_here(workspace.root / work.path)}")
    print(f"And check:  handrail check {work.name}")
    print(f"Or watch:   handrail watch {work.name}")


def headline(status: Status, name: str, text: str) -> str:
    """A result in the form "PASSED name: text"."""
    return f"{paint(status.upper(), status)} {name}: {inert(text)}"


def one_more_hint(workspace: Workspace, work: Work) -> tuple[list[str], bool]:
    """Reveal the next hint. Returns every hint revealed so far, and whether more are left."""
    if isinstance(work, Practice):
        lesson = f"handrail read {work.module.number}"
        return [f"A practice sheet has no hints. Its lesson has it all: {lesson}"], False
    progress, hints = workspace.progress, work.hints
    shown = progress.show_next_hint(work.name, len(hints))
    titles = (paint(f"Hint {number + 1} of {len(hints)}", "heading") for number in range(shown))
    return [f"{t}\n{hint}" for t, hint in zip(titles, hints, strict=False)], shown < len(hints)


def listing(workspace: Workspace, statuses: Statuses) -> list[tuple[Work | None, str]]:
    """The lines of `handrail list`, each with its work, or with None for a heading."""
    progress = workspace.progress
    width = max((len(work.name) for work in statuses), default=0)
    rows: list[tuple[Work | None, str]] = []
    for title, modules in by_course_part(dict.fromkeys(work.module for work in statuses)):
        if rows:
            rows.append((None, ""))
        rows.append((None, paint(title, "heading")))
        for module in modules:
            read = _how_much_is_read(progress, module)
            rows.append((None, paint(f"{module.number}  {module.title}", "heading") + read))
            for work in (each for each in statuses if each.module == module):
                word = statuses[work] or "edited"
                line = f"   {paint(f'{word:<9}', word)}  {work.name:<{width}}  {work.title}"
                rows.append((work, line))
    return rows


def _how_much_is_read(progress: Progress, module: Module) -> str:
    read = sum(map(progress.part_done, module.parts))
    if read == len(module.parts):
        return "  (lesson read)"
    return f"  ({read} of the lesson's {len(module.parts)} parts read)" if read else ""


def tally(statuses: Statuses) -> str:
    """A count such as "3 of 60 passed, 1 pending"."""
    found = list(statuses.values())
    waiting = f", {found.count(Status.PENDING)} pending" if Status.PENDING in found else ""
    return f"{found.count(Status.PASSED)} of {len(found)} passed{waiting}"


def progress_bar(statuses: Statuses, width: int = 20) -> str:
    finished = sum(status in FINISHED for status in statuses.values())
    # The first finished item fills a cell, however long the course is.
    filled = max(width * finished // len(statuses), min(finished, 1))
    return f"[{paint('#' * filled, 'passed')}{paint('-' * (width - filled), 'faint')}]"
