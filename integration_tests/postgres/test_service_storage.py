"""The service's saver and its SQL, called directly on a real Postgres."""

import asyncio
import sys
from importlib import import_module
from types import SimpleNamespace

import pytest
from langchain_core.messages import AIMessage
from langgraph.checkpoint.postgres.aio import AsyncPostgresSaver

from handrail.authoring.scaffold import new_service
from handrail.grading.output.student_copy import write_folder
from handrail.labs.postgres import throwaway_postgres

QUESTION = {"id": "q", "tool": "Refund", "arguments": {}}
# The calls of aput_writes that one task makes.
CALLS = {
    "none": [[]],
    "one": [[("text", "100% of it")]],
    "each type": [[("a", None), ("a", b"\0"), ("b's", "\0é"), ("%s", [AIMessage("hi", id="1")])]],
    "a repeat": [[("a", 1)], [("a", 2), ("b", 3)]],
    "two pauses": [[("__interrupt__", 1)], [("__interrupt__", 2)]],
    "an answer and a result": [[("__resume__", [1]), ("a", 2)]],
    "two answers and a result": [[("__resume__", [1]), ("__resume__", [2]), ("a", 2)]],
    "a wide fan-out": [[("a", number) for number in range(17_000)]],
}


@pytest.fixture(name="service", scope="module")
def service_fixture(tmp_path_factory):
    folder = tmp_path_factory.mktemp("service")
    write_folder(folder, new_service())
    with pytest.MonkeyPatch.context() as patch, throwaway_postgres() as server:
        patch.syspath_prepend(folder)
        postgres, records = import_module("on_postgres").Postgres, import_module("records").Records
        yield SimpleNamespace(database=lambda: postgres(server.url, 60), records=records)
    for path in folder.glob("*.py"):
        sys.modules.pop(path.stem, None)


def in_two_sessions(service, work):
    async def run():
        database = service.database()
        await database.set_up()
        try:
            async with database.for_worker() as one, database.for_worker() as other:
                await work(one, other)
        finally:
            await database.close()

    asyncio.run(run())


@pytest.mark.parametrize("name", CALLS)
def test_its_saver_commits_the_rows_that_the_stock_saver_does(service, name):
    config = {"configurable": {"thread_id": name, "checkpoint_ns": "inner", "checkpoint_id": "c"}}
    take_out = "DELETE FROM checkpoint_writes WHERE thread_id = :name RETURNING *"

    async def compare(writer, reader):
        stored = []
        for saver in (writer.saver, AsyncPostgresSaver(writer.connection)):
            for writes in CALLS[name]:
                await saver.aput_writes(config, writes, "task", "path")
            stored.append(sorted(await reader.query(take_out, name=name), key=lambda r: r["idx"]))
        assert stored[0] == stored[1]
        assert stored[0] or name == "none"

    in_two_sessions(service, compare)


@pytest.mark.parametrize("first", ["ask", "decide"])
def test_a_decision_that_meets_a_repeated_question_leaves_the_request_due(service, first):
    """The second call starts, and waits for a row's lock, before the first has committed."""
    question = QUESTION | {"id": first}
    calls = {
        "ask": lambda session: service.records(session).ask(first, question, 3600),
        "decide": lambda session: service.records(session).decide(first, {"action": "no"}, "me"),
    }
    (second,) = set(calls) - {first}

    async def race(one, other):
        await service.records(one).submit(first, "text", 1, 1)
        assert await calls["ask"](one) is None
        async with asyncio.timeout(60), one.transaction():
            await calls[first](one)
            blocked = asyncio.create_task(calls[second](other))
            while not await one.query("SELECT 1 FROM pg_locks WHERE NOT granted"):
                await asyncio.sleep(0.01)
        assert await blocked is not None
        state = "SELECT status, due_at <= clock() AS due FROM requests WHERE id = :id"
        assert await one.query(state, id=first) == [{"status": "working", "due": True}]

    in_two_sessions(service, race)
