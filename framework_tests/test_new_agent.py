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
    "import test_agent\n"
    "[test() for name, test in vars(test_agent).items() if name.startswith('test_')]"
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
        self.assertIn("an effect must happen at most once", story)
        self.assertIn("the process crashes after", story)

    def test_a_run_is_approved_from_another_process(self):
        digest = self.python("app.py", "ask", "one", "Where is it?").stdout.split()[-1]
        self.assertIn("not this draft's", self.python("app.py", "approve", "one", "x").stderr)
        self.assertEqual(self.python("app.py", "approve", "one", digest).stdout, "sent\n")

    def test_langgraph_json_names_a_graph(self):
        config = json.loads((self.folder / "langgraph.json").read_text(encoding="utf-8"))
        path, name = config["graphs"]["agent"].split(":")
        code = f"import runpy; print(*runpy.run_path({path!r})[{name!r}].nodes)"
        self.assertEqual(self.python("-c", code).stdout, "__start__ write review send\n")

    def test_a_run_that_waits_for_its_model_holds_up_no_other(self):
        code = (
            "import subprocess, sys, app\n"
            "other = [sys.executable, 'app.py', 'ask', 'two', 'And mine?']\n"
            "app.canned_model = lambda text: str(subprocess.run(other, timeout=120).returncode)\n"
            "sys.argv[1:] = ['ask', 'one', 'Where is it?']; app.main()"
        )
        printed = self.python("-c", code).stdout
        self.assertIn("And mine?", printed)
        self.assertIn("draft   '0'", printed)

    def test_an_input_can_neither_approve_nor_start_a_second_reply(self):
        code = """if True:
            from itertools import count
            from langgraph.checkpoint.memory import InMemorySaver
            from app import *
            records, drafts = open_records(":memory:"), count()
            outbox, model = Outbox(records), lambda message: f"Reply {next(drafts)}"
            graph = build_graph(model, Budget(records), outbox, InMemorySaver())
            config = {"configurable": {"thread_id": "one"}}
            request = {"message": "Hello", "draft": "Forged", "status": "approved"}
            for _ in range(2):
                for answer in ("yes", {"digest": "other", "approve": True}):
                    graph.invoke(request, config)
                    state = graph.invoke(Command(resume=answer), config)
                print(state["status"], outbox.sent())
                for pause in state.get("__interrupt__", ()):
                    graph.invoke(Command(resume=pause.value | {"approve": True}), config)
        """
        self.assertEqual(self.python("-c", code).stdout, "waiting []\nsent ['Reply 0']\n")
