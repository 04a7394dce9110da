"""The learner's pages, which show and edit one workspace."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import PurePath

from flask import Blueprint, Flask, abort, redirect, render_template, request, send_from_directory
from flask.typing import ResponseReturnValue

from handrail.course import reference_graph
from handrail.course.advice import passage_about
from handrail.course.catalogue import LessonPart, Module
from handrail.course.search import search
from handrail.course.tracks import by_course_part, read_tracks
from handrail.course.workspace import Workspace
from handrail.files import read_text
from handrail.runner.interpreter import REFERENCE, Blocked
from handrail.web.learner import exercise_pages, practice_pages, replay_pages
from handrail.web.learner.checks import Checks
from handrail.web.learner.navigation import PICTURES, Outline, address, render
from handrail.web.learner.results import ResultPages
from handrail.web.server import Access, base_app


@contextmanager
def learner_app(workspace: Workspace, access: Access) -> Iterator[Flask]:
    """The Flask app for a workspace. Leaving the block ends any check that is running."""
    app = base_app(access)
    app.jinja_env.globals |= {
        "role": "learner",
        "course": workspace.course,
        "address": address,
        "passage_about": passage_about,
    }
    with closing(Checks(workspace)) as checks:
        app.register_blueprint(_course_pages(workspace))
        app.register_blueprint(exercise_pages.pages(workspace, checks))
        app.register_blueprint(practice_pages.pages(workspace))
        app.register_blueprint(replay_pages.pages(workspace.root))
        yield app


def _course_pages(workspace: Workspace) -> Blueprint:
    """The course map, the lessons, the reference pages and search."""
    blueprint = Blueprint("course", __name__)
    course, results = workspace.course, ResultPages()

    def numbered(number: int) -> Module:
        return next((each for each in course.modules if each.number == number), None) or abort(404)

    @blueprint.get("/")
    def course_map() -> str:
        outline = Outline(workspace)
        return render_template(
            "map.html",
            outline=outline,
            course_parts=by_course_part(filter(outline.on_track, course.modules)),
            learner=workspace.learner,
            tracks=read_tracks().values(),
        )

    @blueprint.post("/track")
    def choose_track() -> ResponseReturnValue:
        workspace.progress.choose_track(read_tracks().get(request.form["track"]) or abort(404))
        return redirect("/", 303)

    def part_of(number: int, part: int) -> LessonPart:
        return next(
            (each for each in numbered(number).parts if each.number == part), None
        ) or abort(404)

    @blueprint.get("/lesson/<int:number>")
    @blueprint.get("/lesson/<int:number>/<int:part>")
    def lesson(number: int, part: int = 1) -> str:
        stop = part_of(number, part)
        page = render(course, stop)
        return render_template("lesson.html", outline=Outline(workspace), part=stop, page=page)

    @blueprint.post("/lesson/<int:number>")
    def mark(number: int) -> ResponseReturnValue:
        module = numbered(number)
        workspace.progress.mark_lesson(module.number, done=request.form["done"] == "yes")
        return redirect(f"{address(module.parts[0])}#finish", 303)

    @blueprint.post("/lesson/<int:number>/<int:part>")
    def mark_part(number: int, part: int) -> ResponseReturnValue:
        stop = part_of(number, part)
        workspace.progress.mark_part(stop, done=request.form["done"] == "yes")
        return redirect(f"{address(stop)}#finish", 303)

    @blueprint.get("/reference/<name>")
    def reference(name: str) -> str:
        found = course.references.get(name) or abort(404)
        return render_template("reference.html", reference=found, page=render(course, found))

    @blueprint.route(f"/reference/{reference_graph.PAGE}", methods=["GET", "POST"])
    def graph() -> ResponseReturnValue:
        """The reference graph's page, with its source. Posting to it runs the graph."""
        if kept := results.asked_for():
            return kept
        found = course.references[reference_graph.PAGE]
        try:
            output = reference_graph.run_reference_graph() if request.method == "POST" else ""
        except Blocked as blocked:
            output = str(blocked)
        page = render_template(
            "reference_graph.html",
            reference=found,
            page=render(course, found),
            output=output,
            source=read_text(REFERENCE),
            is_spoiler=reference_graph.is_spoiler(workspace),
            solves=reference_graph.SOLVES,
        )
        return results.keep(page) if request.method == "POST" else page

    @blueprint.get("/picture/<int:number>/<path:name>")
    def picture(number: int, name: str) -> ResponseReturnValue:
        kind = PICTURES.get(PurePath(name).suffix.lower()) or abort(404)
        return send_from_directory(numbered(number).folder, name, mimetype=kind)

    @blueprint.get("/search")
    def find() -> str:
        query = request.args.get("q", "").strip()
        return render_template("search.html", query=query, hits=search(course, query))

    return blueprint
