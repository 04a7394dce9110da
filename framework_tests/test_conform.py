"""The conformance kit, `handrail conform`, and its comparison of a graph with `drive`."""

import asyncio
import json
import re
import tempfile
import unittest
from dataclasses import replace
from pathlib import Path
from types import ModuleType, SimpleNamespace
from unittest.mock import patch

import offline  # noqa: F401
from commands import run_handrail
from langgraph.graph import END

import langgraph_migration
from handrail.conformance import check_graph, scenario
from handrail.conformance.comparison import first_difference
from handrail.conformance.watched import WatchedStore
from handrail.engine import QUESTION, Engine, Refused, Store, decision_for, drive
from handrail.explore import Rule, explore, replay
from handrail.explore.schedule import format_schedule
from handrail.runner.interpreter import REFERENCE

SOURCE = REFERENCE.read_text(encoding="utf-8")
ALIKE = Rule("alike", "the graph must do as the driver does")


def changed(old, new):
    assert old in SOURCE
    return SOURCE.replace(old, new)


def with_async_nodes(source):
    """The same graph, with nodes that give way to the event loop before they do their work."""
    pattern = r"    def (plan|invoke|review|finalize)(\(.*\n)"
    source, count = re.subn(pattern, r"    async def \1\2        await asyncio.sleep(0)\n", source)
    assert count == 4
    return source.replace("from pprint", "import asyncio\nfrom pprint")


def module_of(source):
    module = ModuleType("mine")
    exec(source, vars(module))
    return module


def compare(module, faults=1):
    def scenario(world):
        difference = first_difference(world, SimpleNamespace(load=lambda: module))
        world.require(ALIKE, not difference, f"{difference}")

    return explore(scenario, faults)


class Kit(unittest.TestCase):
    def test_a_graph_with_async_nodes_meets_the_same_schedules(self):
        report = check_graph(module_of(with_async_nodes(SOURCE)).build_graph, faults=1)
        report.assert_passed()
        self.assertEqual(
            report.schedules, check_graph(langgraph_migration.build_graph, 1).schedules
        )

    def test_a_wrong_async_graph_is_caught_from_inside_a_running_loop(self):
        source = with_async_nodes(
            changed('"APPROVED": "finalize"', '"APPROVED": END, "": "finalize"')
        )

        async def check():
            return check_graph(module_of(source).build_graph)

        self.assertEqual(asyncio.run(check()).story.rule.name, "routes")

    def test_a_run_that_starts_at_its_last_crash_is_the_same_as_the_whole_run(self):
        builds, runs = [], []

        def load():
            builds.append(True)
            return langgraph_migration

        code = SimpleNamespace(load=load)

        def recorded(world):
            builds.clear()
            scenario(world, code)
            runs.append((world, len(builds)))

        def told(world):
            return world.choices, [(step.actor, step.text, step.fault) for step in world.steps]

        explore(recorded, 2).assert_passed()
        shortened = 0
        for world, built in runs[::3]:
            whole = replay(recorded, format_schedule(world.schedule))
            self.assertEqual(told(world), told(whole))
            shortened += built < len(builds)
        self.assertGreater(shortened, 50)

    def test_the_watched_store_answers_as_a_store_does(self):
        def answers(store):
            engine = Engine(store=store)
            engine.clock.advance()
            first = engine.start("a", QUESTION)
            engine.start("b", QUESTION), engine.start("a", QUESTION)
            drive(engine, "a", lambda request: "yes")
            drive(engine, "b", decision_for)
            with self.assertRaises(Refused):
                engine.revise("b", "Too late.")
            event = store.history("a")[0]
            lost = [first, replace(first, version=2), replace(first, run_id="c", version=2)]
            return (
                [(store.commit(job, event), store.note(job, event)) for job in lost],
                [(store.load(run), store.history(run)) for run in "abc"],
                [store.events_of_kind(run, "review_refused") for run in "abc"],
                store.run_ids(),
            )

        with Store() as real, WatchedStore() as watched:
            self.assertEqual(answers(watched), answers(real))


class Comparison(unittest.TestCase):
    def test_the_reference_never_differs(self):
        report = compare(langgraph_migration)
        report.assert_passed()
        self.assertGreater(report.schedules, 50)

    def test_an_error_that_the_graph_swallows_is_a_difference(self):
        source = changed(
            "                engine.review(run_id, answer)",
            "                with suppress(Exception): engine.review(run_id, answer)",
        )
        last = compare(module_of(source), faults=0).story.steps[-1].text
        self.assertIn("driver=\"lets the Engine's error reach the caller", last)

    def test_a_difference_that_no_fault_is_needed_for(self):
        with patch.dict(langgraph_migration.ROUTES, APPROVED=END, FINALIZED="finalize"):
            last = compare(langgraph_migration, faults=0).story.steps[-1].text
        self.assertIn("graph='ends, with the job APPROVED', driver='writes the receipt'", last)


class Command(unittest.TestCase):
    def conform(self, files, *options):
        folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        for name, text in files.items():
            (folder / name).parent.mkdir(exist_ok=True)
            (folder / name).write_text(text, encoding="utf-8")
        done = run_handrail("conform", next(iter(files)), "--json", *options, cwd=folder)
        self.assertEqual(len(list(folder.rglob("*.*"))), len(files))
        return done.returncode, json.loads(done.stdout)

    def test_a_package_that_uses_the_reference_passes(self):
        files = {
            "app/graph.py": "from .parts import build_graph",
            "app/parts.py": "from langgraph_migration import build_graph",
            "app/__init__.py": "",
        }
        code, result = self.conform(files, "--faults", "0")
        self.assertEqual((code, result["status"], result["difference"]), (0, "passed", None))

    def test_a_fault_in_a_sibling_is_reported_with_the_first_difference(self):
        files = {
            "mine.py": "from nodes import build_graph",
            "nodes.py": changed("suppress(Refused)", "suppress()"),
        }
        code, result = self.conform(files)
        self.assertEqual((code, result["rule"]), (1, "refusal"))
        self.assertRegex(result["story"][-1]["where"], r"nodes\.py:\d+$")
        difference = result["difference"]
        self.assertEqual(difference["shared"][-1], "is refused (stale_revision)")
        self.assertRegex(difference["graph"], "^raises Refused")
        self.assertRegex(difference["driver"], "^asks for a decision")

    def test_an_async_graph_is_judged_and_compared(self):
        source = with_async_nodes(changed("suppress(Refused)", "suppress()"))
        code, result = self.conform({"mine.py": source}, "--faults", "1")
        self.assertEqual((code, result["rule"]), (1, "refusal"))
        self.assertRegex(result["difference"]["graph"], "^raises Refused")

    def test_a_crash_loses_a_siblings_globals(self):
        files = {
            "mine.py": changed(
                "checkpointer=checkpointer", "checkpointer=__import__('kept').SAVER"
            ),
            "kept.py": "from langgraph.checkpoint.memory import InMemorySaver as S\nSAVER = S()",
        }
        code, result = self.conform(files, "--faults", "1")
        self.assertEqual((code, result["rule"]), (1, "recovery"))

    def test_a_file_that_does_not_load_is_no_failed_graph(self):
        code, result = self.conform({"mine.py": "import nodes", "nodes.py": "x = 1"})
        self.assertEqual((code, result["message"]), (2, "mine.py must define build_graph"))
