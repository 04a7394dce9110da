"""Agents that repeat or lose an effect, each beside its mended twin."""

import operator
import time
import uuid
from dataclasses import dataclass
from typing import Annotated, TypedDict
from unittest import mock

import offline  # noqa: F401
from langchain.agents import create_agent
from langchain.agents.middleware import ToolRetryMiddleware
from langchain.tools import ToolRuntime, tool
from langgraph.func import entrypoint, task
from langgraph.graph import START, StateGraph
from langgraph.runtime import Runtime
from langgraph.types import RetryPolicy, Send, interrupt
from pairs import YES_OR_NO, Job, PairTest, chain, office

from handrail.testing import Effect, ScriptedModel, asks

BOOK = Effect((office, "book"), key="request_id")
PAY = Effect((office, "pay"), key="key")
MAIL = Effect((office, "mail"), key="key")


def meeting_agent(mended):
    @tool
    def schedule_meeting(room: str, runtime: ToolRuntime) -> str:
        """Book a room."""
        return office.book(room, request_id=runtime.tool_call_id if mended else None)

    def reply(messages):
        return "Booked." if messages[-1].type == "tool" else asks("schedule_meeting", room="Oak")

    return create_agent(ScriptedModel(script=reply), [schedule_meeting])


def invoice_graph(mended):
    def prepare(state):
        return {"answer": str(uuid.uuid4())}

    def settle(state):
        key = state["answer"] if mended else str(uuid.uuid4())
        return {"result": office.pay(state["request"], 40, key=key)}

    return chain(prepare, settle)


def billing_workflow(mended):
    @task
    def settle(invoice, key):
        return office.pay(invoice, 40, key=key)

    @entrypoint()
    def billing(job):
        key = f"pay-{job['request'] if mended else time.time_ns()}"
        return settle(job["request"], key).result()

    return billing


class RepeatedEffects(PairTest):
    def test_a_meeting_is_booked_twice(self):
        self.assert_pair(
            meeting_agent(mended=False),
            meeting_agent(mended=True),
            input={"messages": ["Book the Oak room"]},
            effects=[BOOK],
            rule="once",
            words=["calls book(room='Oak'", "crashes after book", "has happened twice"],
        )

    def test_a_key_is_made_in_the_node_that_uses_it(self):
        self.assert_pair(
            invoice_graph(mended=False),
            invoice_graph(mended=True),
            effects=[PAY],
            rule="once",
            words=["crashes after pay", "<key 2>", "has happened twice", "The key changed"],
        )

    def test_an_entrypoint_reads_the_clock_for_its_key(self):
        self.assert_pair(
            billing_workflow(mended=False),
            billing_workflow(mended=True),
            effects=[PAY],
            rule="once",
            words=["crashes after pay", "<key 2>", "has happened twice", "The key changed"],
        )

    def test_a_key_holds_the_time_in_whole_seconds(self):
        waits, now = [], time.time()
        self.enterContext(mock.patch("time.sleep", waits.append))
        self.enterContext(mock.patch("time.time", lambda: now + sum(waits)))

        def stamp(state):
            return {"answer": f"pay-{int(time.time())}"}

        def settle(state):
            office.pay("I1", 40, key=state["answer"])

        def stamp_and_settle(state):
            settle(stamp(state))

        self.assert_pair(
            chain(stamp_and_settle),
            chain(stamp, settle),
            effects=[PAY],
            rule="once",
            words=["crashes after pay", "has happened twice", "The key changed"],
        )

    def test_an_effect_stands_above_a_pause(self):
        def notify(state):
            office.mail("manager", "Please review", key=f"notify-{state['request']}")

        def ask(state):
            return {"answer": interrupt("Publish?")}

        def notify_and_ask(state):
            office.mail("manager", "Please review")
            return ask(state)

        self.assert_pair(
            chain(notify_and_ask),
            chain(notify, ask),
            effects=[MAIL],
            **YES_OR_NO,
            rule="once",
            words=["calls mail", "asks", "approves", "calls mail", "twice", "A resumed node"],
        )

    def test_a_parent_node_acts_and_then_calls_a_subgraph_that_pauses(self):
        def ask(state):
            return {"answer": interrupt("Keep the room?")}

        review = chain(ask)

        def hold_and_review(state):
            office.book("Oak")
            return review.invoke(state)

        def hold(state):
            office.book("Oak", request_id=state["request"])

        def call_review(state):
            return review.invoke(state)

        self.assert_pair(
            chain(hold_and_review),
            chain(hold, call_review),
            effects=[BOOK],
            **YES_OR_NO,
            rule="once",
            words=["calls book", "Keep the room?", "calls book", "has happened twice"],
        )

    def test_a_retry_policy_repeats_an_async_call_that_timed_out(self):
        def graph(mended):
            async def dispatch(state):
                key = state["request"] if mended else None
                return {"result": await office.ship("P1", key=key)}

            builder = StateGraph(Job)
            builder.add_node(dispatch, retry_policy=RetryPolicy(retry_on=TimeoutError))
            return builder.add_edge(START, "dispatch").compile()

        self.assert_pair(
            graph(mended=False),
            graph(mended=True),
            effects=[Effect((office, "ship"), key="key")],
            inject=["timeout"],
            mend={"inject": "all"},
            rule="once",
            words=["calls ship", "times out", "calls ship", "twice", "a retry repeats it"],
        )

    def test_retry_middleware_makes_a_new_key_for_each_attempt(self):
        def agent(mended):
            @tool
            def pay_invoice(invoice: str, runtime: ToolRuntime, amount: int = 40) -> str:
                """Pay an invoice."""
                key = runtime.tool_call_id if mended else uuid.uuid4().hex
                return office.pay(invoice, amount, key=key)

            model = ScriptedModel(script=[asks("pay_invoice", invoice="I1"), "Paid."])
            retry = ToolRetryMiddleware(initial_delay=0, jitter=False)
            return create_agent(model, [pay_invoice], middleware=[retry])

        self.assert_pair(
            agent(mended=False),
            agent(mended=True),
            input={"messages": ["Pay I1"]},
            effects=[PAY],
            inject=["timeout"],
            mend={"inject": ["timeout", "crash"]},
            rule="once",
            words=["calls pay", "times out", "calls pay", "has happened twice"],
        )

    def test_a_list_in_a_closure_is_no_record_of_what_was_sent(self):
        def builder(mended):
            def build(checkpointer):
                sent = []

                def remind(state):
                    if not sent:
                        sent.append(office.mail("ann", "Due", key="due" if mended else None))

                return chain(remind, checkpointer=checkpointer)

            return build

        self.assert_pair(
            builder(mended=False),
            builder(mended=True),
            effects=[Effect("pairs.office.mail", key="key")],
            rule="once",
            words=["crashes after mail", "new process", "has happened twice"],
        )


