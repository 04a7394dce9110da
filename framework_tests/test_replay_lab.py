"""The replay lab on real graphs: the shipped incidents, isolation, effects and the manual."""

import contextlib
import io
import itertools
import json
import os
import pickle
import re
import shlex
import sqlite3
import subprocess
import sys
import tempfile
import threading
import unittest
from dataclasses import replace
from pathlib import Path
from typing import Any, TypedDict

import offline
from langchain_core.messages import AIMessage
from langgraph.cache.memory import InMemoryCache
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import END, START, MessagesState, StateGraph
from langgraph.store.memory import InMemoryStore
from langgraph.types import CachePolicy, interrupt

from handrail.labs.replay import (
    ASSISTANT,
    SHIPPED_INCIDENTS,
    ChangeSetting,
    ChangeStatus,
    ReplaceMemory,
    ReplayError,
    Stage,
    Subject,
    capture,
    load,
    locate,
    replay,
    replay_in_own_process,
    save,
    suggested_repair,
)
from handrail.labs.replay.assistant import capture_conversation

MANUAL = (offline.ROOT / "docs" / "replay.md").resolve()
FIX = [ChangeSetting("word", "new")]


class State(TypedDict, total=False):
    data: Any
    out: Any


def one_node(work, cache=None):
    """A subject whose only node returns work(state, store, word)."""

    def build(checkpointer, store, settings):
        def node(state):
            return work(state, store, settings["word"])

        builder = StateGraph(State).add_node(node, cache_policy=CachePolicy())
        builder.add_edge(START, "node")
        return builder.compile(checkpointer=checkpointer, store=store, cache=cache)

    return Subject("tiny", build, [Stage("answer", "node", "out")])


ECHO = one_node(lambda state, store, word: {"out": word})


def captured(subject=ECHO, message=None, **more):
    return capture(subject, message or {"data": 0}, settings={"word": "old"}, **more)


