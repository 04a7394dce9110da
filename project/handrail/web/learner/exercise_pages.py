"""An exercise's task, its hints, and the verdict on the latest save."""

import hashlib
import time
from concurrent.futures import CancelledError

from flask import Blueprint, abort, redirect, render_template, request
from flask.typing import ResponseReturnValue

from handrail.course.catalogue import Exercise
from handrail.course.status import verdict_without_running
from handrail.course.workspace import Workspace
from handrail.files import read_text
from handrail.runner.verdict import Status, Verdict
from handrail.web.learner.checks import Checks
from handrail.web.learner.navigation import Outline, address, render

# A browser opens only six connections to a server. Were a request to wait for a slow check, a few
# of them would hold up every page. So the page asks with `?poll`, and asks again after a 202.
POLL_SECONDS = 0.3

_RECORDED_PASS = Verdict(Status.PASSED, "this file passed when it was last checked")


def pages(workspace: Workspace, checks: Checks) -> Blueprint:
    blueprint = Blueprint("exercise", __name__, url_prefix="/exercise/<name>")

    def named(name: str) -> Exercise:
        found = (each for each in workspace.course.exercises if each.name == name)
        return next(found, None) or abort(404)

    @blueprint.get("")
    def show(name: str) -> str:
        exercise = named(name)
        return render_template(
            "exercise.html",
            outline=Outline(workspace),
            part=exercise,
            page=render(workspace.course, exercise),
            hints=exercise.hints[: workspace.progress.hints_shown(name)],
        )

    @blueprint.post("/hint")
    def hint(name: str) -> ResponseReturnValue:
        exercise, progress = named(name), workspace.progress
        # The form names the hint, so that a double click does not give away two.
        asked, shown = request.form.get("number", 0, int), progress.hints_shown(name)
        if asked == shown + 1 <= len(exercise.hints):
            progress.show_hints(name, asked)
        return redirect(f"{address(exercise)}#hint-{asked}", 303)

    @blueprint.get("/stamp")
    def stamp(name: str) -> str:
        """A hash of the learner's file. The page polls it to notice a save."""
        source = workspace.source(named(name))
        return "missing" if source is None else hashlib.sha256(source).hexdigest()

    def known_verdict(exercise: Exercise, source: bytes | None) -> Verdict | None:
        if source is not None and workspace.progress.status(exercise.name, source) is Status.PASSED:
            return _RECORDED_PASS
        return verdict_without_running(exercise, source)

    @blueprint.post("/verdict")
    def verdict(name: str) -> ResponseReturnValue:
        """The verdict as HTML. 204 if a newer save has ended the check."""
        exercise = named(name)
        source = workspace.source(exercise)
        has_check = checks.find(exercise, source) is not None
        found = None if has_check else known_verdict(exercise, source)
        if source is not None and "anyway" in request.args:
            found = None
        while found is None:
            assert source is not None
            try:
                found = _wait_briefly(checks, exercise, source)
            except CancelledError:
                return "", 204
            if found is None and "poll" in request.args:
                return "", 202
            if workspace.source(exercise) != source:
                return "", 204
        may_compare = found.passed and exercise.solution.is_file()
        return render_template(
            "verdict.html",
            outline=Outline(workspace),
            exercise=exercise,
            file=workspace.root / exercise.path,
            verdict=found,
            is_recorded=found is _RECORDED_PASS,
            source=(source or b"").decode("utf-8-sig", errors="replace"),
            solution=read_text(exercise.solution) if may_compare else "",
        )

    return blueprint


def _wait_briefly(checks: Checks, exercise: Exercise, source: bytes) -> Verdict | None:
    """The verdict on `source`, or None if it is not ready yet. Raises CancelledError."""
    future = checks.start(exercise, source)
    if future is None:
        time.sleep(POLL_SECONDS)
        return None
    try:
        future.exception(POLL_SECONDS)
    except TimeoutError:
        return None
    return checks.take(exercise, source, future)
