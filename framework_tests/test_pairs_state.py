"""Agents whose Store or state goes wrong after a crash or an upgrade, beside their twins."""

import uuid
from datetime import UTC, datetime

import offline  # noqa: F401
from langgraph.graph import START, StateGraph
from langgraph.store.base import BaseStore
from langgraph.store.memory import InMemoryStore
from langgraph.types import interrupt
from pairs import YES_OR_NO, Job, PairTest, chain, office
from pydantic import BaseModel

from handrail.testing import Effect

PAY = Effect((office, "pay"), key="key", needs_approval=True)


def memory_graph(mended):
    def remember(state, *, store: BaseStore):
        key = state["request"] if mended else str(uuid.uuid4())
        memory = {"text": "likes tea", "at": datetime.now(UTC).isoformat()}
        store.put(("memories", "ann"), key, memory)

    return chain(remember, store=InMemoryStore())


def ask(state):
    return {"answer": interrupt("Pay I1?")}


def settle(state):
    if state["answer"] == "yes":
        return {"result": office.pay("I1", 40, key=state["request"])}
    return {"result": "declined"}


class Stores(PairTest):
    def test_a_memory_is_stored_twice(self):
        self.assert_pair(
            memory_graph(mended=False),
            memory_graph(mended=True),
            rule="same-outcome",
            words=["writes memories/ann", "crashes", "writes memories/ann", "2 in all, and 1"],
        )

    def test_an_async_node_counts_one_visit_twice(self):
        async def add_one(state, *, store: BaseStore):
            item = await store.aget(("usage",), "ann")
            await store.aput(("usage",), "ann", {"visits": item.value["visits"] + 1})

        async def add_the_request(state, *, store: BaseStore):
            item = await store.aget(("usage",), "ann")
            seen = sorted({*item.value["seen"], state["request"]})
            await store.aput(("usage",), "ann", {"visits": len(seen), "seen": seen})

        store = InMemoryStore()
        store.put(("usage",), "ann", {"visits": 1, "seen": ["r0"]})
        self.assert_pair(
            chain(add_one),
            chain(add_the_request),
            store=store,
            rule="same-outcome",
            words=["crashes after the Store write", "{'visits': 3}", "{'visits': 2}"],
        )

    def test_parallel_nodes_race_through_the_store(self):
        def quote(state, *, store: BaseStore):
            store.put(("prices",), "I1", {"amount": 40})

        def total(state, *, store: BaseStore):
            item = store.get(("prices",), "I1")
            return {"result": str(item.value["amount"] if item else 0)}

        parallel = StateGraph(Job).add_node(quote).add_node(total)
        parallel.add_edge(START, "quote").add_edge(START, "total")
        self.assert_pair(
            parallel.compile(),
            chain(quote, total),
            inject=["order", "crash"],
            rule="same-outcome",
            words=["order total, quote", "`result` ends as '0'", "put an edge"],
        )


class Upgrades(PairTest):
    def test_the_paused_node_is_renamed(self):
        def review(state):
            return ask(state)

        def archive(state):
            return {"log": ["archived"]}

        self.assert_pair(
            chain(ask, settle),
            chain(ask, settle),
            effects=[PAY],
            **YES_OR_NO,
            upgrade=chain(review, settle, archive),
            mend={"upgrade": chain(ask, settle, archive)},
            rule="one-version",
            words=["Pay I1?", "is deployed", "approves", "never happened; on either version"],
        )

    def test_a_required_pydantic_field_is_added(self):
        class Before(BaseModel):
            request: str
            answer: str = ""

        class Required(Before):
            currency: str

        class Defaulted(Before):
            currency: str = "EUR"

        def graph(schema):
            def review(state):
                return {"answer": interrupt("Pay I1?")}

            def finish(state):
                if state.answer == "yes":
                    office.pay("I1", 40, key=state.request)

            return chain(review, finish, state=schema)

        self.assert_pair(
            graph(Before),
            graph(Before),
            input={"request": "r1", "currency": "EUR"},
            effects=[PAY],
            **YES_OR_NO,
            upgrade=graph(Required),
            mend={"upgrade": graph(Defaulted)},
            rule="no-error",
            words=["is deployed", "ValidationError(Required.currency: Field required)"],
        )

    def test_a_new_question_is_put_before_the_one_that_waits(self):
        def graph(questions):
            def review(state):
                for invoice in questions:
                    if interrupt({"invoice": invoice}) == "yes":
                        office.pay(invoice, 40, key=invoice)

            return chain(review)

        def with_a_later_node():
            def review(state):
                if interrupt({"invoice": "I1"}) == "yes":
                    office.pay("I1", 40, key="I1")

            def review_fee(state):
                if interrupt({"invoice": "FEE"}) == "yes":
                    office.pay("FEE", 40, key="FEE")

            return chain(review, review_fee)

        self.assert_pair(
            graph(["I1"]),
            graph(["I1"]),
            effects=[PAY],
            **YES_OR_NO,
            upgrade=graph(["FEE", "I1"]),
            inject=[],
            mend={"upgrade": with_a_later_node(), "inject": ["crash", "repeated_answer"]},
            rule="approved-first",
            words=["'I1'", "is deployed", "calls pay(invoice='FEE'", "nobody had approved"],
        )
