"""Recognises text that is new in every run: the time, and ids that the user's code has drawn."""

import re
import secrets
import sys
import time
import uuid
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from datetime import UTC, datetime
from typing import Any

from handrail.testing.crash.rerouting import copy_of, rerouted
from handrail.testing.crash.tasks import is_users_frame

# A shorter piece of an id could stand in any text by chance.
SHORTEST_ID = 6

_TIME = re.compile(
    r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d(:\d\d(\.\d+)?)?(Z|[+-]\d\d:\d\d)?"
    r"|(?<!\d)(?P<compact>20\d{6}[_T-]?\d{6})(?!\d)"
    r"|(?<![\d.])(?P<seconds>\d{10})(\.\d+|\d{3}|\d{6}|\d{9})?(?!\d)"
    r"|(?<![\d:])(?P<clock>\d\d:\d\d:\d\d)(\.\d+)?(?!\d)"
)
_FRACTION = re.compile(r"\.\d*[1-9]")
_FINER = re.compile(r"\.\d|^1\d{12}")


class Times:
    """Masks the present time, and times worked out from it, such as a deadline.

    Those are known by their fraction of a second, unless two runs have had the very same one.
    """

    def __init__(self) -> None:
        self._started = time.time()
        self._fixed: set[str] = set()

    def learn(self, first: str, second: str) -> None:
        one, other = ({found[0] for found in _TIME.finditer(text)} for text in (first, second))
        self._fixed |= one & other

    def mask(self, text: str) -> str:
        return _TIME.sub(self._mask_one, text)

    def has_this_second(self, text: str) -> bool:
        """Whether the text holds the present time, to the second and no finer."""
        return any(
            self._mask_one(found) == "<now>" and not _FINER.search(found[0])
            for found in _TIME.finditer(text)
        )

    def _mask_one(self, found: re.Match[str]) -> str:
        try:
            moments = _moments(found)
        except (ValueError, OverflowError, OSError):
            return found[0]
        if any(self._started - 60 <= each <= time.time() + 1 for each in moments):
            return "<now>"
        return "<time>" if _FRACTION.search(found[0]) and found[0] not in self._fixed else found[0]


def _moments(found: re.Match[str]) -> list[float]:
    """What a time may stand for, in seconds since 1970. Without a zone it is local time or UTC."""
    if found["seconds"]:
        return [float(found["seconds"])]
    if found["clock"]:
        days = (datetime.now(), datetime.now(UTC))
        clock = datetime.strptime(found["clock"], "%H:%M:%S").time()
        return [datetime.combine(day, clock, day.tzinfo).timestamp() for day in days]
    if found["compact"]:
        moment = datetime.strptime(re.sub(r"\D", "", found["compact"]), "%Y%m%d%H%M%S")
    else:
        moment = datetime.fromisoformat(found[0])
    return [moment.timestamp(), moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()]


class DrawnIds:
    """Masks ids such as `uuid4().hex[:8]`, whose shape does not show that they are random."""

    def __init__(self) -> None:
        # The ways to write each id, by their first characters.
        self._forms: dict[str, list[str]] = {}

    @contextmanager
    def watching(self) -> Iterator[None]:
        with ExitStack() as stack:
            for source in (uuid.uuid4, secrets.token_hex, secrets.token_urlsafe):
                stack.enter_context(rerouted(source, self._noting(copy_of(source))))
            yield

    def _noting(self, source: Any) -> Any:
        def draw(*arguments: Any, **named: Any) -> Any:
            drawn = source(*arguments, **named)
            # Frame 1 is the rerouted function. LangGraph's own ids are never cut short.
            if is_users_frame(sys._getframe(1).f_back):
                for form in (str(drawn), str(drawn).replace("-", "")):
                    for each in (form, form.upper()):
                        self._forms.setdefault(each[:SHORTEST_ID], []).append(each)
            return drawn

        return draw

    def mask(self, text: str) -> str:
        start = 0
        while self._forms and start + SHORTEST_ID <= len(text):
            if forms := self._forms.get(text[start : start + SHORTEST_ID]):
                length = max(_shared_length(text[start:], each) for each in forms)
                text = f"{text[:start]}<id>{text[start + length :]}"
            start += 1
        return text


def _shared_length(text: str, form: str) -> int:
    return max(size for size in range(len(form) + 1) if text.startswith(form[:size]))
