"""Every message goes through one table and one method."""

from collections.abc import Callable

TABLE = {
    ("BOOKED", "scan"): "IN_TRANSIT",
    ("BOOKED", "cancel"): "CANCELLED",
    ("IN_TRANSIT", "scan"): "IN_TRANSIT",
    ("IN_TRANSIT", "deliver"): "DELIVERED",
    ("IN_TRANSIT", "lose"): "LOST",
}


class Parcel:
    def __init__(self, refund: Callable[[], None]) -> None:
        self.phase, self.place, self.refund = "BOOKED", "sender", refund

    def _move(self, message: str, place: str) -> bool:
        if (self.phase, message) not in TABLE:
            return False
        if message in ("lose", "cancel"):
            self.refund()
        self.phase, self.place = TABLE[self.phase, message], place
        return True

    def scan(self, place: str) -> bool:
        return self._move("scan", place)

    def deliver(self) -> bool:
        return self._move("deliver", "recipient")

    def lose(self) -> bool:
        return self._move("lose", self.place)

    def cancel(self) -> bool:
        return self._move("cancel", self.place)
