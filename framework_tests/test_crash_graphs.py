"""`crash_test` takes each kind of graph unedited. It finds the defect, and passes the cure."""

import asyncio
import tempfile
import uuid
from dataclasses import dataclass
from pathlib import Path

import offline  # noqa: F401
from crash_graphs import (
    GUARDED_PAY,
    YES_OR_NO,
    CrashTestCase,
    Order,
    bank,
    chain,
    check,
    pay,
    pay_without_key,
    review,
    two_payments,
)
from langchain.agents import create_agent
from langchain.agents.middleware import AgentMiddleware, HumanInTheLoopMiddleware
from langchain_core.language_models import GenericFakeChatModel
from langchain_core.messages import AIMessage
from langchain_core.tools import BaseTool, tool
from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.checkpoint.sqlite.aio import AsyncSqliteSaver
from langgraph.func import entrypoint, task
from langgraph.graph import START, StateGraph
from langgraph.store.memory import InMemoryStore
from langgraph.types import Send, interrupt
from pairs import DECISIONS
from pydantic import BaseModel

from handrail.testing import Effect, ScriptedModel, asks, at_once, crash_test


async def pay_later(state):
    await asyncio.sleep(0)
    return pay(state)


class StateGraphTest(CrashTestCase):
    def test_a_payment_without_a_key_doubles(self):
        report = check(chain(pay_without_key))
        self.assert_breaks(report, "once", "before the result of pay_without_key is saved")

    def test_two_approved_payments_pass_at_two_faults(self):
        check(two_payments(), GUARDED_PAY, **YES_OR_NO, faults=2).assert_passed()

    def test_a_subgraph(self):
        check(chain(("inner", two_payments())), GUARDED_PAY, approve=True).assert_passed()
        broken = chain(("inner", chain(review, pay_without_key)))
        self.assert_breaks(check(broken, approve=True), "once")

    def test_send_with_parallel_questions(self):
        def one(state):
            return pay(state | review(state))

        builder = StateGraph(Order).add_node(one)
        builder.add_conditional_edges(START, lambda _: [Send("one", {"order": o}) for o in "AB"])
        check(builder.compile(), GUARDED_PAY, **YES_OR_NO).assert_passed()
        report = check(builder.compile(), GUARDED_PAY, **YES_OR_NO, caller="plain")
        self.assert_breaks(report, "no-error", "interrupt id", "caller")

    def test_two_equal_questions_in_one_node(self):
        def both(state):
            return {"approved": all([interrupt("Sign?"), interrupt("Sign?")])}

        for graph in (chain(both, pay), chain(("inner", chain(both, pay)))):
            check(graph, GUARDED_PAY, **YES_OR_NO).assert_passed()

    def test_pydantic_state_and_context(self):
        class Model(BaseModel):
            order: str
            receipt: str = ""

        @dataclass
        class Shop:
            name: str

        def pay_shop(state, runtime):
            return {"receipt": bank.pay(state.order, key=runtime.context.name)}

        check(chain(pay_shop, schema=Model), context=Shop("north")).assert_passed()

    def test_static_breakpoints_are_pauses(self):
        inner = chain(pay, interrupt_before=["pay"])
        after = chain(("draft", lambda _: None), pay, interrupt_after=["draft"])
        for graph in (inner, after, chain(("inner", inner))):
            check(graph, GUARDED_PAY).assert_passed()
            report = check(graph, GUARDED_PAY, caller="plain")
            self.assert_breaks(report, "approved-first", "nobody had approved", "caller")

    def test_a_function_builds_the_graph_anew_in_each_process(self):
        def build(checkpointer):
            memory = {}

            def remember(state):
                memory["order"] = state["order"]

            def use(state):
                return pay({"order": memory["order"]})

            return chain(remember, use, checkpointer=checkpointer)

        self.assert_breaks(check(build), "no-error", "use raises KeyError")


class AsyncTest(CrashTestCase):
    def test_async_nodes(self):
        check(chain(review, pay_later), GUARDED_PAY, **YES_OR_NO, faults=2).assert_passed()
        self.assert_breaks(check(chain(pay_later), Effect((bank, "pay"))), "once")

    def test_from_a_running_loop_with_an_async_saver(self):
        async def test():
            async with AsyncSqliteSaver.from_conn_string(":memory:") as saver:
                return check(chain(review, pay_later), GUARDED_PAY, approve=True, saver=saver)

        asyncio.run(test()).assert_passed()

    def test_an_async_effect_in_parallel_nodes(self):
        class Mail:
            async def send(self, to):
                await asyncio.sleep(0)

        async def tell(state):
            await Mail().send(state["order"])

        builder = StateGraph(Order).add_node(tell)
        builder.add_conditional_edges(START, lambda _: [Send("tell", {"order": o}) for o in "AB"])
        check(builder.compile(), Effect((Mail, "send"), key="to"), faults=2).assert_passed()
        self.assert_breaks(check(builder.compile(), Effect((Mail, "send"))), "once", "send(to=")


