"""The rig with its referee's whistle taken away: the graph runs on, and all it does is taped."""

from collections.abc import Callable
from typing import Any, NoReturn

from handrail.conformance import tape as words
from handrail.conformance.referee import CRASH_POINTS, Referee, Visit
from handrail.conformance.rig import Loadable, Request, Rig
from handrail.conformance.rules import NODES
from handrail.conformance.tape import Answer, AnswerLost, Restart, Tape, Tick, Write
from handrail.conformance.watched import WatchedStore
from handrail.engine import Engine, Event, Job, Phase, Refused
from handrail.explore import World
from handrail.explore.exceptions import describe

MOST_STEPS = 200


class TapeEnds(BaseException):
    """The graph has done something after which the caller has no way to go on."""


class Recorder(Referee):
    """Offers the crashes that the referee offers, so that the referee's schedules fit."""

    def __init__(self, world: World, engine: Engine, run_id: str) -> None:
        super().__init__(world, engine, run_id)
        self.tapes: list[Tape] = []
        self.crashed_since_asking = False

    def node_starts(self, node: str) -> None:
        if node in NODES:
            self.call.visit = Visit(node, self.job)

    def node_ends(self, node: str, pauses: list[object]) -> None:
        if not pauses:
            return
        tape, step = self.tapes[-1], words.asks(pauses[0])
        if self.crashed_since_asking:
            tape.happen(AnswerLost())
        # Asking again because of a crash is no new step; asking again for any other reason is.
        if not self.crashed_since_asking or tape.steps[-1:] != [step]:
            self._step(step)
        self.crashed_since_asking = False
        waiting = self.job.phase is Phase.REVIEW
        self.call.request = self.engine.review_request(self.run_id) if waiting else None
        if self.call.request is None or pauses[0] != self.call.request:
            raise TapeEnds

    def graph_returns(self) -> None:
        if self.call.request is None:
            self._step(words.ends(self.job))
            if self.job.phase is Phase.REVIEW:
                raise TapeEnds

    def graph_raises(self, error: Exception) -> NoReturn:
        self._step(f"raises {describe(error)}")
        raise TapeEnds

    def before_call(self, method: str, *arguments: object) -> None:
        self.world.ensure_alive()
        if method == "review":
            self._step(words.hands_over(arguments[1]))
        if self.call.visit is not None and self.call.visit.node == method:
            self.call.visit.called = True

    def after_write(self, event: Event) -> None:
        self._step(event.detail)
        if event.kind in CRASH_POINTS:
            self.offer_crash(CRASH_POINTS[event.kind])

    def after_refusal(self, refusal: Refused) -> None:
        self._step(words.is_refused(refusal))

    def reaches_inside(self, attribute: str) -> None:
        self._step(f"uses engine.{attribute}")
        raise TapeEnds

    def _step(self, step: str) -> None:
        self.world.ensure_alive()
        tape = self.tapes[-1]
        tape.happen(Tick(self.engine.clock.now()))
        tape.steps.append(step)
        if len(tape.steps) >= MOST_STEPS:
            raise TapeEnds


class _TapedStore(WatchedStore):
    on_other_write: Callable[[Write], None]

    def commit(self, job: Job, event: Event) -> bool:
        if self.on_commit is None and job.version > 1:
            self.on_other_write(Write(job, event))
        return super().commit(job, event)


class RecordingRig(Rig):
    referee: Recorder

    def __init__(self, world: World, code: Loadable) -> None:
        store = _TapedStore()
        store.on_other_write = self._happen
        super().__init__(world, code, store, Recorder)

    def begin(self, run_id: str) -> None:
        self.referee.tapes.append(Tape(run_id, self.engine.planner, self.engine.budget))
        super().begin(run_id)

    def restart(self) -> None:
        self.referee.crashed_since_asking = True
        self._happen(Restart())
        super().restart()

    def send_input(self) -> Request | None:
        self._happen(AnswerLost())
        return super().send_input()

    def send_answer(self, answer: object) -> Request | None:
        self._happen(Answer(answer))
        # A graph that is handed an answer and only asks again has not been made to by a crash.
        self.referee.crashed_since_asking = False
        return super().send_answer(answer)

    def _happen(self, happening: Any) -> None:
        self.referee.tapes[-1].happen(happening)
