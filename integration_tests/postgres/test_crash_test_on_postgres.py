"""`crash_test` and the careful caller on a real Postgres, which the test starts for itself.

The server listens only on a socket file in a temporary folder. Without Postgres, the tests fail.
"""

import asyncio
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest
from crash_graphs import GUARDED_PAY, YES_OR_NO, chain, check, pay, pay_without_key, review
from langgraph.checkpoint.postgres import PostgresSaver
from langgraph.checkpoint.postgres.aio import AsyncPostgresSaver
from psycopg_pool import ConnectionPool

from handrail.testing import Answer, Input, call_carefully


@pytest.fixture(name="address", scope="module")
def address_fixture():
    found = shutil.which("initdb") or max(
        Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=""
    )
    assert found, "These tests need Postgres. On Debian, run: apt-get install postgresql"
    # Postgres refuses to run as root.
    user = "postgres" if os.geteuid() == 0 else None
    with tempfile.TemporaryDirectory() as folder:
        if user:
            shutil.chown(folder, user)

        def run(program, *arguments):
            command = [Path(found).resolve().with_name(program), "-D", f"{folder}/data", *arguments]
            subprocess.run(command, user=user, cwd=folder, check=True, stdout=subprocess.DEVNULL)

        run(
            "initdb",
            "--no-sync",
            "--auth=trust",
            "--username=test",
            "--encoding=UTF8",
            "--no-locale",
        )
        options = f"-c listen_addresses='' -c fsync=off -k {folder} -p 5432"
        run("pg_ctl", "start", "--wait", "-l", f"{folder}/log", "-o", options)
        try:
            address = f"host={folder} port=5432 user=test dbname=postgres"
            with PostgresSaver.from_conn_string(address) as saver:
                saver.setup()
            yield address
        finally:
            run("pg_ctl", "stop", "--mode=immediate")


async def pay_later(state):
    return pay(state)


@pytest.mark.parametrize(
    ("node", "passes"), [(pay, True), (pay_later, True), (pay_without_key, False)]
)
def test_the_search_is_the_same_as_in_memory(address, node, passes):
    graph = chain(("inner", chain(review, node)))
    in_memory = check(graph, GUARDED_PAY, approve=True)
    with PostgresSaver.from_conn_string(address) as saver:
        report = check(graph, GUARDED_PAY, approve=True, saver=saver)
        assert list(saver.list(None)) == []
    assert report.passed == passes, str(report)
    assert (report.schedules, report.story) == (in_memory.schedules, in_memory.story)


def test_the_async_saver_from_a_running_loop(address):
    async def test():
        async with AsyncPostgresSaver.from_conn_string(address) as saver:
            return check(chain(review, pay_later), GUARDED_PAY, **YES_OR_NO, saver=saver)

    asyncio.run(test()).assert_passed()


def test_a_real_thread_in_the_same_database_is_left_alone(address):
    config = {"configurable": {"thread_id": "thread-1"}}
    with ConnectionPool(address, min_size=1, kwargs={"autocommit": True}) as pool:
        saver = PostgresSaver(pool)
        graph = chain(review, pay, checkpointer=saver)
        (pause,) = call_carefully(graph, Input({"order": "Z"}), config).pauses
        check(graph, GUARDED_PAY, **YES_OR_NO, saver=saver).assert_passed()
        assert call_carefully(graph, Answer(pause.id, True), config).values["log"] == ["paid Z"]
        assert not call_carefully(graph, Answer(pause.id, False), config).accepted
        saver.delete_thread("thread-1")
