"""Run a two-worker graph on real git, inside a lock, caps, hooks and an audit.

The lab is a folder with a throwaway repository and its own remote. It needs git, and Linux, macOS
or WSL. Begin with: handrail walls demo
"""

import os
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from contextlib import AbstractContextManager
from itertools import count
from pathlib import Path

from handrail.cli.terminal import (
    Exit,
    complain,
    inert,
    paint,
    print_json,
    row,
    treat_kill_as_ctrl_c,
    typed_path,
)
from handrail.course.errors import UsageError, did_you_mean
from handrail.labs.walls.create import create_lab, open_lab
from handrail.labs.walls.folder import Lab, LabError
from handrail.labs.walls.launcher.launch import (
    Launcher,
    drain,
    open_launcher,
    queued_requests,
    read_request,
)
from handrail.labs.walls.launcher.limits import LabBusy
from handrail.labs.walls.launcher.status import LabRunStatus, current_status
from handrail.labs.walls.launcher.supervise import graph_in
from handrail.labs.walls.messages import LabRunState
from handrail.labs.walls.scenarios import SCENARIOS
from handrail.runner.interpreter import require_langgraph
from handrail.shell import handrail_command

_ACTIONS = {
    "demo": "play a scenario in a new lab, or list the scenarios",
    "init": "make a lab",
    "run": "start a run for one request",
    "status": "say whether the latest run is running, stalled, dead, paused or over",
    "resume": "carry a dead run on from its checkpoint",
    "approve": "let a paused run through its gate",
    "reject": "stop a paused run at its gate",
    "stop": "end a paused or dead run for good, and audit it",
    "audit": "audit the latest run again, as the repositories stand now",
    "drain": "run the requests in queue/, one at a time; made for cron",
}
_NEXT_ACTIONS = {LabRunState.PAUSED: ("approve", "reject"), LabRunState.DEAD: ("resume", "stop")}


def arguments(parser: ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="action", metavar="ACTION")
    parser.set_defaults(show_help=parser.print_help)
    each = {name: actions.add_parser(name, help=h, description=h) for name, h in _ACTIONS.items()}
    for name, action in each.items():
        default = "walls-SCENARIO" if name == "demo" else "walls-lab"
        action.add_argument("--dir", type=typed_path, help=f"the lab's folder (default: {default})")
        action.add_argument("--json", action="store_true", help="print the outcome as JSON")
    each["demo"].add_argument("scenario", nargs="?")
    each["init"].add_argument(
        "--from", dest="source", type=typed_path, metavar="REPOSITORY", help="copy its last commit"
    )
    each["drain"].add_argument(
        "--despite-audit", action="store_true", help="go on, though the latest run failed its audit"
    )
    request = each["run"].add_mutually_exclusive_group(required=True)
    request.add_argument("request", nargs="?", help="what to build")
    request.add_argument("--file", type=typed_path, help="read the request from this file")


def run(options: Namespace) -> Exit:
    if options.action is None:
        options.show_help()
        return Exit.OK
    if os.name != "posix":
        raise UsageError("the walls lab needs process groups and sh. On Windows, run it in WSL.")
    try:
        return _run_action(options)
    except KeyboardInterrupt:
        where = ["--dir", options.dir] if options.dir else []
        status = handrail_command("walls", "status", *where)
        complain(f"interrupted. See where the run stands with: {status}")
        raise


def _run_action(options: Namespace) -> Exit:
    # So that the audit runs, however the run ends.
    treat_kill_as_ctrl_c()
    if options.action == "demo":
        return _demo(options)
    options.dir = options.dir or Path("walls-lab")
    if options.action == "init":
        return _init(options)
    lab = open_lab(options.dir)
    if options.action == "status":
        return _status(lab, options)
    if options.action == "drain":
        return _drain(lab, options)
    steps: dict[str, Callable[[Launcher], LabRunStatus]] = {
        "run": lambda launcher: launcher.start(
            read_request(options.file) if options.file else options.request
        ),
        "resume": Launcher.resume,
        "approve": lambda launcher: launcher.resume(approve=True),
        "reject": lambda launcher: launcher.resume(approve=False),
        "stop": Launcher.stop,
        "audit": Launcher.audit_again,
    }
    python = sys.executable if options.action in ("stop", "audit") else require_langgraph()
    with _open_launcher(lab, python, options) as launcher:
        status = steps[options.action](launcher)
    _print_status(status, options)
    ended_as_asked = options.action in ("reject", "stop", "audit") and status.audit_passed
    return Exit.OK if ended_as_asked or _is_healthy(status) else Exit.FAILED


