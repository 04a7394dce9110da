"""A practice sheet as a form, and the form merged back into a file that may have changed since.

Each field carries a stamp of what the file held when the form was drawn. So an answer that was
not edited in the form is never written, and one that was edited in both places is a conflict.
"""

import hashlib
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace

from werkzeug.datastructures import MultiDict

from handrail.course.practice import Kind, Practice, Question
from handrail.course.practice.grades import as_text, chosen


@dataclass(frozen=True)
class Field:
    """`value` is for the form, and a choice's is like "a, c". A conflict has what is `in_file`."""

    question: Question
    value: str
    stamp: str
    edited: bool = False
    in_file: str | None = None


def fields_of(practice: Practice, answers: Mapping[str, object]) -> list[Field]:
    return [_field(question, answers.get(question.id, "")) for question in practice.questions]


def posted_fields(practice: Practice, form: MultiDict[str, str]) -> list[Field]:
    fields = []
    for question in practice.questions:
        value = _tidy(question, ", ".join(form.getlist(f"answer.{question.id}")))
        stamp = form.get(f"stamp.{question.id}", "")
        editable = bool(stamp) and question.kind is not Kind.EVIDENCE
        edited = editable and not stamp.endswith(_digest(value))
        fields.append(Field(question, value, stamp, edited))
    return fields


def merge(posted: list[Field], answers: Mapping[str, object]) -> tuple[dict[str, str], list[Field]]:
    """The answers to write, and the conflicts. Those are stamped afresh, so saving again wins."""
    to_write, conflicts = {}, []
    for field in posted:
        answer = answers.get(field.question.id, "")
        now = _field(field.question, answer)
        if field.edited and field.stamp == now.stamp:
            to_write[field.question.id] = field.value
        elif field.edited and field.value != now.value:
            conflicts.append(replace(field, stamp=now.stamp, in_file=as_text(answer)))
    return to_write, conflicts


def _field(question: Question, answer: object) -> Field:
    if question.kind is Kind.CHOICE:
        letters = chosen(question, answer) or ()
        value = ", ".join(letters if question.several or len(letters) == 1 else ())
    else:
        value = _tidy(question, "[]" if answer == [] else as_text(answer))
    return Field(question, value, f"{_digest(repr(answer))}.{_digest(value)}")


def _tidy(question: Question, text: str) -> str:
    """Whatever a browser would change by itself, so that it does not look like an edit."""
    if question.kind is Kind.CHOICE:
        return ", ".join(sorted(text.split(", ")))
    line_end = "\n" if question.kind is Kind.WRITTEN else " "
    return re.sub(r"\r\n?|\n", line_end, text).replace("\0", "\ufffd").strip()


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]
