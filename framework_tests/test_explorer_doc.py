"""The example in docs/explorer.md runs, and fails as the page says that it does."""

import unittest

import offline

from handrail.course.markdown import fences


def run_example(source):
    namespace = {"__name__": "example"}
    exec(source, namespace)
    namespace["test_a_crash_never_charges_twice"]()


class ExplorerPageTest(unittest.TestCase):
    def test_the_example_passes_and_fails_without_its_key(self):
        code, story = fences((offline.ROOT / "docs" / "explorer.md").read_text(encoding="utf-8"))
        run_example(code.body)
        with self.assertRaises(AssertionError) as caught:
            run_example(code.body.replace('key=order["number"]', ""))
        self.assertEqual(str(caught.exception), story.body.rstrip())
