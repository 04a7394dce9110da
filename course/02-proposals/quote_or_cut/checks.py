"""Judges claims against logs of reads, and compares each verdict with a model of the task."""

import re
from collections.abc import Iterator
from itertools import combinations, product
from typing import NamedTuple

from handrail.explore import (
    Code,
    Lane,
    Rule,
    Sequences,
    Sizes,
    World,
    awkward_texts,
    show,
    twin_pairs,
)

SECTION = "A draft answers to its evidence"
UNREAD = Rule("unread", "a source counts only if this run read it successfully", SECTION)
LATEST = Rule("latest", "the evidence is the latest successful read of the source", SECTION)
QUOTE = Rule("quote", "a quote must be real words from its own source", SECTION)
NUMBERS = Rule("numbers", "each number of a claim must be in its quote and its evidence", SECTION)
SUPPORTED = Rule("supported", "a claim that keeps every rule is supported", SECTION)
UNTOUCHED = Rule("log-untouched", "judging a claim must not alter the log", SECTION)

RULES = (UNREAD, LATEST, QUOTE, NUMBERS, SUPPORTED, UNTOUCHED)
FAULTS = 0
DEFINES = ("judge",)

Read = tuple[str, bool, str]

MAKER = ("maker", True, "We are recalling 250 kettles of batch K07, sold in 2031.")
SHOP = ("shop", True, "We sold 90 kettles, and 50 are left.")
UPDATE = ("maker", True, "We are recalling 400 kettles.")
FAILURE = ("maker", False, "Error 503: try later.")
BLANK = ("maker", True, "")
NO_NUMBER = "Kettles are recalled."


class Row(NamedTuple):
    text: str = "Return all 250 kettles."
    quote: str = "250 kettles"
    source: str = "maker"
    log: tuple[Read, ...] = (MAKER, SHOP)


def numbers(text: str) -> set[str]:
    return set(re.findall("[0-9]+", text))


def expected(row: Row) -> tuple[Rule, str]:
    """The right verdict, and the rule that any other breaks."""
    reads = [(ok, text) for source, ok, text in row.log if source == row.source]
    texts = [text for ok, text in reads if ok]
    if not texts:
        return UNREAD, "unread"
    if not row.quote.strip() or row.quote not in texts[-1]:
        rule, verdict = QUOTE, "misquoted"
    elif numbers(row.text) - (numbers(row.quote) & numbers(texts[-1])):
        rule, verdict = NUMBERS, "new_number"
    else:
        rule, verdict = SUPPORTED, "supported"
    return LATEST if len(reads) > 1 else rule, verdict


def against(evidence: str, quote: str, text: str = NO_NUMBER) -> Row:
    return Row(text, quote, log=(("maker", True, evidence),))


PLAIN = [
    *(Row(), Row(NO_NUMBER), Row("About 90 were sold.", "sold 90", "shop")),
    *(Row(source="regulator"), Row(log=()), Row("Try later.", "try later", log=(FAILURE, SHOP))),
    *(Row(log=(MAKER, UPDATE)), Row(log=(UPDATE, MAKER)), Row(log=(MAKER, FAILURE))),
    *(Row(NO_NUMBER, quote) for quote in ("may explode", "", " ", "We sold")),
    *(Row(f"Return {amount} kettles.") for amount in ("900", "25", "2031", "250 or 9", "9 or 250")),
    *(Row("Return 50 kettles.", "50 kettles"), Row("Return 25 kettles.", "recalling 25")),
]
AMOUNTS = ["25", "2.5", "2,5", "5-2", "-25", "025", "25.0", "K25x", "2_5", "2 5 2", "0", "two"]


