"""The queue: a folder of requests, run one at a time in the order of their names."""

from collections.abc import Iterator
from itertools import count
from pathlib import Path

from handrail.labs.walls.files import LabError, read_text
from handrail.labs.walls.launcher.launch import Launcher, require_text
from handrail.labs.walls.launcher.record import latest_run
from handrail.labs.walls.launcher.status import Status, status_of
from handrail.labs.walls.layout import Lab
from handrail.labs.walls.messages import State


def waiting(lab: Lab) -> list[Path]:
    """Hidden files are left alone, so a request can be written there and renamed when whole."""
    return sorted(path for path in lab.queue.glob("[!.]*") if path.is_file())


def drain(launcher: Launcher, despite_audit: bool = False) -> Iterator[Status | LabError]:
    """Resume a dead run, then take requests until none is left or a person is needed.

    A request that cannot be read is moved aside, and given as an error that was not raised.
    `despite_audit` is a person's word that they have seen the breaches of the latest run.
    """
    run = latest_run(launcher.lab)
    status = status_of(run, held=False) if run else None
    if status and status.state is State.DEAD:
        yield (status := launcher.resume())
    elif status and status.state.is_final and despite_audit:
        status = None
    elif status and _needs_a_person(status) and waiting(launcher.lab):
        yield status
    while not (status and _needs_a_person(status)) and (paths := waiting(launcher.lab)):
        try:
            request = read_text(paths[0]).strip()
            require_text(request)
        except LabError as error:
            yield LabError(f"moved {paths[0].name} to {_set_aside(paths[0])}: {error}")
        else:
            yield (status := launcher.start(request, queued_as=paths[0].name))


def _needs_a_person(status: Status) -> bool:
    return not (status.state.is_final and status.audit_passed)


def _set_aside(path: Path) -> Path:
    folder = path.parent / "refused"
    folder.mkdir(exist_ok=True)
    places = (folder / f"{number}-{path.name}" for number in count(1))
    return path.rename(next(place for place in places if not place.exists()))
