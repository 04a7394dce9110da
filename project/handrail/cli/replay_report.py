"""An incident and a replay's report, for a terminal."""

import json
import shutil
import textwrap
from itertools import zip_longest
from typing import Any

from handrail.cli.terminal import inert, paint

LABEL = 11
LONGEST_CELL = 400


def incident_text(incident: dict[str, Any], *, in_full: bool) -> str:
    lines = _heading(incident)
    if in_full:
        lines += [_line("setting", f"{k} = {_json(v)}") for k, v in incident["settings"].items()]
        lines += [_line("memory", f"{m['key']} {_json(m['value'])}") for m in incident["memories"]]
    return "\n".join(lines)


def report_text(report: dict[str, Any]) -> str:
    lines = [
        *_heading(report["incident"]),
        _line("repair", "; ".join(report["repair"])),
        _line("expected", report["expect"]),
        "",
        *_table(report),
        "",
    ]
    for name, run in report["runs"].items():
        lines += [_line("blocked", f"in the {name}: {attempt}") for attempt in run["blocked"]]
    unknown = any(stage["differs"] is None for stage in report["stages"])
    earliest = report["earliest_divergence"] or ("unknown" if unknown else "none")
    verdict = paint(report["verdict"].upper(), "passed" if report["repaired"] else "failed")
    reason = textwrap.fill(inert(report["reason"]), _width())
    return "\n".join([*lines, f"Earliest divergence: {inert(earliest)}", "", verdict, reason])


def _heading(incident: dict[str, Any]) -> list[str]:
    return [
        _line("incident", ": ".join(filter(None, (incident["name"], incident["title"])))),
        _line("asked", incident["question"]),
        _line("answered", _cell(incident["answer"])),
    ]


def _table(report: dict[str, Any]) -> list[str]:
    columns = ["baseline", "treatment"]
    if any(stage["recorded"] != stage["baseline"] for stage in report["stages"]):
        columns.insert(0, "recorded")
    left = max(LABEL, *(len(inert(stage["name"])) + 4 for stage in report["stages"]))
    width = max(12, (_width() - left) // len(columns) - 2)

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


def _line(label: str, text: str) -> str:
    indent = " " * LABEL
    return label.ljust(LABEL) + f"\n{indent}".join(textwrap.wrap(inert(text), _width() - LABEL))


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def _width() -> int:
    return max(40, min(shutil.get_terminal_size().columns, 100))
