"""Hands the learner's test a right judge, and each wrong one."""

from handrail.explore import Code, Rule, World, judge_test

from .judges import Flaw, judge_with

ACCEPTS = Rule("accepts", "your test must pass a right judge", "Crediting a repair")
CATCHES = Rule("catches", "your test must fail every wrong judge", "Crediting a repair", 3)

RULES = (ACCEPTS, CATCHES)
FAULTS = 1
DEFINES = ("check_judge",)


def scenario(world: World, code: Code) -> None:
    flaws = {f"your test is given a judge that {flaw.value}": flaw for flaw in Flaw}
    flaw = world.choose("judge", {"a right one": None} | flaws)
    check_judge = code.load().check_judge
    if flaw is None:
        world.note("", "your test is given a right judge")
    rule = CATCHES if flaw else ACCEPTS
    judge_test(world, rule, lambda: check_judge(judge_with(flaw)), on_right=flaw is None)
