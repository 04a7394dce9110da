"""What Lesson 17, part 3 says of `prune`. Without Postgres, this fails."""

from langgraph.checkpoint.postgres import PostgresSaver
from langgraph.graph import START, StateGraph
from langgraph.types import Command, interrupt

from handrail.labs.postgres import throwaway_postgres


def test_a_pruned_thread_loses_its_history_and_still_resumes():
    def ask(state):
        return state | {"answer": interrupt("?")}

    builder = StateGraph(dict).add_sequence([("count", lambda state: {"seats": 28}), ask])
    config = {"configurable": {"thread_id": "t"}}
    with throwaway_postgres() as server, PostgresSaver.from_conn_string(server.url) as saver:
        saver.setup()
        graph = builder.add_edge(START, "count").compile(checkpointer=saver)
        graph.invoke({}, config, durability="sync")
        assert len(list(graph.get_state_history(config))) == 3
        saver.prune(["t"])
        assert len(list(graph.get_state_history(config))) == 1
        assert graph.invoke(Command(resume="yes"), config) == {"seats": 28, "answer": "yes"}
