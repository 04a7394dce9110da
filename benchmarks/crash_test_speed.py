"""`crash_test`, against killing a real process and against importing LangGraph."""

import signal
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from measuring import Bound, Figure, Settings, duration, expect, timed

from handrail.runner.interpreter import graph_python

AGENTS = Path(__file__).with_name("crash_agents.py")


def measure(settings: Settings, scratch: Path) -> Iterator[Figure]:
    rounds = range(settings.size(3, 1))
    # Not counted, so that neither side pays for compiling itself.
    _search("agent", 0, scratch)

    each_schedule, each_kill, two_faults, imports = [], [], [], []
    for number in rounds:
        schedules, seconds = _search("agent", 1, scratch)
        each_schedule.append(seconds / schedules)
        each_kill.append(_kill_and_restart(scratch / f"kill-{number}"))
        two_faults.append(_search("agent", 2, scratch)[1])
        command = [graph_python(), "-c", "from langgraph.graph import StateGraph"]
        imports.append(timed(command, scratch).seconds)
    ours, theirs = median(each_schedule), median(each_kill)
    work, peer = "`crash_test`, each schedule of an agent", f"kill and restart {duration(theirs)}"
    yield Figure(work, duration(ours), peer, theirs / ours, Bound.AT_LEAST, 30)
    ours, theirs = median(two_faults), median(imports)
    work, peer = "`crash_test`, two approvals, two faults", f"LangGraph import {duration(theirs)}"
    yield Figure(work, duration(ours), peer, ours / theirs, Bound.AT_MOST, 2)

    few, many = settings.size(10, 2), settings.size(100, 4)
    short, long = (_search("steps", steps, scratch)[1] for steps in (few, many))
    work, peer = f"`crash_test`, {many} steps, one fault", f"{few} steps {duration(short)}"
    # Each crash is followed to the end of its run, so time may grow with the square of the steps.
    yield Figure(work, duration(long), peer, long / short, Bound.AT_MOST, (many / few) ** 2)


def _search(kind: str, number: int, scratch: Path) -> tuple[int, float]:
    """The schedules and the seconds of one crash test, which must pass."""
    schedules, seconds = timed([graph_python(), AGENTS, kind, str(number)], scratch).output.split()
    return int(schedules), float(seconds)


def _kill_and_restart(folder: Path) -> float:
    folder.mkdir()
    serve: list[str | Path] = [graph_python(), AGENTS, "serve", folder]
    killed = timed([*serve, "1"], folder, codes=[-signal.SIGKILL])
    restarted = timed([*serve, "0"], folder)
    expect(restarted.output.strip() == "Done.", f"the restarted agent said: {restarted.output}")
    return killed.seconds + restarted.seconds
