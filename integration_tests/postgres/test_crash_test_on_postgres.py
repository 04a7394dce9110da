"""`crash_test` and the careful caller on a real Postgres, which the test starts for itself.

The server listens only on a socket file in a temporary folder. Without Postgres, the tests fail.
"""

import asyncio

import pytest
from crash_graphs import GUARDED_PAY, YES_OR_NO, chain, check, pay, pay_without_key, review
from langgraph.checkpoint.postgres import PostgresSaver
from langgraph.checkpoint.postgres.aio import AsyncPostgresSaver
from psycopg_pool import ConnectionPool

from handrail.labs.postgres import throwaway_postgres
from handrail.testing import Answer, Input, call_carefully


@pytest.fixture(name="address", scope="module")
def address_fixture():
    with throwaway_postgres() as server:
        with PostgresSaver.from_conn_string(server.url) as saver:
            saver.setup()
        yield server.url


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
