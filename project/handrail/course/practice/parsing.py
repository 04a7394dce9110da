"""Reads a learner's sheet. TOML's own errors are for programmers, so each gets a likely cause."""

import re
import tomllib
from typing import Any

FORMAT = 1
MOST_BYTES = 1 << 20

CURLY = "\u2018\u2019\u201a\u201c\u201d\u201e\u00ab\u00bb"
_ASSIGNMENT = re.compile(r"""\s*(?P<id>[\w"' -]+?)\s*=\s*(?P<value>.*)""")
_OPENS_LONG = re.compile(r"""\s*[\w-]+\s*=\s*('''|\"\"\")""")


class SheetError(Exception):
    """The sheet cannot be read. The message is for the learner, and does not name the file."""


def plain_id(typed: str) -> str:
    return re.sub(r"[\s-]+", "_", typed.strip().lower())


def sheet_text(sheet: bytes) -> str:
    if len(sheet) > MOST_BYTES:
        raise SheetError("it is larger than 1 MB. Take out whatever was pasted into it.")
    try:
        return sheet.decode("utf-8-sig").replace("\r\n", "\n").replace("\r", "\n")
    except UnicodeError as error:
        raise SheetError("it is not UTF-8 text. Save it as UTF-8.") from error


def parse_sheet(sheet: bytes) -> dict[str, Any]:
    """The answers by question id, as they were typed."""
    text = sheet_text(sheet)
    try:
        fields = tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise SheetError(_diagnose(text.split("\n"), str(error))) from error
    except (RecursionError, ValueError) as error:
        raise SheetError(
            "an answer is too long a number or too deep a list. Shorten it."
        ) from error
    answers: dict[str, Any] = {}
    for typed, answer in fields.items():
        if plain_id(typed) in answers:
            raise SheetError(f"{plain_id(typed)} is answered twice. Delete one of its lines.")
        answers[plain_id(typed)] = answer
    # A sheet that has lost this line is of the first format. A later one must insist on it.
    found = str(answers.pop("format", FORMAT)).strip()
    if found.isdecimal() and found != str(FORMAT) and found.strip("0"):
        raise SheetError(f"it has format {found}, from a newer Handrail. Upgrade to open it.")
    if found != str(FORMAT):
        raise SheetError(f"its format line was changed. Put it back to: format = {FORMAT}")
    return answers


def _diagnose(lines: list[str], complaint: str) -> str:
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
