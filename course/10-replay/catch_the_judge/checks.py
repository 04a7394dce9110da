"""Hands the learner's test two right judges, and each wrong one."""

from functools import partial

from handrail.explore import Code, Rule, World, judge_test

from .judges import Flaw, by_table, judge_with

ACCEPTS = Rule("accepts", "your test must pass a right judge", "Crediting a repair")
CATCHES = Rule("catches", "your test must fail every wrong judge", "Crediting a repair", 3)

RULES = (ACCEPTS, CATCHES)
FAULTS = 1
DEFINES = ("check_judge",)

FLAWS = {f"your test is given a judge that {flaw.value}": flaw for flaw in Flaw}
RIGHT = {
    "your test is given a right judge": judge_with(None),
    "your test is given another right judge, which builds each verdict's text anew": by_table,
}


def scenario(world: World, code: Code) -> None:
    check_judge = code.load().check_judge
    if world.vary("history", False, {"your test has passed a right judge before": True}, faults=1):
        judge_test(world, ACCEPTS, partial(check_judge, by_table), on_right=True)
    if flaw := world.choose("judge", {"a right one": None} | FLAWS):
        judge_test(world, CATCHES, partial(check_judge, judge_with(flaw)), on_right=False)
        return
    for label, judge in RIGHT.items():
        world.note("", label)
        judge_test(world, ACCEPTS, partial(check_judge, judge), on_right=True)