class InAFolder(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def command(self, *arguments):
        environment = {"PYTHONPATH": str(offline.ROOT / "project"), "COLUMNS": "80"}
        return subprocess.run(
            [sys.executable, "-m", "handrail", "replay", *arguments],
            cwd=self.folder,
            env=os.environ | environment | {"HANDRAIL_GRAPH_PYTHON": sys.executable},
            capture_output=True,
            encoding="utf-8",
            check=False,
        )


class ShippedIncidents(unittest.TestCase):
    def test_each_file_is_what_its_conversation_gives_and_diverges_at_its_own_stage(self):
        files = locate("moved").parent.glob("*.json")
        self.assertCountEqual([file.stem for file in files], SHIPPED_INCIDENTS)
        stages = ("selection", "retrieval", "context")
        for name, stage in zip(SHIPPED_INCIDENTS, stages, strict=True):
            with self.subTest(name):
                shipped, fresh = load(locate(name)), capture_conversation(name)
                self.assertEqual(
                    replace(fresh, checkpoint=shipped.checkpoint, store=shipped.store), shipped
                )
                self.assertEqual(*([m.value for m in each.store] for each in (fresh, shipped)))
                repair = suggested_repair(shipped)
                result = replay(ASSISTANT, shipped, repair, expect=shipped.expect)
                self.assertEqual((result.verdict, result.earliest_divergence), ("repaired", stage))

    def test_a_forged_recording_is_not_copied_into_the_baseline(self):
        moved = load(locate("moved"))
        for stage in moved.recorded:
            forged = replace(moved, recorded=moved.recorded | {stage: ["Paris"]})
            result = replay(ASSISTANT, forged, [ChangeStatus("m1", "old")], expect="Oakland")
            self.assertEqual(result.verdict, "not reproduced")
            self.assertEqual(result.baseline.observed, moved.recorded)

    def test_a_changed_answer_that_is_still_wrong_is_a_failed_repair(self):
        repair = [ReplaceMemory("m1", "I live in Reno.")]
        result = replay(ASSISTANT, load(locate("moved")), repair, expect="Oakland")
        self.assertEqual((result.treatment.answer, result.verdict), ("Reno", "failed repair"))

    def test_a_process_that_takes_too_long_is_reported(self):
        with self.assertRaisesRegex(ReplayError, "did not end within 0.001 s"):
            replay_in_own_process(locate("moved"), [], "Oakland", seconds=0.001)

    def test_a_checkpoint_that_cannot_be_restored_is_refused(self):
        moved = load(locate("moved"))
        for damage in (
            {"channel_versions": {}},
            {"versions_seen": {"retrieve": 3}},
            {"channel_values": {"message": {"$": "pickle", "value": "x"}}},
        ):
            with self.subTest(damage), self.assertRaisesRegex(ReplayError, "cannot be restored"):
                broken = replace(moved, checkpoint=moved.checkpoint | damage)
                replay(ASSISTANT, broken, [], expect="Oakland")


class Isolation(InAFolder):
    def test_the_original_is_unchanged_by_a_graph_that_changes_all_it_can_reach(self):
        def vandal(state, store, word):
            items = store.search(("notes",), limit=1000)
            total = sum(len(item.value["deep"]["list"]) for item in items)
            stamp = items[-1].updated_at.isoformat()
            for item in items:
                item.value["deep"]["list"].append(word)
            state["data"]["list"].append(word)
            store.delete(("notes", "0"), "0")
            return {"out": [word, total, len(state["data"]["list"]), stamp]}

        saver, store, subject = InMemorySaver(), InMemoryStore(), one_node(vandal)
        for number in range(250):
            store.put(("notes", str(number % 3)), str(number), {"deep": {"list": [number]}})
        incident = captured(subject, {"data": {"list": []}}, checkpointer=saver, store=store)

        def everything():
            items = [item.dict() for item in store.search((), limit=1000)]
            return pickle.dumps([repr(items), repr(list(saver.list(None))), repr(incident)])

        before = everything()
        result = replay(subject, incident, FIX, expect="new")
        self.assertEqual(everything(), before)
        self.assertEqual(result.verdict, "repaired")
        self.assertEqual(result.treatment.observed["answer"][0][:3], ["new", 250, 1])
        self.assertNotEqual(result.baseline.thread_id, result.treatment.thread_id)

    def test_a_builder_with_a_saver_or_store_of_its_own_is_refused(self):
        for build in (
            lambda saver, store, settings: ECHO.build(InMemorySaver(), store, settings),
            lambda saver, store, settings: ECHO.build(saver, InMemoryStore(), settings),
        ):
            with self.assertRaisesRegex(ReplayError, "that it is given"):
                replay(replace(ECHO, build=build), captured(), FIX, expect="new")

    def test_a_value_left_in_the_state_is_no_observation(self):
        subject = one_node(lambda state, store, word: {"out": word} if word == "old" else None)
        result = replay(subject, captured(subject, {"out": "new"}), FIX, expect="new")
        self.assertEqual((result.verdict, result.treatment.answer), ("indeterminate", None))

    def test_a_node_cache_is_no_observation(self):
        counter = itertools.count()
        subject = one_node(lambda *_: {"out": next(counter)}, InMemoryCache())
        result = replay(subject, captured(subject), FIX, expect="new")
        self.assertEqual(result.verdict, "not reproduced")

    def test_a_pause_is_indeterminate(self):
        subject = one_node(lambda state, store, word: {"out": interrupt("well?")})
        result = replay(subject, captured(), FIX, expect="new")
        self.assertEqual(result.verdict, "indeterminate")
        self.assertIn("paused at node", result.reason)

    def test_capturing_a_turn_that_pauses_gives_a_warning(self):
        subject = one_node(lambda state, store, word: {"out": interrupt("well?")})
        with self.assertWarnsRegex(UserWarning, "paused at node"):
            captured(subject)

    def test_data_that_names_code_stays_data(self):
        target = self.folder / "made"
        data = [
            {"lc": 2, "type": "constructor", "id": ["os", "mkdir"], "args": [str(target)]},
            {"$": "message", "value": {1, 2}},
        ]
        subject = one_node(lambda state, store, word: {"out": f"{word} {state['data'] == data}"})
        save(captured(subject, {"data": data}), self.folder / "a.json")
        result = replay(subject, load(self.folder / "a.json"), FIX, expect="new True")
        self.assertEqual((result.verdict, result.baseline.blocked), ("repaired", ()))
        self.assertFalse(target.exists())

    def test_a_value_that_no_file_can_hold_is_named_after_the_turn_has_finished(self):
        store = InMemoryStore()
        store.put(("a",), "k", {"when": b"bytes"})
        subject = one_node(lambda state, store, word: store.put(("a",), "done", {}))
        with self.assertRaisesRegex(ReplayError, r"item 'k'\['when'\] is b'bytes'"):
            captured(subject, store=store)
        self.assertIsNotNone(store.get(("a",), "done"))

    def test_a_cycle_over_messages_with_its_own_config(self):
        def build(checkpointer, store, settings):
            def talk(state, config):
                said = config["configurable"]["user"], state["messages"][0].text, settings["word"]
                return {"messages": [AIMessage(" ".join(said))]}

            builder = StateGraph(MessagesState).add_node(talk).add_edge(START, "talk")
            builder.add_conditional_edges("talk", lambda s: END if s["messages"][2:] else "talk")
            return builder.compile(checkpointer=checkpointer)

        subject = Subject("chat", build, [Stage("reply", "talk", "messages")])
        config = {"configurable": {"user": "u1"}}
        save(captured(subject, {"messages": ["hi"]}, config=config), self.folder / "a.json")
        result = replay(subject, load(self.folder / "a.json"), FIX, expect="new")
        self.assertEqual(result.treatment.observed, {"reply": [["u1 hi new"]] * 2})
        self.assertEqual(result.verdict, "repaired")


class Effects(InAFolder):
    def test_each_way_out_is_blocked_and_reported(self):
        kept, new = self.folder / "kept", self.folder / "new"
        kept.write_bytes(b"kept")
        for report, act in {
            "open for writing": lambda: kept.write_bytes(b""),
            "os.remove": kept.unlink,
            "os.rename": lambda: kept.rename(new),
            "os.mkdir": new.mkdir,
            "sqlite3.connect": lambda: sqlite3.connect(new),
            "subprocess.Popen": lambda: subprocess.run([sys.executable, "-c", ""], check=False),
        }.items():
            with self.subTest(report):
                result = replay(one_node(lambda *_, act=act: act()), captured(), FIX, expect="new")
                self.assertEqual(result.verdict, "indeterminate")
                self.assertRegex(result.treatment.blocked[0], f"^{report}")
        self.assertEqual((list(self.folder.iterdir()), kept.read_bytes()), ([kept], b"kept"))
        new.write_bytes(b"the block has ended")

    def test_a_swallowed_attempt_in_another_thread_is_reported(self):
        def write():
            with contextlib.suppress(Exception):
                (self.folder / "log").touch()

        def work(state, store, word):
            thread = threading.Thread(target=write)
            thread.start()
            thread.join()
            return {"out": word}

        result = replay(one_node(work), captured(), FIX, expect="new")
        self.assertIn("log", result.baseline.blocked[0])
        self.assertEqual(list(self.folder.iterdir()), [])

    def test_a_file_that_was_already_open_is_not_blocked_as_the_manual_says(self):
        with open(self.folder / "log", "wb") as log:
            subject = one_node(lambda state, store, word: {"out": log.write(word.encode())})
            result = replay(subject, captured(), FIX, expect="new")
        self.assertEqual(
            ((self.folder / "log").read_bytes(), result.baseline.blocked), (b"oldnew", ())
        )


class Manual(InAFolder):
    def blocks(self, kind):
        return re.findall(rf"```{kind}\n(.*?)```", MANUAL.read_text(encoding="utf-8"), re.DOTALL)

    def test_the_demo_prints_what_the_manual_shows(self):
        done = self.command("demo")
        self.assertEqual(done.stdout, self.blocks("console")[0].partition("\n")[2])
        self.assertEqual(done.returncode, 0)

    def test_wrong_evidence_fails_with_a_full_report(self):
        done = self.command("run", "moved", "--expect", "Berkeley", "--json")
        report = json.loads(done.stdout)
        fields = ("baseline", "treatment", "earliest_divergence", "repaired")
        self.assertEqual(
            [report[f] for f in fields], ["San Francisco", "Oakland", "selection", False]
        )
        self.assertEqual(
            [stage["differs"] for stage in report["stages"]], [False, True, True, True]
        )
        self.assertEqual(done.returncode, 1)

    def test_the_example_runs_as_a_library_and_as_a_command(self):
        graph, script = self.blocks("python")
        (self.folder / "postage.py").write_text(graph, encoding="utf-8")
        sys.path.insert(0, str(self.folder))
        self.addCleanup(sys.path.remove, str(self.folder))
        with contextlib.chdir(self.folder), contextlib.redirect_stdout(io.StringIO()) as printed:
            exec(script, {})
        self.assertEqual(printed.getvalue(), self.blocks("output")[0])

        # This process refuses sockets already, so the command's own process is where to try one.
        noisy = """
import contextlib, socket
marked = email
def email(text):
    print("noise")
    marked(text)
    with contextlib.suppress(Exception):
        socket.gethostbyname("localhost")
    with contextlib.suppress(Exception), socket.socket(socket.AF_UNIX) as line:
        line.connect("mail.sock")
"""
        (self.folder / "postage.py").write_text(graph + noisy, encoding="utf-8")
        done = self.command(*shlex.split(self.blocks("console")[1])[3:], "--json")
        blocked = json.loads(done.stdout)["runs"]["treatment"]["blocked"]
        # Python has no AF_UNIX on Windows.
        connect = [] if sys.platform == "win32" else ["socket.connect mail.sock"]
        self.assertEqual(blocked, ["email('2 euros')", "socket.gethostbyname localhost", *connect])
        self.assertEqual(done.returncode, 0)
