"""`watch` in a real terminal, and the parts that it is made of."""

import os
import select
import signal
import subprocess
import sys
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path

import pytest
from learner import learner_fixture  # noqa: F401
from processes import PATIENCE, is_gone, running, sleeper, until
from small_course import EXERCISE, SOLUTION, program
from systems import needs_posix

import handrail
from handrail.cli.commands.watch import WatchSession
from handrail.cli.commands.watch.console import Screen, keys_in, wrap
from handrail.cli.commands.watch.saves import SaveDetector
from handrail.course.workspace import open_workspace
from handrail.runner.background import BackgroundRunner
from handrail.runner.command import Runner


class Terminal:
    def __init__(self, process, ours, theirs):
        self.process, self.theirs, self._ours = process, theirs, ours
        self.seen = self._unread = ""

    def press(self, keys):
        os.write(self._ours, keys.encode())

    def expect(self, text):
        while text not in self._unread:
            assert select.select([self._ours], [], [], PATIENCE)[0], self._unread
            chunk = os.read(self._ours, 1 << 16).decode(errors="replace")
            self.seen, self._unread = self.seen + chunk, self._unread + chunk
        self._unread = self._unread.partition(text)[2]


@contextmanager
def terminal(folder, *arguments, flags=("-S",), **env):
    ours, theirs = os.openpty()
    env |= {"PYTHONPATH": str(Path(handrail.__file__).parents[1]), "TERM": "xterm"}
    command = [sys.executable, *flags, "-m", "handrail", *arguments]
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
    with subprocess.Popen(command, cwd=folder, env=env, **streams) as process:
        try:
            yield Terminal(process, ours, theirs)
        finally:
            process.kill()
            os.close(ours)
            os.close(theirs)


@needs_posix("a pseudo-terminal")
def test_a_session_from_task_to_next(learner):
    with terminal(learner.root, "watch", "double_it", NO_COLOR="1") as screen:
        screen.expect("return twice the number")
        screen.press("r")
        screen.expect("print(2 * 4)")
        screen.press("dh")
        screen.expect("Think of sums.")
        learner.write(program("abs(2 * n)"))
        screen.expect("double(-3) gave 6")
        draft = learner.file.with_suffix(".swp")
        draft.write_text(SOLUTION, encoding="utf-8")
        draft.replace(learner.file)
        screen.expect("Doubling is adding.")
        screen.expect("1 of ")
        screen.press("l")
        screen.expect(">  passed     double_it")
        assert "practice_90.toml" not in screen.seen
        screen.press("n")
        screen.expect("It asks 5 questions")
        learner.answer('half_of_six = ""', "half_of_six = 3")
        screen.expect("Halving undoes doubling.")
        screen.press("q")
        screen.expect("To carry on: handrail watch practice_90")
        assert screen.process.wait(PATIENCE) == 0
        assert "\x1b[0m" not in screen.seen
    assert learner.status("double_it") == "passed"
    assert learner.workspace.progress.lesson_done(90)


@contextmanager
def handling(number, handler):
    before = signal.signal(number, handler)
    try:
        yield
    finally:
        signal.signal(number, before)


@pytest.mark.parametrize("inherited", [signal.SIG_DFL, signal.SIG_IGN])
@pytest.mark.parametrize("signal_number", [signal.SIGINT, signal.SIGTERM])
@needs_posix("a pseudo-terminal")
def test_an_interrupted_check_leaves_the_terminal_and_no_child(
    learner, tmp_path, signal_number, inherited
):
    import termios

    learner.write(sleeper(tmp_path / "pids"))
    with handling(signal_number, inherited), terminal(learner.root) as screen:
        pids = running(tmp_path / "pids")
        assert not termios.tcgetattr(screen.theirs)[3] & termios.ECHO
        screen.process.send_signal(signal_number)
        screen.expect("\x1b[?25h\x1b[?1049l")
        assert screen.process.wait(PATIENCE) == 130
        assert termios.tcgetattr(screen.theirs)[3] & termios.ECHO
        assert all(map(is_gone, pids))


@needs_posix("a pseudo-terminal")
def test_start_in_a_terminal_goes_on_to_watch(tmp_path):
    with terminal(tmp_path, "start", flags=()) as screen:
        screen.expect("q quit")
        assert "\x1b[1m" in screen.seen
        screen.press("q")
        assert screen.process.wait(PATIENCE) == 0


class CoreRunner(Runner):
    """The small exercise only claims to need LangGraph."""

    def warm(self, needs_graph):
        super().warm(False)

    def run(self, task):
        return super().run(replace(task, needs_graph=False))


def test_a_graph_exercise_shows_a_first_look_and_records_only_the_full_result(learner):
    settings = learner.module / "double_it/exercise.toml"
    settings.write_text(EXERCISE.replace("core", "graph"), encoding="utf-8")
    learner.write(program("0 if n == -3000 else 2 * n"))
    workspace = open_workspace(learner.root)
    exercise = workspace.course.find("double_it")
    with closing(BackgroundRunner(CoreRunner)) as runner:
        session = WatchSession(workspace, exercise, Screen(), runner)
        session.open(exercise)
        until(session.poll_check)
        assert "First look" in session.frame().body and "checking" in session.frame().head
        assert workspace.progress.status("double_it", workspace.source(exercise)) is None
        until(session.poll_check)
        assert "FAILED" in session.frame().body and "checking" not in session.frame().head
    assert learner.status("double_it") == "failed"


def test_the_gap_in_a_save_by_renaming_is_not_a_missing_file(learner):
    exercise = learner.workspace.course.find("double_it")
    saves = SaveDetector(learner.root, [exercise])
    learner.file.rename(learner.file.with_suffix(".py~"))
    assert [saves.poll() for _ in range(5)] == [[]] * 5
    learner.write(SOLUTION)
    assert [saves.poll() for _ in range(3)] == [[], [exercise], []]
    learner.file.write_bytes(b"")
    assert [saves.poll() for _ in range(5)] == [[]] * 5
    assert [exercise] in [saves.poll() for _ in range(10)]
    learner.file.unlink()
    assert [exercise] in [saves.poll() for _ in range(60)]


def test_an_escape_sequence_is_one_key():
    keys = keys_in("\x1b[A\x1bOB\x1b[6~\x1b[HQ\r\x1b")
    assert keys == ["up", "down", "pagedown", "", "q", "enter", "escape"]


def test_wrapping_loses_nothing_and_does_not_count_colour():
    assert wrap("\x1b[1mbold\x1b[0m words", 10) == ["\x1b[1mbold\x1b[0m words"]
    assert wrap("  one two three", 10) == ["  one two", "  three"]
    assert wrap("x" * 25, 10) == ["x" * 10, "x" * 10, "x" * 5]
