"""Where the course sends a learner to read about the likely cause of an exception."""

from dataclasses import dataclass
from functools import cache

from handrail.course.catalogue import COURSE, LessonPart, Reference, load_course
from handrail.course.errors import CourseError
from handrail.explore.story import CauseKind
from handrail.files import read_toml

CAUSES = COURSE / "causes.toml"


@dataclass(frozen=True)
class Passage:
    """A heading of a page, or the whole page if `heading` is empty."""

    page: LessonPart | Reference
    heading: str

    def __str__(self) -> str:
        label = self.page.label if isinstance(self.page, LessonPart) else self.page.title
        return f'{label}, "{self.heading}"' if self.heading else label


@cache
def passage_about(kind: CauseKind) -> Passage | None:
    """What to read about a cause. None if there is nothing, as in a bundle of a few modules."""
    entry = read_toml(CAUSES, CourseError).get(kind) if CAUSES.is_file() else None
    if entry is None:
        return None
    course, heading = load_course(), entry.get("see", "")
    if reference := course.references.get(entry["page"]):
        return Passage(reference, heading)
    modules = (module for module in course.modules if str(module.number) == entry["page"])
    return next((Passage(module.part_for(heading), heading) for module in modules), None)
