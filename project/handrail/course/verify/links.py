"""A page's links must work in a workspace, where it has only its module's pictures beside it."""

from collections.abc import Iterator
from pathlib import Path

from handrail.course import markdown
from handrail.course.catalogue import Module
from handrail.course.files import read_text


def link_problems(page: Path, module: Module) -> Iterator[str]:
    text = read_text(page)
    targets = {f"#{markdown.anchor(heading)}" for heading in markdown.headings(text)}
    targets |= {picture.name for picture in module.folder.glob("*.svg")}
    for link in markdown.links(text):
        if link not in targets and not link.startswith("https://"):
            yield (
                f"{page.name} links to {link}, which a workspace does not have. "
                "Link to a heading of this page or a picture of this module."
            )
