"""Reads and writes walls.toml: the workers' commands, the caps, and the gates that pause."""

import json
import shlex
import sys
from collections.abc import Collection, Mapping
from dataclasses import asdict, dataclass
from enum import StrEnum
from pathlib import Path
from typing import Any

from handrail.files import read_toml
from handrail.labs.walls.folder import FORMAT, LabError, Role, require_format


class Gate(StrEnum):
    """A gate at which the run can pause for a person's approval."""

    TASK = "task"
    RESULT = "result"


class Flaw(StrEnum):
    """A deliberate mistake that can be switched on in the graph, for a learner to watch."""

    GLUED_NOTE = "glued-note"
    TEXT_GATE = "text-gate"


@dataclass(frozen=True)
class Caps:
    """The limits that the launcher enforces. docs/walls.md explains each."""

    worker_calls: int = 12
    run_seconds: float = 3600
    worker_seconds: float = 900
    stall_seconds: float = 300


@dataclass(frozen=True)
class LabSettings:
    """The content of walls.toml. `workers` maps each role to the words of its command."""

    workers: dict[str, list[str]]
    caps: Caps
    pause: list[str]
    flaws: list[str]


SCRIPTED = LabSettings({role: ["{scripted}", role] for role in Role}, Caps(), pause=[], flaws=[])


def load_settings(path: Path) -> LabSettings:
    """Read walls.toml. Raises LabError, naming the setting that is wrong."""
    try:
        table = read_toml(path, LabError)
    except (ValueError, RecursionError) as error:
        # tomllib raises these for a huge number and for very deep nesting.
        raise LabError(f"{path} is not valid TOML: {error}. Mend that line.") from error
    require_format(path, table.pop("format", None))
    try:
        return parse_settings(table)
    except ValueError as error:
        raise LabError(f"{path}: {error}") from error


def parse_settings(table: Mapping[str, Any]) -> LabSettings:
    """Validate settings from walls.toml or from a run's record. Raises ValueError."""
    _require_known_keys(table, vars(SCRIPTED), "the top level")
    workers = _require_known_keys(table.get("workers", {}), list(Role), "[workers]")
    caps = _require_known_keys(table.get("caps", {}), vars(Caps()), "[caps]")
    return LabSettings(
        {role: _parse_command(role, workers.get(role)) for role in Role},
        Caps(**{name: _parse_cap(name, value) for name, value in caps.items()}),
        _parse_names(table, "pause", list(Gate)),
        _parse_names(table, "flaws", list(Flaw)),
    )


def settings_as_toml(settings: LabSettings) -> str:
    return "\n".join(
        [
            f"format = {FORMAT}",
            f'pause = {json.dumps(settings.pause)}  # where a person decides: "task", "result"',
            *([f"flaws = {json.dumps(settings.flaws)}"] if settings.flaws else []),
            "\n# Each command runs in repo/, with its prompt on standard input.",
            "# {prompt} is the prompt's file, and {folder} is where the answer goes.",
            "[workers]",
            *(f"{role} = {json.dumps(words)}" for role, words in settings.workers.items()),
            "\n[caps]",
            *(f"{name} = {value}" for name, value in asdict(settings.caps).items()),
            "",
        ]
    )


def _require_known_keys(table: object, known: Collection[str], place: str) -> dict[str, Any]:
    """Return the table if all its keys are known. A misspelt cap must not become the default."""
    if not isinstance(table, dict):
        raise ValueError(f"{place} is {table!r}. Make it a table with: {', '.join(known)}")
    for name in table:
        if name not in known:
            raise ValueError(f"{place} has no setting {name!r}. Use one of: {', '.join(known)}")
    return table


def _parse_command(role: Role, given: object) -> list[str]:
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


def _parse_cap(name: str, value: Any) -> Any:
    kinds, kind = ((int,), "whole number") if name == "worker_calls" else ((int, float), "number")
    if type(value) not in kinds or not 0 < value < sys.float_info.max:
        raise ValueError(f"{name} is {value!r}. Make it a {kind} above 0, without quotes.")
    return value


def _parse_names(table: Mapping[str, Any], key: str, known: Collection[str]) -> list[str]:
    given = table.get(key, [])
    if not isinstance(given, list) or any(name not in known for name in given):
        raise ValueError(f"{key} is {given!r}. Make it a list with any of: {', '.join(known)}")
    return given