def _demo(options: Namespace) -> Exit:
    name = options.scenario
    if name is None:
        if options.json:
            print_json({name: scenario.summary for name, scenario in SCENARIOS.items()})
        else:
            print(*(f"{name:<16}{each.summary}" for name, each in SCENARIOS.items()), sep="\n")
            print("\nPlay one with: handrail walls demo milestone")
        return Exit.OK
    if name not in SCENARIOS:
        advice = did_you_mean(name, SCENARIOS) or " See them all with: handrail walls demo"
        raise UsageError(f"there is no scenario {name!r}.{advice}")
    scenario, python = SCENARIOS[name], require_langgraph()
    folders = (Path(f"walls-{name}" + f"-{number}" * (number > 1)) for number in count(1))
    options.dir = options.dir or next(folder for folder in folders if not folder.exists())
    with _open_launcher(create_lab(options.dir, scenario.settings), python, options) as launcher:
        launcher.on_progress(f"{name}: {scenario.summary}\n")
        status = scenario.play(launcher)
    _print_status(status, options)
    launcher.on_progress(f"read      {options.dir / scenario.read}")
    launcher.on_progress(
        "\nThe framework ran, and so did git. The workers were scripts: no model ran."
    )
    return Exit.FAILED if status.state is LabRunState.DEAD else Exit.OK


def _init(options: Namespace) -> Exit:
    lab = create_lab(options.dir, source=options.source)
    if options.json:
        print_json({"lab": str(lab.folder), "remote": str(lab.remote.folder)})
    else:
        print(inert(f"Made a lab. Its workers and caps are in {options.dir / lab.settings.name}."))
        print(inert(f"Next: {_command_for('run', options.dir)} 'The cafe opens at ten.'"))
    return Exit.OK


def _status(lab: Lab, options: Namespace) -> Exit:
    status, queued = current_status(lab), len(queued_requests(lab))
    if options.json:
        print_json((status.as_json() if status else {"state": "idle"}) | {"queued": queued})
    else:
        idle = row("idle", "this lab has had no run")
        print(_format_status(status, options.dir) if status else idle)
        print(f"queue     {queued} waiting")
    return Exit.OK if status is None or _is_healthy(status) else Exit.FAILED


def _drain(lab: Lab, options: Namespace) -> Exit:
    runs: list[LabRunStatus] = []
    refused: list[str] = []
    busy = False
    try:
        with _open_launcher(lab, require_langgraph(), options) as launcher:
            for outcome in drain(launcher, options.despite_audit):
                if isinstance(outcome, LabError):
                    refused.append(str(outcome))
                    complain(str(outcome))
                else:
                    runs.append(outcome)
                    if not options.json:
                        print(f"\n{_format_status(outcome, options.dir)}\n", flush=True)
    except LabBusy:
        # Under cron this is no error: the previous drain is still running.
        busy = True
    queued = len(queued_requests(lab))
    if options.json:
        ran = [status.as_json() for status in runs]
        print_json({"runs": ran, "refused": refused, "queued": queued, "busy": busy})
    elif busy:
        print(f"Another launch holds the lock, so nothing was started. {queued} waiting.")
    elif queued and runs and runs[-1].state.is_final and runs[-1].breaches:
        again = inert(_command_for("drain", options.dir))
        print(f"{queued} waiting. Read the breaches, and then run: {again} --despite-audit")
    elif queued:
        print(f"{queued} waiting.")
    return Exit.OK if not refused and all(map(_is_healthy, runs)) else Exit.FAILED


def _open_launcher(lab: Lab, python: str, options: Namespace) -> AbstractContextManager[Launcher]:
    def print_progress(line: str) -> None:
        if not options.json:
            print(inert(line), flush=True)

    return open_launcher(lab, graph_in(python), print_progress)


def _is_healthy(status: LabRunStatus) -> bool:
    healthy = (LabRunState.RUNNING, LabRunState.PAUSED, LabRunState.COMPLETE)
    return status.state in healthy and not status.breaches


def _print_status(status: LabRunStatus, options: Namespace) -> None:
    if options.json:
        print_json(status.as_json())
    else:
        print(f"\n{_format_status(status, options.dir)}")


def _command_for(action: str, folder: Path) -> str:
    return handrail_command("walls", action, "--dir", folder)


def _format_status(status: LabRunStatus, folder: Path) -> str:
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
    if status.state in (LabRunState.STOPPED, LabRunState.PAUSED, LabRunState.DEAD):
        lines.append(row("files", str(folder / "runs" / status.run)))
    if status.state is LabRunState.STALLED:
        lines.append(row("next", f"wait for its time cap, or end the launcher: kill {status.pid}"))
    if status.state in _NEXT_ACTIONS:
        action, other = _NEXT_ACTIONS[status.state]
        # After a #, so that the whole line can be pasted.
        lines.append(row("next", f"{_command_for(action, folder)}    # or {other}"))
    return "\n".join(lines)
