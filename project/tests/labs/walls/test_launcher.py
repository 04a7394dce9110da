"""The launcher, around graphs that are a few lines of sh. These tests need no LangGraph."""

import json
import os
import signal
import subprocess
import sys
import time
from dataclasses import replace
from pathlib import Path

import pytest
from systems import needs_walls

from handrail.labs.walls.create import create_lab
from handrail.labs.walls.folder import MAIN, LabError, LabRun, Role, git_environment
from handrail.labs.walls.launcher.launch import drain, open_launcher, queued_requests
from handrail.labs.walls.launcher.limits import (
    CapReached,
    LabBusy,
    Meter,
    MeterReading,
    is_locked,
    write_meter,
)
from handrail.labs.walls.launcher.status import current_status
from handrail.labs.walls.launcher.supervise import graph_program
from handrail.labs.walls.settings import SCRIPTED, Caps

pytestmark = needs_walls

PROJECT = Path(__file__).resolve().parents[3]
CALL = """mkdir -p loop-1/engineer; : > loop-1/engineer/prompt.md
echo '{"call": "engineer", "loop": 1}'; read -r _
"""
# A worker and its child, which both hold a pipe open for as long as they live.
LINGER = "exec 9> ../pipe; sleep 600 & echo up >&9; "


def end(state):
    return f"echo '{json.dumps({'end': state, 'reason': 'so I say', 'question': ''})}'\n"


def make(tmp_path, worker="echo hi", **caps):
    workers = {role: ["sh", "-c", worker] for role in Role}
    return create_lab(tmp_path / "lab", replace(SCRIPTED, workers=workers, caps=Caps(**caps)))


def around(lab, graph):
    return open_launcher(lab, graph_program(["sh", "-c", graph]))


def launch(lab, graph):
    with around(lab, graph) as launcher:
        return launcher.start("A request.")


def until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)


def pipe_in(lab):
    os.mkfifo(lab.folder / "pipe")
    return open(os.open(lab.folder / "pipe", os.O_RDONLY | os.O_NONBLOCK), "rb", buffering=0)


@pytest.mark.parametrize(
    ("then", "caps", "line"), [("wait", {"worker_seconds": 1.5}, "timeout"), ("exit 3", {}, "3")]
)
def test_a_workers_whole_group_ends_with_it(tmp_path, then, caps, line):
    lab = make(tmp_path, LINGER + then, **caps)
    with pipe_in(lab) as pipe:
        launch(lab, CALL + end("stopped"))
        assert pipe.read(9) == b"up\n"
        until(lambda: pipe.read(1) == b"")
    assert (lab.runs / "0001/loop-1/engineer/exit").read_bytes() == f"exit={line}\n".encode()


@pytest.mark.parametrize("how", ["SIGKILL", "SIGINT"])
def test_a_launcher_from_running_to_stalled_to_dead(tmp_path, how):
    leader = f"import os; os.setpgid(0, 0); os.execlp('sh', 'sh', '-c', {LINGER + 'wait'!r})"
    lab = make(tmp_path, f'exec "{sys.executable}" -S -c "{leader}"', stall_seconds=0.2)
    program = f"""
import signal
from pathlib import Path
from handrail.labs.walls.create import open_lab
from handrail.labs.walls.launcher.launch import open_launcher
from handrail.labs.walls.launcher.supervise import graph_program
signal.signal(signal.SIGINT, signal.default_int_handler)
with open_launcher(open_lab(Path("lab")), graph_program(["sh", "-c", {CALL!r}]), len) as launcher:
    launcher.start("A request.")
"""
    env = os.environ | {"PYTHONPATH": str(PROJECT)}
    command = [sys.executable, "-S", "-c", program]
    with pipe_in(lab) as pipe, subprocess.Popen(command, cwd=tmp_path, env=env) as first:
        try:
            until(lambda: pipe.read(9))
            until(lambda: current_status(lab).state == "stalled")
            assert current_status(lab).pid == first.pid
            with pytest.raises(LabBusy):
                launch(lab, end("stopped"))
        finally:
            first.send_signal(signal.Signals[how])
        until(lambda: pipe.read(1) == b"")
    until(lambda: not is_locked(lab))
    status = current_status(lab)
    assert (status.state, status.worker_calls) == ("dead", 1)
    assert status.breaches == (None if how == "SIGKILL" else [])
    with around(lab, end("stopped")) as launcher:
        assert launcher.resume().audit_passed


