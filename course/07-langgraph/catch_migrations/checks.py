"""Hands the learner's test each right migration, and each wrong one."""

from handrail.explore import Code, Rule, World, judge_test

from .migrations import Flaw, migration

ACCEPTS = Rule("accepts", "your test must pass every right migration", "What this does not prove")
CATCHES = Rule("catches", "your test must fail every wrong migration", "The obvious migration", 3)

RULES = (ACCEPTS, CATCHES)
FAULTS = 1
DEFINES = ("check_migration",)


def scenario(world: World, code: Code) -> None:
    flaws = {f"your test is given a migration that {flaw.value}": flaw for flaw in Flaw}
    flaw = world.choose("migration", {"a right one": None} | flaws)
    check_migration = code.load().check_migration
    if flaw is None:
        for goto, style in (
            (False, "conditional edges"),
            (True, "a router at START and Command(goto=...)"),
        ):
            world.note("", f"your test is given a right migration, written with {style}")
            with world.blame(ACCEPTS):
                check_migration(migration(None, goto))
        return
    judge_test(world, CATCHES, lambda: check_migration(migration(flaw)), on_right=False)
