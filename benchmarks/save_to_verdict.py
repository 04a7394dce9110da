"""From a save to its verdict in `handrail watch`, against one cold import of LangGraph."""

import subprocess
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from measuring import (
    ENVIRONMENT,
    HANDRAIL,
    Bound,
    Figure,
    Settings,
    WrongResult,
    duration,
    expect,
    note,
    own_copy,
    timed,
    write,
)

from handrail.course.catalogue import Exercise, Needs, load_course
from handrail.runner.interpreter import require_langgraph

# Long enough for the worker and its spare to finish importing, as they do while a learner reads.
SETTLING_SECONDS = 3
_ENDINGS = ("PASSED", "FAILED", "ERROR", "TIMEOUT", "BLOCKED")


@dataclass(frozen=True)
class Wait:
    """`first` is None for an exercise whose whole search ends within one fault."""

    first: float | None
    full: float


def measure(settings: Settings, scratch: Path) -> Iterator[Figure]:
    cold_import = [require_langgraph(), "-c", "from langgraph.graph import StateGraph"]
    workspace = scratch / "workspace"
    timed([*HANDRAIL, "start", workspace], scratch)
    exercises = [each for each in load_course().exercises if each.needs is Needs.GRAPH]
    exercises = exercises[: settings.size(len(exercises), 2)]
    waits: dict[str, list[Wait]] = {each.name: [] for each in exercises}
    imports = []
    with subprocess.Popen(
        [*HANDRAIL, "watch", exercises[0].name],
        cwd=workspace,
        env=ENVIRONMENT,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        encoding="utf-8",
    ) as watch:
        assert watch.stdout is not None
        try:
            expect(watch.stdout.readline(), "`handrail watch` did not start")
            timed(cold_import, scratch)
            _save(watch.stdout, workspace, exercises[1], 0)
            time.sleep(SETTLING_SECONDS)
            for attempt in range(1, settings.size(3, 1) + 1):
                for number, exercise in enumerate(exercises):
                    waits[exercise.name].append(_save(watch.stdout, workspace, exercise, attempt))
                    if number % 8 == 0:
                        imports.append(timed(cold_import, scratch).seconds)
        finally:
            watch.communicate("q")
    first = {name: [wait.first for wait in each if wait.first] for name, each in waits.items()}
    full = {name: [wait.full for wait in each] for name, each in waits.items()}
    yield from _figures("one-fault verdict", first, median(imports))
    yield from _figures("full verdict", full, median(imports))


def _save(screen: Iterator[str], workspace: Path, exercise: Exercise, attempt: int) -> Wait:
    source = own_copy(exercise.solution, attempt)
    first = None
    saved = time.perf_counter()
    write(workspace / exercise.path, source)
    for line in screen:
        if line.startswith("First look, at one fault"):
            first = time.perf_counter() - saved
        elif line.startswith("So far"):
            expect("up to 1 fault passed" in line, f"{exercise.name}: {line}")
        elif line.startswith(_ENDINGS):
            full = time.perf_counter() - saved
            expect(line.startswith(f"PASSED {exercise.name}"), f"{exercise.name}: {line}")
            expect(first or " faults " not in line, f"{exercise.name} was given no first look")
            return Wait(first, full)
    raise WrongResult("`handrail watch` ended before its verdict")


def _figures(what: str, times: dict[str, list[float]], theirs: float) -> Iterator[Figure]:
    ranked = sorted(((median(each), name) for name, each in times.items() if each), reverse=True)
    note(f"  slowest {what}: " + ", ".join(f"{name} {duration(t)}" for t, name in ranked[:5]))
    middle, (slowest, name) = median(seconds for seconds, _ in ranked), ranked[0]
    peer = f"LangGraph import {duration(theirs)}"
    for which, ours in (
        (f"median of {len(ranked)} graph exercises", middle),
        (f"the slowest ({name})", slowest),
    ):
        work = f"`watch`, {what}, {which}"
        yield Figure(work, duration(ours), peer, ours / theirs, Bound.AT_MOST, 1)