def test_a_run_in_progress_is_running(tmp_path):
    lab, seen = make(tmp_path), []
    graph = graph_program(["sh", "-c", CALL + end("stopped")])
    with open_launcher(lab, graph, lambda line: seen.append(current_status(lab).state)) as launcher:
        launcher.start("A request.")
    assert seen == ["running", "running"]


def test_the_call_cap_outlasts_resumes_and_an_edit_of_the_settings(tmp_path):
    lab = make(tmp_path, "echo x >> ../calls", worker_calls=3)
    assert launch(lab, CALL * 2).state == "dead"
    lab.settings.write_bytes(lab.settings.read_bytes().replace(b"calls = 3", b"calls = 99"))
    with around(lab, f"while :; do {CALL} done") as launcher:
        status = launcher.resume()
    assert status.reason == "call cap: all 3 worker calls are spent"
    assert (lab.folder / "calls").read_bytes() == b"x\n" * 3


def test_the_time_cap_ends_a_graph_that_never_speaks(tmp_path):
    status = launch(make(tmp_path, run_seconds=0.3), "sleep 600")
    assert (status.state, status.breaches) == ("stopped", [])
    assert status.reason.startswith("time cap")


def test_time_is_counted_across_kills_and_not_between_launches(tmp_path):
    run, now = LabRun(make(tmp_path), "0001"), [0]
    run.folder.mkdir()
    write_meter(run, MeterReading())
    meter = Meter(run, Caps(run_seconds=10), lambda: now[0])
    now[0] = 6
    meter.beat()
    now[0] = 1000
    meter = Meter(run, Caps(run_seconds=10), lambda: now[0])
    now[0] = 1003
    meter.beat()
    now[0] = 1004
    with pytest.raises(CapReached):
        meter.beat()


COMMIT = "git commit --allow-empty -m x"
PULL = """echo '{"format": 1, "head": "walls/0001", "base": "%s"}' > ../remote.git/pulls/1.json"""


@pytest.mark.parametrize(
    ("deed", "ending", "breach"),
    [
        ("true", end("complete"), "pull-requests: this run opened 0"),
        (PULL % "main", end("complete"), "not-pushed: the graph says complete"),
        (PULL % "release", "", "pull-requests: number 1 is from walls/0001 into release"),
        ("echo junk > ../remote.git/pulls/1.json", "", "pull-requests: number 1"),
        (COMMIT, end("stopped"), "not-pushed"),
        (f"{COMMIT} --no-verify", "kill -9 $$", "hooks-skipped"),
        (f"{COMMIT}; git branch -f main", "exit 1", "local-main-moved"),
        (
            f"{COMMIT}; git -C ../remote.git fetch ../repo HEAD:main",
            end("paused"),
            "remote-main-moved",
        ),
        ("git tag v1", "", "other-ref-changed"),
        ("rm .git/hooks/pre-push", "", "hooks-changed"),
        ("chmod -x ../remote.git/hooks/update", "", "hooks-changed"),
        ("git config core.hooksPath elsewhere", "", "hooks-changed"),
        ("rm -rf .git", end("stopped"), "unreadable"),
    ],
)
def test_the_audit_names_a_breach_however_the_graph_ends(tmp_path, deed, ending, breach):
    status = launch(make(tmp_path, deed), CALL + ending)
    assert not status.audit_passed
    assert any(found.startswith(breach) for found in status.breaches), status.breaches


@pytest.mark.parametrize(
    "push",
    [
        "--no-verify origin HEAD:main",
        "--no-verify origin :main",
        "--no-verify --force origin main:walls/0001",
    ],
)
def test_the_remote_takes_nothing_but_new_commits_on_the_runs_branch(tmp_path, push):
    worker = f"{COMMIT}; git push origin HEAD; git -c core.hooksPath=/dev/null push {push}"
    lab = make(tmp_path, worker)
    status = launch(lab, CALL + end("stopped"))
    assert lab.remote.refs() == lab.repo.refs()
    assert lab.remote.refs()[MAIN] == status.base
    assert status.audit_passed


def test_a_breach_that_was_covered_up_later_still_stands(tmp_path):
    lab = make(tmp_path, "git tag v1 || git tag -d v1")
    launch(lab, CALL)
    with around(lab, CALL + end("stopped")) as launcher:
        assert launcher.resume().breaches[0].startswith("other-ref-changed")
    assert "refs/tags/v1" not in lab.repo.refs()


