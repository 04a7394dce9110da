"""Settles claims under faults, then others without, and then all of them again."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from handrail.explore import (
    Code,
    Lane,
    Sizes,
    World,
    awkward_texts,
    patched,
    show,
    similar_names,
    simulated_system,
)

from .railway import HONEST, PAID_ONCE, SETTLED, TOLD_ONCE, TRUE_MESSAGE, Claim, Form, Saved

RULES = (PAID_ONCE, TOLD_ONCE, TRUE_MESSAGE, HONEST, SETTLED)
FAULTS = 2
DEFINES = ("settle",)

FIRST = Form("C12")
ODD_TEXT = " Zoe\u0308 'a:b|c,d;e/f=g' \"\\\n"


class Office:
    """Makes each call in a new process, and judges what it returns."""

    def __init__(self, world: World, code: Code) -> None:
        self.world, self.code = world, code
        self.saved, self.bank = Saved(world), dict[str, str]()
        self.claims: list[Claim] = []
        self.waiting: list[Claim] = []
        self.life = 0

    def state(self) -> object:
        seen = [
            (each.name, each.reference, each.answered, each.told, each.may_not_know, each.result)
            for each in self.claims
        ]
        return dict(self.saved), self.bank, seen, [each.name for each in self.waiting], self.life

    def receive(self, form: Form) -> Claim:
        claim = Claim(self.world, form, self.bank)
        self.claims.append(claim)
        text = f"{show(form.who)} claims {form.cents} cents, as {claim.name}"
        self.world.note("", text, Lane.OUTSIDE)
        return claim

    def call(self, claim: Claim) -> object:
        self.life += 1
        program = self.code.load()
        return program.settle(*claim.form[:3], self.saved, claim.pay, claim.notify)

    def settle(self, forms: list[Form]) -> None:
        for claim in map(self.receive, forms):
            judge(self.world, claim, self.call(claim))

    def settle_under_faults(self, forms: list[Form], meanwhile: list[Form]) -> None:
        """A claim whose call does not return goes to the back of the queue."""
        world = self.world
        self.waiting = [self.receive(form) for form in forms]
        while self.waiting:
            claim = self.waiting.pop(0)
            if len(forms) > 1:
                world.note("", f"settle is called for {claim.name}", Lane.OUTSIDE)
            with world.process() as process, suppress(TimeoutError):
                judge(world, claim, self.call(claim))
            if not claim.result:
                claim.may_not_know |= process.crashed and claim.answered
                self.waiting.append(claim)
                self.settle(meanwhile)
                meanwhile = []
                world.note("", "a new process starts")

    def ask_again(self, claims: list[Claim]) -> None:
        for claim in claims:
            self.world.note("", f"settle is called again for {claim.name}", Lane.OUTSIDE)
            again = self.call(claim)
            told = f"it returned {show(again)}, and before that {show(claim.result)}"
            self.world.require(SETTLED, as_tuple(again) == claim.result, told)


def judge(world: World, claim: Claim, answer: object) -> None:
    result, returned = as_tuple(answer), f"settle returned {show(answer)}"
    world.require(PAID_ONCE, claim.reference, f"{returned}, and {claim.name} was never paid")
    named = len(result) == 2 and result[0] == claim.reference
    wanted = f"a pair that starts with {show(claim.reference)}"
    world.require(PAID_ONCE, named, f"{returned}, not {wanted}")
    if result[1] == "unknown":
        told = f"{returned}, with no crash after the bank answered"
        world.require(HONEST, claim.may_not_know, told)
    else:
        went = "went" if claim.told else "never went"
        sent = claim.told and result[1] == "sent"
        world.require(HONEST, sent, f"{returned}, and the message {went}")
    claim.result = result


def as_tuple(answer: object) -> tuple[object, ...]:
    return tuple(answer) if isinstance(answer, tuple | list) else ()


@contextmanager
def moving_time(life: Callable[[], int]) -> Iterator[None]:
    """Give each process its own id and a later day, and let it back off without waiting."""
    with (
        simulated_system(lambda: life() * 100_000.0, life),
        patched(time, "sleep", lambda seconds: None),
    ):
        yield


def numbered(count: int) -> list[Form]:
    return [Form(f"N{number}") for number in range(count)]


def named_after_keys(office: Office) -> list[Form]:
    """Claims whose ids are the keys that the code made for the first claim, or parts of them."""
    names = []
    for key in (*office.saved.ever_written, *office.bank):
        if isinstance(key, str):
            before, name, after = key.partition(FIRST.name)
            names += [key, name + after, before + name]
    return [Form(name) for name in dict.fromkeys(names) if name != FIRST.name]


def similar(_: Office) -> list[Form]:
    forms = [Form(name) for name in (*similar_names(FIRST.name), "C-12", "C/12", "C_12")]
    # These give one key to code that joins the arguments.
    forms += [Form("D1", cents=1500), Form("D11", cents=500)]
    for mark in ("", ":", "/", "-", "|"):
        forms += [Form(f"E{mark}a{mark}b", "c"), Form(f"E{mark}a", f"b{mark}c")]
    return forms


def awkward(_: Office) -> list[Form]:
    texts = awkward_texts("Kim")
    forms = [Form(f"T{at}", text, reference=f"{text}#") for at, text in enumerate(texts)]
    forms += [Form(f"R{word}", reference=word) for word in ("sent", "unknown", "007", "null")]
    return forms + [Form(f"M{cents}", cents=cents) for cents in (0, 1, 29, 2**53 + 1)]


LATER = {
    "later claims have similar ids": similar,
    "later claims have unusual names, amounts and references": awkward,
    "later claims have ids like the keys that your code makes": named_after_keys,
}


def scenario(world: World, code: Code) -> None:
    office = Office(world, code)
    world.show_state(lambda: dict(office.saved))
    world.merge_crashes(office.state)
    strikes = world.repeat_faults(110)
    odd = Form(ODD_TEXT, ODD_TEXT, reference=f"{ODD_TEXT}# ")
    first = world.vary("the claim", FIRST, {"the claim is full of punctuation": odd}, faults=1)
    rivals = world.vary("the queue", [], {"two claims are in the queue": [Form("C7")]}, faults=2)
    meanwhile = world.vary("the number of claims that get in before a retry", 0, Sizes(12), 1)
    later = world.vary("the later claims", None, LATER)
    # Many more would be too slow for right code that keeps all claims under one key.
    crowd = world.vary("the number of later claims", 0, Sizes(300).stretched(code.numbers, 520))

    with moving_time(lambda: office.life):
        office.settle_under_faults([first, *rivals], numbered(meanwhile))
        if not (rivals or meanwhile or strikes > 1):
            usual = [Form("C1"), Form("C123", "Bo", 700), *numbered(crowd)]
            office.settle(later(office) if later else usual)
        # A repeat must also leave the claim ready for the next repeat.
        office.ask_again([*office.claims, office.claims[0]])
