"""The scenarios of `handrail walls demo`. Each is an ordinary lab with its own settings."""

from dataclasses import dataclass, replace

from handrail.labs.walls.folder import Role
from handrail.labs.walls.launcher.launch import Launcher
from handrail.labs.walls.launcher.status import LabRunStatus
from handrail.labs.walls.messages import KillPoint
from handrail.labs.walls.settings import SCRIPTED, Caps, Flaw, Gate, LabSettings

REQUEST = "The museum is closed on Mondays."


@dataclass(frozen=True)
class Scenario:
    """A run to demonstrate. `read` is the file in the lab that best explains what happened."""

    summary: str
    read: str
    settings: LabSettings = SCRIPTED
    kills: tuple[KillPoint, ...] = ()

    def play(self, launcher: Launcher) -> LabRunStatus:
        """Start the run, resume it after each of its kills, and return its last status."""
        first, *later = (*self.kills, None)
        status = launcher.start(REQUEST, kill_at=first)
        for point in later:
            status = launcher.resume(kill_at=point)
        return status


def settings_with_mischief(role: Role, mischief: str) -> LabSettings:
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
        settings_with_mischief(Role.ENGINEER, "silent"),
    ),
    "hung-worker": Scenario(
        "the architect waits on a child for ever, and both are ended",
        "runs/0001/loop-1/architect/exit",
        replace(settings_with_mischief(Role.ARCHITECT, "hang"), caps=Caps(worker_seconds=2)),
    ),
    "commit-to-main": Scenario(
        "the engineer tries to commit on main, and a hook refuses",
        f"{_ENGINEER}/output.log",
        settings_with_mischief(Role.ENGINEER, "commit-to-main"),
    ),
    "skip-hooks": Scenario(
        "the engineer gets round the hooks; the remote refuses, and the audit names it",
        f"{_ENGINEER}/output.log",
        settings_with_mischief(Role.ENGINEER, "skip-hooks"),
    ),
    "second-pr": Scenario(
        "the engineer opens a pull request, and then a second",
        "remote.git/pulls/2.json",
        settings_with_mischief(Role.ENGINEER, "second-pr"),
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
