"""Gives each submission to its owner on the roster, where that is sure.

Whoever else might own a submission is left unsettled, so they get neither its score nor a 0.
"""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from handrail import __version__
from handrail.grading.intake.claims import Basis, Claim, ClaimReader, how_to_settle, platform_of
from handrail.grading.intake.names import joined
from handrail.grading.intake.roster import Learner, Roster, RosterRow, stored_roster
from handrail.grading.store import GradingStore, Sender

_MOST_NAMED = 3


def all_learners(store: GradingStore) -> list[Learner]:
    """The whole class, in the order of their names."""
    roster = stored_roster(store)
    if roster.rows:
        learners = list(_Ownership(store, roster).learners())
    else:
        learners = [_learner(store, sender) for sender in store.senders()]
    namesakes = defaultdict(list)
    for learner in learners:
        namesakes[joined(learner.name) or learner.name].append(learner)
    same_name = "Another row has the same name. If both are one person, use the newer."
    return [
        _with_note(learner, same_name)
        if len(group) > 1 and learner.id is None and not learner.unowned
        else learner
        for _, group in sorted(namesakes.items())
        for learner in group
    ]


def _learner(store: GradingStore, sender: Sender) -> Learner:
    """A sender, as their submission names them."""
    notes = json.loads(sender.notes)
    sent_files = bool(notes or store.files(sender.key))
    if not sent_files:
        notes.append("Their folder or zip is empty, but for hidden files.")
    if sender.version not in ("", __version__):
        notes.append(f"Written for course version {sender.version}, graded by {__version__}.")
    return Learner(
        sender.key,
        sender.name,
        sender.id or None,
        version=sender.version,
        notes=tuple(notes),
        unreadable=sender.unreadable,
        late=bool(sender.late),
        submission=sender.key,
        sent_files=sent_files,
        about_files=tuple(notes),
    )