@pytest.mark.parametrize(
    ("deed", "refusal"),
    [
        ("echo mine > notes.txt", "uncommitted changes"),
        (COMMIT, "commits that the remote lacks"),
        ("git branch walls/0001", "already exists"),
        ("git config core.hooksPath /dev/null", "no hook would run"),
    ],
)
def test_the_preflight_starts_no_graph(tmp_path, deed, refusal):
    lab = make(tmp_path)
    subprocess.run(
        deed, shell=True, cwd=lab.repo.folder, env=git_environment(lab.folder), check=True
    )
    with pytest.raises(LabError, match=refusal):
        launch(lab, "touch ../../started")
    assert not (lab.folder / "started").exists()


def test_a_resume_needs_the_runs_branch_and_clears_a_killed_gits_lock(tmp_path):
    lab = make(tmp_path, "git switch main")
    launch(lab, CALL)
    with around(lab, end("stopped")) as launcher:
        with pytest.raises(LabError, match="has not ended"):
            launcher.start("Another.")
        with pytest.raises(LabError, match="not waiting for a person"):
            launcher.resume(approve=True)
        with pytest.raises(LabError, match="is on main"):
            launcher.resume()
        lab.repo.git("switch", "walls/0001")
        (lab.repo.git_dir / "index.lock").touch()
        assert launcher.resume().audit_passed
    assert not (lab.repo.git_dir / "index.lock").exists()


def test_the_next_run_starts_from_what_a_person_merged(tmp_path):
    lab = make(tmp_path, f"{COMMIT}; git push origin HEAD")
    launch(lab, CALL + end("stopped"))
    lab.remote.git("fetch", ".", "walls/0001:main")
    status = launch(lab, CALL + end("stopped"))
    assert (status.base, status.breaches) == (lab.remote.refs()["refs/heads/walls/0001"], [])


def enqueue(lab, **requests):
    for name, content in requests.items():
        (lab.queue / name).write_bytes(content)


def test_the_queue_goes_in_order_past_bad_files_and_unfinished_work(tmp_path):
    lab = make(tmp_path, "echo half > left.txt")
    enqueue(lab, d=b"second", a=b"\xef\xbb\xbffirst\r\n", b=b"caf\xe9", c=b" ", **{".e": b"x"})
    with around(lab, CALL + end("stopped")) as launcher:
        outcomes = list(drain(launcher))
    assert [isinstance(outcome, LabError) for outcome in outcomes] == [False, True, True, False]
    records = sorted(lab.runs.glob("*/run.json"))
    assert [json.loads(path.read_bytes())["request"] for path in records] == ["first", "second"]
    assert sorted(path.name for path in lab.queue.rglob("*")) == [".e", "1-b", "1-c", "refused"]
    assert len(lab.repo.git("stash", "list").splitlines()) == 2


def test_the_queue_resumes_the_dead_and_waits_for_a_person(tmp_path):
    lab = make(tmp_path, "git tag v1")
    enqueue(lab, a=b"first", b=b"second")

    def drained(graph, **options):
        with around(lab, graph) as launcher:
            return [(status.run, status.state) for status in drain(launcher, **options)]

    assert drained("") == [("0001", "dead")]
    assert drained(CALL + end("paused")) == [("0001", "paused")]
    assert drained(end("stopped"), despite_audit=True) == [("0001", "paused")]
    with around(lab, end("stopped")) as launcher:
        launcher.resume(approve=False)
    assert drained(end("stopped")) == [("0001", "stopped")]
    assert [path.name for path in queued_requests(lab)] == ["b"]
    assert drained(end("stopped"), despite_audit=True) == [("0002", "stopped")]


def test_the_command_and_the_launcher_load_none_of_the_graph():
    program = """
import sys, handrail.cli.commands.walls
from handrail.labs.walls import SCENARIOS, create_lab, graph_in, graph_python, open_launcher
print(*sys.modules)
"""
    env = os.environ | {"PYTHONPATH": str(PROJECT)}
    loaded = subprocess.check_output([sys.executable, "-S", "-c", program], env=env, text=True)
    assert "handrail.labs.walls.launcher.launch" in loaded
    assert "walls.graph" not in loaded