class EntrypointTest(CrashTestCase):
    def test_a_key_must_come_from_a_task(self):
        new_key = task(lambda: str(uuid.uuid4()))
        send = task(lambda order, key: bank.pay(order, key))

        @entrypoint()
        def mended(state):
            key = new_key().result()
            return send(state["order"], key).result() if interrupt("Pay?") else "no"

        @entrypoint()
        async def mended_async(state):
            key = await new_key()
            return await send(state["order"], key) if interrupt("Pay?") else "no"

        @entrypoint()
        def broken(state):
            return send(state["order"], str(uuid.uuid4())).result() if interrupt("Pay?") else "no"

        for graph in (mended, mended_async):
            check(graph, GUARDED_PAY, **YES_OR_NO, faults=2).assert_passed()
        self.assert_breaks(check(broken, GUARDED_PAY, **YES_OR_NO), "once", "The key changed")

    def test_sync_durability_does_not_wait_for_a_tasks_result(self):
        new_key = task(lambda: str(uuid.uuid4()), name="new_key")

        @entrypoint()
        def billing(order):
            bank.pay("A", new_key().result())

        report = check(billing, inject="lag", durability="sync")
        self.assert_breaks(report, "once", "does not wait for the result of a @task")

    def test_a_task_can_be_the_effect(self):
        @task
        def ship(order):
            return order

        graph = entrypoint()(lambda state: ship(state["order"]).result())
        self.assert_breaks(check(graph, Effect(ship)), "once", "ship(order='A')")


@tool
def refund(order: str) -> str:
    """Refund an order."""
    return f"refunded {order}"


def cancel(order: str) -> str:
    """Cancel an order."""
    return f"cancelled {order}"


def agent_with(script, tools=(refund,), gated=("refund",), middleware=()):
    model = ScriptedModel(script=script) if isinstance(script, list) else script
    gate = HumanInTheLoopMiddleware(dict.fromkeys(gated, True))
    return create_agent(model, list(tools), middleware=[gate, *middleware])


def check_agent(agent, target=refund, **options):
    effect = Effect(target, key="order", needs_approval=True)
    return crash_test(agent, {"messages": ["Refund"]}, effects=[effect], **DECISIONS | options)


class AgentTest(CrashTestCase):
    def setUp(self):
        self.script = [asks("refund", order="A"), asks("refund", order="B"), "Done."]

    def test_two_approvals(self):
        check_agent(agent_with(self.script), faults=2).assert_passed()

    def test_a_repeated_bare_resume_approves_the_next_call(self):
        report = check_agent(agent_with(self.script), caller="plain", inject="repeated_answer")
        self.assert_breaks(report, "approved-first", "refund(order='B')", "caller")

    def test_one_decision_serves_a_batch_of_calls(self):
        check_agent(agent_with([at_once(*self.script[:2]), "Done."]), faults=0).assert_passed()

    def test_the_approval_of_another_tool_does_not_count(self):
        agent = agent_with(
            [asks("cancel", order="A"), *self.script[::2]], (refund, cancel), ["cancel"]
        )
        self.assert_breaks(check_agent(agent, reject=DECISIONS["approve"]), "approved-first")

    def test_a_plain_function_as_the_tool_and_a_model_that_uses_up_its_replies(self):
        class Fake(GenericFakeChatModel):
            def bind_tools(self, tools, **options):
                return self

        call = {"name": "cancel", "args": {"order": "A"}, "id": "1"}
        model = Fake(messages=iter([AIMessage("", tool_calls=[call]), "Done."]))
        check_agent(agent_with(model, [cancel], ["cancel"]), cancel).assert_passed()
        self.assertEqual(model.invoke("Hello").tool_calls[0]["id"], "1")

    def test_async_middleware_and_a_tool_class(self):
        class OnlyAsync(AgentMiddleware):
            async def awrap_model_call(self, request, handler):
                return await handler(request)

        class Refund(BaseTool):
            name: str = "refund"
            description: str = "Refund an order."

            def _run(self, order: str) -> str:
                return "done"

        own = Refund()
        agent = agent_with(self.script[::2], [own], middleware=[OnlyAsync()])
        check_agent(agent, own).assert_passed()
        self.assertNotIn("_run", vars(own))

    def test_a_tool_that_asks_by_itself(self):
        def asking(obeys):
            @tool("refund")
            def ask_first(order: str) -> str:
                """Refund an order."""
                return "refunded" if interrupt(f"Refund {order}?") or not obeys else "left"

            return check_agent(
                agent_with(self.script[::2], [ask_first], ()), ask_first, **YES_OR_NO
            )

        asking(obeys=True).assert_passed()
        self.assert_breaks(asking(obeys=False), "approved-first", "had rejected")


class StoreTest(CrashTestCase):
    def test_a_memory_under_a_fresh_key_is_stored_twice(self):
        def remembering(key):
            async def remember(state, store):
                await store.aput(("memories",), key(), {"order": state["order"]})

            return check(chain(remember), None, faults=2)

        self.assert_breaks(remembering(lambda: str(uuid.uuid4())), "same-outcome", "2 in all")
        remembering(lambda: "A").assert_passed()

    def test_the_graphs_own_store_is_copied_and_left_alone(self):
        own = InMemoryStore()
        own.put(("stock",), "A", {"left": 5})

        def take(state):
            own.put(("stock",), "A", {"left": own.get(("stock",), "A").value["left"] - 1})

        self.assert_breaks(check(chain(take, store=own), None), "same-outcome", "{'left': 3}")
        self.assertEqual(own.get(("stock",), "A").value, {"left": 5})


class SaverTest(CrashTestCase):
    def test_sqlite_gives_the_same_search_and_is_left_empty(self):
        path = Path(self.enterContext(tempfile.TemporaryDirectory()), "saver.sqlite")
        saver = self.enterContext(SqliteSaver.from_conn_string(str(path)))
        saver.conn.execute("PRAGMA synchronous = OFF")
        for graph in (chain(review, pay), chain(review, pay_without_key)):
            memory, sqlite = (check(graph, **YES_OR_NO, saver=each) for each in (None, saver))
            self.assertEqual((sqlite.schedules, sqlite.story), (memory.schedules, memory.story))
        self.assertEqual(list(saver.list(None)), [])
