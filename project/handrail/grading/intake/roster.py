"""Reads the roster, and matches its rows with those who sent a submission."""

import hashlib
import json
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from handrail import __version__
from handrail.course.errors import UsageError
from handrail.grading.spreadsheets import folded_words, read_rows
from handrail.grading.store import GradingStore

_HEADINGS = {
    "name": ("fullname", "name", "student", "studentname", "learner", "learnername"),
    "first": ("firstname", "givenname", "first", "forename"),
    "last": ("lastname", "surname", "familyname", "last"),
    "id": ("identifier", "id", "userid", "studentid", "learnerid", "idnumber", "sid"),
    "login": ("sisloginid", "login", "loginid", "username"),
    "email": ("email", "emailaddress"),
}
_NOT_PEOPLE = (["points", "possible"], ["student", "test"], ["test", "student"])
_NAMESAKE = "Cannot be told from a namesake. Name the folder or zip by the id."


@dataclass(frozen=True)
class RosterRow:
    """A row of a roster. `aliases` are other things that their folder may be named."""

    name: str
    id: str | None
    aliases: Sequence[str]


@dataclass(frozen=True)
class Learner:
    """A member of the class, who sent something, is on the roster, or both.

    `key` is unique and lasting. `id` is the platform's or the roster's, if there is one.
    `maybe_submitted` says that a submission could be theirs or a namesake's.
    """

    key: str
    name: str
    id: str | None = None
    submitted: bool = True
    version: str = ""
    notes: tuple[str, ...] = ()
    unreadable: str = ""
    late: bool = False
    maybe_submitted: bool = False

    def __str__(self) -> str:
        detail = self.id or (self.key if self.submitted and self.name not in self.key else "")
        return f"{self.name} ({detail})" if detail else self.key.removeprefix("roster:")


def learner_token(key: str) -> str:
    """An opaque id for a learner, for addresses and for sheets that are marked without names."""
    return hashlib.sha256(key.encode()).hexdigest()[:12]


def read_roster(path: Path) -> list[RosterRow]:
    def enough(columns: set[str]) -> bool:
        return "name" in columns or {"first", "last"} <= columns

    rows: list[RosterRow] = []
    names_by_id: dict[str, str] = {}
    for row in read_rows(path, _HEADINGS, enough, "the columns `name` and, if you like, `id`"):
        parts = f"{row['first']} {row['last'] or row['name']}"
        name = " ".join((row["name"] if row["name"] and row["last"] else parts).split())
        number = re.sub(r"(?i)^participant\s*", "", row["id"])
        if folded_words(name) in _NOT_PEOPLE or not folded_words(name + number):
            continue
        if re.fullmatch(r"(?i)[0-9][.,][0-9]+e\+[0-9]+", number):
            raise UsageError(
                f"{row.where}: a spreadsheet has rounded the id to {number}. Format that column "
                "as text, and paste the ids in again."
            )
        number = re.sub(r"^([0-9]+)[.,]0+$", r"\1", number)
        if number in names_by_id:
            if folded_words(names_by_id[number]) == folded_words(name):
                continue
            raise UsageError(
                f"{row.where}: {names_by_id[number]} has the id {number} too. Mend one."
            )
        if number:
            names_by_id[number] = name
        aliases = [number, row["login"], row["email"], row["email"].partition("@")[0]]
        rows.append(RosterRow(name or number, number or None, list(filter(None, aliases))))
    if not rows:
        raise UsageError(f"{path} names nobody. Add a row for each learner.")
    return rows


def name_spellings(name: str) -> set[str]:
    """Each rotation of a name's words, joined: Canvas writes Ada Lovelace as lovelaceada."""
    words = folded_words(name)
    return {"".join(words[at:] + words[:at]) for at in range(len(words))}


