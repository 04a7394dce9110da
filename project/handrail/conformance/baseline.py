"""Runs the real `drive` on an Engine of its own, in the world that a graph's run recorded."""

from contextlib import suppress
from typing import Any

from handrail.conformance import tape as words
from handrail.conformance.tape import Answer, AnswerLost, Restart, Tape, Tick, Write
from handrail.conformance.watched import WatchedEngine, WatchedStore
from handrail.engine import FINAL, QUESTION, Engine, Event, ManualClock, Refused, Store, drive


class _Dies(BaseException):
    """The driver's process ends, and a new one calls `drive` again."""


class _Differs(BaseException):
    """Past the first difference, the tape says nothing of what the driver would meet."""


def driver_steps(tape: Tape) -> list[str]:
    """The driver's steps, up to its end or the first that the graph did not take."""
    with WatchedStore() as store:
        return _Baseline(tape, store).run()


class _Baseline:
    def __init__(self, tape: Tape, store: WatchedStore) -> None:
        self._tape = tape
        self._store = store
        self._clock = ManualClock(5)
        self._engine = Engine(tape.planner, store=store, budget=tape.budget, clock=self._clock)
        self._steps: list[str] = []
        self._answer: Answer | None = None

    def run(self) -> list[str]:
        watched = WatchedEngine(self._engine, self._store, self)
        self._engine.start(self._tape.run_id, QUESTION)
        self._play()
        with suppress(_Differs):
            while True:
                with suppress(_Dies):
                    # After a refusal `drive` returns, and its caller calls it again.
                    job = drive(watched, self._tape.run_id, self._decide)
                    if job.phase in FINAL:
                        return [*self._steps, words.ends(job)]
        return self._steps

    def before_call(self, method: str, *arguments: object) -> None:
        if method == "review":
            self._answer = None
            self._step(words.hands_over(arguments[1]))

    def after_write(self, event: Event) -> None:
        if self._step(event.detail):
            raise _Dies

    def after_refusal(self, refusal: Refused) -> None:
        self._step(words.is_refused(refusal))

    def reaches_inside(self, attribute: str) -> None:
        raise AssertionError(f"drive uses engine.{attribute}")

    def _decide(self, request: dict[str, Any]) -> object:
        if self._answer is None and self._step(words.asks(request)):
            raise _Dies
        if self._answer is None:
            raise _Differs
        return self._answer.value

    def _step(self, step: str) -> bool:
        self._steps.append(step)
        if self._steps != self._tape.steps[: len(self._steps)]:
            raise _Differs
        return self._play()

    def _play(self) -> bool:
        """Let happen what happened to the graph at this point. True if its process died."""
        died = False
        for happening in self._tape.after[len(self._steps)]:
            match happening:
                case Tick(now):
                    self._clock.tick = now
                case Write(job, event):
                    # Past the watcher, for this is not the driver's doing.
                    Store.commit(self._store, job, event)
                case Answer():
                    self._answer = happening
                case AnswerLost():
                    self._answer = None
                case Restart():
                    died = True
        return died
