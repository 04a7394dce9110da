"""Right agents, written in the ways that people write them. crash_test must not blame one."""

import asyncio
import itertools
import os
import secrets
import time
import unittest
import uuid
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from typing import Annotated

import offline  # noqa: F401
from langchain.agents import create_agent
from langchain.agents.middleware import HumanInTheLoopMiddleware
from langchain.tools import InjectedState, InjectedToolCallId, ToolRuntime, tool
from langchain_core.messages import AIMessage, ToolMessage
from langchain_core.runnables import RunnableConfig
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode, tools_condition
from langgraph.types import Command, interrupt
from pairs import DECISIONS, YES_OR_NO, chain, office
from pydantic import BaseModel, Field

from handrail.testing import BadCrashTest, Effect, ScriptedModel, asks, crash_test

PAY = Effect((office, "pay"), key="key", needs_approval=True)


def cancel(order: str, reason: str = "asked") -> str:
    """Cancel an order."""
    return f"cancelled {order}"


def model_for(name, orders="A"):
    return ScriptedModel(script=[*(asks(name, order=each) for each in orders), "Done."])


def agent_with(function, name="refund"):
    approval = HumanInTheLoopMiddleware({name: True})
    return create_agent(model_for(name), [function], middleware=[approval])


class Tools(unittest.TestCase):
    def assert_passes(self, agent, target, key="order", **options):
        def each_approved_order_is_done(run):
            orders = [call.arguments["order"] for call in run.calls]
            assert len(orders) == sum(question.approved for question in run.questions)

        effects = [Effect(target, key=key, needs_approval=True)]
        options = DECISIONS | options
        request = {"messages": ["Go"]}
        crash_test(
            agent, request, effects=effects, rules=[each_approved_order_is_done], **options
        ).assert_passed()

    def test_a_plain_function_of_a_module(self):
        self.assert_passes(agent_with(cancel, "cancel"), cancel)

    def test_a_plain_function_by_its_dotted_name_with_a_builder(self):
        self.assert_passes(lambda: agent_with(cancel, "cancel"), f"{__name__}.cancel")

    def test_a_plain_function_defined_in_the_test(self):
        def refund(order: str) -> str:
            """Refund an order."""
            return "refunded"

        self.assert_passes(agent_with(refund), refund)

    def test_a_stand_in_holds_under_every_name_and_the_function_is_put_back(self):
        sent = []

        async def send(to, *, urgent=False):
            sent.append((to, urgent))

        alias = send

        async def notify(state):
            return {"result": await alias("ann")}

        effect = Effect(send, key="to", stand_in="sent")
        rules = [lambda run: run.state["result"] == "sent" and len(run.calls) == 1]
        crash_test(chain(notify), {"request": "r1"}, effects=[effect], rules=rules).assert_passed()
        asyncio.run(send("bob"))
        self.assertEqual(sent, [("bob", False)])

    def test_an_unknown_name_gets_the_list_of_tools(self):
        with self.assertRaisesRegex(BadCrashTest, r"'cancle' was not found .* tools \(cancel\)"):
            self.assert_passes(agent_with(cancel, "cancel"), "cancle")

    def test_a_bound_method(self):
        class Shop:
            def refund(self, order: str) -> str:
                """Refund an order."""
                return "refunded"

        shop = Shop()
        self.assert_passes(agent_with(shop.refund), shop.refund)
        self.assert_passes(agent_with(shop.refund), (Shop, "refund"))

    def test_a_tool_that_only_its_builder_knows_is_named(self):
        def build():
            @tool
            def refund(order: str) -> str:
                """Refund an order."""
                return "refunded"

            return agent_with(refund)

        self.assert_passes(build, "refund")

    def test_an_async_tool(self):
        @tool
        async def refund(order: str, amount: Decimal = Decimal("9.50")) -> dict:
            """Refund an order."""
            await asyncio.sleep(0)
            return {"id": f"re_{secrets.token_hex(6)}", "at": time.time()}

        self.assert_passes(agent_with(refund), refund)

    def test_injected_arguments(self):
        @tool
        def refund(
            order: str,
            state: Annotated[dict, InjectedState],
            call_id: Annotated[str, InjectedToolCallId],
            config: RunnableConfig,
        ) -> Command:
            """Refund an order."""
            return Command(update={"messages": [ToolMessage("refunded", tool_call_id=call_id)]})

        self.assert_passes(agent_with(refund), refund, key="call_id")

    def test_a_key_in_the_tool_runtime(self):
        @tool
        def refund(order: str, runtime: ToolRuntime) -> str:
            """Refund an order."""
            return "refunded"

        self.assert_passes(agent_with(refund), refund, key="runtime.tool_call_id")

    def test_a_tool_node_with_a_review_before_it(self):
        model = model_for("cancel", "AB")

        def think(state):
            return {"messages": [model.invoke(state["messages"])]}

        def review(state):
            call = state["messages"][-1].tool_calls[0]
            if interrupt({"question": "Is this right?", "tool_call": call}) == "yes":
                return Command(goto="tools")
            refusal = ToolMessage("refused", tool_call_id=call["id"])
            return Command(goto="think", update={"messages": [refusal]})

        builder = StateGraph(MessagesState).add_node(think).add_node(review)
        builder.add_node("tools", ToolNode([cancel]).with_retry()).add_edge("tools", "think")
        builder.add_conditional_edges(
            "think", tools_condition, {"tools": "review", "__end__": "__end__"}
        )
        graph = builder.add_edge(START, "think").compile()
        self.assert_passes(graph, cancel, **YES_OR_NO)

    def test_a_tool_that_a_node_looks_up_in_a_dict(self):
        by_name = {"cancel": cancel}

        def act(state):
            if interrupt("Cancel A?") == "yes":
                by_name["cancel"]("A")

        self.assert_passes(chain(act, state=MessagesState), cancel, **YES_OR_NO)

    def test_a_repeated_call_of_a_tool_that_returns_a_command(self):
        @tool
        def refund(order: str, runtime: ToolRuntime) -> Command:
            """Refund an order."""
            reply = ToolMessage("refunded", tool_call_id=runtime.tool_call_id)
            return Command(update={"messages": [reply]})

        def script(messages):
            count = sum(isinstance(each, AIMessage) for each in messages)
            call = {"name": "refund", "args": {"order": "A"}, "id": os.urandom(5).hex()}
            return AIMessage("", tool_calls=[call]) if count < 1 else AIMessage("Done.")

        approval = HumanInTheLoopMiddleware({"refund": True})
        agent = create_agent(ScriptedModel(script=script), [refund], middleware=[approval])
        self.assert_passes(agent, refund)


