"""Takes empty feedback for an acceptance.

Caught by: cycle
"""

from collections.abc import Callable

Write = Callable[[str | None], str]
Review = Callable[[str], str | None]


def polish(write: Write, review: Review, ceiling: int) -> dict[str, object]:
    draft = feedback = None
    for attempt in range(1, ceiling + 1):
        draft = write(feedback)
        feedback = review(draft)
        if not feedback:
            return {"status": "accepted", "draft": draft, "attempts": attempt}
    return {"status": "gave_up", "draft": draft, "attempts": ceiling}
