"""Settles one claim under faults, then others without, and then all of them again."""

import reprlib
from contextlib import suppress
from itertools import count
from unittest.mock import patch

from handrail.explore import Code, Lane, World

from .railway import HONEST, PAID_ONCE, SETTLED, TOLD_ONCE, TRUE_MESSAGE, Claim, Saved

RULES = (PAID_ONCE, TOLD_ONCE, TRUE_MESSAGE, HONEST, SETTLED)
FAULTS = 2
DEFINES = ("settle",)


def scenario(world: World, code: Code) -> None:
    saved, bank = Saved(world), dict[str, str]()
    world.show_state(lambda: dict(saved))

    lives = count(1)
    results: dict[Claim, tuple[object, ...]] = {}

    def settle(claim: Claim) -> object:
        # A real restart brings a later time, another process id and a new salt for hash().
        life = next(lives)
        with patch("time.time", lambda: life * 100_000.0), patch("os.getpid", lambda: life):
            program = code.load()
            vars(program).setdefault("hash", lambda value: hash((life, value)))
            return program.settle(
                claim.name, claim.who, claim.cents, saved, claim.pay, claim.notify
            )

    def settle_another(name: str, who: str, cents: int) -> None:
        claim = Claim(world, name, who, cents, bank)
        world.note("", f"{who} claims {cents} cents, as {name}", Lane.OUTSIDE)
        results[claim] = judge(world, claim, settle(claim), may_not_know=False)

    first = Claim(world, "C12", "Kim", 1500, bank)
    world.note("", "Kim claims 1500 cents, as C12", Lane.OUTSIDE)
    may_not_know = False
    while True:
        with world.process() as process, suppress(TimeoutError):
            answer = settle(first)
            world.ensure_alive()
            break
        may_not_know |= process.crashed and first.answered
        if not results and world.choose("queue", {"": False, "another claim gets in first": True}):
            settle_another("C7", "Ada", 900)
        world.note("", "a new process starts")
    results[first] = judge(world, first, answer, may_not_know)

    settle_another("C1", "Kim", 1500)
    settle_another("C123", "Bo", 700)

    for claim, result in results.items():
        world.note("", f"settle is called again for {claim.name}", Lane.OUTSIDE)
        again = settle(claim)
        told = f"it returned {reprlib.repr(again)}, and before that {result}"
        world.require(SETTLED, as_tuple(again) == result, told)


def judge(world: World, claim: Claim, answer: object, may_not_know: bool) -> tuple[object, ...]:
    result, returned = as_tuple(answer), f"settle returned {reprlib.repr(answer)}"
    world.require(PAID_ONCE, claim.reference, f"{returned}, and {claim.name} was never paid")
    named = len(result) == 2 and result[0] == claim.reference
    world.require(PAID_ONCE, named, f"{returned}, not a pair that starts with {claim.reference!r}")
    if result[1] == "unknown":
        world.require(HONEST, may_not_know, f"{returned}, with no crash after the bank answered")
    else:
        went = "went" if claim.told else "never went"
        sent = claim.told and result[1] == "sent"
        world.require(HONEST, sent, f"{returned}, and the message {went}")
    claim.settled = True
    return result


def as_tuple(answer: object) -> tuple[object, ...]:
    return tuple(answer) if isinstance(answer, tuple | list) else ()
