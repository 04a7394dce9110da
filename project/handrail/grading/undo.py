"""Withdraws a download or removes a learner, and takes either back. Nothing is ever deleted.

Each function returns sentences that say what it did. Grade again afterwards, to check the files
that count once more and to write the gradebook.
"""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from handrail.course.errors import UsageError
from handrail.explore.report import counted
from handrail.grading.folder import GradingFolder
from handrail.grading.history import merge_again
from handrail.grading.intake.owners import all_learners
from handrail.grading.intake.roster import Learner
from handrail.grading.output.marking_sheet import merge_sheets
from handrail.grading.scoring.adjustments import LearnerIndex
from handrail.grading.scoring.marks import answer_digest, current_entries
from handrail.grading.scoring.scorer import Scorer
from handrail.grading.store import Download, GradingStore, MarkEntry
from handrail.shell import handrail_command, quote

# What the options of `grade` store, and what a message calls each.
_SETTINGS = {
    "assignment": "assignment",
    "courses": "--course",
    "roster": "roster",
    "groups": "--groups",
}
_NO_ANSWER = answer_digest("")


def settings_of(store: GradingStore) -> dict[str, Any]:
    return {name: store.setting(name, None if name == "assignment" else []) for name in _SETTINGS}


def note_arrival(folder: GradingFolder, known: Sequence[Download], before: dict[str, Any]) -> None:
    """Finish the record of a download. `known` and `before` are from just before its command."""
    store = folder.store
    with store.transaction():
        latest, now = store.downloads()[-1], settings_of(store)
        if any(not each.withdrawn and each.number != latest.number for each in known):
            replaced = {
                name: [before[name], now[name]] for name in now if before[name] != now[name]
            }
            store.save_download(replace(latest, replaced=replaced | latest.replaced))
        # What was withdrawn may have come again, and may have been marked back then.
        withdrawn = (each.number for each in known if each.withdrawn)
        for key in {key for number in withdrawn for key in store.learners_in(number)}:
            for question, answer in _answers(folder, key).items():
                _revive_marks(store, key, question, answer)


def set_withdrawn(path: Path, number: int, withdrawn: bool) -> list[str]:
    """Leave a download out as if it had never been graded, or let it count again."""
    with _changing(path) as folder:
        store = folder.store
        download = next((each for each in store.downloads() if each.number == number), None)
        if download is None:
            raise UsageError(f"there is no download {number}. {_see_history(path)}")
        if download.withdrawn == withdrawn:
            return [f"Download {number} {'is withdrawn' if withdrawn else 'counts'} already."]
        store.save_download(replace(download, withdrawn=withdrawn))
        keys = store.learners_in(number)
        said = list(_switch_settings(store, download, back=withdrawn))
        _merge_with_marks(folder, keys)
        counting = [each for each in store.downloads() if not each.withdrawn]
        store.remember("notices", counting[-1].notices if counting else [])
    what = f"download {number}, with {counted(len(keys), 'submission')}"
    if withdrawn:
        return [f"Withdrew {what}. To take that back: --restore {number}", *said]
    return [f"Restored {what}.", *said]


def remove_learner(path: Path, typed: str) -> list[str]:
    """Take a learner out of the class, whatever the roster or a later download says."""
    with _changing(path) as folder:
        store, removals = folder.store, folder.store.setting("removed", [])
        index = LearnerIndex(list(folder.learners.values()))
        if not index.fits(typed) and LearnerIndex(folder.removed).fits(typed):
            return [f"{typed} is removed already."]
        learner, before = _find(index, typed), all_learners(store)
        if sum(each.submission == learner.key for each in before) > 1:
            # What they sent is their group's work too, so only their row of the roster goes.
            learner = replace(learner, key=f"roster:{learner.id or learner.name}")
        store.forget_sender(learner.key)
        # Their row of the roster would stay behind, as someone who sent nothing.
        left = {each.key for each in all_learners(store) if not each.submitted}
        keys = [learner.key, *sorted(left - {each.key for each in before})]
        own_id = learner.id if sum(each.id == learner.id for each in before) == 1 else None
        store.remember("removed", [*removals, {"name": learner.name, "id": own_id, "keys": keys}])
    return [f"Removed {learner}. To take that back: --readmit {quote(typed)}"]


