"""List the downloads in a grading folder, or all that one learner sent.

To take a download back, run: handrail grade --out DIR --withdraw NUMBER
"""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from handrail.cli.terminal import inert
from handrail.course.errors import UsageError
from handrail.explore.report import counted
from handrail.shell import handrail_command

if TYPE_CHECKING:
    from handrail.grading import GradingFolder
    from handrail.grading.store import Download


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("dir", type=Path, metavar="DIR", help="the grading folder")
    parser.add_argument("learner", nargs="?", metavar="LEARNER", help="a name or an id")


def run(options: Namespace) -> None:
    from handrail.grading import GradingFolder

    with GradingFolder(options.dir) as folder:
        for line in _learner(folder, options.learner) if options.learner else _downloads(folder):
            print(inert(line))


def _downloads(folder: "GradingFolder") -> Iterator[str]:
    downloads = folder.store.downloads()
    for download in downloads:
        count = counted(len(folder.store.learners_in(download.number)), "submission")
        yield f"{_heading(download)}: {count}"
    yield from (f"Removed from the class: {learner}" for learner in folder.removed)
    if downloads:
        command = handrail_command("grade", "--out", folder.path, "--withdraw", "NUMBER")
        yield f"\nTo take one back: {command}"
    else:
        command = handrail_command("grade", "PATH", "--out", folder.path)
        yield f"Nothing was graded yet. Run: {command}"


def _learner(folder: "GradingFolder", typed: str) -> Iterator[str]:
    from handrail.grading.scoring.adjustments import LearnerIndex

    present = LearnerIndex(list(folder.learners.values()))
    former = LearnerIndex(folder.former_learners())
    try:
        learner = (former if former.fits(typed) and not present.fits(typed) else present).find(
            typed
        )
    except ValueError as problem:
        raise UsageError(str(problem)) from problem
    # Someone whose only submission is withdrawn is known by their row of the roster.
    key = next((each.key for each in former.fits(learner.id or learner.name)), learner.key)
    key = learner.submission or key
    receipts, counting = folder.store.receipts(key), folder.store.files(key)
    yield str(learner) if receipts else f"{learner} has sent nothing."
    seen: set[tuple[str, str]] = set()
    for download in (each for each in folder.store.downloads() if each.number in receipts):
        yield _heading(download)
        for work, files in receipts[download.number].files.items():
            graded = {file.digest: file for file in counting.get(work, [])}
            for file in files:
                facts = {
                    "sent before": (work, file.digest) in seen,
                    "late": graded.get(file.digest, file).late,
                    "counts": file.digest in graded and not download.withdrawn,
                }
                seen.add((work, file.digest))
                said = ", ".join(fact for fact, holds in facts.items() if holds)
                yield f"       {work}: {file.filename}" + (f" ({said})" if said else "")


def _heading(download: "Download") -> str:
    when = download.graded[:16].replace("T", " ")
    what = f"{when}  {download.path}" if download.path else "all that Handrail 0.1.0 graded here"
    state = " (withdrawn)" if download.withdrawn else "" if download.finished else " (cut short)"
    return f"{download.number:>3}  {what}{state}"
