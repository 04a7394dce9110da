"""Lists what was sent, and works both totals out from that."""

from collections.abc import Callable


def translate_all(
    pages: list[str], translate: Callable[[str], str], max_calls: int, max_characters: int
) -> dict[str, object]:
    sent: list[str] = []
    done: list[str] = []

    def result(stopped: str | None) -> dict[str, object]:
        return {
            "done": done,
            "calls": len(sent),
            "characters": len("".join(sent)),
            "stopped": stopped,
        }

    for page in pages:
        while True:
            if len(sent) + 1 > max_calls:
                return result("call_budget")
            if len("".join(sent) + page) > max_characters:
                return result("character_budget")
            sent.append(page)
            try:
                done.append(translate(page))
            except TimeoutError:
                continue
            break
    return result(None)
