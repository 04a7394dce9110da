"""The reference migration as a script, and under the conformance kit."""

import contextlib
import io
import unittest

import offline  # noqa: F401

import langgraph_migration
from handrail.cli.main import main
from handrail.conformance import check_graph


class MigrationTest(unittest.TestCase):
    def test_the_script_shows_the_whole_run(self):
        with contextlib.redirect_stdout(io.StringIO()) as printed:
            langgraph_migration.main()
        for expected in ("paused", "('review',)", "'revision': 1", "'approve': True", "Receipt("):
            self.assertIn(expected, printed.getvalue())

    def test_the_command_prints_what_the_script_does(self):
        with contextlib.redirect_stdout(io.StringIO()) as script:
            langgraph_migration.main()
        with contextlib.redirect_stdout(io.StringIO()) as command:
            self.assertEqual(main(["demo", "--graph"]), 0)
        self.assertEqual(command.getvalue(), script.getvalue())

    def test_the_reference_keeps_the_contract_at_two_faults(self):
        check_graph(langgraph_migration.build_graph, faults=2).assert_passed()

    def test_the_kit_refuses_a_builder_that_is_not_one(self):
        report = check_graph(lambda engine, checkpointer: None)
        self.assertEqual(report.story.rule.name, "shape")
