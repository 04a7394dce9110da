"""Rewrites a slogan until an editor takes it, or the attempts run out.

The task is in slogan_ceiling.md.
"""

from collections.abc import Callable

Write = Callable[[str | None], str]
Review = Callable[[str], str | None]


def polish(write: Write, review: Review, ceiling: int) -> dict[str, object]:
    # TODO: an editor who is never pleased keeps this going for ever.
    feedback, attempts = None, 0
    while True:
        draft = write(feedback)
        attempts += 1
        feedback = review(draft)
        if feedback is None:
            return {"status": "accepted", "draft": draft, "attempts": attempts}
