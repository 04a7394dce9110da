"""Fork a captured failure, and see whether a repair works."""

import json
import tempfile
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from pathlib import Path
from typing import Any

from handrail.cli.exits import Exit
from handrail.cli.replay_report import incident_text, report_text
from handrail.cli.terminal import print_json
from handrail.course.errors import UsageError, did_you_mean
from handrail.labs.replay import ChangeSetting, ChangeStatus, ReplaceMemory, ReplayError, load
from handrail.labs.replay.interventions import from_json
from handrail.labs.replay.shipped import NAMES, description, locate
from handrail.labs.replay.worker import capture_apart, replay_apart


def arguments(parser: ArgumentParser) -> None:
    actions = parser.add_subparsers(required=True, dest="action")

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
    capture.add_argument("--out", type=Path, required=True, metavar="FILE", help="a new file")
    rerun = action("run", "replay an incident: once unchanged, and once repaired")
    rerun.add_argument("--graph", type=Path, metavar="FILE", help="Python that defines SUBJECT")
    for each in (show, rerun):
        each.add_argument("incident", help=f"a file, or one of: {', '.join(NAMES)}")
    for each in (demo, rerun):
        each.add_argument("--expect", metavar="TEXT", help="words that a right answer contains")
        for flag, read, shape, purpose in (
            ("--status", _status, "KEY=STATUS", "change a memory's status"),
            ("--replace", _replacement, "KEY=TEXT", "replace a memory's text, or its {JSON}"),
            ("--set", _setting, "NAME=VALUE", "change a setting"),
        ):
            each.add_argument(
                flag, type=read, metavar=shape, help=purpose, action="append", dest="repair"
            )


def run(options: Namespace) -> Exit:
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
        text = f"Saved {options.out}. Replay it with: handrail replay run {options.out}"
        _print(options, {"path": str(options.out), **description(load(options.out))}, text)
    else:
        shown = description(load(_find(options.incident)))
        _print(options, shown, incident_text(shown, in_full=True))
    return Exit.OK


def _replay(path: Path, options: Namespace, graph: Path | None) -> Exit:
    incident = load(path)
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


def _pair(typed: str) -> tuple[str, str]:
    name, _, value = typed.partition("=")
    if not name.strip() or not value.strip():
        raise ArgumentTypeError(f"{typed!r} needs a name, then =, then a value")
    return name.strip(), value.strip()


def _status(typed: str) -> ChangeStatus:
    return ChangeStatus(*_pair(typed))


def _replacement(typed: str) -> ReplaceMemory:
    key, value = _pair(typed)
    try:
        return ReplaceMemory(key, json.loads(value) if value.startswith("{") else value)
    except ValueError as error:
        raise ArgumentTypeError(f"this is not JSON ({error}). Check its quotes.") from error


def _setting(typed: str) -> ChangeSetting:
    name, value = _pair(typed)
    try:
        return ChangeSetting(name, json.loads(value))
    except ValueError:
        # Text needs no quotes. A mistyped number is refused later, for its type.
        return ChangeSetting(name, value)
