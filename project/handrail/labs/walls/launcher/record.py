"""The launcher's record of a run. The graph's checkpoint holds none of this."""

from dataclasses import asdict, dataclass, field

from handrail.labs.walls.files import damaged, read_record, write_record
from handrail.labs.walls.layout import Lab, Run
from handrail.labs.walls.messages import Ending, State
from handrail.labs.walls.settings import Settings, parse_settings


@dataclass(frozen=True)
class Before:
    """What the preflight saw, for the audit to compare with."""

    local: dict[str, str]
    remote: dict[str, str]
    pulls: list[str]


@dataclass(frozen=True)
class Record:
    """The settings are a copy, so an edit to walls.toml cannot raise a started run's caps.

    `queued_as` names the request's file in the queue. `breaches` is None until an audit has run.
    """

    request: str
    queued_as: str
    settings: Settings
    before: Before
    ending: Ending = field(default=Ending(State.RUNNING, ""))
    breaches: list[str] | None = None


def save(run: Run, record: Record) -> None:
    write_record(run.folder / "run.json", asdict(record))


def load(run: Run) -> Record:
    path = run.folder / "run.json"
    saved = read_record(path)
    try:
        saved["settings"] = parse_settings(saved["settings"])
        saved["before"] = Before(**saved["before"])
        saved["ending"] = Ending(**saved["ending"] | {"state": State(saved["ending"]["state"])})
        return Record(**saved)
    except (KeyError, TypeError, ValueError) as error:
        raise damaged(path) from error


def latest_run(lab: Lab) -> Run | None:
    """A folder with no record is a launch that died before it began."""
    runs = (Run(lab, f"{number:04}") for number in sorted(_numbers(lab), reverse=True))
    return next((run for run in runs if (run.folder / "run.json").exists()), None)


def next_run(lab: Lab) -> Run:
    return Run(lab, f"{max(_numbers(lab), default=0) + 1:04}")


def _numbers(lab: Lab) -> list[int]:
    # Unlike iterdir, glob does not mind a copy of the lab that has lost its empty folders.
    return [int(path.name) for path in lab.runs.glob("*") if path.name.isdecimal()]
