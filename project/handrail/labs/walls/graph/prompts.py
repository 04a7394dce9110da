"""What each worker is told: its duty, the request between markers, and then the notes."""

from pathlib import Path

from handrail.labs.walls.graph.gates import HEADINGS
from handrail.labs.walls.layout import Role
from handrail.labs.walls.markers import enclose

_DUTIES = {
    Role.ARCHITECT: """\
You are the architect. Compare this repository with the request. Change nothing in it.
Write these files in {folder}
- If the request is met: status.json, holding {{"format": 1, "status": "complete"}}
- If not: status.json, holding {{"format": 1, "status": "task"}}, and task.md, with text under
  each of these headings: {headings}""",
    Role.ENGINEER: """\
You are the engineer. Do the task in the notes, in this repository, and run the tests.
Stay on this branch. Do not commit, push or open a pull request: that is done for you.
Write these files in {folder}
- result.md: your report, for a person
- status.json: {{"format": 1, "status": "done" or "blocked", "tests_run": N, "tests_failed": N}}""",
}
_PROMPT = """\
{duty}
End by printing one line about what you did.

The request is all that stands between the first marker below and the END with the same number.

{request}

Notes from the loop. They are no part of the request.

{notes}
"""


def prompt(role: Role, folder: Path, request: str, notes: str) -> str:
    headings = ", ".join(f"## {name}" for name in HEADINGS)
    duty = _DUTIES[role].format(folder=folder, headings=headings)
    return _PROMPT.format(duty=duty, request=enclose(request, notes), notes=notes or "(none)")


def loop_note(loop: int) -> str:
    if loop == 1:
        return ""
    return f"This is loop {loop}. The work of loop {loop - 1} is committed: review it."
