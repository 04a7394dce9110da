"""Makes a test's workspace without waiting for the disk after each of some 250 files."""

import tempfile
from functools import cache
from pathlib import Path

from handrail.course.workspace import MARKER, prepare_workspace
from handrail.files import files_in


def new_workspace(root, learner, extra):
    """The workspace that `start` makes. The built-in course's files are copies of its first."""
    for name, content in _built_in_files().items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(content)
    workspace = prepare_workspace(root, learner, extra)
    workspace.refresh()
    return workspace


@cache
def _built_in_files():
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder)
        prepare_workspace(root, "").refresh()
        return {path.relative_to(root): path.read_bytes() for path in files_in(root, [MARKER])}
