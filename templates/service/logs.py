"""Log lines that carry their thread's id, and no secret."""

import logging
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_thread_id = ContextVar("thread_id", default="-")


@contextmanager
def about_thread(thread_id: str) -> Iterator[None]:
    """Marks every line that is logged within the block, by your tools and by libraries too."""
    before = _thread_id.set(thread_id)
    try:
        yield
    finally:
        _thread_id.reset(before)


class Formatter(logging.Formatter):
    def __init__(self, secrets: Iterable[str]) -> None:
        super().__init__("%(asctime)s %(levelname)s pid=%(process)d thread=%(about)s %(message)s")
        # Longest first, since one secret can contain another.
        self.secrets = sorted(filter(None, secrets), key=len, reverse=True)

    def format(self, record: logging.LogRecord) -> str:
        record.about = _thread_id.get()
        text = super().format(record)
        for secret in self.secrets:
            text = text.replace(secret, "[secret]")
        return text


def start_logging(secrets: Iterable[str]) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(Formatter(secrets))
    logging.basicConfig(level=logging.INFO, handlers=[handler], force=True)
    # These log each address that they call.
    for name in ("httpx", "httpx2"):
        logging.getLogger(name).setLevel(logging.WARNING)
