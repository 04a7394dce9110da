"""The incidents that come with Handrail. Listing them needs no LangGraph."""

from pathlib import Path
from typing import Any

from handrail.labs.replay.comparison import summary
from handrail.labs.replay.incident import Incident
from handrail.labs.replay.interventions import from_json

NAMES = ("moved", "crowded", "misheard")


def locate(name: str) -> Path:
    """A shipped incident's file. Any other name is taken as a path."""
    return Path(__file__).with_name("incidents") / f"{name}.json" if name in NAMES else Path(name)


def description(incident: Incident) -> dict[str, Any]:
    """All that a person needs in order to choose a repair."""
    return summary(incident) | {
        "expect": incident.expect,
        "repair": [str(from_json(change)) for change in incident.repair],
        "settings": incident.settings,
        "memories": [
            {"key": memory.key, "path": memory.path, "value": memory.value}
            for memory in incident.store
        ],
    }
