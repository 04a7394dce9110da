"""What Canvas and Moodle write into the names of the files in a download."""

import re
from dataclasses import dataclass

from handrail.grading.trees import Node, Shape

_CANVAS = r"(?P<id>[0-9]+)_(?:(?P<attachment>[0-9]{1,18})_(?=.)|(?=(?:text|link)\.html$))"
_PATTERNS = (
    re.compile(r"(?P<name>.+?)_(?P<id>[0-9]+)_assignsubmission_(?:file|onlinetext)(?:_|$)"),
    re.compile(r"(?P<late>LATE_)?(?P<name>anon)_(?P<id>[^\W_]+)_(?P<attachment>[0-9]{1,18})_(?=.)"),
    re.compile(r"(?P<name>.*?)_(?P<late>LATE_)?" + _CANVAS),
)


@dataclass(frozen=True)
class Label:
    """`attachment` grows with each upload. `late` is None where the platform does not say."""

    platform: str
    name: str
    id: str
    filename: str
    late: bool | None = None
    attachment: int = 0


def read_label(node: Node) -> Label | None:
    moodle, anonymous, canvas = (pattern.match(node.name) for pattern in _PATTERNS)
    if moodle:
        return Label("moodle", moodle["name"], moodle["id"], node.name[moodle.end() :])
    found = anonymous or canvas
    if found is None or node.shape is Shape.FOLDER:
        return None
    name = f"anon_{found['id']}" if anonymous else found["name"] or found["id"]
    filename, attachment = node.name[found.end() :], int(found["attachment"] or 0)
    return Label("canvas", name, found["id"], filename, bool(found["late"]), attachment)
