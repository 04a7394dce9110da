"""Takes what is due, one thread or effect at a time in each of its slots."""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from agent import VERSION, Graph, build_graph, first_state
from caller import catch_up, resume
from database import Database, Row, Unavailable
from langchain_core.runnables import RunnableConfig
from logs import about_thread
from models import Model, ModelUnavailable
from receiver import Receiver, ReceiverRefused, ReceiverUnavailable
from records import Records
from settings import Settings

log = logging.getLogger("worker")


class Stranded(Exception):
    """LangGraph reports a thread as finished if the node at which it waits no longer exists."""


class Worker:
    def __init__(
        self, settings: Settings, database: Database, model: Model, receiver: Receiver
    ) -> None:
        self.settings = settings
        self.database = database
        self.model = model
        self.receiver = receiver
        self.stopping = False
        self.woken = asyncio.Event()

    def wake(self) -> None:
        """Saves this process the wait for its next look at the queue."""
        self.woken.set()

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        """Works for the length of a block, and then gives the work in hand time to finish."""
        slots = [asyncio.create_task(self.keep_working()) for _ in range(self.settings.slots)]
        try:
            yield
        finally:
            self.stopping = True
            self.wake()
            # What is cancelled here stays due, just as after a crash.
            with suppress(TimeoutError):
                await asyncio.wait_for(asyncio.gather(*slots), self.settings.shutdown_seconds)

    async def keep_working(self) -> None:
        while not self.stopping:
            try:
                await self.database.set_up()
                async with self.database.for_worker() as session:
                    records = Records(session)
                    seconds = self.settings.call_seconds
                    graph = build_graph(self.model, records, session.saver, seconds)
                    while not self.stopping:
                        if not await self.take_work(records, graph):
                            await self.rest()
            except Unavailable as error:
                log.warning("no database, trying again: %s", " ".join(str(error).split()))
                await asyncio.sleep(1)
            except Exception:
                log.exception("a slot failed, and starts again")
                await asyncio.sleep(1)

    async def rest(self) -> None:
        with suppress(TimeoutError):
            await asyncio.wait_for(self.woken.wait(), self.settings.poll_seconds)
        self.woken.clear()

    async def take_work(self, records: Records, graph: Graph) -> bool:
        """Runs one thread, or sends one effect. Returns False if nothing was due."""
        row = await records.take(VERSION)
        if row is None:
            return False
        async with self.attempt(records, row):
            if row["queue"] == "requests":
                await self.run_thread(records, graph, row)
            else:
                await self.send_effect(records, row)
        return True

    @asynccontextmanager
    async def attempt(self, records: Records, row: Row) -> AsyncIterator[None]:
        """Leaves a row in its queue, for later, if the block fails."""
        with about_thread(row["thread_id"]):
            try:
                yield
            except (ModelUnavailable, ReceiverUnavailable, Stranded) as error:
                await records.retry_later(row, str(error))
                log.warning("%s; it will be tried again", error)
            except Exception as error:
                try:
                    await records.retry_later(row, f"{type(error).__name__}: see the log")
                except Exception:
                    log.warning("lost the connection, and so the lock; it stays in the queue")
                    raise
                log.exception("failed; it will be tried again")

    async def run_thread(self, records: Records, graph: Graph, request: Row) -> None:
        thread_id = request["id"]
        config: RunnableConfig = {"configurable": {"thread_id": thread_id}}
        first = first_state(thread_id, request["text"], request["version"])
        log.info("taken")
        thread = await catch_up(graph, config, first)
        while thread.pause:
            question = thread.pause.value
            decision = await records.ask(thread_id, question, self.settings.approval_seconds)
            if decision is None:
                log.info("waits for approval %s", question["id"])
                return
            thread = await resume(graph, config, thread.pause, decision)
        outcome = thread.state.get("outcome")
        if outcome is None:
            raise Stranded("this code lacks the node at which the thread waits. Put it back")
        if outcome == "answered":
            await records.finish(thread_id, thread.state["messages"][-1].text, None)
        else:
            await records.finish(thread_id, None, outcome)
        log.info("ended: %s", outcome)

    async def send_effect(self, records: Records, effect: Row) -> None:
        try:
            await self.receiver.send(effect["id"], effect["tool"], effect["arguments"])
        except ReceiverRefused as refusal:
            await records.finish_effect(effect["id"], str(refusal))
            log.error("effect %s needs a person: %s", effect["id"], refusal)
        else:
            await records.finish_effect(effect["id"], None)
            log.info("sent effect %s", effect["id"])
