"""A real SIGKILL, at the moment that a story names, does the harm that the story tells of."""

import json
import re
import signal
import subprocess
import sys
import tempfile
import unittest

import killed_service
import offline  # noqa: F401

from handrail.testing import crash_test

# The end of each story, what is counted on disk, and that count for the broken agent and its twin.
HARM = {
    "meeting": ("has happened twice", "effects", [2, 1]),
    "fresh key": ("has happened twice", "effects", [2, 1]),
    "clock": ("has happened twice", "effects", [2, 1]),
    "marked first": ("never happened", "effects", [0, 1]),
    "memory": ("2 in all, and 1 without faults", "memories", [2, 1]),
    "review": ("nobody had approved it", "effects", [1, 0]),
}


def story_of(case):
    caller = "plain" if case.plain_caller else "careful"
    graph = case.build(False)
    return crash_test(graph, case.input, effects=case.effects, caller=caller, inject="crash").story


def moment_of(story):
    (crash,) = (step.text for step in story.steps if step.fault)
    return re.search(r"crashes ([^,]+)", crash)[1]


@unittest.skipUnless(sys.platform == "linux", "the service forks, and gets SIGKILL")
class RealKillTest(unittest.TestCase):
    def test_each_story_comes_true_and_each_twin_survives(self):
        stories = {name: story_of(case) for name, case in killed_service.CASES.items()}
        with tempfile.TemporaryDirectory() as folder:
            service = subprocess.run(
                [sys.executable, killed_service.__file__, folder],
                input=json.dumps({name: moment_of(story) for name, story in stories.items()}),
                capture_output=True,
                text=True,
            )
        self.assertEqual(service.returncode, 0, service.stderr)
        results = json.loads(service.stdout)
        for name, (ending, counted, counts) in HARM.items():
            with self.subTest(name):
                self.assertIn(ending, stories[name].steps[-1].text)
                for run in results[name]:
                    self.assertEqual(run["exits"], [-signal.SIGKILL, 0], service.stderr)
                self.assertEqual([run[counted] for run in results[name]], counts)
