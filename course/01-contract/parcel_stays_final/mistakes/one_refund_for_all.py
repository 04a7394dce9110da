"""Keeps the refund on the class, so that the newest parcel gets every payment.

Caught by: refund
"""

from collections.abc import Callable


class Parcel:
    _refund: Callable[[], None]

    def __init__(self, refund: Callable[[], None]) -> None:
        self.phase = "BOOKED"
        self.place = "sender"
        Parcel._refund = staticmethod(refund)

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
        if self.phase != "BOOKED":
            return False
        self.phase = "CANCELLED"
        self._refund()
        return True
