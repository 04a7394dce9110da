"""`handrail workers`, held to what Lesson 16, part 5 shows of it. Without Postgres, these fail."""

import asyncio
import re
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from langgraph.checkpoint.postgres import PostgresSaver
from langgraph.types import Command
from psycopg.errors import LockNotAvailable
from psycopg_pool import ConnectionPool

from handrail.cli.commands import workers
from handrail.cli.main import main
from handrail.labs import postgres
from handrail.labs.workers import scenes, sessions

LESSON = Path(__file__).parents[2] / "course/16-workers/lesson_5.md"
BLOCKS = re.findall(r"```text\n(.*?)\n```", LESSON.read_text(encoding="utf-8"), re.DOTALL)
OUTPUTS = [block for block in BLOCKS if block.partition(":")[0] in workers.SCENES]
COMMAND = [sys.executable, "-m", "handrail", "workers"]


def folder_in(first_line):
    return Path(re.fullmatch(r"Started Postgres \d+ in (.+)\.", first_line.strip())[1])


def test_it_prints_what_the_lesson_shows_and_removes_its_server():
    done = subprocess.run(COMMAND, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    first, *told, _ = done.stdout.split("\n\n")
    assert told == OUTPUTS
    assert not folder_in(first).exists()


def test_the_lesson_shows_the_code_that_runs():
    source = Path(sessions.__file__).read_text(encoding="utf-8")
    shown = [part for block in BLOCKS if block not in OUTPUTS for part in block.split("\n\n\n")]
    assert shown
    assert [part for part in shown if part not in source] == []
    assert tuple(scenes.SCENES) == workers.SCENES


def test_a_terminated_lab_removes_its_server():
    with subprocess.Popen(COMMAND, stdout=subprocess.PIPE, text=True) as lab:
        folder = folder_in(lab.stdout.readline())
        server_id = (folder / "data/postmaster.pid").read_text().split()[0]
        lab.send_signal(signal.SIGTERM)
        assert lab.wait() == 130
    assert not folder.exists()
    state = subprocess.run(["ps", "-o", "stat=", "-p", server_id], capture_output=True, text=True)
    assert state.stdout.strip()[:1] in ("", "Z")


@pytest.fixture(name="url", scope="module")
def url_fixture():
    """A database that three workers have set up at the same moment."""
    together = threading.Barrier(3, timeout=scenes.PATIENCE)

    def start_worker(url):
        together.wait()
        sessions.set_up(url)

    with postgres.throwaway_postgres() as server:
        with ThreadPoolExecutor(3) as pool:
            list(pool.map(start_worker, [server.url] * 3))
        yield server.url


def test_a_connection_that_is_back_in_its_pool_keeps_its_lock(url):
    with ConnectionPool(url, min_size=1, kwargs={"autocommit": True}) as pool:
        with pool.connection() as borrowed:
            assert sessions.try_lock(borrowed, "t")
        assert scenes.lock_status(url, "t") == "the lock is held"


def test_the_query_misses_a_breakpoint_and_lists_a_node_that_failed_after_its_answer(url):
    def fails(state):
        raise LookupError(scenes.ask(state))

    with sessions.connect(url) as session:
        graph = scenes.chain(PostgresSaver(session), fails)
        graph.invoke({}, scenes.thread("breakpoint"), interrupt_before=["fails"])
        graph.invoke({}, scenes.thread("failed"))
        with pytest.raises(LookupError):
            graph.invoke(Command(resume="yes"), scenes.thread("failed"))
        assert session.execute(sessions.WAITING).fetchall() == [{"thread_id": "failed"}]


def test_the_sync_saver_refuses_ainvoke(url):
    with sessions.connect(url) as session, pytest.raises(NotImplementedError):
        graph = scenes.chain(PostgresSaver(session), scenes.ask)
        asyncio.run(graph.ainvoke({}, scenes.thread("async")))


def test_a_read_for_update_keeps_a_reviewer_out_until_the_commit(url):
    decide = "UPDATE approvals SET decision = 'approve'"
    with sessions.connect(url) as worker, sessions.connect(url) as reviewer:
        worker.execute("CREATE TABLE approvals AS SELECT NULL::text AS decision")
        with worker.transaction():
            worker.execute("SELECT decision FROM approvals FOR UPDATE")
            reviewer.execute("SET lock_timeout = 1")
            with pytest.raises(LockNotAvailable):
                reviewer.execute(decide)
        reviewer.execute("RESET lock_timeout")
        assert reviewer.execute(decide).rowcount == 1


@pytest.mark.parametrize(("server", "saver"), [(False, True), (True, False), (False, False)])
def test_it_says_all_that_must_be_installed(server, saver, monkeypatch, tmp_path, capsys):
    if not server:
        monkeypatch.setenv("PATH", str(tmp_path))
        monkeypatch.setattr(postgres, "_INSTALLED_AT", ())
    if not saver:
        monkeypatch.setitem(sys.modules, "langgraph.checkpoint.postgres", None)
    assert main(["workers", "--handed-over"]) == 3
    said = capsys.readouterr().err
    assert ("apt-get install postgresql" in said) == (not server)
    assert ("-m pip install" in said) == (not saver)


def test_an_unknown_scene_is_refused(capsys):
    assert main(["workers", "fense"]) == 2
    assert "race, locks, fence" in capsys.readouterr().err
