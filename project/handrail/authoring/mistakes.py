"""Reads an exercise's mistakes: the plausible wrong answers that its checks must catch.

Most are edits of solution.py, listed in mistakes.toml. One that shares little with the solution
is a whole file in mistakes/. docs/writing-exercises.md describes both forms.
"""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

from handrail.course.catalogue import Exercise
from handrail.course.errors import CourseError, did_you_mean
from handrail.files import read_text, read_toml
from handrail.formats import refuse_newer_format

FORMAT = 1

_FILE_FIELDS = {"format": int, "mistake": list, "equivalent": dict}
_MISTAKE_FIELDS = {"name": str, "caught_by": str, "why": str, "edit": list}
_EDIT_FIELDS = {"old": str, "new": str}
_HOW_TO_WRITE = {
    int: "{} = 1",
    str: '{} = "..."',
    dict: "a table under [{}]",
    list: "tables, each under a heading in double brackets",
}

_CAUGHT_BY = re.compile(r"""Caught by: ([\w-]+)\.? *(?:"{3}|'{3})? *$""", re.MULTILINE)
_DOCSTRING = re.compile(r"""^("{3}|'{3})(.*?)\1""", re.MULTILINE | re.DOTALL)


@dataclass(frozen=True)
class Mistake:
    """A wrong answer. `rule` names the rule that must catch it; `source` is the whole program."""

    name: str
    rule: str
    why: str
    source: str


class _Edit(NamedTuple):
    """Puts `new` in the place of `solution[start:end]`."""

    start: int
    end: int
    new: str


def read_mistakes(exercise: Exercise) -> list[Mistake]:
    """Return the mistakes in an exercise's mistakes.toml, and then those in its mistakes/ folder.

    Raises CourseError with a line for each one that cannot be read, since one change to
    solution.py can break several edits.
    """
    mistakes, problems = [], []
    for number, table in enumerate(_read_file(exercise).get("mistake", []), start=1):
        try:
            mistakes.append(_from_edits(table, exercise.solution))
        except CourseError as error:
            problems.append(f"mistakes.toml, mistake {table.get('name') or number}: {error}")
    for path in sorted(exercise.folder.glob("mistakes/*.py")):
        try:
            mistakes.append(_from_whole_file(path))
        except CourseError as error:
            problems.append(f"mistakes/{path.name} {error}")
    for name, count in Counter(mistake.name for mistake in mistakes).items():
        if count > 1:
            problems.append(f"{count} mistakes are named {name}. Give each a name of its own.")
    if problems:
        raise CourseError("\n".join(problems))
    return mistakes


def read_equivalent_mutants(exercise: Exercise) -> dict[str, str]:
    """Return the mutants that tools/mutate.py may see pass, each with why it is not wrong."""
    return dict(_read_file(exercise).get("equivalent", {}))


def _read_file(exercise: Exercise) -> dict[str, Any]:
    path = exercise.folder / "mistakes.toml"
    if not path.exists():
        return {}
    fields = read_toml(path, CourseError)
    refuse_newer_format(path, fields.get("format"), FORMAT, CourseError)
    try:
        _check_fields(fields, _FILE_FIELDS, required=False)
        for mutant, reason in fields.get("equivalent", {}).items():
            if type(reason) is not str or not reason.strip():
                raise CourseError(f"[equivalent] lists {mutant!r}. Give it a sentence on why.")
    except CourseError as error:
        raise CourseError(f"mistakes.toml: {error}") from error
    return fields


def _check_fields(table: dict[str, Any], types: Mapping[str, type], required: bool = True) -> None:
    for name, value in table.items():
        if name not in types:
            advice = did_you_mean(name, types) or f" Use only: {', '.join(types)}."
            raise CourseError(f"there is no field `{name}` here.{advice}")
        items = value if type(value) is list else []
        if type(value) is not types[name] or any(type(item) is not dict for item in items):
            raise CourseError(f"write `{name}` as {_HOW_TO_WRITE[types[name]].format(name)}")
    for name in types:
        if required and name not in table:
            raise CourseError(f"`{name}` is missing. Add it.")


def _from_edits(table: dict[str, Any], solution: Path) -> Mistake:
    _check_fields({"edit": []} | table, _MISTAKE_FIELDS)
    if not re.fullmatch(r"[a-z][a-z0-9_]*", table["name"]):
        raise CourseError("write `name` with small letters, digits and underscores")
    for name in ("caught_by", "why"):
        if not table[name].strip():
            raise CourseError(f"`{name}` is empty. Fill it in.")
    if not table.get("edit"):
        raise CourseError("it has no edit. Add a [[mistake.edit]] with `old` and `new`.")
    source = _apply(table["edit"], read_text(solution))
    return Mistake(table["name"], table["caught_by"], table["why"].strip(), source)


def _apply(tables: list[dict[str, Any]], solution: str) -> str:
    """Make a mistake's edits. Each is found in the unedited text, so their order is free."""
    edits = sorted(_locate(table, solution) for table in tables)
    if any(first.end > second.start for first, second in pairwise(edits)):
        raise CourseError("two edits replace the same text. Join them into one.")
    source = solution
    for start, end, new in reversed(edits):
        source = source[:start] + new + source[end:]
    return source


def _locate(table: dict[str, Any], solution: str) -> _Edit:
    _check_fields(table, _EDIT_FIELDS)
    old, new = table["old"], table["new"]
    if not old:
        raise CourseError("`old` is empty. To add code, put the line before it in `old` and `new`.")
    if old == new:
        raise CourseError(f"the edit of {old!r} changes nothing. Change `new`, or delete the edit.")
    # str.count would miss a second match that overlaps the first.
    starts = [found.start() for found in re.finditer(f"(?={re.escape(old)})", solution)]
    if not starts:
        raise CourseError(f"{old!r} is not in solution.py. Copy `old` from there, spaces included.")
    if len(starts) > 1:
        raise CourseError(
            f"{old!r} is in solution.py {len(starts)} times. "
            "Add a neighbouring line to both `old` and `new`."
        )
    return _Edit(starts[0], starts[0] + len(old), new)


def _from_whole_file(path: Path) -> Mistake:
    try:
        source = read_text(path)
    except UnicodeError as error:
        raise CourseError("is not UTF-8 text. Save it as UTF-8.") from error
    caught_by = _CAUGHT_BY.search(source)
    if caught_by is None:
        raise CourseError("must end its docstring with `Caught by: RULE`")
    docstring = _DOCSTRING.search(source)
    why = _CAUGHT_BY.sub("", docstring[2]).strip() if docstring else ""
    return Mistake(path.stem, caught_by[1], why, source)
