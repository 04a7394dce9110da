"""The pages for marking one question at a time, across the class."""

import secrets
from collections.abc import Sequence

from flask import Blueprint, Response, abort, get_template_attribute, render_template, request

from handrail.course.errors import UsageError
from handrail.course.practice import Question
from handrail.grading import GradingFolder
from handrail.grading.marking import (
    AnswerGroup,
    Change,
    Saved,
    Version,
    answer_groups,
    mark_group,
    restore_group,
)
from handrail.grading.output.background import BackgroundPublisher
from handrail.grading.scoring.marks import points_from_rubric, points_from_text
from handrail.grading.spreadsheets import to_cell

_NAMES_COOKIE = "handrail-names"
_A_YEAR = 365 * 24 * 60 * 60


def marking_pages(publisher: BackgroundPublisher) -> Blueprint:
    blueprint = Blueprint("marking", __name__, url_prefix="/marking")
    blueprint.after_request(_remember_names)

    @blueprint.get("")
    def choose() -> str:
        with publisher.opened() as folder:
            questions = [
                (name, q, answer_groups(folder, name)) for name, q in folder.questions.items()
            ]
        return render_template("questions.html", questions=questions, hidden=_names_are_hidden())

    @blueprint.get("/<path:name>")
    def show(name: str) -> str | dict[str, object]:
        with publisher.opened() as folder, folder.store.transaction():
            question = folder.questions.get(name) or abort(404)
            groups, names = answer_groups(folder, name), [*folder.questions, None]
        if "X-Handrail" in request.headers:
            return _overview(groups, publisher)
        return render_template(
            "marking.html",
            name=name,
            question=question,
            groups=groups,
            following=names[names.index(name) + 1],
            hidden=_names_are_hidden(),
            tab=secrets.token_hex(4),
        )

    @blueprint.post("/<path:name>")
    def mark(name: str) -> dict[str, object]:
        with publisher.opened() as folder, folder.store.transaction():
            question = folder.questions.get(name) or abort(404)
            groups = {group.digest: group for group in answer_groups(folder, name)}
            group = groups.get(request.form["answer"])
            if group is None:
                raise UsageError("nobody has this answer any more. Load the page again.")
            if "undo" in request.form:
                saved = _undo(folder, name, group)
            else:
                saved = mark_group(folder, name, group, _change(question), _version())
        groups[group.digest] = saved.after
        return _card(saved, question) | _overview(list(groups.values()), publisher)

    return blueprint


def _names_are_hidden() -> bool:
    return request.args.get("names", request.cookies.get(_NAMES_COOKIE)) == "hidden"


def _remember_names(response: Response) -> Response:
    if request.args.get("names") in ("hidden", "shown") and response.status_code == 200:
        choice = request.args["names"]
        response.set_cookie(_NAMES_COOKIE, choice, _A_YEAR, httponly=True, samesite="Strict")
    return response


def _change(question: Question) -> Change:
    form, given = request.form, None
    if "ticked" in form:
        given = points_from_rubric(question, form["ticked"].split())
    elif "points" in form:
        given = points_from_text(question, form["points"])
    return Change(given, form.get("comment"), "only_comment" in form)


def _version() -> Version | None:
    if "tab" not in request.form:
        return None
    return Version(request.form["tab"], _number("points_seen"), _number("comment_seen"))


def _number(field: str) -> int:
    number = request.form.get(field, -1, type=int)
    if not 0 <= number < 1 << 63:
        raise UsageError("the page did not say which marks it shows. Load it again.")
    return number


def _undo(folder: GradingFolder, name: str, group: AnswerGroup) -> Saved:
    if (_number("latest"), request.form["members"]) != (group.mark.seen, group.members):
        raise UsageError(
            "this answer was changed elsewhere since then, so nothing was undone. "
            "Load the page again."
        )
    return restore_group(folder, name, group, _number("undo"))


def _card(saved: Saved, question: Question) -> dict[str, object]:
    """What marking.js needs to show an answer as it is after a save."""
    group, mark = saved.after, saved.after.mark
    differences = get_template_attribute("differences.html", "differences")
    return {
        "points": to_cell(mark.points),
        "ticked": mark.ticked,
        "comment": mark.comment,
        "flag": group.flag,
        "settled": group.settled,
        "conflict": any(each.conflict for each in group.marks.values()),
        "differences": differences(group, question, _names_are_hidden()),
        "before": saved.before.mark.seen,
        "latest": mark.seen,
        "points_clashed": saved.points_clashed,
        "comment_clashed": saved.comment_clashed,
    }


def _overview(groups: Sequence[AnswerGroup], publisher: BackgroundPublisher) -> dict[str, object]:
    """What tells a page that a regrade has changed its answers, or that a file is behind."""
    answers = {
        group.digest: {"members": group.members, "settled": group.settled} for group in groups
    }
    return {"answers": answers, "problem": publisher.problem}
