"""Records each download, and merges a learner's submissions into the work that is graded.

A learner's work is the result of merging their receipts in order. So leaving one receipt out and
merging the rest again gives just what there would be if it had never been graded.
"""

import json
from collections.abc import Iterable
from dataclasses import replace
from datetime import datetime
from pathlib import Path

from handrail.grading.store import Download, GradingStore, Receipt, StoredFile


class Arrival:
    """A download that is being stored. Call `add` for each submission, and then `finish`."""

    def __init__(self, store: GradingStore, path: Path) -> None:
        self._store = store
        self._last = next(reversed(store.downloads()), None)
        now = datetime.now().astimezone().isoformat(timespec="seconds")
        self._download = Download(
            self._last.number + 1 if self._last else 1, str(path.resolve()), now
        )
        self._removed = removed_keys(store)
        self._begun = False

    def add(self, receipt: Receipt) -> bool:
        """Record and merge one submission, in a transaction. False if it was left out as older."""
        if not self._begun:
            self._store.save_download(self._download)
            self._begun = True
        self._store.save_receipt(self._download.number, receipt)
        return receipt.sender.key in self._removed or merge(self._store, receipt)

    def finish(self, notices: list[str]) -> None:
        """Close the record. Running a command again, as after a stop, makes no second one."""
        store, download = self._store, self._download
        with store.transaction():
            if self._last and self._repeats(self._last):
                store.renumber_receipts(download.number, self._last.number)
                store.forget_download(download.number)
                download = self._last
            store.save_download(replace(download, notices=notices, finished=True))
            store.remember("notices", notices)

    def _repeats(self, last: Download) -> bool:
        numbers = (last.number, self._download.number)
        return (
            last.path == self._download.path
            and not last.withdrawn
            and self._store.is_within(*numbers)
            and (not last.finished or self._store.is_within(*reversed(numbers)))
        )


def removed_keys(store: GradingStore) -> set[str]:
    """The keys of the learners whom the instructor took out of the class."""
    return {key for removal in store.setting("removed", []) for key in removal["keys"]}


def merge_again(store: GradingStore, keys: Iterable[str]) -> None:
    """Work out these learners' work afresh, from the downloads that count."""
    withdrawn = {download.number for download in store.downloads() if download.withdrawn}
    removed = removed_keys(store)
    for key in keys:
        store.forget_sender(key)
        for number, receipt in store.receipts(key).items():
            if number not in withdrawn and key not in removed:
                merge(store, receipt)


def merge(store: GradingStore, receipt: Receipt) -> bool:
    """Merge a submission into what its learner sent before. False if it was left out as older.

    A file replaces the earlier one for its exercise, and files that were not sent again stay. Only
    a folder that is graded again where it lies is taken to be complete.
    """
    sender, key = receipt.sender, receipt.sender.key
    before = store.sender(key) or sender
    if 0 < sender.attachment < before.attachment:
        return False
    earlier = store.files(key)
    for work, files in receipt.files.items():
        known = {file.digest: file for file in earlier.pop(work, [])}
        store.forget_files(key, work)
        for file in files:
            late = _still_late(receipt, known[file.digest]) if file.digest in known else file.late
            store.save_file(key, work, replace(file, late=late))
    notes = json.loads(sender.notes)
    sole_origin = before.origin == sender.origin
    if sole_origin and receipt.complete:
        for name in earlier:
            store.forget_files(key, name)
    elif earlier:
        notes.append(f"Kept from an earlier submission: {', '.join(sorted(earlier))}.")
    merged = replace(
        sender,
        name=before.name,
        version=sender.version or before.version,
        origin=sender.origin if sole_origin else "several",
        notes=json.dumps(notes),
    )
    store.save_sender(merged)
    return True


def _still_late(receipt: Receipt, before: StoredFile) -> bool:
    """Whether a file that was sent again unchanged is late. --late is only for new files."""
    if receipt.late is False:
        return False
    if receipt.platform_late is not None:
        return receipt.platform_late or (bool(receipt.late) and before.late)
    return before.late
