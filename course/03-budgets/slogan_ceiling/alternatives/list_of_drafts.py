"""Keeps the drafts, and counts them."""

from collections.abc import Callable

Write = Callable[[str | None], str]
Review = Callable[[str], str | None]


def polish(write: Write, review: Review, ceiling: int) -> dict[str, object]:
    drafts: list[str] = []
    status, note = "gave_up", None
    while status == "gave_up" and len(drafts) < ceiling:
        drafts.append(write(note))
        if (note := review(drafts[-1])) is None:
            status = "accepted"
    return {"attempts": len(drafts), "draft": drafts[-1] if drafts else None, "status": status}
