"""Each part of the course has one address, and links between its files lead there."""

import os
from pathlib import Path
from urllib.parse import quote, unquote, urlsplit

from handrail.course.catalogue import Course, Exercise, Module, Work
from handrail.files import read_text
from handrail.web import prose

# Solutions and keys lie in the same folders, so nothing but pictures is served from them.
PICTURES = {
    ".gif": "image/gif",
    ".jpeg": "image/jpeg",
    ".jpg": "image/jpeg",
    ".png": "image/png",
    ".svg": "image/svg+xml",
    ".webp": "image/webp",
}


def address(part: Module | Work) -> str:
    if isinstance(part, Module):
        return f"/lesson/{part.number}"
    return f"/{'exercise' if isinstance(part, Exercise) else 'practice'}/{quote(part.name)}"


def rendered(course: Course, file: Path) -> prose.Page:
    return prose.page(read_text(file), lambda link: _relinked(course, file.parent, link))


def _relinked(course: Course, folder: Path, link: str) -> str:
    parts = urlsplit(link)
    if parts.scheme or parts.netloc or not parts.path:
        return link
    target = Path(os.path.normpath(folder / unquote(parts.path)))
    fragment = f"#{parts.fragment}" if parts.fragment else ""
    for module in course.modules:
        if not target.is_relative_to(module.folder):
            continue
        inside = target.relative_to(module.folder)
        if target.suffix.lower() in PICTURES:
            return f"/picture/{module.number}/{quote(inside.as_posix())}"
        exercise = module.by_name.get(inside.parts[0]) if inside.parts else None
        return address(exercise or module) + fragment
    return link
