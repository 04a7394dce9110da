"""Pull requests: numbered records kept on the remote, as a hosting service keeps them."""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from itertools import count

from handrail.labs.walls.files import LabError, read_record, write_record
from handrail.labs.walls.layout import Lab


@dataclass(frozen=True)
class PullRequest:
    name: str
    head: str
    base: str


def pull_requests(lab: Lab, leaving_out: Collection[str] = ()) -> list[PullRequest]:
    found = []
    for path in sorted(lab.remote.folder.glob("pulls/[!.]*")):
        if path.stem not in leaving_out:
            # A record that cannot be read still counts: it must not be a way to hide one.
            fields = {}
            with suppress(LabError, OSError):
                fields = read_record(path)
            head, base = (str(fields.get(name, "(unreadable)")) for name in ("head", "base"))
            found.append(PullRequest(path.stem, head, base))
    return found


def open_pull_request(lab: Lab, head: str, title: str) -> None:
    """Opens another each time that it is called. Looking first is the caller's job."""
    paths = (lab.remote.folder / "pulls" / f"{number}.json" for number in count(1))
    free = next(path for path in paths if not path.exists())
    write_record(free, {"head": head, "base": "main", "title": title})
