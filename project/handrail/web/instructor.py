"""The instructor's pages, which show a grading folder and take marks for written answers."""

import re
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from flask import Blueprint, Flask, abort, render_template, request

from handrail.course.catalogue import Exercise
from handrail.grading import ClassSummary, GradingFolder
from handrail.grading.intake.roster import learner_token
from handrail.grading.output.publishing import BackgroundPublisher
from handrail.grading.scoring.marks import points_from_rubric, points_from_text
from handrail.grading.spreadsheets import to_cell
from handrail.web.server import Access, base_app, describe


@contextmanager
def instructor_app(path: Path, access: Access) -> Iterator[Flask]:
    """The Flask app for the grading folder at `path`. The last marks are written on leaving."""
    # A folder that cannot be read is reported once, in the terminal, and not on every page.
    with GradingFolder(path) as folder:
        _ = folder.assignment
    app = base_app(access)
    with closing(BackgroundPublisher(path, describe)) as publisher:
        app.jinja_env.globals |= {"role": "instructor", "files": publisher}
        app.jinja_env.filters |= {"points": to_cell, "token": learner_token, "reflowed": _reflowed}
        app.register_blueprint(_class_pages(publisher))
        app.register_blueprint(_marking_pages(publisher))
        yield app


def _class_pages(publisher: BackgroundPublisher) -> Blueprint:
    """The class as a grid, and one learner's work beside what the checks found."""
    blueprint = Blueprint("class", __name__)

    @blueprint.get("/")
    def grid() -> str:
        with publisher.reading() as folder:
            reports = list(folder.reports())
            return render_template(
                "class.html",
                name=folder.path.resolve().name,
                assignment=folder.assignment,
                notices=folder.notices,
                reports=reports,
                summary=ClassSummary(reports),
            )

    @blueprint.get("/learner/<who>/<name>")
    def work(who: str, name: str) -> str:
        with publisher.reading() as folder:
            keys = list(folder.learners)
            key = next((key for key in keys if learner_token(key) == who), None) or abort(404)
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


def _marking_pages(publisher: BackgroundPublisher) -> Blueprint:
    """The pages for marking one question at a time, across the class."""
    blueprint = Blueprint("marking", __name__, url_prefix="/marking")

    @blueprint.get("")
    def choose() -> str:
        with publisher.reading() as folder:
            questions = [
                (name, q, folder.answer_groups(name)) for name, q in folder.questions.items()
            ]
        return render_template("questions.html", questions=questions)

    @blueprint.get("/<path:name>")
    def show(name: str) -> str:
        with publisher.reading() as folder:
            question = folder.questions.get(name) or abort(404)
            names = [*folder.questions, None]
            return render_template(
                "marking.html",
                name=name,
                question=question,
                groups=folder.answer_groups(name),
                following=names[names.index(name) + 1],
            )

    @blueprint.post("/<path:name>")
    def mark(name: str) -> dict[str, object]:
        with GradingFolder(publisher.path) as folder:
            question, form = folder.questions.get(name) or abort(404), request.form
            given = None
            if "ticked" in form:
                given = points_from_rubric(question, form["ticked"].split())
            elif "points" in form:
                given = points_from_text(question, form["points"])
            group = folder.mark_group(name, form["answer"], given, form.get("comment"))
        publisher.write_soon()
        return {
            "points": to_cell(group.mark.points),
            "flag": group.flag,
            "settled": group.settled,
            "problem": publisher.problem,
        }

    return blueprint


def _reflowed(answer: str) -> str:
    """Join the lines that an editor wrapped. Short lines, lists and code keep their breaks."""
    return re.sub(r"(?<=[^\n]{60})\n(?=[^\W\d])", " ", answer)
