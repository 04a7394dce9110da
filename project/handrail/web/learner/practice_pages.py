"""A practice sheet: a form over the same TOML file that the learner's editor has."""

import threading
from collections.abc import Sequence
from contextlib import suppress

from flask import Blueprint, abort, redirect, render_template, request
from flask.typing import ResponseReturnValue

from handrail.course.practice import Practice, SheetError, grade, parse_sheet, set_answers
from handrail.course.workspace import Workspace, blank
from handrail.files import write_atomically
from handrail.web.app import describe
from handrail.web.learner.links import address
from handrail.web.learner.outline import Outline
from handrail.web.learner.sheet_form import Field, fields_of, merge, posted_fields


def pages(workspace: Workspace) -> Blueprint:
    blueprint = Blueprint("practice", __name__, url_prefix="/practice/<name>")
    writing = threading.Lock()

    def named(name: str) -> Practice:
        found = (each for each in workspace.course.sheets if each.name == name)
        return next(found, None) or abort(404)

    def content(practice: Practice) -> bytes:
        return workspace.source(practice) or blank(practice)

    def draw(practice: Practice, unsaved: Sequence[Field] = (), problem: str = "") -> str:
        sheet, fields = content(practice), []
        with suppress(SheetError):
            fields = fields_of(practice, parse_sheet(sheet))
        graded = grade(practice, sheet)
        return render_template(
            "practice.html",
            outline=Outline(workspace),
            part=practice,
            sheet=graded,
            results={result.question.id: result for result in graded.questions},
            fields=list({field.question.id: field for field in (*fields, *unsaved)}.values()),
            problem=problem,
        )

    @blueprint.get("")
    def show(name: str) -> str:
        return draw(named(name))

    @blueprint.post("")
    def save(name: str) -> ResponseReturnValue:
        practice = named(name)
        posted = posted_fields(practice, request.form)
        try:
            with writing:
                before = content(practice)
                to_write, conflicts = merge(posted, parse_sheet(before))
                after = set_answers(practice, before, to_write)
                # An answer can make the sheet too large to be read again.
                parse_sheet(after)
                if to_write:
                    write_atomically(workspace.root / practice.path, after)
        except (SheetError, OSError) as error:
            problem = f"Nothing was saved to {practice.path}: {describe(error)}"
            return draw(practice, posted, problem), 409
        if conflicts:
            problem = "The file changed while this page was open. Look at the marked questions."
            return draw(practice, conflicts, problem), 409
        return redirect(f"{address(practice)}?saved", 303)

    return blueprint
