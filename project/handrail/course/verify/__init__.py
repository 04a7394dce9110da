"""The course checks itself. Each part yields its problems, each with what to do about it."""

import os
import queue
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial

from handrail.course.catalogue import Exercise, Module
from handrail.course.errors import CourseError
from handrail.course.verify.exercises import exercise_problems
from handrail.course.verify.lessons import lesson_problems
from handrail.course.verify.sheets import sheet_problems
from handrail.runner.interpreter import Blocked
from handrail.runner.runner import Runner

Inspection = Callable[[Runner], Iterable[str]]


@dataclass(frozen=True)
class Finding:
    """What was found about one lesson or exercise. `blocked` says why it could not be run."""

    subject: str
    problems: tuple[str, ...] = ()
    blocked: str = ""


def verify(
    modules: Sequence[Module], exercises: Sequence[Exercise], redraw: bool = False
) -> Iterator[Finding]:
    """Inspect lessons, sheets and exercises on all cores, and report in the order given."""
    inspections: dict[str, Inspection] = {}
    for module in modules:
        inspections[f"lesson {module.number}"] = partial(lesson_problems, module, redraw=redraw)
        inspections[f"practice sheet {module.number}"] = partial(sheet_problems, module)
    for exercise in exercises:
        inspections[exercise.name] = partial(exercise_problems, exercise)
    runners = [Runner() for _ in range(os.cpu_count() or 1)]
    idle: queue.SimpleQueue[Runner] = queue.SimpleQueue()
    for runner in runners:
        idle.put(runner)
    pool = ThreadPoolExecutor(len(runners))
    try:
        yield from pool.map(partial(_inspect, idle), inspections, inspections.values())
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
        for runner in runners:
            runner.close()


def _inspect(idle: queue.SimpleQueue[Runner], subject: str, inspection: Inspection) -> Finding:
    runner = idle.get()
    problems: list[str] = []
    try:
        problems.extend(inspection(runner))
    except CourseError as error:
        problems.append(str(error))
    except FileNotFoundError as error:
        problems.append(f"{error.filename} is missing. Write it.")
    except Blocked as blocked:
        return Finding(subject, tuple(problems), str(blocked))
    finally:
        idle.put(runner)
    return Finding(subject, tuple(problems))
