"""The learner's pages, which show and edit one workspace."""

import hashlib
import threading
from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import closing, contextmanager
from pathlib import PurePath

from flask import Blueprint, Flask, abort, redirect, render_template, request, send_from_directory
from flask.typing import ResponseReturnValue

from handrail.course import reference_graph
from handrail.course.advice import passage_about
from handrail.course.catalogue import Exercise, LessonPart, Module
from handrail.course.search import search
from handrail.course.status import verdict_without_running
from handrail.course.tracks import read_tracks
from handrail.course.workspace import Workspace
from handrail.files import read_text
from handrail.runner.background import BackgroundRunner
from handrail.runner.interpreter import REFERENCE, Blocked
from handrail.runner.verdict import Status, Verdict
from handrail.web.learner import practice_pages, replay_pages
from handrail.web.learner.navigation import PICTURES, Outline, address, render
from handrail.web.server import Access, base_app

# Any other verdict may be the machine's fault and not the file's, so the check is run again.
_REUSABLE = (Status.PASSED, Status.FAILED)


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
    with closing(BackgroundRunner()) as runner:
        app.register_blueprint(_course_pages(workspace))
        app.register_blueprint(_exercise_pages(workspace, runner))
        app.register_blueprint(practice_pages.pages(workspace))
        app.register_blueprint(replay_pages.pages())
        yield app


def _course_pages(workspace: Workspace) -> Blueprint:
    """The course map, the lessons, the reference pages and search."""
    blueprint = Blueprint("course", __name__)
    course = workspace.course

    def numbered(number: int) -> Module:
        return next((each for each in course.modules if each.number == number), None) or abort(404)

    @blueprint.get("/")
    def course_map() -> str:
        return render_template(
            "map.html",
            outline=Outline(workspace),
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
    def graph() -> str:
        """The reference graph's page, with its source. Posting to it runs the graph."""
        found = course.references[reference_graph.PAGE]
        try:
            output = reference_graph.run_reference_graph() if request.method == "POST" else ""
        except Blocked as blocked:
            output = str(blocked)
        return render_template(
            "reference_graph.html",
            reference=found,
            page=render(course, found),
            output=output,
            source=read_text(REFERENCE),
            is_spoiler=reference_graph.is_spoiler(workspace),
            solves=reference_graph.SOLVES,
        )

    @blueprint.get("/picture/<int:number>/<path:name>")
    def picture(number: int, name: str) -> ResponseReturnValue:
        kind = PICTURES.get(PurePath(name).suffix.lower()) or abort(404)
        return send_from_directory(numbered(number).folder, name, mimetype=kind)

    @blueprint.get("/search")
    def find() -> str:
        query = request.args.get("q", "").strip()
        return render_template("search.html", query=query, hits=search(course, query))

    return blueprint


class VerdictCache:
    """The latest verdict on each exercise. Requests from several tabs are checked one by one."""

    def __init__(self, workspace: Workspace, runner: BackgroundRunner) -> None:
        self._workspace = workspace
        self._runner = runner
        self._lock = threading.Lock()
        self._latest: dict[str, tuple[bytes, Verdict]] = {}

    def verdict(self, exercise: Exercise, source: bytes) -> Verdict | None:
        """Check `source` if need be, and record the result. None if a newer save replaced it."""
        check = exercise.check(source)
        self._runner.cancel_if_superseded_by(check)
        with self._lock:
            if self._workspace.source(exercise) != source:
                return None
            checked, verdict = self._latest.get(exercise.name, (None, None))
            if checked != source or verdict is None or verdict.status not in _REUSABLE:
                try:
                    verdict = self._runner.start(check).result()
                except CancelledError:
                    return None
            self._latest[exercise.name] = (source, verdict)
            self._workspace.progress.record(exercise.name, source, verdict.status)
            return verdict


def _exercise_pages(workspace: Workspace, runner: BackgroundRunner) -> Blueprint:
    """An exercise's task, its hints, and the verdict on the latest save."""
    verdicts = VerdictCache(workspace, runner)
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

    @blueprint.post("/verdict")
    def verdict(name: str) -> ResponseReturnValue:
        exercise = named(name)
        source = workspace.source(exercise)
        found = verdict_without_running(exercise, source)
        if source is not None and (found is None or "anyway" in request.args):
            found = verdicts.verdict(exercise, source)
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
