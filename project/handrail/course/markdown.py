"""The little that the course needs to know about a page: its fences, headings and links."""

import re
from dataclasses import dataclass

_FENCE = re.compile(r"^```(?P<info>[^\n`]*)\n(?P<body>.*?)^```$", re.MULTILINE | re.DOTALL)


@dataclass(frozen=True)
class Fence:
    """A fenced block. `line` is the number of its first line; `start` and `end` span its body."""

    info: str
    body: str
    line: int
    start: int
    end: int


def fences(page: str) -> list[Fence]:
    return [
        Fence(
            found["info"].strip(),
            found["body"],
            page.count("\n", 0, found.start("body")) + 1,
            *found.span("body"),
        )
        for found in _FENCE.finditer(page)
    ]


def headings(page: str) -> list[str]:
    return re.findall(r"^#+ +(.+?) *$", _FENCE.sub("", page), re.MULTILINE)


def links(page: str) -> list[str]:
    prose = re.sub(r"`[^`]*`", "", _FENCE.sub("", page))
    return re.findall(r"\]\(([^)\s]+)\)", prose)


def anchor(heading: str) -> str:
    return re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-")


def code_of(page: str) -> str:
    """A lesson's Python blocks as one script."""
    return "\n\n".join(fence.body for fence in fences(page) if fence.info == "python")
