"""How LangGraph handles copies of a checkpoint and of a Store.

If a test fails after an upgrade, edit the lesson that its class names.
"""

import unittest
from typing import TypedDict

import offline  # noqa: F401
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, StateGraph
from langgraph.store.memory import InMemoryStore

CONFIG = {"configurable": {"thread_id": "t", "checkpoint_ns": ""}}


class State(TypedDict):
    runs: int


class Lesson10Forks(unittest.TestCase):
    def setUp(self):
        self.runs = 0
        self.graph = self.build(InMemorySaver())
        self.graph.invoke({"runs": 0}, CONFIG)
        self.history = list(self.graph.get_state_history(CONFIG))

    def build(self, saver):
        def work(state):
            self.runs += 1
            return {"runs": self.runs}

        return StateGraph(State).add_node(work).add_edge(START, "work").compile(checkpointer=saver)

    def test_the_obvious_experiment_reruns_the_node_and_becomes_the_head(self):
        self.graph.invoke(None, self.history[1].config)
        self.assertEqual(self.graph.get_state(CONFIG).values, {"runs": 2})

    def test_copying_a_checkpoint_the_history_is_newest_first(self):
        self.assertEqual([each.next for each in self.history], [(), ("work",), (START,)])

    def test_copying_a_checkpoint_pending_writes_stand_in_for_the_node(self):
        saved = self.graph.checkpointer.get_tuple(self.history[1].config)
        for pending, runs in ((saved.pending_writes, 1), ([], 2)):
            twin, versions = InMemorySaver(), saved.checkpoint["channel_versions"]
            config = twin.put(CONFIG, saved.checkpoint, saved.metadata, versions)
            for task, channel, value in pending:
                twin.put_writes(config, [(channel, value)], task)
            self.assertEqual(self.build(twin).invoke(None, CONFIG), {"runs": runs})

    def test_copying_the_store_a_search_gives_ten_of_its_own_objects(self):
        store = InMemoryStore()
        for number in range(11):
            store.put(("a",), str(number), {"tags": []})
        self.assertEqual([len(store.search(("a",), offset=n)) for n in (0, 10)], [10, 1])
        store.search(("a",))[0].value["tags"].append("shared")
        self.assertEqual(store.get(("a",), "0").value, {"tags": ["shared"]})
