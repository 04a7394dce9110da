"""The little that the course needs to know about a page: its fences, headings and links."""

import re
from collections.abc import Callable
from dataclasses import dataclass

_FENCE = re.compile(r"^```(?P<info>[^\n`]*)\n(?P<body>.*?)^```$", re.MULTILINE | re.DOTALL)
_HEADING = re.compile(r"^(#+) +(.+?) *$", re.MULTILINE)
# Code is matched too, so that what only looks like a link inside it is passed over.
_LINK_OR_CODE = re.compile(
    rf"{_FENCE.pattern}|\[(?P<text>(?:`[^`]*`|[^\[\]`])*)\]\((?P<target>[^)\s]+)\)|`[^`]*`",
    _FENCE.flags,
)


@dataclass(frozen=True)
class Fence:
    """A fenced block. `line` is the number of its first line; `start` and `end` span its body."""

    info: str
    body: str
    line: int
    start: int
    end: int


@dataclass(frozen=True)
class Section:
    """A heading and the plain text under it. The text before the first heading has no anchor."""

    heading: str
    anchor: str
    text: str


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
    return [found[2] for found in _HEADING.finditer(_without_fences(page))]


def section(page: str, wanted: str) -> str | None:
    """The heading with this anchor and all that is under it. None if there is no such heading."""
    prose = _without_fences(page)
    for found in _HEADING.finditer(prose):
        if anchor(found[2]) == wanted:
            end = re.compile(rf"^#{{1,{len(found[1])}}} ", re.MULTILINE).search(prose, found.end())
            return page[found.start() : end.start() if end else None]
    return None


def sections(page: str) -> list[Section]:
    """Split a page at its headings. Its title is left out."""
    if title(page):
        page = page.lstrip().partition("\n")[2]
    found = list(_HEADING.finditer(_without_fences(page)))
    names = ["", *(each[2] for each in found)]
    starts = [0, *(each.end() for each in found)]
    ends = [*(each.start() for each in found), len(page)]
    return [
        Section(_plain(name), anchor(name), _plain(page[start:end]))
        for name, start, end in zip(names, starts, ends, strict=True)
    ]


def _without_fences(page: str) -> str:
    """The page with spaces for its fenced blocks, so that all else keeps its position."""
    return _FENCE.sub(lambda found: " " * len(found[0]), page)


def _plain(text: str) -> str:
    """Text on one line, without the marks of links, code, bold type and tables."""
    unlinked = replace_links(text.replace("![", "["), lambda words, target: words)
    unmarked = re.sub(r"^```.*|^\|[-:| ]+$|`|\*\*", "", unlinked, flags=re.MULTILINE)
    return " ".join(unmarked.split())


def title(page: str) -> str:
    """The text of the `# heading` that opens a page. Empty if it opens with anything else."""
    found = re.match(r"\s*# +(.+)", page)
    return found[1].strip() if found else ""


def links(page: str) -> list[str]:
    return [found["target"] for found in _LINK_OR_CODE.finditer(page) if found["target"]]


def replace_links(page: str, replace: Callable[[str, str], str | None]) -> str:
    """Put `replace(text, target)` in the place of each link. None leaves a link as it is."""

    def replacement(found: re.Match[str]) -> str:
        return (found["target"] and replace(found["text"], found["target"])) or found[0]

    return _LINK_OR_CODE.sub(replacement, page)


def anchor(heading: str) -> str:
    return re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-")


def code_of(page: str) -> str:
    """A lesson's Python blocks as one script."""
    return "\n\n".join(fence.body for fence in fences(page) if fence.info == "python")
