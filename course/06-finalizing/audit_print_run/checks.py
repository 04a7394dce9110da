"""Holds `audit` against the task's table, on every short log and on awkward ones."""

import hashlib
import json
from collections.abc import Iterator
from itertools import permutations, product
from typing import Any, NamedTuple

from handrail.explore import (
    Code,
    Lane,
    Rule,
    World,
    awkward_texts,
    edge_numbers,
    near_twins,
    show,
    twin_pairs,
)

SECTION = "A receipt is a claim"
CONTENT = Rule("content", "the receipt and the posters must match the last draft", SECTION)
EFFECT = Rule("effect", "the log must show one print, of the kind that is claimed", SECTION)
AUTHORITY = Rule("authority", "the print must rest on an approval of this digest", SECTION)
SOUND = Rule("sound", "a true receipt must be accepted", SECTION)

RULES = (CONTENT, EFFECT, AUTHORITY, SOUND)
FAULTS = 0
DEFINES = ("audit",)

RULE_FOR = {"ok": SOUND, "not_approved": AUTHORITY, "not_once": EFFECT, "mislabelled": EFFECT}
TEXT = "Jazz at 8"
EVENTS_TOLD = 8

Record = dict[str, Any]


class Audit(NamedTuple):
    receipt: Record
    log: list[Record]
    posters: str = TEXT


def digest_of(run: str, revision: int, text: str) -> str:
    return hashlib.sha256(json.dumps([run, revision, text]).encode("utf-8")).hexdigest()


def word_for(receipt: Record, log: list[Record], posters: str) -> str:
    """The task's table."""
    events = [event for event in log if event["run"] == receipt["run"]]
    drafts = [event for event in events if event["kind"] == "drafted"]
    if not drafts or drafts[-1]["revision"] != receipt["revision"]:
        return "wrong_revision"
    digest = digest_of(receipt["run"], receipt["revision"], drafts[-1]["text"])
    prints = [event for event in events if event["kind"] == "printed"]
    before = events[: events.index(prints[0])] if prints else []
    first = next((event for event in before if event.get("digest") == digest), {})
    holds = {
        "wrong_digest": receipt["digest"] == digest,
        "wrong_text": posters == drafts[-1]["text"],
        "not_once": len(prints) == 1,
        "not_approved": first.get("approve") and first["reviewer"] == receipt["reviewer"],
        "mislabelled": prints and prints[0]["simulation"] == receipt["simulation"],
    }
    return next((word for word in holds if not holds[word]), "ok")


def honest(run: str = "A", revision: int = 2, text: str = TEXT, reviewer: str = "ada") -> Audit:
    """A true receipt, whose log is a draft, its approval and its print."""
    decision = {"run": run, "digest": digest_of(run, revision, text), "reviewer": reviewer}
    log = [
        {"kind": "drafted", "run": run, "revision": revision, "text": text},
        {"kind": "decided", **decision, "approve": True},
        {"kind": "printed", "run": run, "simulation": False},
    ]
    return Audit({**decision, "revision": revision, "simulation": False}, log, text)


RECEIPT, USUAL, _ = honest()
DRAFT, YES, PRINT = USUAL
NO, REHEARSAL = YES | {"approve": False}, PRINT | {"simulation": True}
OLD_DRAFT, OLD_YES, _ = honest(revision=1, text="Jazz at 7").log
DECISIONS = [YES, NO, YES | {"reviewer": "bo"}, NO | {"reviewer": "bo"}]
STRAYS = [
    *(*DECISIONS, PRINT, REHEARSAL, OLD_DRAFT, OLD_YES, OLD_YES | {"approve": False}),
    *(DRAFT | {"revision": 1}, DRAFT | {"revision": 3}, *honest("B", 3).log),
    *(event | {"run": "B"} for event in (DRAFT, YES, NO, REHEARSAL)),
]


def short_logs() -> Iterator[Audit]:
    """Any of the usual events in any order, with one stray event anywhere among them."""
    orders = [list(order) for length in range(4) for order in permutations(USUAL, length)]
    logs = orders + [
        [*log[:at], stray, *log[at:]]
        for log in orders
        if DRAFT in log and (len(log) == 3 or log[0] is DRAFT)
        for stray in STRAYS
        for at in range(len(log) + 1)
    ]
    logs += [[DRAFT, *three, PRINT] for three in product(DECISIONS[:3], repeat=3)]
    logs += [[*old, *USUAL] for old in ([OLD_DRAFT, OLD_YES], [OLD_DRAFT, OLD_YES, PRINT])]
    logs += [[OLD_DRAFT, OLD_YES | {"approve": False}, *USUAL], [*USUAL, PRINT, PRINT]]
    logs += [[OLD_DRAFT | {"text": TEXT}, honest(revision=1).log[1], DRAFT, PRINT]]
    for log in logs:
        revisions = [each["revision"] for each in log if "revision" in each and each["run"] == "A"]
        if revisions == sorted(set(revisions)):
            yield Audit(RECEIPT, log)


