"""Tasks, verdicts, hints and lists, as the commands and `watch` word them."""

from handrail.cli.terminal import from_here, inert, paint, print_markdown
from handrail.course.catalogue import Exercise, Work
from handrail.course.practice import Practice, SheetResult
from handrail.course.status import FINISHED, Statuses
from handrail.course.workspace import Workspace
from handrail.explore.report import counted
from handrail.files import read_text
from handrail.reporting.text import explain, explain_sheet, next_steps
from handrail.runner.verdict import Status, Verdict

MENDABLE = (Status.FAILED, Status.ERROR, Status.TIMEOUT)


def task_page(work: Work) -> str:
    if isinstance(work, Exercise):
        return read_text(work.task)
    return (
        f"# {work.name}: {work.module.title}\n\n"
        f"Open `{work.path}`. It asks {counted(len(work.questions), 'question')}, each in a "
        "comment above its empty answer. Write each answer between its quotes, and save.\n\n"
        "Choices and predictions are graded at once. Written answers wait for an instructor; once "
        f"you have written one, `handrail solution {work.name}` shows its rubric."
    )


def show_task(workspace: Workspace, work: Work) -> None:
    print_markdown(task_page(work))
    print(f"\nRead first: handrail read {work.module.number}")
    print(f"Then edit:  {from_here(workspace.root / work.path)}")
    print(f"And check:  handrail check {work.name}")
    print(f"Or watch:   handrail watch {work.name}")


def headline(status: Status, name: str, text: str) -> str:
    return f"{paint(status.upper(), status)} {name}: {inert(text)}"


def show_verdict(exercise: Exercise, verdict: Verdict) -> None:
    print(headline(verdict.status, exercise.name, explain(exercise, verdict)))
    if verdict.status in MENDABLE:
        print(next_steps(exercise, verdict))


def show_sheet(practice: Practice, sheet: SheetResult) -> None:
    print(headline(sheet.status, practice.name, explain_sheet(practice, sheet)))


def one_more_hint(workspace: Workspace, work: Work) -> tuple[list[str], bool]:
    """Reveal a hint. Returns all that are revealed, and whether any is left."""
    if isinstance(work, Practice):
        number = work.module.number
        return [
            f"A practice sheet has no hints. Its lesson has it all: handrail read {number}"
        ], False
    progress, hints = workspace.progress, work.hints
    shown = min(progress.hints_shown(work.name) + 1, len(hints))
    progress.show_hints(work.name, shown)
    titles = (paint(f"Hint {number + 1} of {len(hints)}", "heading") for number in range(shown))
    return [f"{t}\n{hint}" for t, hint in zip(titles, hints, strict=False)], shown < len(hints)


def listing(workspace: Workspace, statuses: Statuses) -> list[tuple[Work | None, str]]:
    """The course's contents, a line each, with the work that the line is about."""
    progress = workspace.progress
    width = max((len(work.name) for work in statuses), default=0)
    rows: list[tuple[Work | None, str]] = []
    for module in dict.fromkeys(work.module for work in statuses):
        read = "  (lesson read)" if progress.lesson_done(module.number) else ""
        rows.append((None, paint(f"{module.number}  {module.title}", "heading") + read))
        for work in module.work:
            word = statuses[work] or "edited"
            rows.append(
                (work, f"   {paint(f'{word:<9}', word)}  {work.name:<{width}}  {work.title}")
            )
    return rows


def tally(statuses: Statuses) -> str:
    found = list(statuses.values())
    waiting = f", {found.count(Status.PENDING)} pending" if Status.PENDING in found else ""
    return f"{found.count(Status.PASSED)} of {len(found)} passed{waiting}"


def progress_bar(statuses: Statuses, width: int = 20) -> str:
    finished = sum(status in FINISHED for status in statuses.values())
    filled = max(width * finished // len(statuses), min(finished, 1))
    return f"[{paint('#' * filled, 'passed')}{paint('-' * (width - filled), 'faint')}]"
