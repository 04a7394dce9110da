"""Notices a submission whose handrail.toml has someone else's name. It never changes a score."""

from collections import defaultdict
from collections.abc import Sequence

from handrail.grading.intake.claims import is_anonymous, platform_of
from handrail.grading.intake.names import Likeness, NameIndex, joined, likeness
from handrail.grading.intake.roster import Learner, stored_roster
from handrail.grading.store import GradingStore


def signature_notes(store: GradingStore, learners: Sequence[Learner]) -> dict[str, str]:
    """A note for each submission that is signed by none of its owners, by the submission's key."""
    roster = stored_roster(store)
    aliases = {row.name: row.aliases for row in roster.rows}
    index = NameIndex([each.name, each.id or "", *aliases.get(each.name, ())] for each in learners)
    owned = defaultdict(set)
    for at, learner in enumerate(learners):
        owned[learner.submission].add(at)
    notes = {}
    for sender in store.senders():
        owners, named = owned[sender.key], index.find(sender.signed)
        if not joined(sender.signed) or not owners or named & owners:
            continue
        # With a roster, a folder's signature has had its say in deciding whose the folder is.
        if is_anonymous(sender.name, sender.id) or (roster.rows and not platform_of(sender)):
            continue
        names = [sender.name, *(learners[at].name for at in owners)]
        like = {likeness(sender.signed, name) for name in names}
        # A folder may be named anything, and a blind download names nobody.
        has_real_name = platform_of(sender) and joined(sender.name) != "participant"
        if named and Likeness.SAME not in like:
            notes[sender.key] = f"It is signed by another learner, {learners[min(named)]}."
        elif has_real_name and like == {Likeness.DIFFERENT}:
            notes[sender.key] = f"It is signed with another name, {sender.signed}."
    return {key: f"{note} Ask whose work it is." for key, note in notes.items()}