def all_learners(store: GradingStore) -> list[Learner]:
    """The whole class, in the order of their names."""
    roster = [RosterRow(**row) for row in store.setting("roster", [])]
    senders = dict(_senders(store))
    learners = list(_join_roster(senders, roster) if roster else senders)
    namesakes = defaultdict(list)
    for learner in learners:
        namesakes["".join(folded_words(learner.name)) or learner.name].append(learner)
    same_name = "Another row has the same name. If both are one person, use the newer."
    return [
        _with_note(learner, same_name) if len(group) > 1 and learner.id is None else learner
        for _, group in sorted(namesakes.items())
        for learner in group
    ]


def _senders(store: GradingStore) -> Iterator[tuple[Learner, str]]:
    """Each learner who sent something, with the name that they signed."""
    for row in store.senders():
        notes = json.loads(row.notes)
        if row.version not in ("", __version__):
            notes.append(f"Written for course version {row.version}, graded by {__version__}.")
        fields = (row.key, row.name, row.id, True, row.version, tuple(notes))
        yield Learner(*fields, row.unreadable, bool(row.late)), row.signed


def _join_roster(senders: dict[Learner, str], roster: list[RosterRow]) -> Iterator[Learner]:
    """Pair each sender with a row, if each is the other's only match. An id beats a name."""
    matches = dict(_rows_that_fit(senders, roster))
    claimants = defaultdict(list)
    for sender, rows in matches.items():
        for at in rows:
            claimants[at].append(sender)
    for at, rivals in claimants.items():
        number = normal_id(roster[at].id or "")
        by_id = [each for each in rivals if number and _id_of(each, senders[each]) == number]
        claimants[at] = by_id or rivals
    absent = dict(enumerate(roster))
    for sender, rows in matches.items():
        if len(rows) == 1 and claimants[min(rows)] == [sender]:
            row = absent.pop(min(rows))
            yield replace(sender, name=row.name, id=sender.id or row.id)
        else:
            yield _with_note(sender, _NAMESAKE if rows else "Not on the roster.")
    keys = set()
    for at, row in absent.items():
        key = f"roster:{row.id or row.name}"
        if key in keys:
            key += f" (row {at + 1})"
        keys.add(key)
        maybe = " or ".join(sender.key for sender in claimants[at])
        note = f"No submission is surely theirs. It may be {maybe}." if maybe else "Sent nothing."
        yield Learner(
            key, row.name, row.id, submitted=False, notes=(note,), maybe_submitted=bool(maybe)
        )


def _rows_that_fit(
    senders: dict[Learner, str], roster: list[RosterRow]
) -> Iterator[tuple[Learner, set[int]]]:
    """The rows that each sender may be: by id, else by name, else by the name they signed."""
    rows_by_id = {normal_id(row.id): at for at, row in enumerate(roster) if row.id}
    taken = {rows_by_id.get(normal_id(each.id)) for each in senders if each.id} - {None}
    rows_by_name: dict[str, set[int]] = defaultdict(set)
    for at, row in enumerate(roster):
        for spelling in name_spellings(row.name) | {
            "".join(folded_words(each)) for each in row.aliases
        }:
            rows_by_name[spelling] |= {at} - taken
    for sender, signed in senders.items():
        by_name, by_signature = (
            rows_by_name["".join(folded_words(n))] for n in (sender.name, signed)
        )
        rows = by_name or by_signature
        if (number := _id_of(sender, signed)) in rows_by_id:
            rows = {rows_by_id[number]}
        elif sender.id and taken:
            # The roster's ids are the platform's, so a namesake with another id is another person.
            rows = {at for at in rows if not roster[at].id}
        yield sender, rows


def _id_of(sender: Learner, signed: str) -> str:
    """The platform's id, or else the name of the folder or zip, which may be one."""
    return normal_id(sender.id or sender.key.removesuffix(f" ({signed})"))


def normal_id(typed: str) -> str:
    """An id without case or leading zeros, which a spreadsheet drops."""
    return typed.strip().casefold().lstrip("0")


def _with_note(learner: Learner, note: str) -> Learner:
    return replace(learner, notes=(*learner.notes, note))
