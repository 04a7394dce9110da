"""The repairs that a treatment can make. `apply` returns a new incident and leaves the old one."""

import json
from dataclasses import asdict, dataclass, replace
from typing import Any, Self

from handrail.labs.replay.incident import Incident, Memory, ReplayError, canonical, encode


@dataclass(frozen=True)
class ChangeStatus:
    """Sets a memory's status. `memory` is a key, or "namespace/key" if the key is ambiguous."""

    memory: str
    status: str

    def apply(self, incident: Incident) -> Incident:
        return _with_field(incident, self.memory, "status", self.status)

    def __str__(self) -> str:
        return f"mark {self.memory} as {self.status}"


@dataclass(frozen=True)
class ReplaceMemory:
    """Replaces a memory: its whole value with a dict, or only its field "text" with text."""

    memory: str
    value: dict[str, Any] | str

    def apply(self, incident: Incident) -> Incident:
        if isinstance(self.value, str):
            return _with_field(incident, self.memory, "text", self.value)
        value = encode(self.value, "the new memory")
        return _with_value(incident, _find_memory(incident, self.memory), value)

    def __str__(self) -> str:
        return f"replace {self.memory} with {canonical(encode(self.value, 'the new memory'))}"


@dataclass(frozen=True)
class ChangeSetting:
    """Changes one of the builder's settings to another value of the same type."""

    name: str
    value: Any

    @classmethod
    def from_text(cls, name: str, typed: str) -> Self:
        """Read a value as a person types it: as JSON, except that text needs no quotes."""
        try:
            return cls(name, json.loads(typed))
        except (ValueError, RecursionError):
            # A mistyped number is refused by `apply`, for its type.
            return cls(name, typed)

    def apply(self, incident: Incident) -> Incident:
        if self.name not in incident.settings:
            raise ReplayError(
                f"there is no setting {self.name!r}. {_offer_names([*incident.settings])}"
            )
        old, new = incident.settings[self.name], encode(self.value, "the new setting")
        kinds = {type(old), type(new)} - {type(None)}
        if len(kinds) > 1 and (type(old), type(new)) != (float, int):
            raise ReplayError(
                f"the setting {self.name} is {canonical(old)}, so it cannot become "
                f"{canonical(new)}. Give a value of the same type."
            )
        return replace(incident, settings=incident.settings | {self.name: new})

    def __str__(self) -> str:
        return f"set {self.name} to {canonical(encode(self.value, 'the new setting'))}"


Repair = ChangeStatus | ReplaceMemory | ChangeSetting

_JSON_NAMES = {ChangeStatus: "status", ReplaceMemory: "replace", ChangeSetting: "setting"}


def suggested_repair(incident: Incident) -> list[Repair]:
    """Return the changes that an incident's file suggests. There may be none."""
    return [repair_from_json(change) for change in incident.repair]


def repair_to_json(change: Repair) -> dict[str, Any]:
    return {"do": _JSON_NAMES[type(change)], **asdict(change)}


def repair_from_json(raw: object) -> Repair:
    match raw:
        case {"do": "status", "memory": str(memory), "status": str(status)}:
            return ChangeStatus(memory, status)
        case {"do": "replace", "memory": str(memory), "value": str() | dict() as value}:
            return ReplaceMemory(memory, value)
        case {"do": "setting", "name": str(name), "value": value}:
            return ChangeSetting(name, value)
    raise ReplayError(
        f"{canonical(raw)[:80]} is not a repair. Give one with --status, --replace or --set."
    )


def _with_field(incident: Incident, name: str, field: str, text: str) -> Incident:
    memory = _find_memory(incident, name)
    if field not in memory.value:
        raise ReplayError(f"{name} has no field {field!r}. Replace its whole value with an object.")
    return _with_value(incident, memory, memory.value | {field: text})


def _with_value(incident: Incident, old: Memory, value: dict[str, Any]) -> Incident:
    store = [replace(old, value=value) if each is old else each for each in incident.store]
    return replace(incident, store=store)


def _find_memory(incident: Incident, name: str) -> Memory:
    found = [memory for memory in incident.store if name in (memory.key, memory.path)]
    if len(found) != 1:
        problem = "more than one memory" if found else "no memory"
        paths = [memory.path for memory in found or incident.store]
        raise ReplayError(f"there is {problem} called {name!r}. {_offer_names(paths)}")
    return found[0]


def _offer_names(names: list[str]) -> str:
    if not names:
        return "This incident has none, so try another kind of repair."
    return f"Name one of: {', '.join(names[:8])}{', ...' if len(names) > 8 else ''}"
