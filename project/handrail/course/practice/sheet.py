"""Reads and writes the TOML file in which a learner answers a module's questions."""

import codecs
import json
import re
import textwrap
import tomllib
from collections.abc import Iterator, Mapping
from typing import Any

from handrail.course.catalogue import Practice
from handrail.course.questions import Kind, Question
from handrail.files import toml_value
from handrail.formats import refuse_newer_format

FORMAT = 1
MOST_BYTES = 1 << 20
# Far more than any real sheet needs. Past them, one sheet could take minutes or all the memory.
_MOST_LINES = 20_000
_MOST_OUTSIDE_QUOTES = 20_000
_MOST_LEVELS = 20
_MOST_BITS = 2_000
_TOO_MUCH = "an answer is too long a number or too deep a list. Shorten it."

CURLY = "\u2018\u2019\u201a\u201c\u201d\u201e\u00ab\u00bb"
_ASSIGNMENT = re.compile(r"""\s*+[\w"' -]++\s*+=\s*(?P<value>.*)""")
_OPENS_LONG = re.compile(r"""\s*[\w-]+\s*=\s*('''|\"\"\")""")
_QUOTE = f"[\"'{CURLY}]"
_NEXT_LONG = rf"^[ \t]*[\w-]+[ \t]*=[ \t]*{_QUOTE}{{3}}"
_ANSWER = re.compile(
    rf"""^(?P<start>[ \t]*[\w-]+[ \t]*=[ \t]*)
    (?P<value>
        {_QUOTE}{{3}} (?P<long>(?s:(?!{_NEXT_LONG}).)*?) {_QUOTE}{{3}}
      | {_QUOTE} (?P<short>.*) {_QUOTE}
      | \[ .* \]
    )[ \t]*$""",
    re.MULTILINE | re.VERBOSE,
)
_WIDTH = 94
_HOW = {
    Kind.CHOICE: "one letter",
    Kind.VALUE: "predict it, then run it",
    Kind.WRITTEN: "in your own words, between the quotes",
    Kind.EVIDENCE: "`handrail evidence` fills this in",
}

# Text that is copied from a page brings spaces that TOML refuses. Inside an answer they are kept.
_PASTED_SPACE = re.compile(
    r"""(?P<kept> '{3}.*?(?:'{3,5}|\Z) | "{3}(?:\\.|[^\\])*?(?:"{3,5}|\Z)
                | '[^'\n]*'? | "(?:\\.|[^"\\\n]++)*+"? | \#[^\n]* )
      | [\xa0\u2000-\u200b\u202f\u205f\u2060\u3000\ufeff]""",
    re.DOTALL | re.VERBOSE,
)


class SheetError(Exception):
    """The sheet cannot be read. The message is for the learner, and does not name the file."""


def plain_id(typed: str) -> str:
    return re.sub(r"[\s-]+", "_", typed.strip().lower())


def sheet_text(sheet: bytes) -> str:
    if len(sheet) > MOST_BYTES:
        raise SheetError("it is larger than 1 MB. Take out whatever was pasted into it.")
    try:
        text = sheet.decode("utf-8-sig").replace("\r\n", "\n").replace("\r", "\n")
    except UnicodeError as error:
        raise SheetError("it is not UTF-8 text. Save it as UTF-8.") from error
    if text.count("\n") > _MOST_LINES:
        raise SheetError(f"it has over {_MOST_LINES:,} lines. Take out what was pasted into it.")
    return _PASTED_SPACE.sub(lambda found: found["kept"] or " ", text)


def parse_sheet(sheet: bytes) -> dict[str, Any]:
    """The answers by question id, as they were typed."""
    text = sheet_text(sheet)
    outside_quotes = _PASTED_SPACE.sub("", text)
    if len(outside_quotes) > _MOST_OUTSIDE_QUOTES:
        raise SheetError("it has too much outside quotes. Take out what was pasted into it.")
    if re.search(rf"(?:\.[\w \t-]*+){{{_MOST_LEVELS}}}", outside_quotes):
        raise SheetError("a name has too many dots. Use the ids as the sheet gives them.")
    try:
        fields = tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise SheetError(_diagnose(text.split("\n"), str(error))) from error
    except (RecursionError, ValueError) as error:
        raise SheetError(_TOO_MUCH) from error
    if not _can_be_shown(fields, _MOST_LEVELS):
        raise SheetError(_TOO_MUCH)
    answers: dict[str, Any] = {}
    for typed, answer in fields.items():
        if plain_id(typed) in answers:
            raise SheetError(f"{plain_id(typed)} is answered twice. Delete one of its lines.")
        answers[plain_id(typed)] = answer
    # A sheet that has lost this line is of the first format. A later one must insist on it.
    found = str(answers.pop("format", FORMAT)).strip()
    if re.fullmatch("[0-9]{1,9}", found):
        refuse_newer_format("it", int(found), FORMAT, SheetError)
    if found != str(FORMAT):
        raise SheetError(f"its format line was changed. Put it back to: format = {FORMAT}")
    return answers


