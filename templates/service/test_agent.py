"""Runs the graph and its caller through every crash, repeated message and deploy."""

import agent
import deployed_agent
import pytest
from caller import catch_up, resume
from langchain_core.messages import AIMessage
from models import ScriptedModel

from handrail.testing import Answer, Effect, Input, crash_test


class Ledger:
    """Stands in for the database. `crash_test` drops a repeated key, as the outbox does."""

    def __init__(self):
        self.credit = self.unpaid_calls = 0

    async def charge(self, thread_id):
        self.credit += 1
        return True

    async def enqueue(self, key, thread_id, tool, arguments):
        pass


class TwoRefunds(ScriptedModel):
    """Asks for two refunds in one reply, under one call id, beside a call that makes no sense."""

    async def ainvoke(self, messages):
        if len(messages) > 2:
            return AIMessage("Done.")
        refunds = [{"order": "A1", "cents": 100}, {"order": "B2", "cents": -1}]
        refunds.append({"order": "C3", "cents": 300})
        return AIMessage("", tool_calls=[{"name": "Refund", "args": r, "id": "1"} for r in refunds])


async def as_the_worker_does(graph, message, config):
    thread = await catch_up(graph, config, message.value if isinstance(message, Input) else None)
    if isinstance(message, Answer) and thread.pause:
        await resume(graph, config, thread.pause, message.value)


def check(code, model, *, then=None, **options):
    ledger = Ledger()

    class Metered:
        async def ainvoke(self, messages):
            ledger.unpaid_calls += ledger.credit == 0
            ledger.credit = 0
            return await model.ainvoke(messages)

    crash_test(
        code.build_graph(Metered(), ledger, None),
        code.first_state("shop:1", "Please refund order A1.", code.VERSION),
        upgrade=then and then.build_graph(Metered(), ledger, None),
        caller=as_the_worker_does,
        effects=[Effect(ledger.enqueue, key="key", needs_approval=True)],
        approve=lambda question: {"id": question["id"], "action": "approve"},
        reject=lambda question: {"id": question["id"], "action": "reject", "feedback": "No."},
        **options,
    ).assert_passed()
    assert ledger.unpaid_calls == 0, "the model was called before the budget was charged"


@pytest.mark.parametrize("model", [ScriptedModel(), TwoRefunds()], ids=["one", "two"])
def test_a_refund_happens_once_and_only_if_approved(model):
    check(agent, model, inject=["crash", "repeated_answer", "repeated_input", "timeout"])


def test_a_deploy_keeps_the_threads_of_the_deployed_code():
    """After each deploy, copy agent.py to deployed_agent.py."""
    check(deployed_agent, ScriptedModel(), then=agent, inject=["crash"])
