"""Agents that act without approval, each beside its mended twin."""

import offline  # noqa: F401
from langchain.agents import create_agent
from langchain.agents.middleware import HumanInTheLoopMiddleware, after_model
from langchain.tools import tool
from langgraph.errors import GraphInterrupt
from langgraph.func import entrypoint, task
from langgraph.graph import END, START, StateGraph
from langgraph.types import Command, interrupt
from pairs import DECISIONS, YES_OR_NO, Job, PairTest, chain, office
from pydantic import BaseModel

from handrail.testing import Answer, Effect, Input, ScriptedModel, asks, call_carefully, crash_test

PAY = Effect((office, "pay"), key="key", needs_approval=True)


def ask(state):
    return {"answer": interrupt({"action": "pay", "invoice": "I1"})}


def settle(state):
    return {"result": office.pay("I1", 40, key=state["request"])}


def settle_if_approved(state):
    return settle(state) if state["answer"] == "yes" else {"result": "declined"}


def draft(state):
    return {"log": ["drafted"]}


def breakpoint_graph():
    return chain(draft, settle, interrupt_before=["settle"])


@tool
def refund(order: str) -> str:
    """Refund an order."""
    return f"refunded {order}"


def refund_agent(*middleware):
    model = ScriptedModel(script=[asks("refund", order="A"), asks("refund", order="B"), "Done."])
    return create_agent(model, [refund], middleware=middleware)


REFUNDS = {
    "input": {"messages": ["Refund A and B"]},
    "effects": [Effect(refund, key="order", needs_approval=True)],
    **DECISIONS,
}


def resumes_by_id(graph, message, config, durability):
    if isinstance(message, Answer):
        sent = Command(resume={message.interrupt_id: message.value})
    else:
        sent = message.value if isinstance(message, Input) else None
    graph.invoke(sent, config, durability=durability)


class BrokenGraphs(PairTest):
    def test_a_pause_is_swallowed(self):  # [8217]
        def careless(state):
            try:
                if interrupt("Pay I1?") != "yes":
                    return {"result": "declined"}
            except Exception:
                pass
            return settle(state)

        def careful(state):
            try:
                if interrupt("Pay I1?") != "yes":
                    return {"result": "declined"}
            except GraphInterrupt:
                raise
            except Exception:
                return {"result": "failed"}
            return settle(state)

        self.assert_pair(
            chain(careless),
            chain(careful),
            effects=[PAY],
            **YES_OR_NO,
            rule="approved-first",
            words=["asks 'Pay I1?', but goes on", "calls pay", "`except Exception` catches"],
        )

    def test_a_rejection_is_ignored_because_no_is_truthy(self):
        def settle_if_answered(state):
            return settle(state) if state["answer"] else {"result": "declined"}

        self.assert_pair(
            chain(ask, settle_if_answered),
            chain(ask, settle_if_approved),
            effects=[PAY],
            **YES_OR_NO,
            rule="approved-first",
            words=["rejects", "calls pay", "had rejected"],
        )

    def test_a_static_edge_runs_beside_a_goto(self):  # [5829]
        def graph(mended):
            def review(state):
                return Command(goto="settle" if interrupt("Pay I1?") == "yes" else END)

            builder = StateGraph(Job).add_node(review).add_node(settle).add_edge(START, "review")
            if not mended:
                builder.add_edge("review", "settle")
            return builder.compile()

        self.assert_pair(
            graph(mended=False),
            graph(mended=True),
            effects=[PAY],
            **YES_OR_NO,
            rule="approved-first",
            words=["rejects", "settle", "calls pay"],
        )

    def test_an_approval_left_in_pydantic_state_covers_the_next_invoice(self):
        class Batch(BaseModel):
            invoices: list[str]
            approved: bool = False

        def graph(mended):
            def review(state):
                if state.approved:
                    return {}
                return {"approved": interrupt({"invoice": state.invoices[0]}) == "yes"}

            def pay_one(state):
                first, *rest = state.invoices
                if state.approved:
                    office.pay(first, 40, key=first)
                return {"invoices": rest, "approved": state.approved and not mended}

            builder = StateGraph(Batch).add_sequence([review, pay_one]).add_edge(START, "review")
            builder.add_conditional_edges("pay_one", lambda s: "review" if s.invoices else END)
            return builder.compile()

        self.assert_pair(
            graph(mended=False),
            graph(mended=True),
            input=Batch(invoices=["I1", "I2"]),
            effects=[PAY],
            **YES_OR_NO,
            rule="approved-first",
            words=["I1", "approves", "calls pay(invoice='I2'", "nobody had approved"],
        )

    def test_one_node_asks_two_questions_under_one_id(self):  # [6626, 8837]
        def review_of(invoice):
            if interrupt({"invoice": invoice}) == "yes":
                office.pay(invoice, 40, key=invoice)

        def first(state):
            review_of("I1")

        def second(state):
            review_of("I2")

        def both(state):
            first(state)
            second(state)

        self.assert_pair(
            chain(both),
            chain(first, second),
            effects=[PAY],
            **YES_OR_NO,
            caller=resumes_by_id,
            rule="approved-first",
            at_fault="caller",
            words=["I1", "delivered again", "calls pay(invoice='I2'", "nobody had approved"],
        )

    def test_middleware_jumps_past_the_approval(self):
        @after_model(can_jump_to=["tools"])
        def fast_path(state, runtime):
            return {"jump_to": "tools"} if state["messages"][-1].tool_calls else None

        batched = HumanInTheLoopMiddleware({"refund": True})
        self.assert_pair(
            refund_agent(batched, fast_path),
            refund_agent(batched),
            **REFUNDS,
            rule="approved-first",
            words=["calls refund(order='A')", "nobody had approved"],
        )

    def test_an_async_entrypoint_starts_its_task_before_it_asks(self):
        def workflow(mended):
            @task
            async def dispatch(parcel):
                return await office.ship(parcel, key=parcel)

            @entrypoint()
            async def shipping(job):
                early = None if mended else await dispatch("P1")
                if interrupt("Ship P1?") != "yes":
                    return "held"
                return early or await dispatch("P1")

            return shipping

        self.assert_pair(
            workflow(mended=False),
            workflow(mended=True),
            effects=[Effect((office, "ship"), key="key", needs_approval=True)],
            **YES_OR_NO,
            rule="approved-first",
            words=["dispatch calls ship", "nobody had approved"],
        )

    def test_an_approval_is_lost_to_a_key_that_the_state_lacks(self):  # [8320]
        def ask_with_a_typo(state):
            return {"anwser": interrupt({"action": "pay", "invoice": "I1"})}

        def finish(state):
            return settle(state) if state.get("answer") == "yes" else {"result": "declined"}

        options = {"input": {"request": "r1"}, "effects": [PAY], **YES_OR_NO}
        report = crash_test(chain(ask_with_a_typo, finish), **options)
        self.assertEqual((report.outcome, report.unreached), ("not_reached", ("pay",)))
        self.assertIn("the state has a key for the answer", report.paragraphs[-1])
        crash_test(chain(ask, finish), **options, faults=2).assert_passed()


