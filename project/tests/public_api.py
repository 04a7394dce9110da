"""Reads docs/api.md, for the tests of both suites."""

import re
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
NEEDS_LANGGRAPH = (
    "handrail.testing",
    "handrail.conformance",
    "handrail.conformance.callers",
    "handrail.labs.walls",
)


def documented_names():
    """For each public module, the names in the first column of its table."""
    page = (ROOT / "docs" / "api.md").read_text(encoding="utf-8")
    _, *sections = re.split(r"^## `(.+)`$", page, flags=re.MULTILINE)
    return {
        module: sorted(re.findall(r"`(\w+)`", "".join(re.findall(r"^\|[^|]*", text, re.MULTILINE))))
        for module, text in zip(sections[::2], sections[1::2], strict=True)
    }
