"""Every message goes through one method, which is told where the message belongs."""

from collections.abc import Callable


class Parcel:
    def __init__(self, refund: Callable[[], None]) -> None:
        self.phase = "BOOKED"
        self.place = "sender"
        self._refund = refund

    def _move(self, allowed: set[str], phase: str, place: str) -> bool:
        if self.phase not in allowed:
            return False
        self.phase, self.place = phase, place
        if phase in ("LOST", "CANCELLED"):
            self._refund()
        return True

    def scan(self, place: str) -> bool:
        return self._move({"BOOKED", "IN_TRANSIT"}, "IN_TRANSIT", place)

    def deliver(self) -> bool:
        return self._move({"IN_TRANSIT"}, "DELIVERED", "recipient")

    def lose(self) -> bool:
        return self._move({"IN_TRANSIT"}, "LOST", self.place)

    def cancel(self) -> bool:
        return self._move({"BOOKED"}, "CANCELLED", self.place)