class _Ownership:
    """Settles the claims of all senders against each other."""

    def __init__(self, store: GradingStore, roster: Roster) -> None:
        self._store, self._roster = store, roster
        senders, has_groups = store.senders(), bool(store.setting("groups", []))
        reader = ClaimReader(roster, senders, has_groups)
        self._claims = _without_superseded([reader.claim(sender) for sender in senders])
        self._senders = {sender.key: _learner(store, sender) for sender in senders}
        # For each row, every submission that may be theirs, and the one that surely is.
        self._possible: dict[int, list[Claim]] = defaultdict(list)
        for claim in self._claims:
            for at in claim.rows:
                self._possible[at].append(claim)
        self._owned = {at: won for at, claims in self._possible.items() if (won := _winner(claims))}
        self._group_notes: dict[int, str] = {}
        if has_groups:
            self._share_within_groups()
        self._anyones = [
            claim.sender.key
            for claim in self._claims
            if claim.anyones and self._senders[claim.sender.key].sent_files
        ] + stray_files(store)

    def learners(self) -> Iterator[Learner]:
        owners = defaultdict(list)
        for at, claim in self._owned.items():
            owners[claim.sender.key].append(at)
        yield from (self._unowned(each) for each in self._claims if each.sender.key not in owners)
        keys = set()
        for at, row in enumerate(self._roster.rows):
            key = f"roster:{row.id or row.name}"
            if key in keys:
                key += f" (row {at + 1})"
            keys.add(key)
            if own := self._owned.get(at):
                yield self._owner(at, own, key, alone=len(owners[own.sender.key]) == 1)
            else:
                yield self._absent(at, row, key)

    def _share_within_groups(self) -> None:
        """Give what one member sent to the members who sent nothing."""
        groups = defaultdict(list)
        for at, row in enumerate(self._roster.rows):
            if row.group:
                groups[row.group.lower()].append(at)
        for members in groups.values():
            owners = [at for at in members if at in self._owned]
            absent = [at for at in members if at not in self._owned]
            sent = {self._owned[at].sender.key: self._owned[at] for at in owners}
            unsettled = [claim for at in absent for claim in self._possible[at]]
            if len(sent) == 1 and not unsettled:
                shared = Claim(self._owned[owners[0]].sender, Basis.GROUP)
                self._owned |= dict.fromkeys(absent, shared)
            else:
                self._possible |= {at: [*sent.values(), *unsettled] for at in absent}
            if len(sent) > 1:
                note = "Others in the group sent work too. This score is for their own."
                self._group_notes |= dict.fromkeys(owners, note)

    def _owner(self, at: int, claim: Claim, roster_key: str, alone: bool) -> Learner:
        row, sender = self._roster.rows[at], self._senders[claim.sender.key]
        if claim.basis is Basis.GROUP:
            on_canvas = platform_of(claim.sender) == "canvas"
            is_sender = on_canvas and self._roster.with_id(sender.id or "") == at
        else:
            is_sender = alone or len(claim.rows) == 1
        learner = replace(
            sender,
            key=sender.key if is_sender else roster_key,
            name=row.name,
            id=sender.id if claim.true_id and sender.id else row.id,
            late=sender.late or row.late,
        )
        return _with_note(_with_note(learner, claim.note), self._group_notes.get(at, ""))

    def _unowned(self, claim: Claim) -> Learner:
        learner = self._senders[claim.sender.key]
        if claim.basis is Basis.DISPUTED:
            learner = replace(learner, id=None, unowned=True, maybe_submitted=True)
        elif claim.basis is Basis.UNKNOWN:
            # The platform's own gradebook may know someone whom the roster does not.
            learner = replace(learner, unowned=not claim.true_id)
        else:
            return _with_note(replace(learner, unowned=True), _rival_note(claim))
        return _with_note(learner, claim.note)

    def _absent(self, at: int, row: RosterRow, key: str) -> Learner:
        maybe = list(dict.fromkeys([c.sender.key for c in self._possible[at]] or self._anyones))
        if maybe:
            more = " or another" if len(maybe) > _MOST_NAMED else ""
            note = (
                f"No submission is surely theirs. It may be {' or '.join(maybe[:_MOST_NAMED])}"
                f"{more}. Settle whose that is, or give a score in adjustments.csv."
            )
        elif row.has_submitted:
            note = (
                "Moodle's worksheet says that they submitted, but no download has their work. "
                "Grade a new download, or give a score in adjustments.csv."
            )
        else:
            return Learner(key, row.name, row.id, submitted=False, notes=("Sent nothing.",))
        return Learner(key, row.name, row.id, submitted=False, notes=(note,), maybe_submitted=True)


def _winner(claims: Sequence[Claim]) -> Claim | None:
    """The claim that surely owns a row: the strongest, if it has no equal and no namesake."""
    best = max(claim.basis for claim in claims)
    first, *rivals = (claim for claim in claims if claim.basis is best)
    namesakes = best is Basis.NAME and len(first.rows) > 1
    return None if best < Basis.GROUP or rivals or namesakes else first


def _without_superseded(claims: Sequence[Claim]) -> list[Claim]:
    """Canvas may send a group's later upload under another member's id. The latest counts."""

    def group_of(claim: Claim) -> object:
        on_canvas = claim.basis is Basis.GROUP and platform_of(claim.sender) == "canvas"
        return claim.rows if on_canvas else claim.sender.key

    latest = {group_of(c): c for c in sorted(claims, key=lambda claim: claim.sender.attachment)}
    return [claim for claim in claims if latest[group_of(claim)] is claim]


def _rival_note(claim: Claim) -> str:
    problem = "Cannot be told from a namesake, or from another submission of theirs."
    rename = "" if platform_of(claim.sender) else " Name the folder or zip by the id."
    return f"{problem}{rename} To choose this one, {how_to_settle(claim.sender)}"


def stray_files(store: GradingStore) -> list[str]:
    """The files that may hold work, but lay in no learner's folder or zip."""
    by_download: dict[str, list[str]] = store.setting("stray", {})
    standing = {each.path for each in store.downloads() if not each.withdrawn}
    return [name for path, names in by_download.items() if path in standing for name in names]


def _with_note(learner: Learner, note: str) -> Learner:
    return replace(learner, notes=(*learner.notes, note)) if note else learner
