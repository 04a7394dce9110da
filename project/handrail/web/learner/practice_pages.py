"""A practice sheet as a form over its TOML file, which an editor may be changing too.

Each field carries a stamp: a hash of what the file held when the form was drawn. An answer is
written only if the file still holds that. If the file has changed, and the form shows an answer
of its own, that is a conflict: an editor may have saved an older buffer over it.
"""

import hashlib
import re
import threading
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from flask import Blueprint, abort, redirect, render_template, request
from flask.typing import ResponseReturnValue
from werkzeug.datastructures import MultiDict

from handrail.course.errors import UsageError
from handrail.course.practice import (
    Kind,
    Practice,
    Question,
    SheetError,
    grade,
    parse_sheet,
    set_answers,
)
from handrail.course.practice.answers import as_text, chosen
from handrail.course.practice.sheet import trimmed
from handrail.course.workspace import Workspace, blank
from handrail.explore.report import counted
from handrail.files import write_atomically
from handrail.web.learner.navigation import Outline, address
from handrail.web.server import describe


@dataclass(frozen=True)
class FormField:
    """One question in the form.

    `value` is the answer as the form shows it; several choices look like "a, c". After a
    conflict, `in_file` is the other answer, which the file has. A field that `yields` leaves
    the file's answer as it is.
    """

    question: Question
    value: str
    stamp: str
    edited: bool = False
    in_file: str | None = None
    yields: bool = False


def pages(workspace: Workspace) -> Blueprint:
    blueprint = Blueprint("practice", __name__, url_prefix="/practice/<name>")
    write_lock = threading.Lock()

    def named(name: str) -> Practice:
        found = (each for each in workspace.course.sheets if each.name == name)
        return next(found, None) or abort(404)

    def content(practice: Practice) -> bytes:
        return workspace.source(practice) or blank(practice)

    def render(
        practice: Practice,
        unsaved: Sequence[FormField] = (),
        problem: str = "",
        copy: Path | None = None,
    ) -> str:
        sheet, fields = content(practice), []
        with suppress(SheetError):
            fields = _fields_from_file(practice, parse_sheet(sheet))
        graded = grade(practice, sheet)
        return render_template(
            "practice.html",
            outline=Outline(workspace),
            part=practice,
            sheet=graded,
            results={result.question.id: result for result in graded.questions},
            fields=list({field.question.id: field for field in (*fields, *unsaved)}.values()),
            problem=problem,
            copy=copy and copy.relative_to(workspace.root).as_posix(),
        )

    @blueprint.get("")
    def show(name: str) -> str:
        return render(named(name))

    @blueprint.post("")
    def save(name: str) -> ResponseReturnValue:
        practice = named(name)
        posted, path = _fields_from_form(practice, request.form), workspace.root / practice.path
        try:
            with write_lock:
                before = content(practice)
                to_write, conflicts = _merge(posted, parse_sheet(before))
                after = set_answers(practice, before, to_write)
                # An answer can make the sheet too large to be read again.
                parse_sheet(after)
                # The next save may replace the file's side of a conflict.
                copy = workspace.keep_copy(path) if conflicts and path.is_file() else None
                if to_write:
                    write_atomically(path, after)
        except (SheetError, UsageError, OSError) as error:
            problem = f"Nothing was saved to {practice.path}: {describe(error)}"
            return render(practice, posted, problem), 409
        if conflicts:
            problem = (
                f"The file changed while this page was open: {counted(len(conflicts), 'answer')} "
                "not saved. Look at the marked questions."
            )
            return render(practice, conflicts, problem, copy), 409
        return redirect(f"{address(practice)}?saved", 303)

    return blueprint


def _fields_from_file(practice: Practice, answers: Mapping[str, object]) -> list[FormField]:
    return [_field(question, answers.get(question.id, "")) for question in practice.questions]


def _fields_from_form(practice: Practice, form: MultiDict[str, str]) -> list[FormField]:
    fields = []
    for question in practice.questions:
        value = _normalise(question, ", ".join(form.getlist(f"answer.{question.id}")))
        stamp = form.get(f"stamp.{question.id}", "")
        editable = bool(stamp) and question.kind is not Kind.EVIDENCE
        edited = editable and not stamp.endswith(_digest(value))
        yields = not editable or f"yield.{question.id}" in form
        fields.append(FormField(question, value, stamp, edited, yields=yields))
    return fields


def _merge(
    posted: list[FormField], answers: Mapping[str, object]
) -> tuple[dict[str, str], list[FormField]]:
    """The answers to write, and the conflicts. A conflict is stamped anew, so a retry wins."""
    to_write, conflicts = {}, []
    for field in posted:
        answer = answers.get(field.question.id, "")
        now = _field(field.question, answer)
        if field.yields or field.value == now.value:
            continue
        if field.stamp == now.stamp:
            to_write[field.question.id] = field.value
        elif field.edited or field.value:
            in_file = now.value if field.question.kind is Kind.WRITTEN else as_text(answer)
            conflicts.append(replace(field, stamp=now.stamp, edited=True, in_file=in_file))
    return to_write, conflicts


def _field(question: Question, answer: object) -> FormField:
    if question.kind is Kind.CHOICE:
        letters = chosen(question, answer) or ()
        value = ", ".join(letters if question.several or len(letters) == 1 else ())
    elif question.kind is Kind.WRITTEN and isinstance(answer, str):
        value = _normalise(question, answer)
    else:
        value = _normalise(question, "[]" if answer == [] else as_text(answer))
    return FormField(question, value, f"{_digest(repr(answer))}.{_digest(value)}")


def _normalise(question: Question, text: str) -> str:
    """Make the changes that a browser makes by itself, so that they do not look like edits."""
    if question.kind is Kind.CHOICE:
        return ", ".join(sorted(text.split(", ")))
    text = re.sub(r"\r\n?", "\n", text).replace("\0", "\ufffd")
    return trimmed(text) if question.kind is Kind.WRITTEN else text.replace("\n", " ").strip()


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]
