"""Reads the roster and the groups, which say who is in the class."""

import hashlib
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from handrail.course.errors import UsageError
from handrail.grading.intake.names import Likeness, NameIndex, joined, likeness, normal_id
from handrail.grading.spreadsheets import CsvRow, folded_words, read_rows
from handrail.grading.store import GradingStore

# The later names of each are those of Moodle's worksheet in other languages.
_HEADINGS = {
    column: names.split()
    for column, names in {
        "name": "fullname name student studentname learner learnername "
        "vollstandigername nomcomplet nombrecompleto nomecompleto",
        "first": "firstname givenname first forename",
        "last": "lastname surname familyname last",
        "id": "identifier id canvasuserid userid studentid learnerid idnumber sid "
        "identifiant identificador identificativo",
        "login": "sisloginid login loginid username",
        "email": "email emailaddress",
        "group": "groupname group teamname team gruppe groupe grupo gruppo",
        "status": "status statut estado stato",
        "submission": "submission",
    }.items()
}
_NOT_PEOPLE = (["points", "possible"], ["student", "test"], ["test", "student"], ["total"])
# What Moodle calls someone without their name. In a file's name, it leaves the slash out.
PARTICIPANT = re.compile(r"(part[ie]cipante?|teilnehmer/?in)\s*", re.IGNORECASE)
# A status is like "Submitted for grading - 2 days late - Graded". In any language, the delay is
# the part with a short number and no colon, which an extension's time and "overdue by:" have.
_DELAY = re.compile(r"[^:0-9]*([0-9]{1,3}(?![0-9])[^:0-9]*)+")


@dataclass(frozen=True)
class RosterRow:
    """A row of a roster. `aliases` are other things that their folder may be named.

    `submission` is the key of a submission that the instructor says is theirs. `from_moodle` says
    that the row is from a worksheet, which also says `has_submitted` and `late`. Rosters that
    release 0.1.0 stored have None there.
    """

    name: str
    id: str | None
    aliases: Sequence[str]
    group: str = ""
    submission: str = ""
    from_moodle: bool | None = None
    has_submitted: bool = False
    late: bool = False