def _can_be_shown(value: object, levels: int) -> bool:
    """Whether Python can turn a value into text. It refuses a huge number or a deep nest."""
    if isinstance(value, dict | list):
        parts = value.values() if isinstance(value, dict) else value
        return levels > 0 and all(_can_be_shown(part, levels - 1) for part in parts)
    return not isinstance(value, int) or value.bit_length() <= _MOST_BITS


def _diagnose(lines: list[str], complaint: str) -> str:
    """Name the line and the likely cause, since TOML's own errors are for programmers."""
    place = re.search(r"at line (\d+)", complaint)
    number = int(place[1]) if place else len("\n".join(lines).rstrip().split("\n"))
    before = "\n".join(lines[: number - 1])
    if open_list := re.search(r"^[\w -]+=\s*\[[^\]=]*\Z", before, re.MULTILINE):
        number = before.count("\n", 0, open_list.start()) + 1
    if unclosed := _unclosed(lines[:number]):
        number, quotes = unclosed
        cause = (
            f"the answer that starts here never ends. Put a straight {quotes} on a line after it."
        )
    else:
        cause = _cause(lines[number - 1], complaint)
    return f"line {number}: {cause}\n\n    {lines[number - 1].strip()[:200]}"


def _unclosed(lines: list[str]) -> tuple[int, str] | None:
    """Where a long answer starts that runs into the next, which TOML reports far too late."""
    opened: tuple[int, str] | None = None
    for number, line in enumerate(lines, start=1):
        opens = _OPENS_LONG.match(line)
        if opened and opens:
            return opened
        if opened and opened[1] in line:
            opened = None
        elif opens and opens[1] not in line[opens.end() :]:
            opened = (number, opens[1])
    # The last line is the faulty one: inside a long answer, only a backslash makes it so.
    return None if opened and opened[1] == '"""' and "\\" in lines[-1] else opened


def _cause(line: str, complaint: str) -> str:
    assignment = _ASSIGNMENT.fullmatch(line)
    value = assignment["value"].strip() if assignment else ""
    if "overwrite" in complaint:
        return "this question is answered twice. Delete one of its lines."
    if any(value.lstrip("[ ").startswith(c) or value.rstrip("] ").endswith(c) for c in CURLY):
        return 'this has a curly quote. Type straight ones (") and turn off smart quotes.'
    if odd := re.search("[\x00-\x08\x0b-\x1f\x7f\xa0\u200b\u202f\ufeff]", line):
        return f"this has an invisible character, U+{ord(odd[0]):04X}. Type the line again."
    if "\\" in line and ("'\\'" in complaint or "hex" in complaint):
        return "a backslash has a meaning inside double quotes. Use single quotes (') instead."
    if assignment is None:
        return 'this is no answer. Write it as id = "answer", or make it a comment with #.'
    if not value:
        return 'the answer is missing. Write it in quotes, or leave "".'
    if value.startswith("["):
        return 'a quote, comma or bracket is missing. Write several answers as "a, c".'
    if value[0] not in "\"'":
        return 'a quote is missing. Put the answer between two: "like this".'
    if value.count(value[0]) == 1:
        return "the closing quote is missing. Add it; for several lines, use ''' at both ends."
    return "there is text outside the quotes. Move it inside; if it has quotes, use ''' around it."


def straightened(sheet: bytes) -> bytes | None:
    """The sheet with an editor's curly quotes made straight, if only that makes it readable.

    This is for a grader, who cannot ask the learner to retype them. Only quotes that stand where
    TOML wants its own are changed.
    """
    if _is_readable(sheet):
        return None
    try:
        mended = _ANSWER.sub(_straight, sheet_text(sheet)).encode()
    except SheetError:
        return None
    return mended if _is_readable(mended) else None


def _straight(answer: re.Match[str]) -> str:
    value = answer["value"]
    if value.startswith("["):
        return answer["start"] + re.sub(f"[{CURLY}]", '"', value)
    width = 1 if answer["long"] is None else 3
    if not set(value[:width] + value[-width:]) & set(CURLY):
        return answer[0]
    return answer["start"] + json.dumps(value[width:-width].removeprefix("\n"), ensure_ascii=False)


def _is_readable(sheet: bytes) -> bool:
    try:
        parse_sheet(sheet)
    except SheetError:
        return False
    return True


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
        if each.form:
            fields["form"] = each.form
        lines = (f"{name} = {toml_value(value)}\n" for name, value in fields.items())
        tables.append("[[question]]\n" + "".join(lines))
    return "\n".join(tables).encode()


def _block(practice: Practice, question: Question, answer: object) -> str:
    how = 'every right letter, as in "a, b"' if question.several else _HOW[question.kind]
    how += f"; write {question.form}" if question.form else ""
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


def trimmed(prose: str) -> str:
    """A written answer without the blank lines around it. Its first line keeps its indentation."""
    return re.sub(r"\A\s*\n", "", prose.rstrip())


def _assignment(question: Question, answer: object) -> str:
    if question.kind is Kind.WRITTEN and isinstance(answer, str):
        prose = trimmed(answer.replace("\r\n", "\n"))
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
