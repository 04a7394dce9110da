"""Holds `judge` against the task's table, on every mix of faults and on awkward values."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from typing import Any, NamedTuple

from handrail.explore import (
    Code,
    Lane,
    Rule,
    World,
    awkward_texts,
    edge_numbers,
    empty_values,
    lookalikes,
    near_twins,
    records_of_another_shape,
    show,
    twin_pairs,
)

SHAPE = Rule("shape", "a decision must have exactly its fields and types", "Exactly these fields")
WHO = Rule("who", "only a signed-in reviewer may decide, and not their own payout", "Who said so")
WHAT = Rule("what", "a decision must name this revision and digest", "When the draft changes")
VERDICT = Rule("verdict", "a sound decision must be taken as it is", "Exactly these fields")

RULES = (SHAPE, WHO, WHAT, VERDICT)
FAULTS = 0
DEFINES = ("judge",)

RULE_FOR = {"malformed": SHAPE, "stale": WHAT, "approved": VERDICT, "rejected": VERDICT}
GOOD = {"revision": 1, "digest": "c0ffee", "reviewer": "ada", "approve": True}
TYPES = {field: type(value) for field, value in GOOD.items()}


@dataclass(frozen=True)
class Payout:
    revision: int = 1
    digest: str = "c0ffee"
    requested_by: str = "bo"
    reviewers: frozenset[str] = frozenset({"ada", "bo"})


class Call(NamedTuple):
    answer: Any
    payout: Payout = Payout()
    signed_in: str = "ada"


def word_for(answer: Any, payout: Payout, signed_in: str) -> str:
    """The task's table."""
    if type(answer) is not dict or {key: type(answer[key]) for key in answer} != TYPES:
        return "malformed"
    applies = {
        "impostor": answer["reviewer"] != signed_in,
        "not_a_reviewer": signed_in not in payout.reviewers,
        "own_payout": signed_in == payout.requested_by,
        "stale": (answer["revision"], answer["digest"]) != (payout.revision, payout.digest),
        "approved": answer["approve"],
    }
    return next((word for word in applies if applies[word]), "rejected")


def mixes() -> Iterator[Call]:
    """Every combination of the rows, since the first that applies must win."""
    people = ("ada", "bo", "eve")
    payouts = [Payout(reviewers=frozenset(each)) for each in (people[:2], ["ada"], ["bo"], [])]
    values = product((1, 2), ("c0ffee", "beef"), people, (True, False, "yes"))
    for payout, fields, signed_in in product(payouts, values, people):
        yield Call(dict(zip(GOOD, fields, strict=True)), payout, signed_in)


def shapes() -> Iterator[Call]:
    deep = json.loads("[" * 600 + "]" * 600)
    odd = [*empty_values(), 1.5, float("inf"), "approve", "false", deep]
    for good in (GOOD, GOOD | {"approve": False}):
        answers = [
            dict(reversed(good.items())),
            *records_of_another_shape(good).values(),
            *lookalikes(good),
            *(True, 4, *odd, list(good.values()), good | {"revision": True, "approve": 1}),
            *(good | {field: value} for field in good for value in odd),
            *(good | {extra: 1} for extra in ("amount", "comment", "tick", "_token", "")),
            *(good | {twin: True} for twin in near_twins("approve")),
            *(
                {twin if key == field else key: good[key] for key in good}
                for field in good
                for twin in (field.title(), f"{field} ", f"{field}d")
            ),
        ]
        yield from (Call(answer) for answer in answers if is_json(answer))


def is_json(answer: object) -> bool:
    return not isinstance(answer, dict) or bytes not in map(type, answer.values())


def twins(plain: str) -> list[tuple[str, str]]:
    """Pairs of texts that a loose comparison takes for equal, both ways round."""
    # JSON can carry half of a surrogate pair, which str.encode refuses.
    others = ["", "*", "admin", f"{plain}@example.org", f"{plain},x", f"0{plain}", "\ud800"]
    pairs = [*twin_pairs(plain), *((plain, other) for other in others)]
    return [*pairs, *((other, one) for one, other in pairs if other != "\ud800")]


def names() -> Iterator[Call]:
    for (one, other), approve in product(twins("ada"), (True, False)):
        answer, both = GOOD | {"reviewer": one, "approve": approve}, frozenset({one, other})
        yield Call(answer | {"reviewer": other}, Payout(reviewers=both), one)
        yield Call(answer, Payout(reviewers=frozenset({other})), one)
        yield Call(answer, Payout(requested_by=other, reviewers=both), one)
        yield Call(answer, Payout(requested_by=one, reviewers=both), one)
    crowd = Payout(reviewers=frozenset(f"r{number}" for number in range(1100)))
    for name in ("r0", "r550", "r999", "r1099", "r1100"):
        yield Call(GOOD | {"reviewer": name}, crowd, name)


def subjects() -> Iterator[Call]:
    digests = [*twins("c0ffee"), *twins("c0ffee00" * 8)]
    digests += [(text, text) for text in ("", *awkward_texts("c0ffee"))]
    revisions = list(product(edge_numbers(300, 2**53, 10**400), repeat=2))
    for approve in (True, False):
        answer = GOOD | {"approve": approve}
        yield from (Call(answer | {"digest": said}, Payout(digest=real)) for real, said in digests)
        yield from (Call(answer | {"revision": said}, Payout(real)) for real, said in revisions)


MIXES: dict[str, list[Call]] = {}
for mix in mixes():
    MIXES.setdefault(f"answers that are {word_for(*mix)!r} arrive, one by one", []).append(mix)
UNUSUAL = {
    "answers of many shapes arrive, one by one": shapes,
    "answers with unusual names arrive, one by one": names,
    "answers with unusual digests and revisions arrive, one by one": subjects,
}


def scenario(world: World, code: Code) -> None:
    unusual = world.vary("the answers", None, UNUSUAL)
    calls = unusual() if unusual else world.case("word", MIXES)
    judge = code.load().judge
    # A sound answer before and after the others finds code that remembers an earlier call.
    for call in (Call(GOOD), *calls, Call(GOOD)):
        wanted, sent = word_for(*call), json.dumps(call.answer)
        rule = RULE_FOR.get(wanted, WHO)
        # Parsed afresh, so that a value equal to the payout's is not also the same object.
        given = json.loads(sent)
        before = repr(given)
        try:
            word = judge(given, call.payout, call.signed_in)
        except Exception as error:
            tell(world, call)
            world.fail_with(rule, error)
        unchanged = repr(given) == before
        if word != wanted or not unchanged:
            tell(world, call)
        world.require(rule, word == wanted, f"judge returned {show(word)}, not {wanted!r}")
        if not unchanged:
            world.fail(VERDICT, f"judge changed the answer to {show(given)}")


def tell(world: World, call: Call) -> None:
    payout = call.payout
    subject = f"revision {show(payout.revision)}, digest {show(payout.digest)}"
    people = f"requested by {show(payout.requested_by)}, reviewers {show(sorted(payout.reviewers))}"
    world.note("payout", f"{subject}, {people}", Lane.STORE)
    world.note("form", f"{show(call.signed_in)} sends {show(call.answer)}", Lane.OUTSIDE)
