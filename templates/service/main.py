"""Runs the service. Each process answers HTTP and works on the queue."""

import argparse
import asyncio
import gc
import logging
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from typing import Any

import uvicorn
from api import build_api
from database import CannotStart, Database, Unavailable
from dotenv import load_dotenv
from fastapi import FastAPI
from logs import start_logging
from models import Model, load_model
from pydantic import ValidationError
from pydantic_settings import SettingsError
from receiver import Receiver
from settings import HERE, Settings
from worker import Worker

log = logging.getLogger("main")


def open_database(settings: Settings) -> Database:
    if settings.database_url is None:
        from on_sqlite import Sqlite

        return Sqlite(settings.sqlite_file)
    from on_postgres import Postgres

    # A healthy worker is silent for one call at most.
    return Postgres(settings.database_url, silent_seconds=2 * settings.call_seconds)


def create_app(settings: Settings, model: Model, receiver: Receiver) -> FastAPI:
    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[dict[str, Any]]:
        async with AsyncExitStack() as stack:
            stack.push_async_callback(receiver.close)
            database = open_database(settings)
            stack.push_async_callback(database.close)
            # During an outage the service starts all the same, and the worker keeps trying.
            with suppress(Unavailable):
                await database.set_up()
            worker = Worker(settings, database, model, receiver)
            await stack.enter_async_context(worker.running())
            log.info("on %s, with the model %s", type(database).__name__, settings.model)
            yield {"settings": settings, "database": database, "worker": worker}

    return build_api(lifespan)


def read_settings() -> Settings:
    try:
        load_dotenv(HERE / ".env", encoding="utf-8-sig")
        return Settings()
    except UnicodeDecodeError:
        raise CannotStart(".env is not UTF-8 text. Save it as UTF-8.") from None
    except SettingsError:
        raise CannotStart("a token has no name. Write it as in CALLERS__SHOP=token.") from None
    except ValidationError as error:
        problems = [
            f"{'__'.join(map(str, each['loc'])).upper() or 'settings'}: {each['msg']}"
            for each in error.errors()
        ]
        raise CannotStart(f"{'; '.join(problems)}. Mend that in .env or the environment.") from None


def app_from_environment() -> FastAPI:
    """What uvicorn calls in each process."""
    settings = read_settings()
    start_logging(settings.secrets())
    url = str(settings.receiver_url) if settings.receiver_url else None
    app = create_app(settings, load_model(settings.model), Receiver(url, settings.call_seconds))
    # The imports live for ever. Each full garbage collection would stop the process to walk them.
    gc.freeze()
    return app


async def check(settings: Settings, workers: int) -> None:
    """Finds what would stop every process, and says it once and without a traceback."""
    if workers > 1 and settings.database_url is None:
        raise CannotStart("several processes need Postgres. Set DATABASE_URL.")
    try:
        load_model(settings.model)
    except Exception as error:
        advice = "Set MODEL to PROVIDER:MODEL, install that provider's package, and set its key."
        raise CannotStart(f"the model cannot be loaded: {error}\n{advice}") from None
    database = open_database(settings)
    try:
        with suppress(Unavailable):
            await database.set_up()
    finally:
        await database.close()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--host", default="127.0.0.1")
    parser.add_argument("--port", type=int, default=8000)
    parser.add_argument("--workers", type=int, default=1, help="processes; several need Postgres")
    options = parser.parse_args()
    start_logging([])
    try:
        settings = read_settings()
        start_logging(settings.secrets())
        asyncio.run(check(settings, options.workers))
    except CannotStart as error:
        log.error("cannot start: %s", error)
        return 2
    uvicorn.run(
        "main:app_from_environment",
        factory=True,
        host=options.host,
        port=options.port,
        workers=options.workers,
        log_config=None,
        access_log=False,
        timeout_graceful_shutdown=10,
        # On a busy machine the imports can outlast the default, and uvicorn would kill the process.
        timeout_worker_healthcheck=60,
    )
    return 0


if __name__ == "__main__":
    raise SystemExit(main())
