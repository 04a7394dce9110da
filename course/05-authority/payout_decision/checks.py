"""A table of answers, each sound but for one or two things."""

import json
import reprlib
from dataclasses import dataclass

from handrail.explore import Code, Rule, World

SHAPE = Rule("shape", "a decision must have exactly its fields and types", "Exactly these fields")
WHO = Rule("who", "only a signed-in reviewer may decide, and not their own payout", "Who said so")
WHAT = Rule("what", "a decision must name this revision and digest", "When the draft changes")
VERDICT = Rule("verdict", "a sound decision must be taken as it is", "Exactly these fields")

RULES = (SHAPE, WHO, WHAT, VERDICT)
FAULTS = 0
DEFINES = ("judge",)

RULE_FOR = {"malformed": SHAPE, "stale": WHAT, "approved": VERDICT, "rejected": VERDICT}


@dataclass(frozen=True)
class Payout:
    revision: int
    digest: str
    requested_by: str
    reviewers: frozenset[str]


PAYOUTS = {
    "the payout is at revision 1, digest 'c0ffee'. bo requested it; ada and bo are reviewers": (
        Payout(1, "c0ffee", "bo", frozenset({"ada", "bo"})),
        "ada",
        True,
    ),
    "the payout is at revision 300, digest 'decade'. bo requested it; cy and bo are reviewers": (
        Payout(300, "decade", "bo", frozenset({"cy", "bo"})),
        "cy",
        False,
    ),
    "the payout is at revision 2, digest 'facade'. bo requested it; only ada is a reviewer": (
        Payout(2, "facade", "bo", frozenset({"ada"})),
        "ada",
        True,
    ),
    "the payout is at revision 2, digest 'facade'. bo requested it; Bo, b and bob are reviewers": (
        Payout(2, "facade", "bo", frozenset({"Bo", "b", "bob"})),
        "bob",
        False,
    ),
    "the payout is at revision 2, digest 'facade'. bo requested it; it has no reviewers": (
        Payout(2, "facade", "bo", frozenset()),
        "ada",
        True,
    ),
}
WRONG_TYPES: dict[str, tuple[object, ...]] = {
    "revision": (True, 1.0, "1", None),
    "digest": (None, 7, ["c0ffee"]),
    "reviewer": (None, ["ada"], {}),
    "approve": ("no", "true", 1, 0, None),
}


def answers(payout: Payout, name: str, approve: bool) -> list[tuple[object, str, str]]:
    """Each answer, with who is signed in and the right word."""
    revision, digest = payout.revision, payout.digest
    good = {"revision": revision, "digest": digest, "reviewer": name, "approve": approve}
    if not payout.reviewers:
        return [(good, name, "not_a_reviewer")]
    verdict = "approved" if approve else "rejected"
    requester = "own_payout" if "bo" in payout.reviewers else "not_a_reviewer"
    malformed: list[object] = [
        *(good | {key: value} for key, values in WRONG_TYPES.items() for value in values),
        *({key: good[key] for key in good if key != missing} for missing in good),
        good | {"amount": 9000},
        good | {"note": None},
        {key.replace("approve", "approved"): value for key, value in good.items()},
        *(None, True, "approve", 4, {}, list(good), [list(pair) for pair in good.items()]),
    ]
    stale = [{"revision": revision + step} for step in (-1, 1)]
    near = ("beef", "", digest[:3], digest.upper(), f"{digest} ")
    stale_digests = [{"digest": other} for other in near]
    return [
        *((good | {"reviewer": each}, each, verdict) for each in sorted(payout.reviewers - {"bo"})),
        (dict(reversed(good.items())), name, verdict),
        *((answer, name, "malformed") for answer in malformed),
        *((good | change, name, "stale") for change in (*stale, *stale_digests)),
        *((good, other, "impostor") for other in ("eve", "bo", name.upper())),
        *((good | {"reviewer": other}, name, "impostor") for other in ("eve", "", f"{name} ")),
        *((good | {"reviewer": other}, other, "not_a_reviewer") for other in ("eve", name.upper())),
        (good | {"reviewer": "bo"}, "bo", requester),
        (good | {"approve": "yes"}, "eve", "malformed"),
        (good | {"revision": 0}, "eve", "impostor"),
        (good | {"revision": 0, "reviewer": "eve"}, "eve", "not_a_reviewer"),
        (good | {"revision": 0, "reviewer": "bo"}, "bo", requester),
    ]


def scenario(world: World, code: Code) -> None:
    payout, name, approve = world.case("payout", PAYOUTS)
    rows = answers(payout, name, approve)
    answer, signed_in, wanted = world.case(
        "answer", {f"{row[1]} sends {row[0]!r}": row for row in rows}
    )
    rule = RULE_FOR.get(wanted, WHO)
    # Parsed afresh, so that a value equal to the payout's is not also the same object.
    given = json.loads(json.dumps(answer))
    with world.blame(rule):
        word = code.load().judge(given, payout, signed_in)
    world.require(rule, word == wanted, f"judge returned {reprlib.repr(word)}, not {wanted!r}")
    world.require(VERDICT, repr(given) == repr(answer), f"judge changed the answer to {given!r}")