class Mailing(TypedDict):
    people: list
    sent: Annotated[list, operator.add]


@dataclass
class Tenant:
    name: str


def marks_first(state, runtime: Runtime):
    if not runtime.store.get(("paid",), state["request"]):
        runtime.store.put(("paid",), state["request"], {"paid": True})
        office.pay("I1", 40, key=state["request"])


def acts_first(state, runtime: Runtime):
    if not runtime.store.get(("paid",), state["request"]):
        office.pay("I1", 40, key=state["request"])
        runtime.store.put(("paid",), state["request"], {"paid": True})


class LostEffects(PairTest):
    def test_the_branches_of_a_send_share_one_key(self):
        def graph(mended):
            def deliver(letter):
                key = f"news-{letter['to']}" if mended else "news"
                return {"sent": [office.mail(letter["to"], "News", key=key)]}

            def fan_out(state):
                return [Send("deliver", {"to": person}) for person in state["people"]]

            builder = StateGraph(Mailing).add_node(deliver)
            return builder.add_conditional_edges(START, fan_out).compile()

        self.assert_pair(
            graph(mended=False),
            graph(mended=True),
            input={"people": ["ann", "bob"]},
            effects=[MAIL],
            mend={"inject": ["crash", "order"]},
            rule="approved-happens",
            words=["mail(to='ann'", "mail(to='bob'", "is lost", "have one key"],
        )

    def test_a_key_from_the_context_is_the_same_for_two_invoices(self):
        def graph(mended):
            def settle(state, runtime: Runtime[Tenant]):
                for invoice in ("I1", "I2"):
                    key = f"{runtime.context.name}-{invoice if mended else state['request']}"
                    office.pay(invoice, 40, key=key)

            return chain(settle, context=Tenant)

        self.assert_pair(
            graph(mended=False),
            graph(mended=True),
            context=Tenant("acme"),
            effects=[PAY],
            rule="approved-happens",
            words=["pay(invoice='I1'", "pay(invoice='I2'", "acme-r1", "is lost"],
        )

    def test_a_node_is_marked_done_in_the_store_before_it_acts(self):
        self.assert_pair(
            chain(marks_first),
            chain(acts_first),
            effects=[PAY],
            rule="same-outcome",
            words=["writes paid/r1", "crashes", "never happened", "only after the effect"],
        )
