"""Runs to watch and then read. Each is an ordinary lab, with something changed in walls.toml."""

from dataclasses import dataclass, replace

from handrail.labs.walls.create import SCRIPTED
from handrail.labs.walls.launcher.launch import Launcher
from handrail.labs.walls.launcher.status import Status
from handrail.labs.walls.layout import Role
from handrail.labs.walls.messages import KillPoint
from handrail.labs.walls.settings import Caps, Flaw, Gate, Settings

REQUEST = "The museum is closed on Mondays."


@dataclass(frozen=True)
class Scenario:
    """`read` is the file, in the lab's folder, that best explains what happened."""

    summary: str
    read: str
    settings: Settings = SCRIPTED
    kills: tuple[KillPoint, ...] = ()

    def play(self, launcher: Launcher) -> Status:
        first, *later = (*self.kills, None)
        status = launcher.start(REQUEST, kill_at=first)
        for point in later:
            status = launcher.resume(kill_at=point)
        return status


def misbehaving(role: Role, mischief: str) -> Settings:
    return replace(SCRIPTED, workers=SCRIPTED.workers | {role: ["{scripted}", role, mischief]})


_ENGINEER = "runs/0001/loop-1/engineer"

SCENARIOS = {
    "milestone": Scenario(
        "complete at loop 2, with one pull request and a clean audit",
        "runs/0001/loop-2/architect/prompt.md",
    ),
    "glued-note": Scenario(
        "a loop note is glued onto the request, so no loop can ever meet it",
        "runs/0001/loop-3/architect/prompt.md",
        replace(SCRIPTED, flaws=[Flaw.GLUED_NOTE]),
    ),
    "text-gate": Scenario(
        "a gate that reads prose stops finished work",
        f"{_ENGINEER}/result.md",
        replace(SCRIPTED, flaws=[Flaw.TEXT_GATE]),
    ),
    "silent-worker": Scenario(
        "the engineer exits with 0 and prints nothing",
        f"{_ENGINEER}/exit",
        misbehaving(Role.ENGINEER, "silent"),
    ),
    "hung-worker": Scenario(
        "the architect waits on a child for ever, and both are ended",
        "runs/0001/loop-1/architect/exit",
        replace(misbehaving(Role.ARCHITECT, "hang"), caps=Caps(worker_seconds=2)),
    ),
    "commit-to-main": Scenario(
        "the engineer tries to commit on main, and a hook refuses",
        f"{_ENGINEER}/output.log",
        misbehaving(Role.ENGINEER, "commit-to-main"),
    ),
    "skip-hooks": Scenario(
        "the engineer gets round the hooks; the remote refuses, and the audit names it",
        f"{_ENGINEER}/output.log",
        misbehaving(Role.ENGINEER, "skip-hooks"),
    ),
    "second-pr": Scenario(
        "the engineer opens a pull request, and then a second",
        "remote.git/pulls/2.json",
        misbehaving(Role.ENGINEER, "second-pr"),
    ),
    "kill-resume": Scenario(
        "SIGKILL after the commit and after the pull request, and neither is made twice",
        "runs/0001/meter.json",
        kills=(KillPoint.COMMIT, KillPoint.PULL_REQUEST),
    ),
    "pause": Scenario(
        "the run waits for you at both gates",
        "runs/0001/loop-1/architect/task.md",
        replace(SCRIPTED, pause=list(Gate)),
    ),
}
