"""Takes a parcel that is at the sender's for one that has not set out.

Caught by: out-of-turn
"""

from collections.abc import Callable


class Parcel:
    def __init__(self, refund: Callable[[], None]) -> None:
        self.phase = "BOOKED"
        self.place = "sender"
        self._refund = refund

    def scan(self, place: str) -> bool:
        if self.phase not in ("BOOKED", "IN_TRANSIT"):
            return False
        self.phase, self.place = "IN_TRANSIT", place
        return True

    def deliver(self) -> bool:
        if self.phase != "IN_TRANSIT":
            return False
        self.phase, self.place = "DELIVERED", "recipient"
        return True

    def lose(self) -> bool:
        if self.phase != "IN_TRANSIT":
            return False
        self.phase = "LOST"
        self._refund()
        return True

    def cancel(self) -> bool:
        if self.phase not in ("BOOKED", "IN_TRANSIT") or self.place != "sender":
            return False
        self.phase = "CANCELLED"
        self._refund()
        return True
