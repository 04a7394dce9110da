"""walls.toml: the workers' commands, the caps, and the gates at which a person decides."""

import shlex
import sys
import tomllib
from collections.abc import Collection, Mapping
from dataclasses import dataclass, fields
from enum import StrEnum
from pathlib import Path
from typing import Any

from handrail.labs.walls.files import LabError, read_text, require_format
from handrail.labs.walls.layout import Role


class Gate(StrEnum):
    TASK = "task"
    RESULT = "result"


class Flaw(StrEnum):
    """A mistake that the graph can be told to make, so that a learner can watch it."""

    GLUED_NOTE = "glued-note"
    TEXT_GATE = "text-gate"


@dataclass(frozen=True)
class Caps:
    worker_calls: int = 12
    run_seconds: float = 3600
    worker_seconds: float = 900
    stall_seconds: float = 300


@dataclass(frozen=True)
class Settings:
    workers: dict[str, list[str]]
    caps: Caps
    pause: list[str]
    flaws: list[str]


def load_settings(path: Path) -> Settings:
    try:
        table = tomllib.loads(read_text(path))
    except (ValueError, RecursionError) as error:
        raise LabError(f"{path} is not valid TOML: {error}. Mend that line.") from error
    require_format(path, table.pop("format", None))
    try:
        return parse_settings(table)
    except ValueError as error:
        raise LabError(f"{path}: {error}") from error


def parse_settings(table: Mapping[str, Any]) -> Settings:
    _only(table, [field.name for field in fields(Settings)], "the top level")
    workers = _only(table.get("workers", {}), list(Role), "[workers]")
    caps = _only(table.get("caps", {}), [field.name for field in fields(Caps)], "[caps]")
    return Settings(
        {role: _command(role, workers.get(role)) for role in Role},
        Caps(**{name: _cap(name, value) for name, value in caps.items()}),
        _names(table, "pause", list(Gate)),
        _names(table, "flaws", list(Flaw)),
    )


def _only(table: object, known: Collection[str], place: str) -> dict[str, Any]:
    """A misspelt cap must not quietly become the default one."""
    if not isinstance(table, dict):
        raise ValueError(f"{place} is {table!r}. Make it a table with: {', '.join(known)}")
    for name in table:
        if name not in known:
            raise ValueError(f"{place} has no setting {name!r}. Use one of: {', '.join(known)}")
    return table


def _command(role: Role, given: object) -> list[str]:
    advice = f'Under [workers], write: {role} = ["program", "argument"]'
    try:
        words = shlex.split(given) if isinstance(given, str) else given
    except ValueError as error:
        raise ValueError(f"the {role}'s command has an unclosed quote. {advice}") from error
    if not isinstance(words, list) or not words or not words[0]:
        raise ValueError(f"the {role} has no command. {advice}")
    if not all(isinstance(word, str) and "\0" not in word for word in words):
        raise ValueError(f"a word of the {role}'s command is not text. {advice}")
    return words


def _cap(name: str, value: Any) -> Any:
    kinds, kind = ((int,), "whole number") if name == "worker_calls" else ((int, float), "number")
    if type(value) not in kinds or not 0 < value < sys.float_info.max:
        raise ValueError(f"{name} is {value!r}. Make it a {kind} above 0, without quotes.")
    return value


def _names(table: Mapping[str, Any], key: str, known: Collection[str]) -> list[str]:
    given = table.get(key, [])
    if not isinstance(given, list) or any(name not in known for name in given):
        raise ValueError(f"{key} is {given!r}. Make it a list with any of: {', '.join(known)}")
    return given
