"""Lets a range do the counting, and gives up when it runs out."""

from collections.abc import Callable

Write = Callable[[str | None], str]
Review = Callable[[str], str | None]


def polish(write: Write, review: Review, ceiling: int) -> dict[str, object]:
    draft = feedback = None
    for attempt in range(1, ceiling + 1):
        draft = write(feedback)
        feedback = review(draft)
        if feedback is None:
            return {"status": "accepted", "draft": draft, "attempts": attempt}
    return {"status": "gave_up", "draft": draft, "attempts": ceiling}
