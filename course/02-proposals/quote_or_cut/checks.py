"""A table of claims, each with a log of reads and the one right verdict."""

from copy import deepcopy
from dataclasses import dataclass

from handrail.explore import Code, Lane, Rule, World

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
SHOP = ("shop", True, "We sold 90 kettles.")
UPDATE = ("maker", True, "We are recalling 400 kettles.")
FAILURE = ("maker", False, "Error 503: try later.")


@dataclass(frozen=True)
class Row:
    rule: Rule
    verdict: str
    text: str = "Return all 250 kettles."
    quote: str = "250 kettles"
    source: str = "maker"
    log: tuple[Read, ...] = (MAKER, SHOP)

    @property
    def claim(self) -> dict[str, str]:
        return {"text": self.text, "source": self.source, "quote": self.quote}


TABLE = [
    Row(SUPPORTED, "supported"),
    Row(SUPPORTED, "supported", "Kettles are recalled."),
    Row(SUPPORTED, "supported", "Kettles are recalled.", "are recalling"),
    Row(SUPPORTED, "supported", "In 2031: 250, yes 250!", MAKER[2]),
    Row(SUPPORTED, "supported", "Look for K07.", "batch K07,"),
    Row(SUPPORTED, "supported", "A batch is recalled.", "50 kettles of batch"),
    Row(SUPPORTED, "supported", "About 90 were sold.", "sold 90", "shop"),
    Row(SUPPORTED, "supported", "Size 2.5", "(5+2)", log=(("maker", True, "Sizes (5+2)"),)),
    Row(UNREAD, "unread", source="regulator"),
    Row(UNREAD, "unread", log=()),
    Row(UNREAD, "unread", "Try later.", "try later", log=(FAILURE, SHOP)),
    *(Row(UNREAD, "unread", source=source) for source in ("Maker", "make", "makers")),
    Row(UNREAD, "unread", quote="", source="regulator"),
    Row(LATEST, "misquoted", log=(MAKER, UPDATE)),
    Row(LATEST, "supported", "Return 400.", "400 kettles", log=(MAKER, SHOP, UPDATE)),
    Row(LATEST, "supported", log=(UPDATE, UPDATE, MAKER)),
    Row(LATEST, "supported", log=(MAKER, FAILURE)),
    Row(LATEST, "supported", log=(FAILURE, MAKER)),
    Row(LATEST, "misquoted", log=(MAKER, ("maker", True, ""))),
    *(
        Row(QUOTE, "misquoted", "Kettles are recalled.", quote)
        for quote in ("may explode", "", " ", "We sold", "we are", "250  kettles", " We", "2.0")
    ),
    Row(QUOTE, "misquoted", "Return 999 kettles.", "999 kettles"),
    *(
        Row(NUMBERS, "new_number", f"Return {amount} kettles.")
        for amount in ("900", "25", "520", "2031", "250 or 9", "9 or 250", "0250", "all x9")
    ),
    Row(NUMBERS, "new_number", "Return 2,031 kettles.", "sold in 2031"),
    Row(NUMBERS, "new_number", "Return 50 kettles.", "50 kettles"),
    Row(NUMBERS, "new_number", "Return 25 kettles.", "recalling 25"),
    Row(NUMBERS, "new_number", "Look for batch 7.", "batch K07"),
    Row(NUMBERS, "new_number", quote="are recalling"),
    Row(NUMBERS, "new_number", "Return 50.", "50", log=(("shop", True, "Only 50 left."), MAKER)),
]
ROWS = {
    f"claim {number} of the draft is {row.claim}": row for number, row in enumerate(TABLE, start=1)
}


def scenario(world: World, code: Code) -> None:
    row = world.case("claim", ROWS)
    reads = [{"source": source, "ok": ok, "text": text} for source, ok, text in row.log]
    for line in [f"holds {read}" for read in reads] or ["is empty"]:
        world.note("log", line, Lane.STORE)
    judge, given = code.load().judge, deepcopy(reads)
    with world.blame(row.rule):
        got = judge(row.claim, given)
    world.require(UNTOUCHED, given == reads, f"the log is now {given!r:.300}")
    world.require(
        row.rule, got == row.verdict, f"your code returned {got!r:.80}, not {row.verdict!r}"
    )
