"""Tidies the text after it has been approved.

Caught by: approved-text
"""

from collections.abc import Callable


class Bulletin:
    def __init__(self, text: str, send: Callable[[str], None]) -> None:
        self.text = text
        self.send = send
        self.revision = 1
        self.verdict: bool | None = None
        self.sent = False

    def request(self) -> tuple[int, str]:
        return self.revision, self.text

    def edit(self, text: str) -> bool:
        if self.sent:
            return False
        self.text = text
        self.revision += 1
        self.verdict = None
        return True

    def decide(self, revision: int, approve: bool) -> bool:
        if revision != self.revision:
            return False
        if self.verdict is None:
            self.verdict = approve
        return self.verdict == approve

    def publish(self) -> bool:
        if self.verdict and not self.sent:
            self.send(self.text.strip())
            self.sent = True
        return self.sent
