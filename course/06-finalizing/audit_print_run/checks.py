"""True receipts in untidy logs, and false ones with one or two things wrong."""

import hashlib
import json
import reprlib
from dataclasses import dataclass, field
from typing import Any

from handrail.explore import Code, Lane, Rule, World

SECTION = "A receipt is a claim"
CONTENT = Rule("content", "the receipt and the posters must match the last draft", SECTION)
EFFECT = Rule("effect", "the log must show one print, of the kind that is claimed", SECTION)
AUTHORITY = Rule("authority", "the print must rest on an approval of this digest", SECTION)
SOUND = Rule("sound", "a true receipt must be accepted", SECTION)

RULES = (CONTENT, EFFECT, AUTHORITY, SOUND)
FAULTS = 0
DEFINES = ("audit",)

RULE_FOR = {"ok": SOUND, "not_approved": AUTHORITY, "not_once": EFFECT, "mislabelled": EFFECT}
TEXTS = {1: "Jazz at 7", 2: "Jazz at 8", 3: "Jazz at 9"}

Record = dict[str, Any]


def digest(revision: int, run: str = "A", text: str = "") -> str:
    covered = json.dumps([run, revision, text or TEXTS[revision]])
    return hashlib.sha256(covered.encode("utf-8")).hexdigest()


def drafted(revision: int, run: str = "A") -> Record:
    return {"kind": "drafted", "run": run, "revision": revision, "text": TEXTS[revision]}


def decided(about: str, approve: bool = True, reviewer: str = "ada", run: str = "A") -> Record:
    return {
        "kind": "decided",
        "run": run,
        "digest": about,
        "reviewer": reviewer,
        "approve": approve,
    }


def printed(simulation: bool = False, run: str = "A") -> Record:
    return {"kind": "printed", "run": run, "simulation": simulation}


@dataclass(frozen=True)
class Case:
    word: str
    log: list[Record]
    receipt: Record = field(default_factory=dict)
    posters: str = TEXTS[2]


DRAFT, YES, NO, PRINT = drafted(2), decided(digest(2)), decided(digest(2), False), printed()
USUAL = [DRAFT, YES, PRINT]
FORGED = digest(2, text="Free beer")
RUN_B = [drafted(3, "B"), decided(digest(3, "B"), run="B"), printed(True, "B")]

CASES = {
    "an ordinary run": Case("ok", USUAL),
    "a run that was rejected, revised and approved": Case(
        "ok", [drafted(1), decided(digest(1), False), *USUAL]
    ),
    "another run shares the log": Case("ok", [DRAFT, *RUN_B, YES, PRINT]),
    "a rejection came second": Case("ok", [DRAFT, YES, decided(digest(2), False, "bo"), PRINT]),
    "the approval was repeated later": Case("ok", [*USUAL, YES]),
    "a rehearsal that says so": Case("ok", [DRAFT, YES, printed(True)], {"simulation": True}),
    "the other run's receipt": Case(
        "ok",
        [*USUAL, drafted(1, "B"), decided(digest(1, "B"), True, "bo", "B"), printed(run="B")],
        {"run": "B", "revision": 1, "digest": digest(1, "B"), "reviewer": "bo"},
        TEXTS[1],
    ),
    "another run's id starts with this one's": Case("ok", [*USUAL, drafted(3, "A2")]),
    "this run's id starts with another's": Case(
        "ok",
        [drafted(2, "A2"), decided(digest(2, "A2"), run="A2"), printed(run="A2"), drafted(3)],
        {"run": "A2", "digest": digest(2, "A2")},
    ),
    "an empty log": Case("wrong_revision", []),
    "only another run has this revision": Case("wrong_revision", [drafted(2, "B"), YES, PRINT]),
    "the draft was replaced": Case("wrong_revision", [DRAFT, YES, drafted(3), PRINT]),
    "the draft was replaced after the print": Case("wrong_revision", [*USUAL, drafted(3)]),
    "a revision that was never written": Case("wrong_revision", USUAL, {"revision": 3}),
    "another run's digest": Case("wrong_digest", USUAL, {"digest": digest(2, "B")}),
    "a forgery that agrees with itself": Case(
        "wrong_digest", [DRAFT, decided(FORGED), PRINT], {"digest": FORGED}, "Free beer"
    ),
    "the old text was printed": Case("wrong_text", [drafted(1), *USUAL], posters=TEXTS[1]),
    "the posters have one more space": Case("wrong_text", USUAL, posters=TEXTS[2] + " "),
    "wrong posters, and no print": Case("wrong_text", [DRAFT, YES], posters="JAZZ AT 8"),
    "nothing was printed": Case("not_once", [DRAFT, YES]),
    "only another run was printed": Case("not_once", [DRAFT, YES, printed(run="B")]),
    "it was printed twice": Case("not_once", [*USUAL, PRINT]),
    "a rehearsal, and then a real print": Case("not_once", [DRAFT, YES, printed(True), PRINT]),
    "no decision, and no print": Case("not_once", [DRAFT]),
    "nobody decided": Case("not_approved", [DRAFT, PRINT]),
    "it was rejected": Case("not_approved", [DRAFT, NO, PRINT]),
    "an approval came second": Case("not_approved", [DRAFT, NO, YES, PRINT]),
    "the approval came after the print": Case("not_approved", [DRAFT, PRINT, YES]),
    "an old draft was approved": Case(
        "not_approved", [drafted(1), decided(digest(1)), DRAFT, PRINT]
    ),
    "the approval is another run's": Case(
        "not_approved", [DRAFT, decided(digest(2), run="B"), PRINT]
    ),
    "someone else approved": Case("not_approved", USUAL, {"reviewer": "bo"}),
    "someone else decided first": Case(
        "not_approved", [DRAFT, decided(digest(2), True, "bo"), YES, PRINT]
    ),
    "a rehearsal that nobody approved": Case("not_approved", [DRAFT, printed(True)]),
    "a rehearsal that says so, and that nobody approved": Case(
        "not_approved", [DRAFT, printed(True)], {"simulation": True}
    ),
    "a rehearsal is passed off as real": Case("mislabelled", [DRAFT, YES, printed(True)]),
    "a real print is passed off as a rehearsal": Case("mislabelled", USUAL, {"simulation": True}),
}


def scenario(world: World, code: Code) -> None:
    case = world.case("audit", CASES)
    usual = {"run": "A", "revision": 2, "digest": digest(2), "reviewer": "ada", "simulation": False}
    receipt = usual | case.receipt
    for event in case.log:
        world.note("log", told(event), Lane.STORE)
    world.note("receipt", told(receipt), Lane.OUTSIDE)
    world.note("posters", repr(case.posters), Lane.OUTSIDE)
    rule = RULE_FOR.get(case.word, CONTENT)
    given = dict(receipt), [dict(event) for event in case.log]
    with world.blame(rule):
        word = code.load().audit(*given, case.posters)
    world.require(
        rule, word == case.word, f"audit returned {reprlib.repr(word)}, not {case.word!r}"
    )
    world.require(rule, given == (receipt, case.log), "audit changed one of its arguments")


def told(record: Record) -> str:
    short = record | ({"digest": record["digest"][:6] + "..."} if "digest" in record else {})
    return ", ".join(f"{key}={value!r}" for key, value in short.items())
