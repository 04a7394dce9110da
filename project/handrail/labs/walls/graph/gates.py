"""The gates: code that reads fields. Each returns if all is well, and raises Shut if not."""

import json
import re
from pathlib import Path
from typing import Any

HEADINGS = ("Goal", "Context", "Files", "Steps", "Tests", "Acceptance", "Out of scope")

_FENCED = re.compile(r"^(`{3,}|~{3,}).*?(^\1|\Z)", re.MULTILINE | re.DOTALL)
_HEADING = re.compile(r"^##? +(.*)$", re.MULTILINE)


class Shut(Exception):
    """The run may not pass. The message says which field was wrong."""


def require_finished(call: Path) -> None:
    exit_line = read(call / "exit").strip()
    printed = read(call / "output.log").strip()
    if exit_line != "exit=0":
        last_words = printed and ". Its last line: " + printed.rpartition("\n")[2][:200]
        raise Shut(f"the {call.name} did not finish ({exit_line or 'no exit line'}){last_words}")
    if not printed:
        raise Shut(f"the {call.name} was silent: exit=0, and no output")


def architect_is_satisfied(call: Path) -> bool:
    """True for "complete". False for a task that is fit to hand on."""
    require_finished(call)
    if _status(call, "task", "complete")["status"] == "complete":
        return True
    if lacking := missing_headings(read(call / "task.md")):
        raise Shut(f"task.md has nothing under: {', '.join(lacking)}")
    return False


def missing_headings(task: str) -> list[str]:
    """A heading counts if it has text under it, and is not merely quoted in a code block."""
    parts = _HEADING.split(_FENCED.sub("(code)", task))
    sections = zip(parts[1::2], parts[2::2], strict=True)
    filled = {name.strip().casefold() for name, body in sections if body.strip()}
    return [name for name in HEADINGS if name.casefold() not in filled]


def require_good_result(call: Path) -> None:
    """The prose in result.md is for people, and is never looked at."""
    require_finished(call)
    fields = _status(call, "done")
    ran, failed = fields.get("tests_run"), fields.get("tests_failed")
    if type(ran) is not int or ran < 1:
        raise Shut(f"status.json has tests_run {_shown(ran)}, and at least 1 must run")
    if type(failed) is not int or failed != 0:
        raise Shut(f"status.json has tests_failed {_shown(failed)}, not 0")


def require_calm_prose(call: Path) -> None:
    """The flaw "text-gate": how not to judge a result."""
    require_finished(call)
    if alarm := re.search(r"^(error|fail|warning).*", read(call / "result.md"), re.I | re.M):
        raise Shut(f"result.md has the line {alarm[0]!r}")


def read(path: Path) -> str:
    """A worker's file. One that it never wrote reads as empty, and no gate opens on that."""
    try:
        return path.read_text(encoding="utf-8-sig", errors="replace")
    except OSError:
        return ""


def _status(call: Path, *allowed: str) -> dict[str, Any]:
    try:
        fields = json.loads(read(call / "status.json"))
    except (ValueError, RecursionError):
        fields = None
    if not isinstance(fields, dict):
        raise Shut(f"the {call.name} left no JSON object in status.json")
    if fields.get("format", 1) != 1:
        raise Shut(f"status.json has format {_shown(fields['format'])}, and the gate reads 1")
    if fields.get("status") not in allowed:
        wanted = " or ".join(map(_shown, allowed))
        raise Shut(f"status.json has status {_shown(fields.get('status'))}, not {wanted}")
    return fields


def _shown(value: object) -> str:
    return json.dumps(value)[:80]
