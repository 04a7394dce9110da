"""Fork a captured failure, and see whether a repair works."""

import json
import shutil
import tempfile
import textwrap
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from itertools import zip_longest
from pathlib import Path
from typing import Any

from handrail.cli.terminal import Exit, inert, paint, print_json, typed_path
from handrail.course.errors import UsageError, did_you_mean
from handrail.labs.replay import (
    SHIPPED_INCIDENTS,
    ChangeSetting,
    ChangeStatus,
    ReplaceMemory,
    capture_in_own_process,
    describe_incident,
    load,
    locate,
    replay_in_own_process,
    suggested_repair,
)
from handrail.shell import handrail_command

LABEL_WIDTH = 11
LONGEST_CELL = 400


def arguments(parser: ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="action")

    def action(name: str, purpose: str) -> ArgumentParser:
        added = actions.add_parser(name, help=purpose, description=purpose)
        added.add_argument("--json", action="store_true", help="print JSON")
        return added

    demo = action("demo", "capture a failure in one process, and replay it in another")
    demo.add_argument(
        "incident", nargs="?", default=SHIPPED_INCIDENTS[0], choices=SHIPPED_INCIDENTS
    )
    action("list", "list the incidents that come with Handrail")
    show = action("show", "show an incident's question, answer, memories and settings")
    capture = action("capture", "run a shipped conversation, and save its failing turn")
    capture.add_argument("incident", choices=SHIPPED_INCIDENTS)
    capture.add_argument("--out", type=typed_path, required=True, metavar="FILE", help="a new file")
    rerun = action("run", "replay an incident: once unchanged, and once repaired")
    rerun.add_argument(
        "--graph", type=typed_path, metavar="FILE", help="Python that defines SUBJECT"
    )
    for each in (show, rerun):
        each.add_argument("incident", help=f"a file, or one of: {', '.join(SHIPPED_INCIDENTS)}")
    for each in (demo, rerun):
        each.add_argument("--expect", metavar="TEXT", help="words that a right answer contains")
        _add_repair_options(each)


def _add_repair_options(parser: ArgumentParser) -> None:
    """Add the options that name a repair. They fill one list, `repair`, in the order typed."""
    for flag, read, shape, purpose in (
        ("--status", _parse_status, "KEY=STATUS", "change a memory's status"),
        ("--replace", _parse_replacement, "KEY=TEXT", "replace a memory's text, or its {JSON}"),
        ("--set", _parse_setting, "NAME=VALUE", "change a setting"),
    ):
        parser.add_argument(
            flag, type=read, metavar=shape, help=purpose, action="append", dest="repair"
        )


def _split_at_equals(typed: str) -> tuple[str, str]:
    name, _, value = typed.partition("=")
    if not name.strip() or not value.strip():
        raise ArgumentTypeError(f"{typed!r} needs a name, then =, then a value")
    return name.strip(), value.strip()


def _parse_status(typed: str) -> ChangeStatus:
    return ChangeStatus(*_split_at_equals(typed))


def _parse_replacement(typed: str) -> ReplaceMemory:
    key, value = _split_at_equals(typed)
    try:
        return ReplaceMemory(key, json.loads(value) if value.startswith("{") else value)
    except (ValueError, RecursionError) as error:
        raise ArgumentTypeError(f"this is not JSON ({error}). Check its quotes.") from error


def _parse_setting(typed: str) -> ChangeSetting:
    return ChangeSetting.from_text(*_split_at_equals(typed))


def run(options: Namespace) -> Exit:
    if options.action is None:
        raise UsageError(
            "name an action: demo, list, show, capture, run.\nStart with: handrail replay demo"
        )
    if options.action == "demo":
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "incident.json")
            capture_in_own_process(options.incident, path)
            return _replay(path, options, None)
    if options.action == "run":
        return _replay(_find_incident(options.incident), options, options.graph)
    if options.action == "list":
        found = [describe_incident(load(locate(name))) for name in SHIPPED_INCIDENTS]
        text = "\n\n".join("\n".join(_heading(each)) for each in found)
        text += f"\n\nNext: handrail replay run {SHIPPED_INCIDENTS[0]}"
        _print(options, {"incidents": found}, text)
    elif options.action == "capture":
        capture_in_own_process(options.incident, options.out)
        # A file that is named like a shipped incident is found only by its whole path.
        saved = options.out.absolute() if str(options.out) in SHIPPED_INCIDENTS else options.out
        again = handrail_command("replay", "run", saved)
        text = inert(f"Saved {options.out}. Replay it with: {again}")
        _print(options, {"path": str(options.out), **describe_incident(load(options.out))}, text)
    else:
        shown = describe_incident(load(_find_incident(options.incident)))
        _print(options, shown, _incident_text(shown))
    return Exit.OK


