"""Hands an effect from the outbox to the system that carries it out. Put your own call here.

A crash can come between the call and its record, so an effect can be sent twice. It happens once
only if the receiver drops a key that it has seen.
"""

import asyncio
import logging
from typing import Any

import httpx

log = logging.getLogger("receiver")


class ReceiverRefused(Exception):
    """The receiver will never accept this effect."""


class ReceiverUnavailable(Exception):
    """The effect may or may not have arrived. It is sent again later, with the same key."""


class Receiver:
    def __init__(self, url: str | None, seconds: float) -> None:
        self.url = url
        self.seconds = seconds
        self.client = httpx.AsyncClient(timeout=None)

    async def send(self, key: str, tool: str, arguments: dict[str, Any]) -> None:
        if self.url is None:
            log.info("RECEIVER_URL is not set, so this %s goes nowhere", tool)
            return
        try:
            async with asyncio.timeout(self.seconds):
                reply = await self.client.post(
                    self.url,
                    json={"tool": tool, "arguments": arguments},
                    headers={"Idempotency-Key": key},
                )
        except (httpx.HTTPError, TimeoutError) as error:
            raise ReceiverUnavailable(f"the receiver failed with {type(error).__name__}") from None
        # Other errors, such as a wrong address or password, can be mended while the effect waits.
        if reply.status_code in (400, 402, 410, 422):
            raise ReceiverRefused(f"the receiver refused it with HTTP {reply.status_code}")
        if not reply.is_success:
            raise ReceiverUnavailable(f"the receiver failed with HTTP {reply.status_code}")

    async def close(self) -> None:
        await self.client.aclose()
