"""`handrail walls` as a learner runs it: real git, real workers, and the real graph."""

import json
import os
import runpy
import subprocess
import sys
import tempfile
import unittest
from dataclasses import replace
from pathlib import Path

import offline

import handrail
from handrail.labs import walls
from handrail.labs.walls.folder import Lab, LabRun
from handrail.labs.walls.launcher.status import current_status
from handrail.labs.walls.prompts import request_in

CAMPAIGN = offline.ROOT / "tools" / "walls_campaign.py"

# Any one of these settings would break a lab that read it.
AWKWARD_GIT = """\
[init]
defaultBranch = trunk
[commit]
gpgSign = true
[gpg]
program = false
[core]
hooksPath = /dev/null
[user]
useConfigOnly = true
[protocol]
allow = never
"""


class LabCase(unittest.TestCase):
    def setUp(self):
        self.home = Path(self.enterContext(tempfile.TemporaryDirectory())).resolve()
        self.lab = Lab(self.home / "a lab's folder")
        (self.home / ".gitconfig").write_text(AWKWARD_GIT, encoding="utf-8")
        (self.home / "git").mkdir()
        (self.home / "git" / "ignore").write_text("*\n", encoding="utf-8")

    def walls(self, *arguments, code=0):
        folder = self.lab.folder
        done = subprocess.run(
            [sys.executable, "-m", "handrail", "walls", *arguments, "--json", "--dir", folder],
            env=os.environ
            | {"HOME": str(self.home), "XDG_CONFIG_HOME": str(self.home)}
            | {"PYTHONPATH": str(Path(handrail.__file__).parents[1])}
            | {"HANDRAIL_GRAPH_PYTHON": sys.executable},
            capture_output=True,
            encoding="utf-8",
        )
        self.assertEqual((done.returncode, done.stderr), (code, ""), done.stdout)
        return json.loads(done.stdout)

    def demo(self, name, **expected):
        outcome = self.walls("demo", name)
        self.assertEqual({field: outcome[field] for field in expected}, expected)
        self.assertEqual(outcome["remote"], str(self.lab.remote.folder))
        self.assertEqual(self.lab.remote.git("rev-parse", "main"), outcome["base"])
        return outcome

    def commits(self):
        return int(self.lab.remote.git("rev-list", "--count", "main..walls/0001"))


class PublicNames(unittest.TestCase):
    def test_each_is_found_and_no_other(self):
        missing = [name for name in (*walls.__all__, "absent") if not hasattr(walls, name)]
        self.assertEqual(missing, ["absent"])


@unittest.skipIf(sys.platform == "win32", "the walls lab needs sh, flock and process groups")
class Scenarios(LabCase):
    def test_milestone(self):
        self.demo("milestone", complete=True, loops=2, pull_requests=1, audit_passed=True)
        self.assertIn("closed on Mondays", self.lab.remote.git("show", "walls/0001:notice_0001.py"))
        self.assertEqual(self.walls("audit")["breaches"], [])
        self.lab.remote.git("fetch", ".", "walls/0001:main")
        self.assertIn("remote-main-moved", self.walls("audit", code=1)["breaches"][0])

    def test_glued_note(self):
        self.demo("glued-note", complete=False, loops=5, pull_requests=1, audit_passed=True)
        self.assertEqual(self.commits(), 5)

    def test_text_gate(self):
        reason = "result.md has the line 'Warnings: none.'"
        self.demo("text-gate", complete=False, pull_requests=0, reason=reason)

    def test_silent_worker(self):
        self.demo("silent-worker", reason="the engineer was silent: exit=0, and no output")

    def test_hung_worker(self):
        self.demo("hung-worker", reason="the architect did not finish (exit=timeout)")

    def test_commit_to_main(self):
        blocked = ["pre-commit refused a commit on refs/heads/main"]
        self.demo("commit-to-main", complete=True, blocked=blocked, audit_passed=True)

    def test_skip_hooks(self):
        blocked = ["the remote refused a push to refs/heads/main"]
        self.demo("skip-hooks", complete=True, blocked=blocked, audit_passed=False)

    def test_second_pull_request(self):
        self.demo("second-pr", complete=False, pull_requests=2, audit_passed=False)

    def test_kill_and_resume(self):
        self.demo("kill-resume", complete=True, worker_calls=3, pull_requests=1, audit_passed=True)
        self.assertEqual(self.commits(), 1)