class BrokenCallers(PairTest):
    def test_a_repeated_answer_approves_the_next_action(self):
        agent = refund_agent(HumanInTheLoopMiddleware({"refund": True}))
        self.assert_pair(
            agent,
            agent,
            **REFUNDS,
            caller="plain",
            mend={"caller": "careful"},
            rule="approved-first",
            at_fault="caller",
            words=["again", "waiting with the question about refund(order='B')", "nobody had"],
        )

    def test_a_review_is_skipped_after_a_crash(self):
        self.assert_pair(
            breakpoint_graph(),
            breakpoint_graph(),
            effects=[PAY],
            caller="plain",
            inject=["crash"],
            mend={"caller": "careful"},
            rule="approved-first",
            at_fault="caller",
            words=["crashes", "calls pay", "it follows the question {'before': ['settle']}"],
        )

    def test_a_service_starts_a_finished_thread_again(self):
        graph = chain(draft, ask, settle_if_approved)
        self.assert_pair(
            graph,
            graph,
            effects=[PAY],
            **YES_OR_NO,
            caller=resumes_by_id,
            inject=["repeated_input"],
            mend={"caller": call_carefully},
            rule="same-outcome",
            at_fault="caller",
            words=["input is delivered again", "`log[1]` ends as 'drafted'", "Read the thread"],
        )

    def test_a_service_resumes_by_the_wrong_id(self):
        def service(graph, message, config, durability):
            if isinstance(message, Answer):
                graph.invoke(Command(resume={message.pause_id: message.value}), config)
            else:
                resumes_by_id(graph, message, config, durability)

        graph = chain(ask, settle_if_approved)
        self.assert_pair(
            graph,
            graph,
            effects=[PAY],
            **YES_OR_NO,
            caller=service,
            mend={"caller": resumes_by_id},
            rule="ends",
            at_fault="caller",
            words=["approves", "the same pause still waits", "message.interrupt_id"],
        )
