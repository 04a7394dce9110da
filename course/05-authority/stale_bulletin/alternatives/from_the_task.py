"""Keep a decision for each revision, so that an edit has nothing to clear."""

from collections.abc import Callable


class Bulletin:
    def __init__(self, text: str, send: Callable[[str], None]) -> None:
        self.texts = [text]
        self.send = send
        self.decisions: dict[int, bool] = {}
        self.sent = False

    def request(self) -> tuple[int, str]:
        return len(self.texts), self.texts[-1]

    def edit(self, text: str) -> bool:
        if self.sent:
            return False
        self.texts.append(text)
        return True

    def decide(self, revision: int, approve: bool) -> bool:
        if revision != len(self.texts):
            return False
        return self.decisions.setdefault(revision, approve) == approve

    def publish(self) -> bool:
        if not self.sent and self.decisions.get(len(self.texts)):
            self.send(self.texts[-1])
            self.sent = True
        return self.sent
