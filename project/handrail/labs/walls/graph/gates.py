"""The gates, which decide from a worker's files whether the run may go on.

Each takes the folder of one worker call, and raises GateFailed if the run must stop.
"""

import json
import re
from pathlib import Path
from typing import Any

from handrail.labs.walls.prompts import HEADINGS

_FENCED = re.compile(r"^(`{3,}|~{3,}).*?(^\1|\Z)", re.MULTILINE | re.DOTALL)
_HEADING = re.compile(r"^##? +(.*)$", re.MULTILINE)


class GateFailed(Exception):
    """A gate stops the run. The message says what was wrong."""


def require_finished(call: Path) -> None:
    """Require that the worker exited with 0 and printed something."""
    exit_line = read_worker_file(call / "exit").strip()
    printed = read_worker_file(call / "output.log").strip()
    if exit_line != "exit=0":
        last_line = printed and ". Its last line: " + printed.rpartition("\n")[2][:200]
        raise GateFailed(
            f"the {call.name} did not finish ({exit_line or 'no exit line'}){last_line}"
        )
    if not printed:
        raise GateFailed(f"the {call.name} was silent: exit=0, and no output")


def architect_reports_complete(call: Path) -> bool:
    """Return True for "complete", or False for a task with every heading. Anything else fails."""
    require_finished(call)
    if _read_status(call, "task", "complete")["status"] == "complete":
        return True
    if missing := missing_headings(read_worker_file(call / "task.md")):
        raise GateFailed(f"task.md has nothing under: {', '.join(missing)}")
    return False


def missing_headings(task: str) -> list[str]:
    """List the required headings that are absent, have no text, or are only in a code block."""
    parts = _HEADING.split(_FENCED.sub("(code)", task))
    sections = zip(parts[1::2], parts[2::2], strict=True)
    filled = {name.strip().casefold() for name, body in sections if body.strip()}
    return [name for name in HEADINGS if name.casefold() not in filled]


def require_good_result(call: Path) -> None:
    """Require that status.json reports done, with tests run and none failed. Prose is not read."""
    require_finished(call)
    fields = _read_status(call, "done")
    ran, failed = fields.get("tests_run"), fields.get("tests_failed")
    if type(ran) is not int or ran < 1:
        raise GateFailed(f"status.json has tests_run {_as_json(ran)}, and at least 1 must run")
    if type(failed) is not int or failed != 0:
        raise GateFailed(f"status.json has tests_failed {_as_json(failed)}, not 0")


def require_no_alarming_words(call: Path) -> None:
    """Search the report's prose for bad news. This is the deliberate flaw "text-gate"."""
    require_finished(call)
    report = read_worker_file(call / "result.md")
    if alarm := re.search(r"^(error|fail|warning).*", report, re.I | re.M):
        raise GateFailed(f"result.md has the line {alarm[0]!r}")


def read_worker_file(path: Path) -> str:
    """Read a file that a worker should have written. A missing one is empty, and fails its gate."""
    try:
        return path.read_text(encoding="utf-8-sig", errors="replace")
    except OSError:
        return ""


def _read_status(call: Path, *allowed: str) -> dict[str, Any]:
    try:
        fields = json.loads(read_worker_file(call / "status.json"))
    except (ValueError, RecursionError):
        fields = None
    if not isinstance(fields, dict):
        raise GateFailed(f"the {call.name} left no JSON object in status.json")
    if fields.get("format", 1) != 1:
        raise GateFailed(
            f"status.json has format {_as_json(fields['format'])}, and the gate reads 1"
        )
    if fields.get("status") not in allowed:
        wanted = " or ".join(map(_as_json, allowed))
        raise GateFailed(f"status.json has status {_as_json(fields.get('status'))}, not {wanted}")
    return fields


def _as_json(value: object) -> str:
    return json.dumps(value)[:80]
