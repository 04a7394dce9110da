"""Run a two-worker graph on real git, inside a lock, caps, hooks and an audit.

The lab is a folder with a throwaway repository and its own remote. It needs git, and Linux, macOS
or WSL. Begin with: handrail walls demo
"""

import os
from argparse import ArgumentParser, Namespace

from handrail.cli.exits import Exit
from handrail.cli.lab_commands import typed_path
from handrail.cli.terminal import complain
from handrail.course.errors import UsageError
from handrail.labs.shell import handrail_command
from handrail.labs.walls.folder import LabError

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
    # Imported only now, because the launcher cannot even be imported on Windows.
    from handrail.cli.commands.walls.actions import run_action

    try:
        return run_action(options)
    except LabError as error:
        raise UsageError(str(error)) from error
    except KeyboardInterrupt:
        where = ["--dir", options.dir] if options.dir else []
        status = handrail_command("walls", "status", *where)
        complain(f"interrupted. See where the run stands with: {status}")
        raise
