"""Works out which rows of the roster one submission may belong to, and how sure that is."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum, auto

from handrail.grading.intake.names import Likeness, likeness
from handrail.grading.intake.roster import PARTICIPANT, Roster
from handrail.grading.store import Sender
from handrail.shell import quote


class Basis(IntEnum):
    """What a claim rests on. Where two claim one row, the later basis here wins."""

    # The submission's name and id point at different people.
    DISPUTED = auto()
    # It names nobody on the roster for sure.
    UNKNOWN = auto()
    GROUP = auto()
    NAME = auto()
    ID = auto()
    INSTRUCTOR = auto()


@dataclass(frozen=True)
class Claim:
    """The rows that a submission may belong to.

    `anyones` says that it may be the work of any other row too. `true_id` says that the sender's
    id is a person's on the platform, and not a group's or an anonymous one.
    """

    sender: Sender
    basis: Basis
    rows: frozenset[int] = frozenset()
    note: str = ""
    anyones: bool = False
    true_id: bool = False


def platform_of(sender: Sender) -> str:
    """The word canvas or moodle, or nothing for a plain folder or zip."""
    return "" if sender.id is None else sender.key.partition(":")[0]


def is_anonymous(name: str, number: str | None) -> bool:
    return name == f"anon_{number}"


def how_to_settle(sender: Sender) -> str:
    return (
        f"write {sender.key} in a column `submission` of its owner's row in the roster, and "
        "grade again with --roster."
    )


class ClaimReader:
    """Makes the claim of each of these senders."""

    def __init__(self, roster: Roster, senders: Sequence[Sender], has_groups: bool) -> None:
        self._roster, self._has_groups = roster, has_groups
        self._assigned: dict[str, set[int]] = defaultdict(set)
        for at, row in enumerate(roster.rows):
            self._assigned[row.submission].add(at)
        found = [(roster.with_id(s.id), roster.named(s.name)) for s in senders if s.id]
        # A roster may have the school's own numbers, of which some equal the platform's by chance.
        self._ids_agree = any(at in named for at, named in found)
        self._ids_differ = not self._ids_agree and any(
            roster.rows[at].id for _, named in found for at in named
        )

    def claim(self, sender: Sender) -> Claim:
        if rows := frozenset(self._assigned.get(sender.key, ())):
            true_id = rows <= self._roster.named(sender.name) and len(rows) == 1
            return Claim(sender, Basis.INSTRUCTOR, rows, true_id=true_id)
        if not platform_of(sender):
            return self._of_folder(sender)
        if is_anonymous(sender.name, sender.id):
            return self._of_anonymous(sender)
        at = self._roster.with_id(sender.id or "")
        if platform_of(sender) == "moodle" and PARTICIPANT.fullmatch(sender.name):
            return self._of_blind(sender, at)
        members = self._roster.in_group(sender.name)
        if members and at not in self._roster.named(sender.name):
            return self._of_group(sender, members, at)
        return self._by_name(sender) if at is None else self._by_id(sender, at)

    def _of_folder(self, sender: Sender) -> Claim:
        """A folder or zip has the name that the instructor gave it, and may be signed inside."""
        stem = sender.key.removesuffix(f" ({sender.signed})")
        named, signed = self._roster.named(stem), self._roster.named(sender.signed)
        members, at = self._roster.in_group(stem), self._roster.with_id(stem)
        if members and (named - members):
            return self._disputed(sender, named | members, "Both a group and a learner go by this.")
        if members:
            return Claim(sender, Basis.GROUP, members)
        if at is not None:
            note = f"Matched by its id, though it is signed {sender.signed}. Check whose it is."
            contradicts = signed and at not in signed
            return Claim(sender, Basis.ID, frozenset([at]), note if contradicts else "")
        if named and signed and not named & signed and stem != sender.key:
            why = f"Its name is {self._who(named)}'s, but it is signed {sender.signed}."
            return self._disputed(sender, named | signed, why)
        if rows := named & signed or named or signed:
            return Claim(sender, Basis.NAME, rows)
        note = (
            f"Not on the roster. If its owner is, {how_to_settle(sender)} If it is nobody's, or "
            f"you have renamed it, grade with --remove {quote(sender.key)}"
        )
        return Claim(sender, Basis.UNKNOWN, note=note, anyones=True)

    def _of_anonymous(self, sender: Sender) -> Claim:
        if signed := self._roster.named(sender.signed):
            note = "Canvas does not say whose this is, so it was matched by the name it is signed."
            return Claim(sender, Basis.NAME, signed, note)
        note = (
            "Canvas does not say whose this is. Once it shows the names, grade a new download in "
            f"a new folder. Or {how_to_settle(sender)}"
        )
        return Claim(sender, Basis.UNKNOWN, note=note, anyones=True)

    def _of_blind(self, sender: Sender, at: int | None) -> Claim:
        if at is not None and self._roster.rows[at].from_moodle is not False:
            return Claim(sender, Basis.ID, frozenset([at]), true_id=True)
        note = "Only this assignment's Moodle worksheet says whose this is. Give it as --roster."
        return Claim(sender, Basis.UNKNOWN, note=note, anyones=True, true_id=True)

    def _of_group(self, sender: Sender, members: frozenset[int], at: int | None) -> Claim:
        """Moodle writes the group's own number after its name, and Canvas one member's id."""
        if len({self._roster.rows[each].group.lower() for each in members}) > 1:
            return self._disputed(sender, members, "Several groups have nearly this name.")
        if platform_of(sender) == "canvas" and at is not None and at not in members:
            why = f"Its id is {self._who({at})}'s, who is not in {sender.name}."
            return self._disputed(sender, members | {at}, why)
        return Claim(sender, Basis.GROUP, members)

    def _by_id(self, sender: Sender, at: int) -> Claim:
        row, named = self._roster.rows[at], self._roster.named(sender.name)
        like = likeness(sender.name, row.name)
        has_no_name = platform_of(sender) == "canvas" and (
            sender.name == sender.id or row.name in row.aliases
        )
        if at in named or (not named and (like is Likeness.SAME or has_no_name)):
            return Claim(sender, Basis.ID, frozenset([at]), true_id=True)
        why = f"It is named {sender.name}, but the roster gives its id, {sender.id}, to {row.name}."
        maybe_group = like is Likeness.DIFFERENT and not named
        if maybe_group and platform_of(sender) == "moodle":
            why += " If it is a group's, give Moodle's worksheet as --roster, or use --groups."
            return self._disputed(sender, frozenset([at]), why, anyones=True)
        if named or self._ids_differ:
            return self._disputed(sender, named | {at}, why, anyones=maybe_group)
        # Canvas gives a member's id even for a group's work, so that one learner is sure.
        anyones = maybe_group and not (self._has_groups and row.group)
        note = f"Matched by its id, though it is named {sender.name}."
        note += " If that is a group, name its members with --groups." if anyones else ""
        return Claim(sender, Basis.ID, frozenset([at]), note, anyones, true_id=True)

    def _by_name(self, sender: Sender) -> Claim:
        """The roster does not have the sender's id."""
        named = self._roster.named(sender.name)
        fits = named or self._roster.named(sender.signed)
        rows = fits
        if self._ids_agree:
            rows = frozenset(at for at in fits if not self._roster.rows[at].id)
        if rows and named:
            return Claim(sender, Basis.NAME, rows, true_id=True)
        if rows:
            note = (
                f"Matched by the name it is signed, though it is named {sender.name}. If that is "
                "a group, name its members with --groups."
            )
            return Claim(sender, Basis.NAME, rows, note, anyones=not self._has_groups)
        if self._ids_agree and sender.id:
            # This is someone else, unless the roster lacks their id or has it wrong.
            no_id = {at for at, row in enumerate(self._roster.rows) if not row.id}
            note = f"Not on the roster, which has no id {sender.id}."
            return Claim(sender, Basis.UNKNOWN, fits | no_id, note, true_id=True)
        note = f"Not on the roster. If it is a group's, use --groups. Or {how_to_settle(sender)}"
        return Claim(sender, Basis.UNKNOWN, note=note, anyones=True, true_id=True)

    def _disputed(
        self, sender: Sender, rows: frozenset[int], why: str, anyones: bool = False
    ) -> Claim:
        note = f"{why} Mend what is wrong, or {how_to_settle(sender)}"
        return Claim(sender, Basis.DISPUTED, rows, note, anyones)

    def _who(self, rows: frozenset[int] | set[int]) -> str:
        return self._roster.rows[min(rows)].name
