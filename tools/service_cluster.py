"""The processes of the service's campaign: its workers, and the model and receiver that they call.

The model and the receiver keep their own count of what reached them, outside the database.
"""

import asyncio
import json
import multiprocessing
import os
import random
import sys
import threading
import time
from collections import Counter
from contextlib import suppress
from enum import StrEnum
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from importlib import import_module
from pathlib import Path
from typing import Any

import httpx
import psycopg
import uvicorn

# A fork of a process that has these loaded starts in a tenth of the time.
_CHILDREN = multiprocessing.get_context("forkserver")
_CHILDREN.set_forkserver_preload(
    [
        *("service_cluster", "service_audit", "fastapi", "pydantic_settings", "httpcore"),
        *("langgraph.graph", "langgraph.checkpoint.postgres.aio", "handrail.authoring.scaffold"),
    ]
)

HURRIED_SECONDS = 1.0
LOCK_HOLDERS = """SELECT pid, application_name FROM pg_locks JOIN pg_stat_activity USING (pid)
                  WHERE locktype = 'advisory' AND datname = current_database()"""


class Plan(StrEnum):
    """What happens to a request. Its id is the plan and a number, as in edit-12."""

    APPROVE = "approve"
    EDIT = "edit"
    REJECT = "reject"
    OPPOSITE = "opposite"  # Two reviewers approve and reject it at the same moment.
    LATER = "later"  # It is approved after the deploy.
    HURRIED = "hurried"  # It is approved at about the moment at which it expires.
    ENDLESS = "endless"  # The model never stops calling tools.
    STALE = "stale"  # Its first worker loses the lock during a model call, and then goes on.


class Worker:
    """One process of the service. It answers on a socket file, which outlives each restart."""

    def __init__(self, name: str, release: Path, scratch: Path, settings: dict[str, str]) -> None:
        self.name = name
        self.release = release
        self.scratch = scratch
        self.settings = settings | {"PGAPPNAME": name}
        self.socket = scratch / f"{name}.socket"
        self.log = scratch / f"{name}.log"
        self.frozen = False
        transport = httpx.HTTPTransport(uds=str(self.socket))
        self.client = httpx.Client(transport=transport, base_url="http://service", timeout=3)
        self.start()

    def start(self) -> None:
        self.socket.unlink(missing_ok=True)
        arguments = (self.release, self.scratch, self.socket, self.log, self.settings)
        self.process = _CHILDREN.Process(target=_serve, args=arguments)
        self.process.start()

    def signal(self, number: int) -> None:
        assert self.process.pid is not None
        os.kill(self.process.pid, number)

    def kill(self) -> None:
        self.process.kill()
        self.process.join()

    def shut_down(self) -> bool:
        """Sends SIGTERM, and returns whether the process then ended cleanly."""
        self.process.terminate()
        self.process.join(120)
        self.kill()
        last = f"pid={self.process.pid} thread=- Application shutdown complete."
        return last in self.log.read_text(encoding="utf-8")


def _serve(release: Path, scratch: Path, socket: Path, log: Path, settings: dict[str, str]) -> None:
    with log.open("ab") as file:
        os.dup2(file.fileno(), sys.stderr.fileno())
    os.environ.clear()
    os.environ.update(settings)
    sys.path.insert(0, str(release))
    main: Any = import_module("main")
    scripted = main.load_model("scripted")
    main.load_model = lambda name: UnsteadyModel(scripted, scratch, settings["DATABASE_URL"])

    records = import_module("records").Records
    ask = records.ask

    def ask_in_a_hurry(self: object, thread_id: str, question: object, seconds: float) -> Any:
        hurried = Plan.HURRIED in thread_id
        return ask(self, thread_id, question, HURRIED_SECONDS if hurried else seconds)

    records.ask = ask_in_a_hurry
    uvicorn.run(main.app_from_environment(), uds=str(socket), log_config=None, access_log=False)


def model_calls(scratch: Path, request_id: str) -> int:
    tally = scratch / f"{request_id}.calls"
    return tally.stat().st_size if tally.exists() else 0


class UnsteadyModel:
    """Like a real model, it takes time, sometimes fails, and does not repeat itself."""

    def __init__(self, scripted: Any, scratch: Path, database_url: str) -> None:
        self.scripted = scripted
        self.scratch = scratch
        self.database_url = database_url

    async def ainvoke(self, messages: list[Any]) -> Any:
        request_id = messages[1].text.split()[0]
        with (self.scratch / f"{request_id}.calls").open("ab") as tally:
            tally.write(b".")
        if request_id.startswith(Plan.STALE) and model_calls(self.scratch, request_id) == 1:
            await self.lose_the_lock(request_id)
        elif random.random() < 0.04:
            raise ConnectionError
        await asyncio.sleep(random.uniform(0.02, 0.15))
        endless = request_id.startswith(Plan.ENDLESS)
        reply = await self.scripted.ainvoke(messages[:2] if endless else messages)
        for call in reply.tool_calls:
            if call["name"] == "Refund":
                call["args"]["cents"] = random.randint(1000, 9999)
        return reply

    async def lose_the_lock(self, request_id: str) -> None:
        """Cuts the connection that holds this thread's lock, and waits for another to take it."""
        async with await psycopg.AsyncConnection.connect(self.database_url) as connection:
            await connection.execute(
                f"""SELECT pg_terminate_backend(pid) FROM (
                    {LOCK_HOLDERS} AND (classid::int8 << 32 | objid::int8) = hashtextextended(%s, 0)
                ) AS held""",
                [f"shop:{request_id}"],
            )
        while model_calls(self.scratch, request_id) == 1:
            await asyncio.sleep(0.01)


class Receiver(ThreadingHTTPServer):
    """Drops a key that it has seen. For every third order it acts, and then does not answer."""

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Delivery)
        self.url = f"http://127.0.0.1:{self.server_port}/"
        self.lock = threading.Lock()
        self.keys: set[str] = set()
        self.effects: list[dict[str, Any]] = []
        self.deliveries: Counter[str] = Counter()

    def receive(self, key: str | None, arguments: dict[str, Any]) -> bool:
        """Returns whether to answer."""
        with self.lock:
            if key not in self.keys:
                self.effects.append(arguments)
            if key is not None:
                self.keys.add(key)
            order = arguments["order"]
            self.deliveries[order] += 1
            return int(order[1:]) % 3 > 0 or self.deliveries[order] > 1


class _Delivery(BaseHTTPRequestHandler):
    server: Receiver

    def handle(self) -> None:
        # The sender can be killed in the middle of its request.
        with suppress(ConnectionError, json.JSONDecodeError):
            super().handle()

    def do_POST(self) -> None:
        body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))))
        time.sleep(0.02)
        if self.server.receive(self.headers["Idempotency-Key"], body["arguments"]):
            self.send_response_only(204)
            self.end_headers()
