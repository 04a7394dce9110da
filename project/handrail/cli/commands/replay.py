"""Fork a captured failure, and see whether a repair works."""

import tempfile
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any

from handrail.cli.exits import Exit
from handrail.cli.lab_commands import typed_path
from handrail.cli.replay_repairs import add_repairs
from handrail.cli.replay_report import incident_text, report_text
from handrail.cli.terminal import inert, print_json
from handrail.course.errors import UsageError, did_you_mean
from handrail.labs.replay import ReplayError, load
from handrail.labs.replay.interventions import from_json
from handrail.labs.replay.shipped import NAMES, description, locate
from handrail.labs.replay.worker import capture_apart, replay_apart
from handrail.labs.shell import handrail_command


def arguments(parser: ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="action")

    def action(name: str, purpose: str) -> ArgumentParser:
        added = actions.add_parser(name, help=purpose, description=purpose)
        added.add_argument("--json", action="store_true", help="print JSON")
        return added

    demo = action("demo", "capture a failure in one process, and replay it in another")
    demo.add_argument("incident", nargs="?", default=NAMES[0], choices=NAMES)
    action("list", "list the incidents that come with Handrail")
    show = action("show", "show an incident's question, answer, memories and settings")
    capture = action("capture", "run a shipped conversation, and save its failing turn")
    capture.add_argument("incident", choices=NAMES)
    capture.add_argument("--out", type=typed_path, required=True, metavar="FILE", help="a new file")
    rerun = action("run", "replay an incident: once unchanged, and once repaired")
    rerun.add_argument(
        "--graph", type=typed_path, metavar="FILE", help="Python that defines SUBJECT"
    )
    for each in (show, rerun):
        each.add_argument("incident", help=f"a file, or one of: {', '.join(NAMES)}")
    for each in (demo, rerun):
        each.add_argument("--expect", metavar="TEXT", help="words that a right answer contains")
        add_repairs(each)


def run(options: Namespace) -> Exit:
    if options.action is None:
        raise UsageError(
            "name an action: demo, list, show, capture, run.\nStart with: handrail replay demo"
        )
    try:
        return _act(options)
    except ReplayError as error:
        raise UsageError(str(error)) from error


def _act(options: Namespace) -> Exit:
    if options.action == "demo":
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "incident.json")
            capture_apart(options.incident, path)
            return _replay(path, options, None)
    if options.action == "run":
        return _replay(_find(options.incident), options, options.graph)
    if options.action == "list":
        found = [description(load(locate(name))) for name in NAMES]
        text = "\n\n".join(incident_text(each, in_full=False) for each in found)
        _print(options, {"incidents": found}, f"{text}\n\nNext: handrail replay run {NAMES[0]}")
    elif options.action == "capture":
        capture_apart(options.incident, options.out)
        # A file that is named like a shipped incident is found only by its whole path.
        saved = options.out.absolute() if str(options.out) in NAMES else options.out
        again = handrail_command("replay", "run", saved)
        text = inert(f"Saved {options.out}. Replay it with: {again}")
        _print(options, {"path": str(options.out), **description(load(options.out))}, text)
    else:
        shown = description(load(_find(options.incident)))
        _print(options, shown, incident_text(shown, in_full=True))
    return Exit.OK


def _replay(path: Path, options: Namespace, graph: Path | None) -> Exit:
    incident = load(path)
    if graph is not None and not graph.is_file():
        raise UsageError(f"{graph} is not a file. Name the one that defines SUBJECT.")
    repair = options.repair or [from_json(change) for change in incident.repair]
    if not repair:
        raise UsageError("this incident suggests no repair. Give --status, --replace or --set.")
    if options.expect is None and not incident.expect:
        raise UsageError("this incident names no expected evidence. Give --expect TEXT.")
    expect = incident.expect if options.expect is None else options.expect
    report = replay_apart(path, repair, expect, graph)
    _print(options, report, report_text(report))
    return Exit.OK if report["repaired"] else Exit.FAILED


def _find(name: str) -> Path:
    if not locate(name).exists():
        advice = did_you_mean(name, NAMES) or " See them with: handrail replay list"
        raise UsageError(f"{name} is neither a file nor a shipped incident.{advice}")
    return locate(name)


def _print(options: Namespace, data: dict[str, Any], text: str) -> None:
    if options.json:
        print_json({"format": 1} | data)
    else:
        print(text)
