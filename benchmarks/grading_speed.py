"""`handrail grade` with the sandbox on: a hundred submissions, the whole course, and a thousand."""

from collections.abc import Iterator
from pathlib import Path
from statistics import median

import five_asserts
from classes import grade, write_class
from five_asserts import Otter, Pytest
from measuring import Bound, Figure, Settings, duration, on_all_cores, write

from handrail.course.catalogue import load_course
from handrail.grading.checking.checker import core_count

SCALED_MODULE = 2
NO_OTTER = "`otter run` needs `--otter`"


def hundred(settings: Settings, scratch: Path) -> Iterator[Figure]:
    count = settings.size(100, 4)
    course = five_asserts.write_course(scratch / "course")
    # The first run is not counted: it lets Handrail compile itself, as the peers' first runs do.
    times = [_grade_doubles(scratch / f"class{run}", course, count) for run in range(4)]
    ours = median(times[1:])
    work = f"`grade`, {count} submissions of five asserts"

    pytest = Pytest(scratch / "pytest", count + 1)
    pytest.grade(count)
    theirs = on_all_cores(pytest.grade, count)
    peer = f"a pytest each {duration(theirs)}"
    yield Figure(work, duration(ours), peer, theirs / ours, Bound.AT_LEAST, 15)

    if settings.otter is None:
        yield Figure(work, duration(ours), NO_OTTER, None, Bound.AT_LEAST, 50)
        return
    # Its runs share nothing, so a few on each core show what a hundred take.
    sample = min(count, 5 * core_count())
    otter = Otter(settings.otter, scratch / "otter", sample + 1)
    otter.grade(sample)
    theirs = on_all_cores(otter.grade, sample) * count / sample
    peer = f"an `otter run` each {duration(theirs)} (from {sample})"
    yield Figure(work, duration(ours), peer, theirs / ours, Bound.AT_LEAST, 50)


def whole_course(settings: Settings, scratch: Path) -> Iterator[Figure]:
    learners = settings.size(20, 2)
    exercises = load_course().exercises[:: settings.size(1, 15)]
    graded = grade(scratch / "class", write_class(scratch / "class", exercises, learners))
    each = graded.seconds / graded.files
    work = f"`grade`, whole course, {learners} learners: each of {graded.files:,} files"
    if settings.otter is None:
        yield Figure(work, duration(each), NO_OTTER, None, Bound.AT_MOST, 0.2)
        return
    runs = settings.size(4, 2)
    otter = Otter(settings.otter, scratch / "otter", runs)
    theirs = median([otter.grade(learner) for learner in range(runs)][1:])
    peer = f"one `otter run` {duration(theirs)}"
    yield Figure(work, duration(each), peer, each / theirs, Bound.AT_MOST, 0.2)


def thousand(settings: Settings, scratch: Path) -> Iterator[Figure]:
    exercises = load_course().module(SCALED_MODULE).exercises
    few = settings.size(100, 2)
    small, large = (
        grade(folder, write_class(folder, exercises, count), "--module", str(SCALED_MODULE))
        for folder, count in ((scratch / "small", few), (scratch / "large", 10 * few))
    )
    work = f"`grade`, module {SCALED_MODULE}, {10 * few:,} learners"
    ours, peer = duration(large.seconds), f"{few} learners {duration(small.seconds)}"
    yield Figure(f"{work}: time", ours, peer, large.seconds / small.seconds, Bound.AT_MOST, 11)
    ours, peer = f"{large.peak_mb:.0f} MB", f"{few} learners {small.peak_mb:.0f} MB"
    ratio = large.peak_mb / small.peak_mb
    yield Figure(f"{work}: peak memory", ours, peer, ratio, Bound.AT_MOST, 1.5)


def _grade_doubles(folder: Path, course: Path, count: int) -> float:
    name, truth = five_asserts.NAME, {}
    for learner in range(count):
        write(folder / f"learner{learner}" / f"{name}.py", five_asserts.submission(learner))
        truth[f"learner{learner}", name] = five_asserts.is_right(learner)
    return grade(folder, truth, "--course", course, "--only", name).seconds
