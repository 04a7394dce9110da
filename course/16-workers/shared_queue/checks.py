"""The check plays the other worker, which may act before each call of the session."""

from collections import Counter
from collections.abc import Callable, Iterable

from handrail.explore import (
    Code,
    Lane,
    Rule,
    Sizes,
    World,
    awkward_texts,
    each_or_all,
    empty_values,
    exceptions,
    show,
    similar_names,
)

WHOLE = "The whole worker"
LOCKED = Rule("locked", "only the holder of its lock may use a thread", "A lock for each thread", 2)
STILL_DUE = Rule(
    "still-due", "a thread that is not due must not be run", "Read again once the lock is yours", 2
)
RECORDED = Rule("recorded", "each run must be recorded as it ended", WHOLE)
RELEASED = Rule("released", "a lock must be released when its thread is done with", WHOLE)
ALL_TAKEN = Rule("all-taken", "every due thread that is free must be run", WHOLE)

RULES = (LOCKED, STILL_DUE, RECORDED, RELEASED, ALL_TAKEN)
FAULTS = 2
DEFINES = ("work_through",)

FAILED = "a failure"


class Session:
    """The learner's session. `outcomes` has what each thread returns or raises."""

    def __init__(self, world: World, outcomes: dict[str, object]) -> None:
        self._world = world
        self._outcomes = outcomes
        self._due = dict.fromkeys(outcomes)
        # As in Postgres, a lock that is taken twice must be released twice.
        self._mine: Counter[str] = Counter()
        self._theirs: str | None = None
        self._touched: set[str] = set()
        self._unrecorded: dict[str, str] = {}
        self._alone = len(outcomes) > 3

    def due(self) -> list[str]:
        self._other_worker()
        self._world.note("worker", f"lists what is due: {show(list(self._due))}")
        return list(self._due)

    def is_due(self, thread_id: str) -> bool:
        self._other_worker()
        due = thread_id in self._due
        self._world.note("worker", f"reads that {show(thread_id)} is {'' if due else 'not '}due")
        return due

    def try_lock(self, thread_id: str) -> bool:
        self._other_worker()
        free = thread_id != self._theirs
        self._mine[thread_id] += free
        self._world.note("worker", f"{'locks' if free else 'cannot lock'} {show(thread_id)}")
        return free

    def unlock(self, thread_id: str) -> None:
        self._mine -= Counter([thread_id])
        self._world.note("worker", f"unlocks {show(thread_id)}")

    def finish(self, thread_id: str, result: object) -> None:
        self._record(thread_id, repr(result), f"the result {show(result)}")

    def retry_later(self, thread_id: str) -> None:
        self._record(thread_id, FAILED, FAILED)

    def _record(self, thread_id: str, outcome: str, told: str) -> None:
        self._world.note("worker", f"records {told} for {show(thread_id)}", Lane.STORE)
        self._require_lock(thread_id)
        true = self._unrecorded.pop(thread_id, None) == outcome
        self._world.require(RECORDED, true, "no run of that thread has just ended so")
        self._due.pop(thread_id, None)

    def _run(self, thread_id: str) -> object:
        self._other_worker()
        self._world.note("worker", f"runs {show(thread_id)}")
        self._require_lock(thread_id)
        self._world.require(STILL_DUE, thread_id in self._due, "that thread is not due any more")
        self._require_done(name for name in +self._mine if name != thread_id)
        outcome = self._outcomes[thread_id]
        if isinstance(outcome, Exception):
            self._unrecorded[thread_id] = FAILED
            self._world.note("", f"the run raises {type(outcome).__name__}", Lane.OUTSIDE)
            raise outcome
        self._unrecorded[thread_id] = repr(outcome)
        return outcome

    def _require_lock(self, thread_id: str) -> None:
        self._world.require(LOCKED, self._mine[thread_id], "it does not hold that thread's lock")

    def _require_done(self, locks: Iterable[str]) -> None:
        left, held = list(self._unrecorded), list(locks)
        self._world.require(RECORDED, not left, f"the run of {show(left)} was not recorded")
        self._world.require(RELEASED, not held, f"the worker still holds the lock of {show(held)}")

    def _other_worker(self) -> None:
        if self._alone:
            return
        moves: dict[str, tuple[str, bool] | None] = {"nothing": None}
        if self._theirs is not None:
            moves[f"the other worker finishes {show(self._theirs)}"] = (self._theirs, True)
        else:
            for name in (name for name in self._due if not self._mine[name]):
                moves[f"the other worker locks {show(name)}"] = (name, False)
                moves[f"the other worker locks, runs and unlocks {show(name)}"] = (name, True)
        if move := self._world.choose("the other worker", moves):
            name, finishes = move
            self._touched.add(name)
            self._theirs = None if finishes else name
            if finishes:
                self._due.pop(name, None)


def unusual_queues(world: World, code: Code) -> dict[str, object]:
    """More threads for the queue. There are none in an ordinary run."""
    results = [None, *empty_values(), {"cues": [1]}, *awkward_texts("Hello")]
    sizes = Sizes(260).stretched(code.numbers, 1100)
    outcomes = [
        *world.vary("the results", [], each_or_all(results)),
        *world.vary("the errors", [], each_or_all(exceptions())),
        *["subtitles"] * world.vary("the number of further threads", 0, sizes),
    ]
    names = world.vary("the further thread ids", [], each_or_all(similar_names("intro")))
    numbered = {f"video-{number}": outcome for number, outcome in enumerate(outcomes)}
    return numbered | dict.fromkeys(names, "subtitles")


def scenario(world: World, code: Code) -> None:
    work_through = code.load().work_through
    first = world.case(
        "the first thread",
        {"two threads are due": "12 cues", "two threads are due, and one will fail": OSError()},
    )
    session = Session(world, {"intro": first, "demo": "40 cues"} | unusual_queues(world, code))
    one_pass(world, work_through, session)

    world.note("", "later the other worker is gone, and 'intro' is due again", Lane.OUTSIDE)
    session._theirs, session._touched, session._alone = None, set(), True
    session._due["intro"], session._outcomes["intro"] = None, "13 cues"
    one_pass(world, work_through, session)


def one_pass(world: World, work_through: Callable[..., object], session: Session) -> None:
    with world.blame(RECORDED):
        work_through(session, session._run)
    world.note("worker", "returns")
    session._require_done(+session._mine)
    left = [name for name in session._due if name not in session._touched]
    world.require(ALL_TAKEN, not left, f"{show(left)} was due and free, and was not run")
