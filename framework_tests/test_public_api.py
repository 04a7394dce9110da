"""The public modules that need LangGraph offer what docs/api.md lists."""

import importlib
import runpy
import unittest

import offline


class PublicApi(unittest.TestCase):
    def test_a_module_offers_what_its_table_lists(self):
        page = runpy.run_path(str(offline.ROOT / "project" / "tests" / "public_api.py"))
        for name in page["NEEDS_LANGGRAPH"]:
            with self.subTest(name):
                module = importlib.import_module(name)
                self.assertEqual(sorted(module.__all__), page["documented_names"]()[name])
                self.assertEqual([each for each in module.__all__ if not hasattr(module, each)], [])
