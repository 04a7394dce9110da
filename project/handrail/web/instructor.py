"""The instructor's pages, which show a grading folder and take marks for written answers."""

import re
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from flask import Blueprint, Flask, abort, render_template, request

from handrail.course.catalogue import Exercise
from handrail.grading import ClassSummary, GradingFolder, LearnerReport
from handrail.grading.intake.roster import learner_token
from handrail.grading.output.background import BackgroundPublisher
from handrail.grading.scoring.marks import answer_digest
from handrail.grading.spreadsheets import to_cell
from handrail.runner.verdict import Status
from handrail.web.marking import marking_pages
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
        app.jinja_env.filters |= {
            "digest": answer_digest,
            "points": to_cell,
            "reflowed": _reflowed,
            "token": learner_token,
        }

        @app.before_request
        def retry_writing() -> None:
            if request.method == "GET" and request.endpoint != "static":
                publisher.retry()

        app.register_blueprint(_class_pages(publisher))
        app.register_blueprint(marking_pages(publisher))
        publisher.write()
        yield app


def _class_pages(publisher: BackgroundPublisher) -> Blueprint:
    """The class as a grid, and one learner's work beside what the checks found."""
    blueprint = Blueprint("class", __name__)

    @blueprint.get("/")
    def grid() -> str:
        with publisher.opened() as folder:
            reports = list(folder.reports())
            summary = ClassSummary(reports)
            asked = (request.args.get("work"), request.args.get("lost"))
            failures = [*summary.rules, *summary.questions]
            chosen = next((each for each in failures if (each.work, each.name) == asked), None)
            if chosen:
                reports = [each for each in reports if _lost_points(each, chosen.work, chosen.name)]
            return render_template(
                "class.html",
                name=folder.path.resolve().name,
                assignment=folder.assignment,
                notices=folder.notices,
                reports=reports,
                summary=summary,
                chosen=chosen,
            )

    @blueprint.get("/learner/<who>/<name>")
    def work(who: str, name: str) -> str:
        with publisher.opened() as folder:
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


def _lost_points(report: LearnerReport, work: str, name: str) -> bool:
    """Whether a learner broke the rule, or missed the question, of this name."""
    for result in report.results:
        if result.work.name == work and not result.excused:
            broken = [story.rule.name for story in result.verdict.stories] if result.verdict else []
            missed = [each.question.id for each in result.answers if each.status is Status.FAILED]
            return name in broken + missed
    return False


def _reflowed(answer: str) -> str:
    """Join the lines that an editor wrapped. Short lines, lists and code keep their breaks."""
    return re.sub(r"(?<=[^\n]{60})\n(?=[^\W\d])", " ", answer)
