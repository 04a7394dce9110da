"""A check on another thread, and its cancellation by a newer one."""

from contextlib import closing

import pytest
from processes import PATIENCE, is_gone, running, sleeper, until
from small_course import SOLUTION, program, write_course
from systems import needs_fork

from handrail.course.catalogue import Module
from handrail.runner.background import BackgroundRunner
from handrail.runner.command import Runner


@pytest.fixture
def check_of(tmp_path):
    (exercise,) = Module(90, write_course(tmp_path)).exercises
    return lambda source: exercise.check(source.encode())


@pytest.mark.parametrize("fork", [pytest.param(True, marks=needs_fork), False])
def test_a_new_check_cancels_the_one_before_it(check_of, tmp_path, fork):
    with closing(BackgroundRunner(lambda: Runner(fork=fork))) as runner:
        older = runner.start(check_of(sleeper(tmp_path / "pids")))
        child, _ = running(tmp_path / "pids")
        assert runner.start(check_of(SOLUTION)).result(PATIENCE).passed
        until(lambda: is_gone(child))
        assert runner.take_first_look() is None
    assert older.cancelled()


@needs_fork
def test_a_finished_check_leaves_its_worker_for_the_next(check_of, tmp_path):
    pids, workers = tmp_path / "pids", set()
    check = check_of(sleeper(pids).replace("time.sleep(600)", SOLUTION))
    with closing(BackgroundRunner(lambda: Runner(fork=True))) as runner:
        for _ in range(2):
            assert runner.start(check).result(PATIENCE).passed
            workers.add(running(pids)[1])
    assert len(workers) == 1


def test_closing_ends_the_running_check_and_refuses_later_ones(check_of, tmp_path):
    with closing(BackgroundRunner()) as runner:
        future = runner.start(check_of(sleeper(tmp_path / "pids")))
        child, _ = running(tmp_path / "pids")
    assert future.cancelled() and is_gone(child)
    assert runner.start(check_of(SOLUTION)).cancelled()


class CoreRunner(Runner):
    """Never imports LangGraph, which the small exercise does not need."""

    def warm(self, needs_graph):
        super().warm(False)


def test_the_first_look_covers_one_fault_and_comes_once(check_of):
    check = check_of(program("0 if n == -3000 else 2 * n"))
    with closing(BackgroundRunner(CoreRunner)) as runner:
        future = runner.start(check, first_look=True)
        first = until(runner.take_first_look)
        assert (first.status, first.faults) == ("passed", 1)
        assert future.result(PATIENCE).status == "failed"
        assert runner.take_first_look() is None


class BrokenRunner(Runner):
    def __init__(self, error):
        super().__init__()
        self._error = error

    def run(self, task):
        raise self._error


def test_an_error_in_the_runner_reaches_whoever_waits(check_of):
    with closing(BackgroundRunner(lambda: BrokenRunner(OSError("no processes")))) as runner:
        verdict = runner.start(check_of(SOLUTION)).result(PATIENCE)
    assert verdict.status == "error" and "no processes" in verdict.message
    with closing(BackgroundRunner(lambda: BrokenRunner(KeyError("a bug")))) as runner:
        assert isinstance(runner.start(check_of(SOLUTION)).exception(PATIENCE), KeyError)