def unusual_rows() -> Iterator[Row]:
    others = [("maker", other) for other in ("maker/", "www.maker", "m.ker", "")]
    for pair in (*twin_pairs("maker"), *others):
        for own, twin in (pair, pair[::-1]):
            yield Row(source=own, log=((twin, True, MAKER[2]),))
            yield Row(source=own, log=((own, True, MAKER[2]), (twin, True, UPDATE[2])))
    marks = [("it's", "it\u2019s"), ("a-b", "a\u2013b"), ("a&b", "a&amp;b"), ("a b", "a, b")]
    marks += [("hot", quote) for quote in ('"hot"', "hot.", "hot...", "h.t", "h ... t", "h*")]
    for one, other in (*twin_pairs("Hot lids"), *marks):
        yield from (against(one, other), against(other, one))
    words = "The lid may open as the water boils. Stop using it. We will send you a new one."
    for at in range(0, len(words), 13):
        yield against(words, f"{words[:at]}x{words[at + 1 :]}")
    for old, new in (("may", "can"), ("may", "may not"), (" Stop using it.", ""), (". S", ", s")):
        yield against(words, words.replace(old, new))
    for text in (*awkward_texts("Hot"), "(a+b", "?", "Error: not found"):
        yield from (against(text, text), against(text, text[-3:]))
    yield from (against(f"a{space}b", space) for space in ("  ", "\t", "\n", "\u00a0", "\u3000"))
    yield from (Row(quote="", source="regulator"), Row("Return 999.", "999"), Row("9", " "))
    yield from (Row(""), Row(quote="are recalling"), Row("In 2031: 250, yes 250!", MAKER[2]))
    yield Row("Return 400.", "400", log=(UPDATE, ("maker", True, "Now 4000.")))
    yield Row("See shop7.", "sold", "shop7", (("shop7", True, "sold"),))
    for said, quoted in product(AMOUNTS, AMOUNTS):
        yield against(f"Size {quoted}.", quoted, f"Size {said}")
    for start, end in combinations(range(7), 2):
        # A quote can cut a number in two, and the piece may or may not stand elsewhere.
        quote = "250 25"[start:end]
        yield from (against("250 25", quote, quote), against("250 25", quote, "250"))
    for long in ("1000", "9" * 20, "9" * 5_000):
        yield from (against(long, long, said) for said in (long, f"{long[:-1]}8", "1,000"))
    many = " ".join(map(str, range(1100)))
    yield from (against(many, many, text) for text in (many, f"{many}\n1100"))


# For code that keeps something between calls.
LATER = [Row(), Row("Return 9."), Row(quote="400"), Row(source="shop"), Row(log=())]
LATER += [Row(log=(UPDATE, SHOP)), Row(log=(MAKER, SHOP, UPDATE))]
RUNS = [[row] for row in unusual_rows()] + [[*pair] for pair in product(LATER, LATER)]
UNUSUAL = {f"draft {number} is judged": run for number, run in enumerate(RUNS, start=1)}
CLAIMS = {f"claim {number} of the draft is judged": [row] for number, row in enumerate(PLAIN, 1)}
READS = {"page": MAKER, "update": UPDATE, "failure": FAILURE, "blank page": BLANK, "shop": SHOP}
ORDERS = Sequences([*READS], count=120)


def choose_rows(world: World) -> list[Row]:
    if names := world.vary("the order of reads", [], ORDERS):
        return [Row(log=tuple(READS[name] for name in names))]
    if count := world.vary("the number of other reads", 0, Sizes(1100)):
        logs = ((MAKER, *[SHOP] * count), (*[UPDATE] * count, MAKER), (MAKER, *[FAILURE] * count))
        return [Row(log=log) for log in logs]
    return world.vary("draft", [], UNUSUAL) or world.case("claim", CLAIMS)


def entries(row: Row) -> list[dict[str, object]]:
    return [{"source": source, "ok": ok, "text": text} for source, ok, text in row.log]


def scenario(world: World, code: Code) -> None:
    judge = code.load().judge
    # A run has one claim and one log, which are altered in place from call to call.
    claim: dict[str, str] = {}
    reads: list[dict[str, object]] = []
    for row in choose_rows(world):
        claim |= {"text": row.text, "source": row.source, "quote": row.quote}
        reads[:] = entries(row)
        world.note("claim", f"is {show(claim)}", Lane.OUTSIDE)
        for read in reads if len(reads) <= 8 else [reads]:
            world.note("log", f"holds {show(read)}", Lane.STORE)
        if not reads:
            world.note("log", "is empty", Lane.STORE)
        rule, verdict = expected(row)
        with world.blame(rule):
            got = judge(claim, reads)
        world.require(UNTOUCHED, reads == entries(row), f"the log is now {show(reads)}")
        world.require(rule, got == verdict, f"your code returned {show(got)}, not {verdict!r}")