def _replay(path: Path, options: Namespace, graph: Path | None) -> Exit:
    incident = load(path)
    if graph is not None and not graph.is_file():
        raise UsageError(f"{graph} is not a file. Name the one that defines SUBJECT.")
    repair = options.repair or suggested_repair(incident)
    if not repair:
        raise UsageError("this incident suggests no repair. Give --status, --replace or --set.")
    if options.expect is None and not incident.expect:
        raise UsageError("this incident names no expected evidence. Give --expect TEXT.")
    expect = incident.expect if options.expect is None else options.expect
    report = replay_in_own_process(path, repair, expect, graph)
    _print(options, report, report_text(report))
    return Exit.OK if report["repaired"] else Exit.FAILED


def _find_incident(name: str) -> Path:
    if not locate(name).exists():
        advice = did_you_mean(name, SHIPPED_INCIDENTS) or " See them with: handrail replay list"
        raise UsageError(f"{name} is neither a file nor a shipped incident.{advice}")
    return locate(name)


def _print(options: Namespace, data: dict[str, Any], text: str) -> None:
    if options.json:
        print_json({"format": 1} | data)
    else:
        print(text)


def _incident_text(incident: dict[str, Any]) -> str:
    lines = _heading(incident)
    for name, value in incident["settings"].items():
        lines.append(_wrapped_row("setting", f"{name} = {_json(value)}"))
    for memory in incident["memories"]:
        lines.append(_wrapped_row("memory", f"{memory['key']} {_json(memory['value'])}"))
    return "\n".join(lines)


def report_text(report: dict[str, Any]) -> str:
    """Lay a replay's report out for a terminal."""
    lines = [
        *_heading(report["incident"]),
        _wrapped_row("repair", "; ".join(report["repair"])),
        _wrapped_row("expected", report["expect"]),
        "",
        *_table(report),
        "",
    ]
    for name, run in report["runs"].items():
        for attempt in run["blocked"]:
            lines.append(_wrapped_row("blocked", f"in the {name}: {attempt}"))
    unknown = any(stage["differs"] is None for stage in report["stages"])
    earliest = report["earliest_divergence"] or ("unknown" if unknown else "none")
    verdict = paint(report["verdict"].upper(), "passed" if report["repaired"] else "failed")
    reason = textwrap.fill(inert(report["reason"]), _terminal_width())
    return "\n".join([*lines, f"Earliest divergence: {inert(earliest)}", "", verdict, reason])


def _heading(incident: dict[str, Any]) -> list[str]:
    return [
        _wrapped_row("incident", ": ".join(filter(None, (incident["name"], incident["title"])))),
        _wrapped_row("asked", incident["question"]),
        _wrapped_row("answered", _cell(incident["answer"])),
    ]


def _table(report: dict[str, Any]) -> list[str]:
    columns = ["baseline", "treatment"]
    if any(stage["recorded"] != stage["baseline"] for stage in report["stages"]):
        columns.insert(0, "recorded")
    left = max(LABEL_WIDTH, *(len(inert(stage["name"])) + 4 for stage in report["stages"]))
    width = max(12, (_terminal_width() - left) // len(columns) - 2)

    def row(label: str, cells: list[str]) -> list[str]:
        wrapped = [textwrap.wrap(inert(cell), width) for cell in cells]
        return [
            (first.ljust(left) + "  ".join(part.ljust(width) for part in parts)).rstrip()
            for first, *parts in zip_longest([label], *wrapped, fillvalue="")
        ]

    lines = [paint(line, "heading") for line in row("  stage", columns)]
    for stage in report["stages"]:
        mark = ">" if stage["name"] == report["earliest_divergence"] else " "
        lines += row(f"{mark} {inert(stage['name'])}", [_cell(stage[name]) for name in columns])
    return lines


def _cell(text: str | None) -> str:
    if text is None:
        return "(not observed)"
    if len(text) > LONGEST_CELL:
        return text[:LONGEST_CELL] + "... (--json has the rest)"
    return text or "(empty)"


def _wrapped_row(label: str, text: str) -> str:
    lines = textwrap.wrap(inert(text), _terminal_width() - LABEL_WIDTH)
    return label.ljust(LABEL_WIDTH) + ("\n" + " " * LABEL_WIDTH).join(lines)


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def _terminal_width() -> int:
    return max(40, min(shutil.get_terminal_size().columns, 100))
