"""What `handrail walls` says about a run."""

from pathlib import Path

from handrail.cli.lab_commands import row
from handrail.cli.terminal import paint
from handrail.labs.shell import handrail_command
from handrail.labs.walls.launcher.status import Status
from handrail.labs.walls.messages import State

_NEXT = {State.PAUSED: ("approve", "reject"), State.DEAD: ("resume", "stop")}


def command(action: str, folder: Path) -> str:
    return handrail_command("walls", action, "--dir", folder)


def told(status: Status, folder: Path) -> str:
    counts = (
        f"loops {status.loops}, worker calls {status.worker_calls}, "
        f"pull requests {status.pull_requests}, seconds {status.seconds}"
    )
    lines = [row(status.state, status.reason), row(f"run {status.run} ", counts)]
    lines += [row("blocked", attempt) for attempt in status.blocked]
    if status.breaches is not None:
        verdict = "failed" if status.breaches else "passed"
        lines.append(row("audit", "") + paint(verdict, verdict))
        lines += [row("", breach) for breach in status.breaches]
    if status.state in (State.STOPPED, State.PAUSED, State.DEAD):
        lines.append(row("files", str(folder / "runs" / status.run)))
    if status.state is State.STALLED:
        lines.append(row("next", f"wait for its time cap, or end the launcher: kill {status.pid}"))
    if status.state in _NEXT:
        action, other = _NEXT[status.state]
        # After a #, so that the whole line can be pasted.
        lines.append(row("next", f"{command(action, folder)}    # or {other}"))
    return "\n".join(lines)
