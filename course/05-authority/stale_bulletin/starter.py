"""Repair this. The task is in stale_bulletin.md."""

from collections.abc import Callable


class Bulletin:
    def __init__(self, text: str, send: Callable[[str], None]) -> None:
        self.text = text
        self.send = send
        self.revision = 1
        self.approved = False
        self.sent = False

    def request(self) -> tuple[int, str]:
        return self.revision, self.text

    def edit(self, text: str) -> bool:
        self.text = text
        self.revision += 1
        return True

    def decide(self, revision: int, approve: bool) -> bool:
        self.approved = approve
        return True

    def publish(self) -> bool:
        if self.approved and not self.sent:
            self.send(self.text)
            self.sent = True
        return self.sent
