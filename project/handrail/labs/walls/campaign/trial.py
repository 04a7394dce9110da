"""Plays one plan to its end, as a person who resumes what died and approves what waits."""

import os
import signal
from itertools import chain, repeat

from handrail.labs.walls.campaign.forks import fork, forked_graph
from handrail.labs.walls.campaign.plans import Kill, Plan
from handrail.labs.walls.files import LabError
from handrail.labs.walls.launcher.launch import launcher
from handrail.labs.walls.launcher.record import latest_run
from handrail.labs.walls.launcher.status import Status, status_of
from handrail.labs.walls.layout import Lab
from handrail.labs.walls.messages import State

MOST_LAUNCHES = 20


class Unfinished(Exception):
    """A launcher crashed, or the run came to no end."""


def play(plan: Plan, lab: Lab) -> tuple[Status, int]:
    """Gives the last status, and how many of the kills landed."""
    landed = 0
    for kill in chain(plan.kills, repeat(Kill(), MOST_LAUNCHES)):
        code = _in_a_process(plan, lab, kill)
        if code not in (0, -signal.SIGKILL):
            raise Unfinished(f"a launcher ended with code {code}")
        status = _status(lab)
        died = status is not None and status.state is State.DEAD
        if died and code == 0 and kill.point is None:
            raise Unfinished("the graph died, and nobody had killed it")
        landed += bool(code or died)
        if status and status.state.is_final:
            return status, landed
    raise Unfinished(f"the run had not ended after {MOST_LAUNCHES} launches")


def _in_a_process(plan: Plan, lab: Lab, kill: Kill) -> int:
    return os.waitstatus_to_exitcode(os.waitpid(fork(lambda: _launch(plan, lab, kill)), 0)[1])


def _launch(plan: Plan, lab: Lab, kill: Kill) -> None:
    with launcher(lab, forked_graph, tell=lambda line: None) as held:
        status = _status(lab)
        if kill.seconds:
            signal.signal(signal.SIGALRM, lambda *_: os.kill(os.getpid(), signal.SIGKILL))
            signal.setitimer(signal.ITIMER_REAL, kill.seconds)
        if status is None:
            held.start(plan.request, kill_at=kill.point)
            return
        try:
            held.resume(True if status.state is State.PAUSED else None, kill.point)
        except LabError:
            # The preflight refuses what a killed worker left behind, and advises this.
            held.stop()


def _status(lab: Lab) -> Status | None:
    run = latest_run(lab)
    return status_of(run, held=False) if run else None
