"""Hands the learner's test each right migration, and each wrong one."""

from handrail.explore import Code, Rule, World, judge_test

from .migrations import Flaw, Style, migration

ACCEPTS = Rule("accepts", "your test must pass every right migration", "What this does not prove")
CATCHES = Rule("catches", "your test must fail every wrong migration", "The obvious migration", 3)

RULES = (ACCEPTS, CATCHES)
FAULTS = 1
DEFINES = ("check_migration",)

# Where one flaw of the task comes in two forms, they are written in two styles.
WITH_GOTO = (Flaw.GOES_DEAF, Flaw.FINALIZES_REJECTION, Flaw.NO_RECOVERY, Flaw.RESENDS)


def scenario(world: World, code: Code) -> None:
    flaws = {f"your test is given a migration that {flaw.value}": flaw for flaw in Flaw}
    flaw = world.choose("migration", {"a right one": None} | flaws)
    check_migration = code.load().check_migration

    def give(flaw: Flaw | None, style: Style) -> None:
        rule, build_graph = CATCHES if flaw else ACCEPTS, migration(flaw, style)
        if flaw is None:
            world.note("", f"your test is given a right migration, written with {style.value}")
        judge_test(world, rule, lambda: check_migration(build_graph), on_right=flaw is None)

    if flaw is not None:
        give(flaw, Style.GOTO if flaw in WITH_GOTO else Style.EDGES)
    elif world.vary("calls", False, {"your test is called three times in one process": True}):
        give(None, Style.GOTO)
        give(None, Style.LOADER)
        world.note("", f"your test is given a migration that {Flaw.GIVES_UP.value}")
        give(Flaw.GIVES_UP, Style.LOADER)
    else:
        give(None, Style.EDGES)