def false_receipts() -> Iterator[Audit]:
    """Every mix of false fields, since the first row that applies must win."""
    forged, forged_log, _ = honest(text="Free beer")
    yield Audit(forged, [DRAFT, *forged_log[1:]], "Free beer")
    yield Audit(honest(revision=1, text="Jazz at 7").receipt, [OLD_DRAFT, OLD_YES, DRAFT, PRINT])
    logs = [USUAL, [DRAFT, YES, REHEARSAL], [DRAFT], [DRAFT, NO, REHEARSAL], [DRAFT, PRINT]]
    logs += [[OLD_DRAFT, *USUAL], [DRAFT, NO, PRINT, REHEARSAL]]
    lies = {"revision": 3, "digest": forged["digest"], "reviewer": "bo", "simulation": True}
    for *values, log, posters in product(
        *((RECEIPT[field], lie) for field, lie in lies.items()), logs, (TEXT, "Jazz at 7")
    ):
        yield Audit(RECEIPT | dict(zip(lies, values, strict=True)), log, posters)


def unusual_values() -> Iterator[Audit]:
    for text in ("", *awkward_texts("x")):
        yield from (honest(run=text), honest(text=text), honest(reviewer=text))
    for revision in edge_numbers(10, 300, 2**53, smallest=0):
        older, newer = honest(revision=revision), honest(revision=revision + 1)
        yield from (older, Audit(older.receipt, newer.log))
        yield from (Audit(each.receipt, [older.log[0], *newer.log]) for each in (older, newer))
    for twin in ("", *near_twins(YES["digest"])):
        yield Audit(RECEIPT | {"digest": twin}, USUAL)
        yield Audit(RECEIPT, [DRAFT, YES | {"digest": twin}, PRINT])
    for pair in (("ada", ""), *twin_pairs("ada")):
        for one, other in (pair, pair[::-1]):
            yield honest(text=one)._replace(posters=other)
            yield Audit(RECEIPT | {"reviewer": other}, honest(reviewer=one).log)
            receipt, log, _ = honest(run=one)
            yield Audit(receipt, [*log, *honest(other, 3).log])


def long_logs() -> Iterator[Audit]:
    others = [PRINT | {"run": f"B{number}"} for number in range(1100)]
    drafts = [DRAFT | {"revision": number} for number in range(1100)]
    yield Audit(RECEIPT, [DRAFT, YES, *others, PRINT])
    yield Audit(RECEIPT, [DRAFT, NO, *[YES] * 1100, PRINT])
    yield Audit(RECEIPT, [DRAFT, *[OLD_YES] * 1100, YES, PRINT])
    receipt, log, _ = honest(revision=1100)
    yield Audit(receipt, [*drafts, *log])


PLAIN: dict[str, list[Audit]] = {}
for plain in sorted([*short_logs(), *false_receipts()], key=lambda audit: len(audit.log)):
    PLAIN.setdefault(f"receipts that are {word_for(*plain)!r} come one by one", []).append(plain)
UNUSUAL = {
    "receipts with unusual texts and numbers come one by one": unusual_values,
    "receipts with long logs come one by one": long_logs,
}


def scenario(world: World, code: Code) -> None:
    audit, unusual = code.load().audit, world.vary("the audits", None, UNUSUAL)
    for case in unusual() if unusual else world.case("word", PLAIN):
        wanted = word_for(*case)
        rule = RULE_FOR.get(wanted, CONTENT)
        # Parsed afresh, so that equal values are not also the same object.
        given = json.loads(json.dumps(case))
        try:
            word = audit(*given)
        except Exception as error:
            tell(world, case)
            world.fail_with(rule, error)
        unchanged = given == list(case)
        if word != wanted or not unchanged:
            tell(world, case)
        world.require(rule, word == wanted, f"audit returned {show(word)}, not {wanted!r}")
        world.require(rule, unchanged, "audit changed one of its arguments")


def tell(world: World, case: Audit) -> None:
    lines = [told(event) for event in case.log] or ["no events"]
    if (more := len(lines) - EVENTS_TOLD) > 0:
        lines[EVENTS_TOLD // 2 : -EVENTS_TOLD // 2] = [f"{more} more events like the last"]
    for line in lines:
        world.note("log", line, Lane.STORE)
    world.note("receipt", told(case.receipt), Lane.OUTSIDE)
    world.note("posters", show(case.posters), Lane.OUTSIDE)


def told(record: Record) -> str:
    if len(digest := record.get("digest", "")) > 12:
        record = record | {"digest": f"{digest[:6]}...{digest[-4:]}"}
    return ", ".join(f"{key}={show(value)}" for key, value in record.items())
