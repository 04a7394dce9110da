"""The zip that a learner hands in: their work, their name and the course version, no more."""

import io
import zipfile
from collections.abc import Sequence
from datetime import datetime

from handrail.course import workspace
from handrail.course.catalogue import Work
from handrail.course.errors import UsageError
from handrail.files import toml_value
from handrail.grading.submission import LARGEST_FILE


def pack(home: workspace.Workspace, works: Sequence[Work], now: datetime) -> bytes:
    marker = {
        "format": workspace.FORMAT,
        "learner": home.learner,
        "course": home.version,
        "submitted": now.isoformat(timespec="seconds"),
    }
    lines = [f"{key} = {toml_value(value)}\n" for key, value in marker.items()]
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(workspace.MARKER, "".join(lines))
        for work in works:
            source = home.source(work)
            if source is not None and len(source) > LARGEST_FILE:
                raise UsageError(
                    f"{work.path} is larger than {LARGEST_FILE >> 20} MB, so it would not be "
                    "graded. Take out whatever was pasted into it."
                )
            if source is not None:
                archive.writestr(work.path, source)
    return packed.getvalue()
