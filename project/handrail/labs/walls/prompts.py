"""Builds a worker's prompt, with markers that keep the request apart from the loop's notes."""

import re
from itertools import count
from pathlib import Path

HEADINGS = ("Goal", "Context", "Files", "Steps", "Tests", "Acceptance", "Out of scope")
_BEGIN = re.compile(r"^=== BEGIN (REQUEST \d+) ===\n", re.MULTILINE)
_DUTIES = {
    "architect": """\
You are the architect. Compare this repository with the request. Change nothing in it.
Write these files in {folder}
- If the request is met: status.json, holding {{"format": 1, "status": "complete"}}
- If not: status.json, holding {{"format": 1, "status": "task"}}, and task.md, with text under
  each of these headings: {headings}""",
    "engineer": """\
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


def enclose(request: str, around: str = "") -> str:
    """Put the request, unchanged, between markers that occur neither in it nor in `around`."""
    taken = set(re.findall(r"REQUEST \d+", f"{request}\n{around}"))
    name = next(name for number in count(1) if (name := f"REQUEST {number}") not in taken)
    return f"=== BEGIN {name} ===\n{request}\n=== END {name} ==="


def request_in(prompt: str) -> str:
    """Return the text between the first opening marker and its matching closing marker."""
    begin = _BEGIN.search(prompt)
    if begin is None:
        raise ValueError("the prompt has no request markers")
    return prompt[begin.end() : prompt.index(f"\n=== END {begin[1]} ===", begin.end())]


def build_prompt(role: str, folder: Path, request: str, notes: str) -> str:
    """Return the role's instructions, the enclosed request, and then the notes."""
    headings = ", ".join(f"## {name}" for name in HEADINGS)
    duty = _DUTIES[role].format(folder=folder, headings=headings)
    return _PROMPT.format(duty=duty, request=enclose(request, notes), notes=notes or "(none)")