def readmit_learner(path: Path, typed: str) -> list[str]:
    """Put a learner who was removed back, with their work and their marks."""
    with _changing(path) as folder:
        store, index = folder.store, LearnerIndex(folder.removed)
        if not index.fits(typed):
            if LearnerIndex(list(folder.learners.values())).fits(typed):
                return [f"{typed} is in the class already."]
            raise UsageError(f"nobody named {typed!r} was removed. {_see_history(path)}")
        learner = _find(index, typed)
        removals = store.setting("removed", [])
        store.remember("removed", [each for each in removals if each["keys"][0] != learner.key])
        merge_again(store, [learner.key])
    return [f"Readmitted {learner}."]


@contextmanager
def _changing(path: Path) -> Iterator[GradingFolder]:
    with GradingFolder(path) as folder, folder.locked():
        # First, so that a mark which was typed since the last run goes with its answer.
        merge_sheets(folder)
        with folder.store.transaction():
            before = {each.id or each.name: each.key for each in all_learners(folder.store)}
            yield folder
            # A learner's key changes with whether they sent anything. changes.csv follows them.
            for learner in all_learners(folder.store):
                old = before.get(learner.id or learner.name, learner.key)
                if old.startswith("roster:") != learner.key.startswith("roster:"):
                    folder.store.save_scores(learner.key, folder.store.scores(old) or {})


def _find(index: LearnerIndex, typed: str) -> Learner:
    try:
        return index.find(typed)
    except ValueError as problem:
        raise UsageError(str(problem)) from problem


def _switch_settings(store: GradingStore, download: Download, back: bool) -> Iterator[str]:
    """Undo or redo the options that came with a download, unless they have changed since."""
    now = settings_of(store)
    for name, (before, after) in download.replaced.items():
        if now[name] == (after if back else before):
            store.remember(name, before if back else after)
            yield f"The {_SETTINGS[name]} is again as it was {'before' if back else 'after'} it."


def _merge_with_marks(folder: GradingFolder, keys: Iterable[str]) -> None:
    """Work out these learners' work again, and give each answer the mark that was given to it."""
    before = {key: _answers(folder, key) for key in keys}
    merge_again(folder.store, before)
    for key, gone in before.items():
        for question, answer in _answers(folder, key).items():
            if answer != gone[question]:
                _revive_marks(folder.store, key, question, answer, gone[question])


def _answers(folder: GradingFolder, key: str) -> dict[str, str]:
    """The digest of a learner's answer to each question for which they were ever marked."""
    answers = dict.fromkeys(folder.store.marked_questions(key), _NO_ANSWER)
    sheets = {question.partition("/")[0] for question in answers}
    for sheet in (each for each in folder.course.sheets if each.name in sheets):
        files = folder.store.files(key).get(sheet.name, [])
        for answer in Scorer(folder.store, [sheet]).result(Learner(key, key), sheet, files).answers:
            if answer.name in answers:
                answers[answer.name] = answer_digest(answer.text)
    return answers


def _revive_marks(
    store: GradingStore, key: str, question: str, answer: str, gone: str | None = None
) -> None:
    """Bring back the marks that `answer` had, if marks for another answer have replaced them.

    Failing that, take back the marks for the answer that is `gone`. The log only grows, so both
    are done by adding entries.
    """
    log = store.marks(key, question)
    live = {entry.answer for entry in current_entries(log)}
    own = [entry for entry in log if entry.answer == answer]
    if answer in live or not (own or gone in live):
        return
    earlier = own or [entry for entry in log if entry.answer != gone]
    for entry in current_entries(earlier) or [MarkEntry("undo", 0, None, "", (), _NO_ANSWER)]:
        marker = f"{entry.marker.removesuffix(' (restored)')} (restored)"
        store.add_mark(key, question, replace(entry, marker=marker, seen=log[-1].number))


def _see_history(path: Path) -> str:
    return f"See: {handrail_command('history', path)}"
