"""What a crash test found, as text and as a page."""

import os
import textwrap
from dataclasses import dataclass
from pathlib import Path

from handrail.explore import Lane, Outcome, Report, Step
from handrail.explore.report import counted
from handrail.explore.schedule import short_schedule
from handrail.explore.story import WIDTH, format_steps
from handrail.files import write_atomically
from handrail.testing.crash.rules import Advice

MOST_STEPS_SHOWN = 30
MOST_STEPS_WITH_SAVES = 12

_WEB = Path(__file__).parents[2] / "web"


@dataclass(frozen=True)
class CrashReport(Report):
    """The explorer's Report, and what a crash test adds to it.

    `at_fault` is "graph" or "caller" if a rule broke. `tried` lists the kinds of fault. `rerun` is
    the command that runs the story's schedule alone, if the test ran under pytest.
    """

    at_fault: str = ""
    advice: Advice | None = None
    unreached: tuple[str, ...] = ()
    tried: tuple[str, ...] = ()
    caller: str = ""
    durability: str = ""
    notes: tuple[str, ...] = ()
    only_schedule: str = ""
    rerun: str = ""

    @property
    def headline(self) -> str:
        if self.outcome is Outcome.NOT_DETERMINISTIC:
            return "the graph is not repeatable: it differs from run to run, so nothing was judged"
        if self.outcome is Outcome.HUNG:
            return "the graph hangs"
        if self.outcome is Outcome.NOT_REACHED:
            return f"the effect {', '.join(self.unreached)} was never reached, so it was not tested"
        if self.story is not None:
            return self.story.rule.text
        if self.only_schedule:
            return f"schedule {short_schedule(self.only_schedule)} passed; no other was tried"
        if self.passed and not self.offered_faults and self.faults:
            return f"no fault could occur, so only runs without one passed ({self.schedules} tried)"
        return super().__str__()

    @property
    def paragraphs(self) -> list[str]:
        """What follows the headline and the story."""
        tried = ", ".join(self.tried) or "no faults"
        lines = [f'Tried: {tried}; with {self._the_caller} and durability="{self.durability}".']
        if self.story is not None and self.outcome is Outcome.FAILED and not self.only_schedule:
            lines[0] = f"Shortest of {counted(self.schedules, 'schedule')}. {lines[0]}"
        return [*lines, *self.notes, *self._next_step()]

    @property
    def _the_caller(self) -> str:
        return f"the {self.caller} caller" if self.caller.isalpha() else f"{self.caller} caller"

    def _next_step(self) -> list[str]:
        if self.outcome is Outcome.NOT_DETERMINISTIC:
            return [
                f"With the same input and answers, {self.difference}.",
                "Look for randomness, a model whose reply depends on more than its messages, or "
                "data that one run leaves to the next. Pass reset= to clear such data, or "
                "may_differ= to name a field that may change.",
            ]
        if self.outcome is Outcome.HUNG:
            return ["Give that wait a timeout or a stand-in. If it is only slow, raise hang_after."]
        if self.outcome is Outcome.NOT_REACHED:
            return [
                "Give an input and answers that lead to it. If an approval should have, check that "
                "approve= is what the graph expects, and that the state has a key for the answer. "
                "If the graph does call it, name it where it is looked up, as with mock.patch."
            ]
        if self.outcome is Outcome.OUT_OF_TIME:
            return ["Allow more seconds, or ask for fewer faults."]
        if not self.at_fault:
            return []
        blame = f"The {self.at_fault} is at fault."
        if self.advice is None:
            return [blame]
        cure, module, heading = self.advice
        return [f"{blame} {cure}", f'Lesson {module}, "{heading}".']

    def __str__(self) -> str:
        parts = [self.headline]
        if self.story is not None:
            parts.append(format_steps(_worth_printing(self.story.steps), MOST_STEPS_SHOWN))
        lines = [textwrap.fill(each, WIDTH, break_on_hyphens=False) for each in self.paragraphs]
        if self.story is not None:
            again = self.rerun or f'crash_test(..., schedule="{self.story.short_schedule}")'
            lines.insert(0, f"Rerun this schedule: {again}")
        return "\n\n".join([*parts, "\n".join(lines)])

    def save(self, path: str | os.PathLike[str]) -> Path:
        """Write the report as one HTML file, with the timeline that Handrail's pages draw."""
        # Only this needs Jinja, which an environment for running graphs may not have.
        from jinja2 import Environment, FileSystemLoader, StrictUndefined

        # A grader's sandbox has this module, but not `reporting`.
        from handrail.reporting import build_timeline

        loader = FileSystemLoader([Path(__file__).parent, _WEB / "templates", _WEB / "static"])
        pages = Environment(loader=loader, autoescape=True, undefined=StrictUndefined)
        pages.filters |= {"counted": counted, "code_lines": lambda text, _: text.split("\n")}
        steps = self.story.steps if self.story else ()
        filename = next((s.where.rpartition(":")[0] for s in reversed(steps) if s.where), "")
        source = Path(filename)
        page = pages.get_template("report.html").render(
            report=self,
            drawn=build_timeline(steps, filename),
            filename=filename,
            source=source.read_text("utf-8", errors="replace") if source.is_file() else "",
            styles="".join(
                (_WEB / "static" / f"{name}.css").read_text("utf-8")
                for name in ("base", "reading", "story")
            ),
        )
        write_atomically(Path(path), page.encode(errors="backslashreplace"))
        return Path(path)


def _worth_printing(steps: tuple[Step, ...]) -> list[Step]:
    """A save is printed if a fault follows it, or if the node is the user's and the story short."""
    is_short = len(steps) <= MOST_STEPS_WITH_SAVES
    return [
        step
        for step, following in zip(steps, (*steps[1:], steps[-1]), strict=True)
        if (step.actor, step.lane) != ("saver", Lane.STORE)
        or following.fault
        or (is_short and step.where)
    ]
