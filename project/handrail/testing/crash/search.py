"""Tries whether a graph repeats, searches its schedules, and finds out who is at fault."""

import sys
import time
from collections import Counter
from contextlib import suppress
from dataclasses import replace
from typing import Any

from handrail.explore import ENDS, NO_ERROR, BadSchedule, Outcome, Step, Story, World, explore
from handrail.explore.report import counted
from handrail.explore.schedule import Schedule, format_schedule, parse_schedule
from handrail.explore.world import Halt
from handrail.testing.crash import judging
from handrail.testing.crash.comparing import short
from handrail.testing.crash.leftovers import restorer
from handrail.testing.crash.plan import UNSET, Fault
from handrail.testing.crash.records import RunRecord
from handrail.testing.crash.report import CrashReport
from handrail.testing.crash.rules import GRAVEST, Cause
from handrail.testing.crash.run import Run
from handrail.testing.crash.session import Session
from handrail.testing.crash.tasks import shortened
from handrail.testing.crash.watchdog import Hang

# A graph that tosses a coin passes each of these tries by chance, half of the time.
TRIES_BEFORE_A_STORY = 5
SECONDS_BEFORE_PROGRESS = 1.0

# No file has this name. So an exception that no run has explained is raised, and not reported.
_NO_SOURCE = "<crash_test>"


class NotRepeatable(Exception):
    """Two runs with the same answers and no faults differed in this way."""


