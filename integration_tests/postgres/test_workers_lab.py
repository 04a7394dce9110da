"""`handrail workers`, held to what Lesson 16, part 5 shows of it. Without Postgres, these fail."""

import re
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from langgraph.checkpoint.postgres import PostgresSaver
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


def test_what_the_lesson_says_of_set_up_and_of_pools():
    together = threading.Barrier(3, timeout=scenes.PATIENCE)

    def start_worker(url):
        together.wait()
        sessions.set_up(url)

    with postgres.throwaway_postgres() as server:
        with ThreadPoolExecutor(3) as pool:
            list(pool.map(start_worker, [server.url] * 3))
        with sessions.connect(server.url) as session:
            assert list(PostgresSaver(session).list(None)) == []
        with ConnectionPool(server.url, min_size=1, kwargs={"autocommit": True}) as pool:
            with pool.connection() as borrowed:
                assert sessions.try_lock(borrowed, "t")
            assert scenes.lock_status(server.url, "t") == "the lock is held"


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