@dataclass(frozen=True)
class Learner:
    """A member of the class, who sent something, is on the roster, or both.

    `key` is unique and lasting. `id` is the platform's or the roster's, if there is one.
    `submission` is the key that their files and marks are stored under, which a group shares.
    `maybe_submitted` says that it is not settled which submission is theirs, if any.
    `unowned` marks a submission that could not be given to a row of the roster, though it may be
    one's. `sent_files` is False for an empty folder or zip. `about_files` are those of the `notes`
    that feedback shows. The rest are for the instructor, and may name other learners.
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
    submission: str = ""
    unowned: bool = False
    sent_files: bool = False
    about_files: tuple[str, ...] = ()

    def __str__(self) -> str:
        own_key = self.submitted and self.submission in ("", self.key)
        detail = self.id or (self.key if own_key and self.name not in self.key else "")
        return f"{self.name} ({detail})" if detail else self.key.removeprefix("roster:")


def learner_token(key: str) -> str:
    """An opaque id for a learner, for addresses and for sheets that are marked without names."""
    return hashlib.sha256(key.encode()).hexdigest()[:12]


def read_roster(path: Path) -> list[RosterRow]:
    def enough(columns: set[str]) -> bool:
        # A blind Moodle worksheet has no names.
        return _has_names(columns) or {"id", "status"} <= columns

    rows: list[RosterRow] = []
    names_by_id: dict[str, str] = {}
    for line in read_rows(path, _HEADINGS, enough, "the columns `name` and, if you like, `id`"):
        if (row := _roster_row(line)) is None:
            continue
        number = normal_id(row.id or "")
        if number in names_by_id:
            if folded_words(names_by_id[number]) == folded_words(row.name):
                continue
            raise UsageError(
                f"{line.where}: {names_by_id[number]} has the id {row.id} too. Mend one."
            )
        if number:
            names_by_id[number] = row.name
        rows.append(row)
    if not rows:
        raise UsageError(f"{path} names nobody. Add a row for each learner.")
    return rows


def _has_names(columns: set[str]) -> bool:
    return "name" in columns or {"first", "last"} <= columns


def _roster_row(line: CsvRow) -> RosterRow | None:
    """The person in a row. None for a row that is nobody, such as Points Possible or Total."""
    parts = f"{line['first']} {line['last'] or line['name']}"
    name = " ".join((line["name"] if line["name"] and line["last"] else parts).split())
    participant = PARTICIPANT.match(line["id"])
    number = line["id"][participant.end() if participant else 0 :]
    other_names = [line["login"], line["email"], line["email"].partition("@")[0]]
    if folded_words(name or number) in _NOT_PEOPLE or not joined(
        name + number + "".join(other_names)
    ):
        return None
    if re.fullmatch(r"(?i)[0-9][.,][0-9]+e\+[0-9]+", number):
        raise UsageError(
            f"{line.where}: a spreadsheet has rounded the id to {number}. Format that column "
            "as text, and paste the ids in again."
        )
    number = re.sub(r"^([0-9]+)[.,]0+$", r"\1", number)
    aliases = list(filter(None, [number, *other_names]))
    status = " ".join(line["status"].split()) if participant else ""
    return RosterRow(
        name or (f"Participant {number}" if participant else aliases[0]),
        number or None,
        aliases,
        " ".join(line["group"].split()),
        line["submission"],
        from_moodle=bool(participant),
        has_submitted=status.casefold().startswith("submitted"),
        late=any(map(_DELAY.fullmatch, re.split(" [-\u2013\u2014] ", status)[1:])),
    )


class Roster:
    """The rows of a roster, and the ways to find one. Each method gives rows by their index."""

    def __init__(self, rows: Sequence[RosterRow]) -> None:
        self.rows = rows
        self._by_id = {normal_id(row.id): at for at, row in enumerate(rows) if row.id}
        self._by_name = NameIndex([row.name, *row.aliases] for row in rows)
        self._by_group = NameIndex(["", row.group] for row in rows)

    def with_id(self, number: str) -> int | None:
        return self._by_id.get(normal_id(number))

    def named(self, name: str) -> frozenset[int]:
        return self._by_name.find(name)

    def in_group(self, name: str) -> frozenset[int]:
        return self._by_group.find(name)

    def find_member(self, member: RosterRow) -> int:
        """The one row that a row of the groups file means. Raises ValueError with advice."""
        at = self.with_id(member.id or "")
        named = next(filter(None, map(self.named, [member.name, *member.aliases])), frozenset())
        if at is not None:
            row = self.rows[at]
            unlike = named or likeness(member.name, row.name) is Likeness.DIFFERENT
            if at not in named and unlike and member.name not in member.aliases:
                raise ValueError(
                    f"{member.name} has the id {member.id}, which the roster gives to "
                    f"{row.name}. Mend one."
                )
            return at
        if len(named) > 1:
            raise ValueError(f"the roster has {member.name} twice. Add the roster's id.")
        if not named:
            raise ValueError(f"{member.name} is not on the roster. Copy a name or an id from it.")
        return min(named)


def read_groups(path: Path, roster: Sequence[RosterRow]) -> list[RosterRow]:
    """A row for each member of a group. Each must be on the roster, if there is one."""

    def enough(columns: set[str]) -> bool:
        return "group" in columns and (
            _has_names(columns) or bool({"id", "login", "email"} & columns)
        )

    known = Roster(roster)
    members: dict[object, RosterRow] = {}
    problems = []
    for line in read_rows(path, _HEADINGS, enough, "the columns `group`, and `name` or `id`"):
        if (member := _roster_row(line)) is None or not member.group:
            continue
        try:
            who = known.find_member(member) if roster else member.id or joined(member.name)
            if (first := members.setdefault(who, member)).group.lower() != member.group.lower():
                raise ValueError(f"{member.name} is in {first.group} too. Delete one of the rows.")
        except ValueError as problem:
            problems.append(f"{line.where}: {problem}")
    if problems:
        raise UsageError("\n".join(problems[:20]))
    return list(members.values())


def stored_roster(store: GradingStore) -> Roster:
    """The folder's roster, with the groups of --groups. Without a roster, those stand in for it."""
    rows, members = (
        [RosterRow(**row) for row in store.setting(name, [])] for name in ("roster", "groups")
    )
    if not (rows and members):
        return Roster(rows or members)
    roster, groups = Roster(rows), {}
    for member in members:
        try:
            groups[roster.find_member(member)] = member.group
        except ValueError:
            # They have left the roster since the groups were read.
            continue
    return Roster([replace(row, group=groups.get(at, "")) for at, row in enumerate(rows)])
