"""An exercise: its task, its hints, and a verdict that follows the file."""

import hashlib

from flask import Blueprint, abort, redirect, render_template, request
from flask.typing import ResponseReturnValue

from handrail.course.catalogue import Exercise
from handrail.course.status import is_untouched, missing
from handrail.course.workspace import Workspace
from handrail.files import read_text
from handrail.runner.verdict import Status, Verdict
from handrail.web.learner.checks import Checks
from handrail.web.learner.links import address, rendered
from handrail.web.learner.outline import Outline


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
            page=rendered(workspace.course, exercise.task),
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
        """Changes whenever the file does."""
        source = workspace.source(named(name))
        return "missing" if source is None else hashlib.sha256(source).hexdigest()

    @blueprint.post("/verdict")
    def verdict(name: str) -> ResponseReturnValue:
        exercise = named(name)
        source = workspace.source(exercise)
        found: Verdict | None
        if source is None:
            found = missing(exercise)
        elif is_untouched(exercise, source) and "anyway" not in request.args:
            found = Verdict(Status.UNTOUCHED, "the file is still the starter")
        else:
            found = checks.verdict(exercise, source)
        if found is None:
            return "", 204
        may_compare = found.passed and exercise.solution.is_file()
        return render_template(
            "verdict.html",
            outline=Outline(workspace),
            exercise=exercise,
            file=workspace.root / exercise.path,
            verdict=found,
            source=(source or b"").decode("utf-8-sig", errors="replace"),
            solution=read_text(exercise.solution) if may_compare else "",
        )

    return blueprint
