"""The parts of the course, and the tracks through it, as course/tracks.toml defines them."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path

from handrail.course.catalogue import COURSE, Course, Module, Settings, Work
from handrail.course.errors import CourseError, UsageError

TRACKS = COURSE / "tracks.toml"
INSTRUCTORS_PART = "From your instructor"


@dataclass(frozen=True)
class Track:
    """The part of the course that a learner has set out to do.

    No `modules` means all of them. `only` names the work to do in the modules that are shortened.
    """

    name: str
    title: str
    summary: str
    modules: tuple[int, ...] = ()
    only: Mapping[int, tuple[str, ...]] = field(default_factory=dict)

    def has_module(self, module: Module) -> bool:
        # An instructor who adds a module means everyone to do it.
        return not self.modules or module.number in self.modules or not module.is_built_in

    def has_work(self, work: Work) -> bool:
        names = self.only.get(work.module.number) if work.module.is_built_in else None
        return self.has_module(work.module) and (names is None or work.name in names)


def read_tracks(path: Path = TRACKS) -> dict[str, Track]:
    """The tracks by name. The first is the whole course, which a learner has until they choose."""
    tracks = {}
    for name, entry in Settings(path).get("track", dict).items():
        try:
            only = {int(number): tuple(names) for number, names in entry.get("only", {}).items()}
            modules = tuple(entry.get("modules", ()))
            tracks[name] = Track(name, entry["title"], entry["summary"], modules, only)
        except (AttributeError, KeyError, TypeError, ValueError) as error:
            raise CourseError(
                f"{path}: the track {name} cannot be read. Give it a title, a summary and a list "
                "of modules, and in `only` a list of names for each module's number."
            ) from error
    return tracks


def track_named(name: str | None) -> Track:
    """The track of this name, or for None the whole course. Raises UsageError."""
    tracks = read_tracks()
    if name is None:
        return next(iter(tracks.values()))
    if name.lower() not in tracks:
        raise UsageError(
            f"there is no track {name!r}. Choose one with: handrail track {'|'.join(tracks)}"
        )
    return tracks[name.lower()]


def by_course_part(modules: Iterable[Module]) -> list[tuple[str, list[Module]]]:
    """The modules in their order, each run of them under the title of its part of the course."""
    titles = {
        int(first): title for first, title in Settings(TRACKS).get("course_parts", dict).items()
    }

    def title_of(module: Module) -> str:
        if not module.is_built_in:
            return INSTRUCTORS_PART
        return str(titles[max(first for first in titles if first <= module.number)])

    return [(title, list(run)) for title, run in groupby(modules, title_of)]


def track_problems(course: Course, path: Path = TRACKS) -> Iterator[str]:
    """A sentence for each thing that a track names in vain, or needs and leaves out."""
    builds_on = Settings(path).get("builds_on", dict)
    work = {module.number: {each.name for each in module.work} for module in course.modules}
    for track in read_tracks(path).values():
        for number in track.modules:
            if number not in work or str(number) not in builds_on:
                yield f"{track.name} has module {number}. Write it, and list it in `builds_on`."
            elif missing := sorted(set(builds_on[str(number)]) - set(track.modules)):
                yield f"{track.name} has module {number}, which builds on {missing}. Add them."
        for number, names in track.only.items():
            known = work.get(number, set()) if number in track.modules else set()
            if not names or not known.issuperset(names):
                yield f"{track.name} needs `only.{number}` to name work of one of its modules."
