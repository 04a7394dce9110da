"""Runs a check on another thread, and cancels it when a newer one takes its place.

`handrail watch` and the browser both use this, so that a save never waits for the check of an
older version of the file, even one that hangs.
"""

import tempfile
import threading
from collections.abc import Callable
from concurrent.futures import Future, InvalidStateError
from contextlib import suppress
from dataclasses import replace
from itertools import count
from pathlib import Path

from handrail.runner.command import Runner
from handrail.runner.tasks import Check
from handrail.runner.verdict import Status, Verdict, decode_verdict


class BackgroundRunner:
    """Runs at most one check at a time. Any thread may call its methods."""

    def __init__(self, make_runner: Callable[[], Runner] = Runner) -> None:
        self._make_runner = make_runner
        # A cancelled runner cannot be used again, and a new one is slow to import LangGraph.
        # The spare does that import ahead of time.
        self._runner, self._spare = make_runner(), make_runner()
        self._lock = threading.RLock()
        self._closed = False
        self._latest: tuple[Future[Verdict], threading.Thread] | None = None
        self._cleanup_threads: list[threading.Thread] = []
        self._folder = tempfile.TemporaryDirectory(prefix="handrail-", ignore_cleanup_errors=True)
        self._first_look_files = (Path(self._folder.name, str(number)) for number in count())
        self._first_look_file: Path | None = None

    def warm(self, needs_graph: bool) -> None:
        """Start a worker before the first check. Call it only while no check is running."""
        with self._lock:
            self._runner.warm(needs_graph)

    def start(self, check: Check, *, first_look: bool = False) -> Future[Verdict]:
        """Cancel the check that is running, if any, and start this one.

        The future is cancelled if this check is. With `first_look`, `take_first_look` has an
        early verdict.
        """
        future: Future[Verdict] = Future()
        with self._lock:
            self.cancel()
            if self._closed:
                future.cancel()
                return future
            if first_look:
                self._first_look_file = next(self._first_look_files)
                check = replace(check, first_look=str(self._first_look_file))
            thread = threading.Thread(target=_run, args=(self._runner, check, future))
            thread.start()
            self._latest = (future, thread)
        return future

    def take_first_look(self) -> Verdict | None:
        """The latest check's verdict for one fault, if that has passed. It is returned once."""
        with self._lock:
            if self._first_look_file is None:
                return None
            try:
                verdict = decode_verdict(self._first_look_file.read_bytes())
            except OSError:
                return None
            self._first_look_file = None
            # The rest of this check takes long enough for a save to cancel it.
            self._spare.warm(needs_graph=True)
            return verdict

    def cancel(self) -> None:
        """End the check that is running, if any, without waiting for its processes to exit."""
        with self._lock:
            latest, self._latest, self._first_look_file = self._latest, None, None
            if latest is None:
                return
            future, thread = latest
            already_finished = not future.cancel()
            if already_finished:
                return
            self._runner.cancel()
            cleanup = threading.Thread(target=_close_after, args=(thread, self._runner))
            cleanup.start()
            self._cleanup_threads = [each for each in self._cleanup_threads if each.is_alive()]
            self._cleanup_threads.append(cleanup)
            self._runner, self._spare = self._spare, self._make_runner()

    def close(self) -> None:
        """Cancel the running check and all later ones, and wait for every worker to exit."""
        with self._lock:
            self._closed = True
            self.cancel()
            self._runner.close()
            self._spare.close()
            for cleanup in self._cleanup_threads:
                cleanup.join()
            self._folder.cleanup()


def _run(runner: Runner, check: Check, future: Future[Verdict]) -> None:
    # A future that was cancelled refuses the result, so a stale verdict reaches nobody.
    with suppress(InvalidStateError):
        try:
            verdict = runner.run(check)
        except OSError as error:
            message = f"the check could not start: {error}. Save again."
            future.set_result(Verdict(Status.ERROR, message))
        except Exception as error:
            future.set_exception(error)
        else:
            future.set_result(verdict)


def _close_after(thread: threading.Thread, runner: Runner) -> None:
    thread.join()
    runner.close()