SECONDS_AGO = itertools.cycle(range(7))


def just_now():
    """The present time, in another second at each call."""
    return datetime.now() - timedelta(seconds=next(SECONDS_AGO))


FRESH = {
    "uuid": uuid.uuid4,
    "hex": lambda: uuid.uuid4().hex,
    "short uuid": lambda: f"T-{str(uuid.uuid4())[:8]}",
    "short upper hex": lambda: f"T-{uuid.uuid4().hex[:6].upper()}",
    "token": lambda: secrets.token_urlsafe(12),
    "uuid1": lambda: str(uuid.uuid1(1)),
    "datetime": lambda: datetime.now(UTC),
    "deadline": lambda: (datetime.now(UTC) + timedelta(days=3)).isoformat(),
    "epoch deadline": lambda: time.time() + 3600,
    "clock in text": lambda: f"[{just_now():%H:%M:%S}] opened",
    "compact": lambda: f"run_{just_now():%Y%m%d_%H%M%S}",
}


class FreshValues(unittest.TestCase):
    def test_fresh_values_in_the_state_and_the_question(self):
        for name, fresh in FRESH.items():

            def open_ticket(state, fresh=fresh):
                return {"log": [fresh()]}

            def review(state):
                if interrupt({"ticket": state["log"][0], "invoice": "I1"}) == "yes":
                    office.pay("I1", 40, key="I1")

            with self.subTest(name):
                graph = chain(open_ticket, review)
                crash_test(graph, {"request": "r1"}, effects=[PAY], **YES_OR_NO).assert_passed()

    def test_fixed_values_of_the_same_shapes_are_still_told_apart(self):
        for pair in (
            ("T-00a1b2c3", "T-00a1b2c4"),
            ("2020-01-01T09:00:00.5", "2020-01-01T09:00:00.7"),
        ):

            def notify(state, texts=pair):
                uuid.uuid4()
                for text in texts:
                    office.mail("ann", text, key="shared")

            with self.subTest(pair):
                effects = [Effect((office, "mail"), key="key")]
                report = crash_test(chain(notify), {"request": "r1"}, effects=effects)
                self.assertIn(f"{pair[1]}', key='shared') is lost", report.story.steps[-1].text)

    def test_default_factories_of_pydantic_state(self):
        class Claim(BaseModel):
            request: str
            id: uuid.UUID = Field(default_factory=uuid.uuid4)
            opened: datetime = Field(default_factory=datetime.now)

        def pin(state):
            return {"id": state.id, "opened": state.opened}

        def review(state):
            if interrupt(f"Pay claim {state.id}?") == "yes":
                office.pay("I1", 40, key=state.id)

        graph = chain(pin, review, state=Claim)
        crash_test(graph, {"request": "r1"}, effects=[PAY], **YES_OR_NO).assert_passed()

    def test_a_time_in_the_arguments_of_an_effect(self):
        def notify(state):
            office.mail("ann", f"Sent at {datetime.now().isoformat()}", key=state["request"])

        effects = [Effect((office, "mail"), key="key")]
        crash_test(chain(notify), {"request": "r1"}, effects=effects, faults=2).assert_passed()

    def test_a_question_that_is_no_approval(self):
        def clarify(state):
            return {"result": interrupt("Which invoice?")}

        def review(state):
            if interrupt(f"Pay {state['result']}?") == "yes":
                office.pay(state["result"], 40, key=state["request"])

        crash_test(
            chain(clarify, review),
            {"request": "r1"},
            effects=[PAY],
            approve=lambda question: "I1" if "Which" in question else "yes",
            reject=lambda question: "I1" if "Which" in question else "no",
        ).assert_passed()

    def test_an_edit_and_a_second_review(self):
        def review(state):
            amount = 40 - 10 * len(state["log"])
            if interrupt({"invoice": "I1", "amount": amount}) == "yes":
                office.pay("I1", amount, key="I1")
                return Command(goto="__end__")
            return Command(goto="review", update={"log": ["lowered"]})

        crash_test(chain(review), {"request": "r1"}, effects=[PAY], **YES_OR_NO).assert_passed()
