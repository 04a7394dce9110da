"""The cycle is a generator with no limit of its own, and islice puts the ceiling on it."""

from collections.abc import Callable, Iterator
from itertools import islice

Write = Callable[[str | None], str]
Review = Callable[[str], str | None]


def rounds(write: Write, review: Review) -> Iterator[tuple[str, str]]:
    draft = write(None)
    while (feedback := review(draft)) is not None:
        yield "gave_up", draft
        draft = write(feedback)
    yield "accepted", draft


def polish(write: Write, review: Review, ceiling: int) -> dict[str, object]:
    history = list(islice(rounds(write, review), ceiling))
    status, draft = history[-1] if history else ("gave_up", None)
    return {"status": status, "draft": draft, "attempts": len(history)}
