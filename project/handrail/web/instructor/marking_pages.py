"""Marking one question at a time, across the class."""

from flask import Blueprint, abort, render_template, request

from handrail.course.errors import UsageError
from handrail.course.practice import Question
from handrail.grading.folder import GradingFolder
from handrail.grading.tables import read_points, to_cell
from handrail.web.instructor.files import Files
from handrail.web.instructor.marking import Score, by_rubric, mark_pile, piles


def pages(files: Files) -> Blueprint:
    blueprint = Blueprint("marking", __name__, url_prefix="/marking")

    @blueprint.get("")
    def choose() -> str:
        with files.reading() as folder:
            questions = [(name, q, piles(folder, name)) for name, q in folder.questions.items()]
        return render_template("questions.html", questions=questions)

    @blueprint.get("/<path:name>")
    def show(name: str) -> str:
        with files.reading() as folder:
            question = folder.questions.get(name) or abort(404)
            names = [*folder.questions, None]
            return render_template(
                "marking.html",
                name=name,
                question=question,
                piles=piles(folder, name),
                following=names[names.index(name) + 1],
            )

    @blueprint.post("/<path:name>")
    def mark(name: str) -> dict[str, object]:
        with GradingFolder(files.path) as folder:
            score = _score(folder.questions.get(name) or abort(404))
            comment = request.form.get("comment")
            pile = mark_pile(folder, name, request.form["answer"], score, comment)
        files.write_soon()
        return {
            "points": to_cell(pile.mark.points),
            "flag": pile.flag,
            "settled": pile.settled,
            "problem": files.problem,
        }

    return blueprint


def _score(question: Question) -> Score | None:
    """From `ticked` rubric items, or else typed `points`. None if the form has neither."""
    form = request.form
    if "ticked" in form:
        items = {str(at): at for at in range(len(question.rubric))}
        if not set(form["ticked"].split()) <= set(items):
            raise UsageError("the rubric has changed. Load the page again.")
        return by_rubric(question, [items[typed] for typed in form["ticked"].split()])
    if "points" not in form:
        return None
    try:
        typed = form["points"].strip()
        return Score(read_points(typed, question.points) if typed else None)
    except ValueError as error:
        raise UsageError(str(error)) from error
