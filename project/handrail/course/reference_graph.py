"""Runs langgraph_migration.py for a learner, and says when its source would spoil an exercise."""

import runpy

from handrail.course.errors import CourseError
from handrail.course.status import known_status
from handrail.course.workspace import Workspace
from handrail.runner.interpreter import REFERENCE, require_langgraph
from handrail.runner.json_call import NoReply, call_in_python
from handrail.runner.verdict import Status

# The reference page that presents the graph, and the exercise that the graph solves.
PAGE = "migration"
SOLVES = "migrate"
MOST_SECONDS = 300


def is_spoiler(workspace: Workspace) -> bool:
    """Whether the learner has yet to pass the exercise that the graph solves."""
    if not any(SOLVES in module.by_name for module in workspace.course.modules):
        # A copy of the course that does not have that module yet.
        return True
    exercise = workspace.course.exercise(SOLVES)
    return known_status(workspace, workspace.progress, exercise) is not Status.PASSED


def run_reference_graph() -> str:
    """Run the file in the graph's Python, and return what it printed. Raises Blocked."""
    try:
        return call_in_python(require_langgraph(), _run, seconds=MOST_SECONDS, isolated=True).log
    except NoReply as failure:
        raise CourseError(
            f"{REFERENCE.name} did not run to its end.\n{failure.log}\nRun: handrail doctor"
        ) from failure


def _run() -> None:
    runpy.run_path(str(REFERENCE), run_name="__main__")
