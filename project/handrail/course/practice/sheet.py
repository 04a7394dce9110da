"""Writes a blank sheet, and sets answers in one that a learner has edited."""

import codecs
import re
import textwrap
import tomllib
from collections.abc import Iterator, Mapping

from handrail.course.files import toml_value
from handrail.course.practice.parsing import FORMAT, SheetError, parse_sheet, plain_id, sheet_text
from handrail.course.practice.questions import Kind, Practice, Question

_WIDTH = 94
_HOW = {
    Kind.CHOICE: "one letter",
    Kind.VALUE: "predict it, then run it",
    Kind.WRITTEN: "in your own words, between the quotes",
    Kind.EVIDENCE: "`handrail evidence` fills this in",
}


def render_sheet(practice: Practice) -> bytes:
    """The blank sheet: each question as a comment, above its empty answer."""
    head = (
        f"# Practice sheet {practice.module.number}: {' '.join(practice.module.title.split())}\n"
        f"# Write each answer between its quotes. Then run: handrail check {practice.name}\n\n"
        f"format = {FORMAT}  # Leave this line as it is.\n"
    )
    return "\n".join([head, *(_block(practice, each, "") for each in practice.questions)]).encode()


def set_answers(practice: Practice, sheet: bytes, answers: Mapping[str, object]) -> bytes:
    """The sheet with these answers, and every other line as it was. Raises SheetError."""
    questions = {question.id: question for question in practice.questions}
    if unknown := [name for name in answers if name not in questions]:
        raise SheetError(f"it has no question {unknown[0]!r}. Load the sheet again.")
    before = parse_sheet(sheet)
    waiting = {name: new for name, new in answers.items() if repr(before.get(name)) != repr(new)}
    if not waiting:
        return sheet
    text = ""
    for name, statement in _statements(sheet_text(sheet)):
        if name in waiting:
            line = _assignment(questions[name], waiting.pop(name))
            statement = f"{line}{_comment_after(statement)}\n"
        text += statement
    text += "".join(f"\n{_block(practice, questions[name], new)}" for name, new in waiting.items())
    mark = codecs.BOM_UTF8 if sheet.startswith(codecs.BOM_UTF8) else b""
    return mark + text.replace("\n", "\r\n" if b"\r\n" in sheet else "\n").encode(errors="replace")


def without_keys(practice: Practice) -> bytes:
    """practice.toml for a student copy: the same blank sheet, and nothing that answers it."""
    tables = []
    for each in practice.questions:
        fields = {name: vars(each)[name] for name in ("id", "kind", "points", "ask")}
        if each.kind is Kind.CHOICE:
            fields |= {"options": dict(each.options), "several": each.several}
        lines = (f"{name} = {toml_value(value)}\n" for name, value in fields.items())
        tables.append("[[question]]\n" + "".join(lines))
    return "\n".join(tables).encode()


def _block(practice: Practice, question: Question, answer: object) -> str:
    how = 'every right letter, as in "a, b"' if question.several else _HOW[question.kind]
    points = f"{question.points} point{'s' * (question.points != 1)}"
    lines = [f"Question {practice.questions.index(question) + 1} ({points}; {how})"]
    lines += _wrapped(question.ask, "")
    for letter, text in question.options:
        lines += _wrapped(text, f"  {letter}) ")
    comment = "".join(f"# {line}".rstrip() + "\n" for line in lines)
    return f"{comment}{_assignment(question, answer)}\n"


def _wrapped(text: str, label: str) -> Iterator[str]:
    """An author's own line breaks stay, for the sake of code."""
    margin = " " * len(label)
    for number, line in enumerate(text.splitlines()):
        first = margin if number else label
        if len(first + line) <= _WIDTH + 6:
            yield first + line
        else:
            yield from textwrap.wrap(line, _WIDTH, initial_indent=first, subsequent_indent=margin)


def _assignment(question: Question, answer: object) -> str:
    if question.kind is Kind.WRITTEN and isinstance(answer, str):
        prose = answer.replace("\r\n", "\n").strip()
        # Between single quotes a backslash is only a backslash.
        if not re.search("'''|[\x00-\x08\x0b-\x1f\x7f]", prose):
            return f"{question.id} = '''\n{prose}\n'''"
    return f"{question.id} = {toml_value(answer)}"


def _statements(text: str) -> Iterator[tuple[str, str]]:
    """Cut a valid sheet into runs of lines that parse alone, each with the id that it sets."""
    statement = ""
    for line in text.removesuffix("\n").split("\n"):
        statement += line + "\n"
        if (fields := _parsed(statement)) is not None:
            if statement.lstrip().startswith("["):
                heading = statement.strip()
                raise SheetError(f"the line {heading} hides the answers below it. Delete it.")
            yield plain_id(next(iter(fields), "")), statement
            statement = ""


def _comment_after(statement: str) -> str:
    """A # starts a comment if the statement is whole without it."""
    for mark in re.finditer(r"[ \t]*#", statement):
        if _parsed(statement[: mark.start()]):
            return statement[mark.start() :].rstrip("\n")
    return ""


def _parsed(text: str) -> dict[str, object] | None:
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError:
        return None
