"""The class as a grid, and one learner's work beside what the checks found."""

from flask import Blueprint, abort, render_template

from handrail.course.catalogue import Exercise
from handrail.grading.marking_sheet import token
from handrail.grading.summary import Summary
from handrail.web.instructor.files import Files


def pages(files: Files) -> Blueprint:
    blueprint = Blueprint("class", __name__)

    @blueprint.get("/")
    def grid() -> str:
        with files.reading() as folder:
            reports = list(folder.reports())
            return render_template(
                "class.html",
                name=folder.path.resolve().name,
                assignment=folder.assignment,
                notices=folder.store.setting("notices", []),
                reports=reports,
                summary=Summary(reports),
            )

    @blueprint.get("/learner/<who>/<name>")
    def work(who: str, name: str) -> str:
        with files.reading() as folder:
            keys = list(folder.learners)
            key = next((key for key in keys if token(key) == who), None) or abort(404)
            report = folder.report(key)
            result = next((r for r in report.results if r.work.name == name), None) or abort(404)
            padded, at = [None, *folder.learners.values(), None], keys.index(key)
            return render_template(
                "work.html",
                report=report,
                result=result,
                source=folder.source(result),
                language="python" if isinstance(result.work, Exercise) else "toml",
                neighbours=(padded[at], padded[at + 2]),
            )

    return blueprint