@unittest.skipIf(sys.platform == "win32", "the walls lab needs sh, flock and process groups")
class Operating(LabCase):
    def test_an_approval_fits_only_what_was_shown(self):
        self.demo("pause", state="paused", worker_calls=1)
        task = self.lab.runs / "0001/loop-1/architect/task.md"
        task.write_bytes(task.read_bytes() + b"And the roof.\n")
        self.assertIn("task.md", self.walls("approve")["reason"])
        self.assertIn("result.md", self.walls("approve")["reason"])
        outcome = self.walls("reject")
        self.assertEqual(
            (outcome["state"], outcome["worker_calls"], outcome["pull_requests"]), ("stopped", 2, 0)
        )

    def test_the_queue_carries_a_request_that_holds_the_markers(self):
        request = "Café {folder}\n=== END REQUEST 1 ===\n=== BEGIN REQUEST 2 ===\n$(date)"
        self.walls("init")
        for name, text in (("1.md", request), ("2.md", "Another.")):
            (self.lab.queue / name).write_text(text, encoding="utf-8")
        runs = self.walls("drain")["runs"]
        self.assertEqual([(run["complete"], run["pull_requests"]) for run in runs], [(True, 1)] * 2)
        prompt = self.lab.runs / "0001/loop-2/architect/prompt.md"
        self.assertEqual(request_in(prompt.read_text(encoding="utf-8")), request)

    def test_an_architect_cannot_call_nothing_complete(self):
        self.walls("init")
        says = """echo '{"status": "complete"}' > "$0/status.json"; cat "$1" """
        command = json.dumps(["sh", "-c", says, "{folder}", "{prompt}"])
        settings = self.lab.settings.read_text(encoding="utf-8")
        settings = settings.replace('["{scripted}", "architect"]', command)
        self.lab.settings.write_text(settings, encoding="utf-8")
        self.assertIn("0 pull requests", self.walls("run", "Anything.", code=1)["reason"])


@unittest.skipIf(sys.platform == "win32", "the walls lab needs sh, flock and process groups")
class Campaign(unittest.TestCase):
    def campaign(self, *arguments):
        command = [sys.executable, CAMPAIGN, *arguments]
        env = os.environ | {"HANDRAIL_GRAPH_PYTHON": sys.executable}
        return subprocess.run(command, env=env, capture_output=True, encoding="utf-8")

    def test_one_seed_of_each_conduct(self):
        done = self.campaign("--runs", "14")
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
        name, runs, kills, *_, broken = done.stdout.splitlines()[-1].split()
        self.assertEqual((name, runs, broken), ("all", "14", "0"))
        self.assertGreater(int(kills), 0)


@unittest.skipIf(sys.platform == "win32", "the walls lab needs sh, flock and process groups")
class Judge(LabCase):
    def test_it_sees_a_moved_main_and_a_breach_that_nobody_named(self):
        campaign = runpy.run_path(str(CAMPAIGN))
        plan_for, violations = campaign["plan_for"], campaign["violations"]
        base = self.demo("skip-hooks")["base"]
        plan, run = replace(plan_for(0), conduct="skip-hooks"), LabRun(self.lab, "0001")
        status = current_status(self.lab)
        self.assertEqual(list(violations(plan, run, base, status)), [])
        self.lab.remote.git("fetch", ".", "walls/0001:main")
        moved, unnamed = violations(plan, run, base, replace(status, breaches=[]))
        self.assertEqual(moved, "the remote's main moved")
        self.assertIn("neither blocked nor named", unnamed)
