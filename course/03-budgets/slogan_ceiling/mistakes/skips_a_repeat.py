"""Does not show the editor a draft that is the same as the one before.

Caught by: cycle
"""

from collections.abc import Callable

Write = Callable[[str | None], str]
Review = Callable[[str], str | None]


def polish(write: Write, review: Review, ceiling: int) -> dict[str, object]:
    draft = feedback = None
    for attempt in range(1, ceiling + 1):
        previous, draft = draft, write(feedback)
        if draft == previous:
            continue
        feedback = review(draft)
        if feedback is None:
            return {"status": "accepted", "draft": draft, "attempts": attempt}
    return {"status": "gave_up", "draft": draft, "attempts": ceiling}
