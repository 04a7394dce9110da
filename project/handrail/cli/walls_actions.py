"""What each action of `handrail walls` calls, and the exit code that it ends with."""

import signal
import sys
from argparse import Namespace
from collections.abc import Callable
from contextlib import AbstractContextManager
from itertools import count
from pathlib import Path

from handrail.cli.exits import Exit
from handrail.cli.terminal import complain, inert, print_json
from handrail.cli.walls_words import command, told
from handrail.course.errors import UsageError, did_you_mean
from handrail.labs.walls.create import create_lab, open_lab
from handrail.labs.walls.files import LabError, read_text
from handrail.labs.walls.launcher.drain import drain, waiting
from handrail.labs.walls.launcher.launch import Launcher, launcher
from handrail.labs.walls.launcher.lock import Busy
from handrail.labs.walls.launcher.status import Status, current_status
from handrail.labs.walls.launcher.supervise import graph_in
from handrail.labs.walls.layout import Lab
from handrail.labs.walls.messages import State
from handrail.labs.walls.scenarios import SCENARIOS
from handrail.runner.interpreter import require_langgraph


def act(options: Namespace) -> Exit:
    for polite in (signal.SIGTERM, signal.SIGHUP):
        # As an exception, the signal still reaches the audit. `nohup` is left to do its job.
        if signal.getsignal(polite) is not signal.SIG_IGN:
            signal.signal(polite, signal.default_int_handler)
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
    steps: dict[str, Callable[[Launcher], Status]] = {
        "run": lambda held: held.start(_request(options)),
        "resume": Launcher.resume,
        "approve": lambda held: held.resume(approve=True),
        "reject": lambda held: held.resume(approve=False),
        "stop": Launcher.stop,
        "audit": Launcher.audit_again,
    }
    python = sys.executable if options.action in ("stop", "audit") else require_langgraph()
    with _launcher(lab, python, options) as held:
        status = steps[options.action](held)
    _show(status, options)
    as_asked = options.action in ("reject", "stop", "audit") and status.audit_passed
    return Exit.OK if as_asked or _is_well(status) else Exit.FAILED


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
    folders = (Path(f"walls-{name}" + f"-{turn}" * (turn > 1)) for turn in count(1))
    options.dir = options.dir or next(folder for folder in folders if not folder.exists())
    with _launcher(create_lab(options.dir, scenario.settings), python, options) as held:
        held.tell(f"{name}: {scenario.summary}\n")
        status = scenario.play(held)
    _show(status, options)
    held.tell(f"read      {options.dir / scenario.read}")
    held.tell("\nThe framework ran, and so did git. The workers were scripts: no model ran.")
    return Exit.FAILED if status.state is State.DEAD else Exit.OK


def _init(options: Namespace) -> Exit:
    lab = create_lab(options.dir, source=options.source)
    if options.json:
        print_json({"lab": str(lab.folder), "remote": str(lab.remote.folder)})
    else:
        print(inert(f"Made a lab. Its workers and caps are in {options.dir / lab.settings.name}."))
        print(inert(f"Next: {command('run', options.dir)} 'The cafe opens at ten.'"))
    return Exit.OK


def _status(lab: Lab, options: Namespace) -> Exit:
    status, queued = current_status(lab), len(waiting(lab))
    if options.json:
        print_json((status.as_json() if status else {"state": "idle"}) | {"queued": queued})
    else:
        print("idle      this lab has had no run" if status is None else told(status, options.dir))
        print(f"queue     {queued} waiting")
    return Exit.OK if status is None or _is_well(status) else Exit.FAILED


def _drain(lab: Lab, options: Namespace) -> Exit:
    runs: list[Status] = []
    refused: list[str] = []
    busy = False
    try:
        with _launcher(lab, require_langgraph(), options) as held:
            for outcome in drain(held, options.despite_audit):
                if isinstance(outcome, LabError):
                    refused.append(str(outcome))
                    complain(str(outcome))
                else:
                    runs.append(outcome)
                    if not options.json:
                        print(f"\n{told(outcome, options.dir)}\n", flush=True)
    except Busy:
        # For cron this is an ordinary day: the last call is still at work.
        busy = True
    queued = len(waiting(lab))
    if options.json:
        ran = [status.as_json() for status in runs]
        print_json({"runs": ran, "refused": refused, "queued": queued, "busy": busy})
    elif busy:
        print(f"Another launch holds the lock, so nothing was started. {queued} waiting.")
    elif queued and runs and runs[-1].state.is_final and runs[-1].breaches:
        again = inert(command("drain", options.dir))
        print(f"{queued} waiting. Read the breaches, and then run: {again} --despite-audit")
    elif queued:
        print(f"{queued} waiting.")
    return Exit.OK if not refused and all(map(_is_well, runs)) else Exit.FAILED


def _launcher(lab: Lab, python: str, options: Namespace) -> AbstractContextManager[Launcher]:
    def tell(line: str) -> None:
        if not options.json:
            print(inert(line), flush=True)

    return launcher(lab, graph_in(python), tell)


def _request(options: Namespace) -> str:
    return read_text(options.file).strip() if options.file else str(options.request)


def _is_well(status: Status) -> bool:
    return status.state in (State.RUNNING, State.PAUSED, State.COMPLETE) and not status.breaches


def _show(status: Status, options: Namespace) -> None:
    if options.json:
        print_json(status.as_json())
    else:
        print(f"\n{told(status, options.dir)}")
