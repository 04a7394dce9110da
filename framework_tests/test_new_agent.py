"""The project that `handrail new agent` writes works as its README says."""

import contextlib
import io
import json
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import offline

from handrail.cli.main import main

EXPLORE = (
    f"import sys; sys.path.append({str(offline.ROOT / 'framework_tests')!r}); import offline\n"
    "import test_agent; test_agent.test_the_agent_keeps_its_rules()"
)


class NewAgentTest(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()), "my agent")
        with contextlib.redirect_stdout(io.StringIO()):
            self.assertEqual(main(["new", "agent", str(self.folder)]), 0)

    def python(self, *arguments):
        command = [sys.executable, *arguments]
        return subprocess.run(command, cwd=self.folder, capture_output=True, encoding="utf-8")

    def test_its_test_passes_and_tells_a_story_without_the_key(self):
        self.assertEqual(self.python("-c", EXPLORE).stderr, "")
        agent = self.folder / "agent.py"
        source = agent.read_text(encoding="utf-8")
        agent.write_text(source.replace(", key=digest_of(state)", ""), encoding="utf-8")
        story = self.python("-c", EXPLORE).stderr
        self.assertIn("an approved reply is sent exactly once", story)
        self.assertIn("the process crashes after sending", story)

    def test_a_run_is_approved_from_another_process(self):
        digest = self.python("app.py", "ask", "one", "Where is it?").stdout.split()[-1]
        self.assertIn("not this draft's", self.python("app.py", "approve", "one", "x").stderr)
        self.assertEqual(self.python("app.py", "approve", "one", digest).stdout, "sent\n")

    def test_langgraph_json_names_a_graph(self):
        config = json.loads((self.folder / "langgraph.json").read_text(encoding="utf-8"))
        path, name = config["graphs"]["agent"].split(":")
        code = f"import runpy; print(*runpy.run_path({path!r})[{name!r}]().nodes)"
        self.assertEqual(self.python("-c", code).stdout, "__start__ write review send\n")
