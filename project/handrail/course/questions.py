"""A module's questions. A student copy of the course has them without keys or explanations."""

import re
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import Any

from handrail.course.errors import CourseError, did_you_mean
from handrail.files import read_toml

Key = str | int | float | bool | tuple[str, ...]

_FIELDS: dict[str, tuple[type, ...]] = {
    "id": (str,),
    "kind": (str,),
    "points": (int,),
    "ask": (str,),
    "options": (dict,),
    "several": (bool,),
    "key": (str, int, float, bool, list),
    "form": (str,),
    "compute": (str,),
    "explanation": (str,),
    "rubric": (list,),
    "model_answer": (str,),
}


class Kind(StrEnum):
    CHOICE = "choice"
    VALUE = "value"
    WRITTEN = "written"
    EVIDENCE = "evidence"


@dataclass(frozen=True)
class RubricItem:
    points: int
    text: str


@dataclass(frozen=True)
class Question:
    """One question. `options` are (letter, text), and a choice's key is its right letters.

    `form` tells the learner how to write the answer to a value question.
    """

    id: str
    kind: Kind
    points: int
    ask: str
    options: tuple[tuple[str, str], ...] = ()
    several: bool = False
    key: Key | None = None
    compute: str = ""
    explanation: str = ""
    rubric: tuple[RubricItem, ...] = ()
    model_answer: str = ""
    form: str = ""


def read_questions(path: Path) -> tuple[Question, ...]:
    """Read a practice.toml. Raises CourseError, which names the question at fault."""
    tables = read_toml(path, CourseError).get("question")
    if not isinstance(tables, list) or not tables or not all(type(t) is dict for t in tables):
        raise CourseError(f"{path} needs at least one [[question]]")
    questions: dict[str, Question] = {}
    for number, table in enumerate(tables, start=1):
        try:
            question = _question(table)
            if questions.setdefault(question.id, question) is not question:
                raise ValueError(f"an earlier question has the id {question.id}. Rename one.")
        except ValueError as error:
            raise CourseError(f"{path}, question {number}: {error}") from error
    return tuple(questions.values())


def _question(table: dict[str, Any]) -> Question:
    _check_fields(table)
    fields = dict(table)
    fields.update((name, text.strip()) for name, text in table.items() if type(text) is str)
    fields["kind"] = Kind(table["kind"])
    fields["rubric"] = tuple(_rubric_item(item) for item in table.get("rubric", ()))
    fields["options"] = tuple((k, str(text)) for k, text in table.get("options", {}).items())
    if fields["kind"] is Kind.CHOICE:
        fields |= _choice(table)
    elif isinstance(table.get("key"), list):
        raise ValueError("only a choice has a list for its `key`. Write this one as text.")
    elif fields["kind"] is Kind.VALUE:
        fields.setdefault("form", _form_of(table.get("key")))
    return Question(**fields)


def _form_of(key: object) -> str:
    """How to write the answer to a value question, in words that do not give the key away."""
    if isinstance(key, bool):
        return "true or false"
    if isinstance(key, int | float):
        return "one number"
    return "one name" if str(key or "").isidentifier() else "the value as Python prints it"


def _check_fields(table: dict[str, Any]) -> None:
    for name, value in table.items():
        if name not in _FIELDS:
            raise ValueError(f"there is no field `{name}`.{did_you_mean(name, _FIELDS)}")
        if type(value) not in _FIELDS[name]:
            kinds = " or ".join(kind.__name__ for kind in _FIELDS[name])
            raise ValueError(f"give `{name}` a value of type {kinds}")
    for name in ("id", "kind", "points", "ask"):
        if not table.get(name):
            raise ValueError(f"it needs `{name}`")
    if not re.fullmatch(r"[a-z][a-z0-9_]*", table["id"]) or table["id"] == "format":
        raise ValueError("write `id` with small letters, digits and underscores, and not as format")
    if table["kind"] not in tuple(Kind):
        raise ValueError(f"`kind` is one of {', '.join(Kind)}")
    if table["points"] < 1:
        raise ValueError("give it at least one point")


def _choice(table: dict[str, Any]) -> dict[str, Any]:
    letters = list(table.get("options", {}))
    if len(letters) < 2 or not all(re.fullmatch("[a-z]", letter) for letter in letters):
        raise ValueError("a choice needs two or more `options`, each named by one small letter")
    if "key" not in table:
        return {}
    listed = isinstance(table["key"], list)
    key = table["key"] if listed else [table["key"]]
    if not key or any(letter not in letters for letter in key):
        raise ValueError(f"make `key` one of {', '.join(letters)}, or a list of them")
    return {"key": tuple(sorted(set(key))), "several": listed or table.get("several", False)}


def _rubric_item(item: object) -> RubricItem:
    match item:
        case {"points": int(points), "text": str(text)}:
            return RubricItem(points, text.strip())
    raise ValueError('write each item of `rubric` as { points = 1, text = "..." }')
