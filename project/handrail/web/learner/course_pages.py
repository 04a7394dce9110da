"""The course map, the lessons and search."""

from pathlib import PurePath

from flask import Blueprint, abort, redirect, render_template, request, send_from_directory
from flask.typing import ResponseReturnValue

from handrail.course.catalogue import Module
from handrail.course.workspace import Workspace
from handrail.web.learner.navigation import PICTURES, Outline, address, render_file
from handrail.web.learner.search import search


def pages(workspace: Workspace) -> Blueprint:
    blueprint = Blueprint("course", __name__)
    course = workspace.course

    def numbered(number: int) -> Module:
        return next((each for each in course.modules if each.number == number), None) or abort(404)

    @blueprint.get("/")
    def course_map() -> str:
        return render_template("map.html", outline=Outline(workspace), learner=workspace.learner)

    @blueprint.get("/lesson/<int:number>")
    def lesson(number: int) -> str:
        module = numbered(number)
        page = render_file(course, module.lesson)
        return render_template("lesson.html", outline=Outline(workspace), part=module, page=page)

    @blueprint.post("/lesson/<int:number>")
    def mark(number: int) -> ResponseReturnValue:
        module = numbered(number)
        workspace.progress.mark_lesson(module.number, done=request.form["done"] == "yes")
        return redirect(f"{address(module)}#finish", 303)

    @blueprint.get("/picture/<int:number>/<path:name>")
    def picture(number: int, name: str) -> ResponseReturnValue:
        kind = PICTURES.get(PurePath(name).suffix.lower()) or abort(404)
        return send_from_directory(numbered(number).folder, name, mimetype=kind)

    @blueprint.get("/search")
    def find() -> str:
        query = request.args.get("q", "").strip()
        return render_template("search.html", query=query, hits=search(course, query))

    return blueprint
