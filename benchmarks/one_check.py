"""`handrail check` of each solved core exercise, against pytest on five trivial asserts."""

import json
import shutil
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from five_asserts import Pytest
from measuring import HANDRAIL, Bound, Figure, Settings, duration, expect, note, timed

from handrail.course.catalogue import Exercise, Needs, load_course
from handrail.course.workspace import PRIVATE


def measure(settings: Settings, scratch: Path) -> Iterator[Figure]:
    workspace = scratch / "workspace"
    timed([*HANDRAIL, "start", workspace], scratch)
    exercises = [each for each in load_course().exercises if each.needs is Needs.CORE]
    exercises = exercises[: settings.size(len(exercises), 3)]
    pytest = Pytest(scratch / "pytest", 1)
    # One run each that is not counted, so that neither side pays for compiling itself.
    pytest.grade(0)
    _check(workspace, exercises[0])
    times: dict[str, list[float]] = {each.name: [] for each in exercises}
    peer_times = []
    for _ in range(settings.size(3, 1)):
        for number, exercise in enumerate(exercises):
            times[exercise.name].append(_check(workspace, exercise))
            if number % 4 == 0:
                peer_times.append(pytest.grade(0))
    ranked = sorted(((median(each), name) for name, each in times.items()), reverse=True)
    note("  slowest: " + ", ".join(f"{name} {duration(time)}" for time, name in ranked[:5]))
    theirs = median(peer_times)
    peer = f"pytest {duration(theirs)}"
    middle, (slowest, name) = median(time for time, _ in ranked), ranked[0]
    work = f"`check`, median of {len(ranked)} core exercises"
    yield Figure(work, duration(middle), peer, middle / theirs, Bound.AT_MOST, 1)
    work = f"`check`, the slowest ({name})"
    yield Figure(work, duration(slowest), peer, slowest / theirs, Bound.AT_MOST, 4)


def _check(workspace: Path, exercise: Exercise) -> float:
    shutil.copyfile(exercise.solution, workspace / exercise.path)
    shutil.rmtree(workspace / PRIVATE, ignore_errors=True)
    ran = timed([*HANDRAIL, "check", exercise.name, "--json"], workspace)
    (result,) = json.loads(ran.output)["results"]
    expect(result["status"] == "passed" and result["schedules"], f"{exercise.name}: {result}")
    return ran.seconds