class Search:
    def __init__(
        self, session: Session, faults: int, seconds: float | None, shows_progress: bool
    ) -> None:
        self._session = session
        self._plan = session.plan
        self._faults = faults
        self._seconds = seconds
        self._shows_progress = shows_progress
        self._restore = restorer(self._plan.targets.values())
        self._started = time.monotonic()
        self._last_shown = 0.0
        self._tried = 0
        self._faults_passed = -1

    def report(self, schedule: str | None) -> CrashReport:
        """Search every schedule, or run the one that is given."""
        session = self._session
        try:
            with session.opened():
                report = session.watchdog.run(lambda: self._judge(schedule))
        except NotRepeatable as difference:
            report = self._blank(Outcome.NOT_DETERMINISTIC, difference=str(difference))
        except Hang:
            report = self._hung()
        finally:
            if self._last_shown:
                print("\r\x1b[K", end="", file=sys.stderr, flush=True)
        return replace(report, notes=tuple(self._notes()))

    def _judge(self, schedule: str | None) -> CrashReport:
        ends = self._try_out()
        if schedule is not None or not ends:
            self._tried = 1
            report = self._failure(self._blank(Outcome.PASSED), parse_schedule(schedule or "0"))
            if schedule is None and report.passed:
                raise NotRepeatable("one run came to an end, and another did not")
            return replace(report, only_schedule=schedule or "")
        while True:
            try:
                if explored := self._explore():
                    return explored
            except NotRepeatable:
                if self._session.bookmarks is None:
                    raise
                # The graph may only need its earlier nodes to have run in this process.
                self._session.may_use_bookmarks = False
            self._session.forget()

    def _explore(self) -> CrashReport | None:
        """Returns None if a story turned out to rest on a key that is fresh in every run."""
        found = explore(
            self._scenario,
            self._faults,
            seconds=self._seconds and max(self._seconds + self._started - time.monotonic(), 0),
            source=_NO_SOURCE,
            clock=time.monotonic,
            so_far=lambda passed: setattr(self, "_faults_passed", passed.faults),
            rerun_stories=False,
        )
        if found.outcome is Outcome.NOT_DETERMINISTIC:
            raise NotRepeatable(found.difference)
        report = replace(self._blank(found.outcome), **vars(found))
        if found.story is None:
            return self._unless_unreached(report)
        # These all have the same number of faults. The worst harm is told first.
        stories = sorted(found.stories, key=lambda each: each.rule not in GRAVEST)
        schedules = [parse_schedule(story.schedule) for story in stories]
        if self._learns_from(schedules[0]):
            return None
        reports = []
        for schedule in schedules:
            with suppress(BadSchedule):
                reports.append(self._failure(report, schedule))
        if len(reports) < len(schedules) or any(each.passed for each in reports):
            raise NotRepeatable("one run broke a rule, and the next did not")
        return replace(reports[0], stories=tuple(each.stories[0] for each in reports))

    def _scenario(self, world: World) -> None:
        self._tried += 1
        self._show_progress()
        self._session.play(Run(self._session, world))

    def _try_out(self) -> bool:
        """Run the graph without faults until it repeats. Returns whether such a run ends."""
        session = self._session
        first = session.fresh_reference(())
        if first is None and self._only_works_awaited():
            first = session.fresh_reference(())
        if first is None:
            self._restore()
            session.reset = session.reset or self._restore
            return False
        try:
            self._compare_again(first, ())
        except NotRepeatable:
            if session.reset is not None:
                raise
            session.reset = self._restore
            session.forget()
            again = session.fresh_reference(())
            # Later runs can agree with each other because the first left "already sent" behind.
            if again is None or _effects_of(again) != _effects_of(first):
                raise
            self._compare_again(again, ())
        session.forget()
        session.remember(session.fresh_reference(()) or first)
        return True

    def _only_works_awaited(self) -> bool:
        """Async code that cannot be seen from outside, such as middleware, raises when invoked."""
        session = self._session
        failed = session.run
        if failed is None or failed.breach is None or failed.breach.rule != NO_ERROR:
            return False
        self._restore()
        session.awaits, session.run = True, None
        if session.fresh_reference(()) is None:
            breach = session.run.breach if session.run else None
            if breach is None or breach.what == failed.breach.what or not breach.where:
                session.awaits = None
        self._restore()
        return bool(session.awaits)

    def _compare_again(self, first: RunRecord | None, like: Any) -> bool:
        """Raise NotRepeatable unless one more run is like the first. True if that taught a mask."""
        comparer, second = self._session.comparer, self._session.fresh_reference(like)
        if first is None or second is None:
            if first is not second:
                raise NotRepeatable("one run came to an end, and another did not")
            return False
        learnt = comparer.learn(first, second)
        for breach in judging.compare(comparer, second, first, other="in the run before"):
            raise NotRepeatable(breach.what)
        asked = [[comparer.steady(q.value) for q in each.questions] for each in (first, second)]
        if asked[0] != asked[1]:
            raise NotRepeatable(f"one run asked {short(asked[0])}, and the next {short(asked[1])}")
        return learnt

    def _learns_from(self, schedule: Schedule) -> bool:
        """Make sure that the graph repeats with this story's answers, before it is blamed."""
        like = self._play(schedule).reviewer.questions
        first = self._session.reference(like)
        return any(self._compare_again(first, like) for _ in range(TRIES_BEFORE_A_STORY))

    def _play(self, schedule: Schedule, caller: str | None = None) -> Run:
        self._session.tells = True
        run = Run(self._session, World(schedule, with_state=caller is None), caller=caller)
        with suppress(Halt):
            self._session.play(run)
        self._session.tells = False
        return run

    def _failure(self, report: CrashReport, schedule: Schedule) -> CrashReport:
        """The report with the story of this schedule, or as passed if it breaks no rule."""
        run = self._play(schedule)
        story = run.world.story
        if run.world.misfit or (story is None and any(schedule[len(run.world.choices) :])):
            raise BadSchedule(
                f"schedule {format_schedule(schedule)} does not fit this graph. Run the test "
                "without it."
            )
        if story is None:
            return replace(report, outcome=Outcome.PASSED, stories=())
        at_fault, cause = self._blame(run, story)
        advice = None if cause is None else cause.value
        rule = replace(story.rule, see=advice.heading) if advice else story.rule
        told = Story(rule, _steps_of(run), story.schedule)
        outcome = Outcome.FAILED
        return replace(report, outcome=outcome, stories=(told,), at_fault=at_fault, advice=advice)

    def _blame(self, run: Run, story: Story) -> tuple[str, Cause | None]:
        """The caller is at fault if the careful one gets through the same faults."""
        cause = Cause.NO_END if run.breach is None else run.breach.cause
        if self._plan.caller != "careful" and self._careful_caller_passes(run.world):
            if cause is Cause.ANSWER_LOST:
                return "caller", cause
            parallel = not run.had_faults and bool(run.reviewer.questions)
            return (
                "caller",
                Cause.BARE_RESUME if run.repeated_answer or parallel else Cause.BLIND_CALL,
            )
        durability = self._plan.options["durability"]
        unsaved = run.writes.lagged or (durability == "exit" and run.had_faults)
        if unsaved and cause is not Cause.NO_KEY and self._passes_with_sync_saves():
            if durability == "sync":
                return "graph", Cause.TASK_UNSAVED
            return "caller", Cause.DURABILITY
        if run.upgraded and cause not in (None, Cause.NO_KEY, Cause.CHANGING_KEY):
            return "graph", Cause.UPGRADE
        if cause is Cause.NO_KEY and run.receiver.timeouts:
            return "graph", Cause.RETRIED
        if cause in (Cause.NOT_SAVED, Cause.STORE_OUT_OF_STEP) and run.reordered:
            return "graph", Cause.RACE
        return "graph", cause

    def _careful_caller_passes(self, world: World) -> bool:
        # Another caller meets other choices, so each option is found again by its choice's name.
        wanted = [each for each in zip(_named(world), world.schedule, strict=False) if each[1]]
        schedule: Schedule = ()
        careful = self._play(schedule, "careful").world
        for name, option in wanted:
            names = _named(careful)
            if name in names[len(schedule) :]:
                schedule += (0,) * (names.index(name) - len(schedule)) + (option,)
                careful = self._play(schedule, "careful").world
        return careful.story is None

    def _passes_with_sync_saves(self) -> bool:
        session, plan = self._session, self._plan
        options = plan.options | {"durability": "sync"}
        session.plan = replace(plan, options=options, inject=frozenset([Fault.CRASH]), upgrade=None)
        tried = self._tried
        session.forget()
        try:
            return explore(self._scenario, 1, source=_NO_SOURCE).passed
        finally:
            session.plan, self._tried = plan, tried

    def _unless_unreached(self, report: CrashReport) -> CrashReport:
        if not report.passed:
            return report
        session = self._session
        if unreached := [name for name in self._plan.targets if name not in session.reached]:
            return replace(report, outcome=Outcome.NOT_REACHED, unreached=tuple(unreached))
        return report

    def _hung(self) -> CrashReport:
        run, watchdog = self._session.run, self._session.watchdog
        assert run is not None and watchdog.seconds is not None
        who = run.last_task.name or "the graph"
        what = f"{who} hangs: nothing has happened for {watchdog.seconds:g} s"
        last = Step("", what, where=shortened(watchdog.where or run.last_task.where))
        story = Story(ENDS, (*_steps_of(run), last), format_schedule(run.world.schedule))
        return self._blank(Outcome.HUNG, stories=(story,))

    def _blank(self, outcome: Outcome, **fields: Any) -> CrashReport:
        plan = self._plan
        kinds = plan.inject if self._faults else ()
        tried = [fault.replace("_", " ") for fault in Fault if fault in kinds]
        tried += ["upgrade"] if plan.upgrade else []
        caller = plan.caller if isinstance(plan.caller, str) else "your own"
        return CrashReport(
            outcome,
            self._tried,
            self._faults,
            tried=tuple(tried),
            caller=caller,
            durability=plan.options["durability"],
            **fields,
        )

    def _notes(self) -> list[str]:
        session, plan, notes = self._session, self._plan, []
        if not plan.targets:
            notes.append("No effect was declared, so only the state and the Store were compared.")
        if plan.approve is not UNSET and plan.reject is UNSET:
            notes.append("No rejection was tried, because there is no reject=.")
        if session.ran_out_of_rejections:
            notes.append(f"No run had more than {counted(plan.rejections, 'rejection')}.")
        if session.network_attempt:
            notes.append(
                f"The graph tried the network ({shortened(session.network_attempt)}), which was "
                "blocked. Give it a scripted model, or give that effect a stand_in."
            )
        for name in sorted(session.ask_inside):
            notes.append(
                f"{name} asks its own question, so a call counts once it returns approved. For a "
                "sharper test, declare the function that it calls after the question."
            )
        for name, target in plan.targets.items():
            if target.effect.key is not None and name in session.reached - session.keyed:
                notes.append(f"No call of {name} had a value for its key. Check Effect(key=...).")
        return notes

    def _show_progress(self) -> None:
        now = time.monotonic()
        due = now - self._started > SECONDS_BEFORE_PROGRESS and now - self._last_shown > 0.2
        if self._shows_progress and due:
            self._last_shown = now
            level = counted(self._faults_passed + 1, "fault")
            text = f"{self._tried} schedules in {now - self._started:.0f} s, now with {level}"
            print(f"\r\x1b[Kcrash_test: {text}", end="", file=sys.stderr, flush=True)


def _effects_of(record: RunRecord) -> Counter[str]:
    return Counter(call.effect for call in record.calls)


def _named(world: World) -> list[tuple[str, int]]:
    """Each choice's name, and how many choices before it had that name."""
    seen: Counter[str] = Counter()
    names = []
    for choice in world.choices:
        names.append((choice.name, seen[choice.name]))
        seen[choice.name] += 1
    return names


def _steps_of(run: Run) -> tuple[Step, ...]:
    steps = (
        replace(step, where=shortened(step.where or run.wheres.get(index, "")))
        for index, step in enumerate(run.world.steps)
    )
    return tuple(step for step in steps if step.text.strip())
