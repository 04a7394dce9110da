"""Forgets nothing: each text and each verdict is kept under its revision."""

from collections.abc import Callable


class Bulletin:
    def __init__(self, text: str, send: Callable[[str], None]) -> None:
        self._texts = [text]
        self._verdicts: dict[int, bool] = {}
        self._outbox = [send]

    def request(self) -> tuple[int, str]:
        return len(self._texts), self._texts[-1]

    def edit(self, text: str) -> bool:
        if self._outbox:
            self._texts.append(text)
        return bool(self._outbox)

    def decide(self, revision: int, approve: bool) -> bool:
        current = revision == len(self._texts)
        return current and self._verdicts.setdefault(revision, approve) is approve

    def publish(self) -> bool:
        revision, text = self.request()
        approved = self._verdicts.get(revision, False)
        if approved and self._outbox:
            self._outbox.pop()(text)
        return approved
