"""The check plays the other worker, which may act before each call of the session."""

from collections import Counter
from collections.abc import Callable, Iterable
from enum import Enum
from typing import NamedTuple

from handrail.explore import (
    Code,
    Lane,
    Rule,
    Sequences,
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


class Raises(NamedTuple):
    """Marks a run that fails, since an exception can also be a result."""

    error: Exception

    def __repr__(self) -> str:
        return f"raises {type(self.error).__name__}"


class Theirs(Enum):
    """A thread that the other worker holds, or finishes just before this one asks for its lock."""

    BUSY = "busy"
    GONE = "gone"

    def __repr__(self) -> str:
        return self.value


class Subtitles:
    """A result that can be called, and equals no copy of itself."""

    def __call__(self) -> str:
        return "12 cues"

    def __repr__(self) -> str:
        return "Subtitles()"


class NoDetails(Exception):
    """An exception that `if error:` takes for none."""

    def __len__(self) -> int:
        return 0


# The threads that are due at one call. Each has its result, or a Raises, or a Theirs.
Queue = dict[str, object]

FAILS = Raises(OSError("the video cannot be read"))
QUEUES: dict[str, Queue] = {
    "two threads are due": {"intro": "12 cues", "demo": "40 cues"},
    "two threads are due, and one will fail": {"intro": FAILS, "demo": "40 cues"},
    "one thread is due": {"intro": "12 cues"},
    "three threads are due, and two will fail": {"intro": "12 cues", "demo": FAILS, "end": FAILS},
    "nothing is due": {},
}
FATES = {"succeed": "12 cues", "fail": FAILS, "are busy": Theirs.BUSY, "are gone": Theirs.GONE}


class Session:
    """The learner's session."""

    def __init__(self, world: World) -> None:
        self._world = world
        self._due: Queue = {}
        # As in Postgres, a lock that is taken twice must be released twice.
        self._mine: Counter[str] = Counter()
        self._theirs: str | None = None
        # The threads that this call need not run.
        self._excused: set[str] = set()
        self._unrecorded: Queue = {}
        self._races = False
        # One object for all calls, as a real worker would have.
        self._same_run = self._run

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
        if self._due.get(thread_id) is Theirs.GONE:
            del self._due[thread_id]
            self._world.note("", f"the other worker finishes {show(thread_id)}", Lane.OUTSIDE)
        free = thread_id != self._theirs and self._due.get(thread_id) is not Theirs.BUSY
        if free:
            self._mine[thread_id] += 1
        self._world.note("worker", f"{'locks' if free else 'cannot lock'} {show(thread_id)}")
        return free

    def unlock(self, thread_id: str) -> None:
        self._mine -= Counter([thread_id])
        self._world.note("worker", f"unlocks {show(thread_id)}")

    def finish(self, thread_id: str, result: object) -> None:
        def fits(true: object) -> bool:
            return type(true) is type(result) and true == result

        self._record(thread_id, f"the result {show(result)}", fits)

    def retry_later(self, thread_id: str) -> None:
        self._record(thread_id, "a failure", lambda true: isinstance(true, Raises))

    def _record(self, thread_id: str, told: str, fits: Callable[[object], bool]) -> None:
        self._world.note("worker", f"records {told} for {show(thread_id)}", Lane.STORE)
        self._require_lock(thread_id)
        true = thread_id in self._unrecorded and fits(self._unrecorded.pop(thread_id))
        self._world.require(RECORDED, true, "no run of that thread has just ended so")
        del self._due[thread_id]

    def _run(self, thread_id: str) -> object:
        self._other_worker()
        self._world.note("worker", f"runs {show(thread_id)}")
        self._require_lock(thread_id)
        self._world.require(STILL_DUE, thread_id in self._due, "that thread is not due any more")
        self._require_done(name for name in self._mine if name != thread_id)
        outcome = self._unrecorded[thread_id] = self._due[thread_id]
        if isinstance(outcome, Raises):
            self._world.note("", f"the run raises {type(outcome.error).__name__}", Lane.OUTSIDE)
            raise outcome.error.with_traceback(None)
        self._world.note("", f"the run returns {show(outcome)}", Lane.OUTSIDE)
        return outcome

    def _require_lock(self, thread_id: str) -> None:
        self._world.require(LOCKED, self._mine[thread_id], "it does not hold that thread's lock")

    def _require_done(self, locks: Iterable[str]) -> None:
        left, held = list(self._unrecorded), list(locks)
        self._world.require(RECORDED, not left, f"the run of {show(left)} was not recorded")
        self._world.require(RELEASED, not held, f"the worker still holds the lock of {show(held)}")

    def _other_worker(self) -> None:
        if not self._races:
            return
        # A move names a thread, and says whether it is then locked and whether it is due.
        moves: dict[str, tuple[str, bool, bool] | None] = {"nothing": None}
        if (name := self._theirs) is not None:
            moves[f"the other worker finishes {name!r}"] = (name, False, False)
            moves[f"the other worker dies, and leaves {name!r} due"] = (name, False, True)
        else:
            for name in (name for name in self._due if not self._mine[name]):
                moves[f"the other worker locks {name!r}"] = (name, True, True)
                moves[f"the other worker locks, runs and unlocks {name!r}"] = (name, False, False)
            if "news" not in self._excused:
                moves["the thread 'news' becomes due"] = ("news", False, True)
        if move := self._world.choose("the other worker", moves):
            name, locked, due = move
            self._excused.add(name)
            self._theirs = name if locked else None
            if not due:
                del self._due[name]
            elif name not in self._due:
                self._due = {name: "7 cues"} | self._due

    def _call(self, work_through: Callable[..., object], queue: Queue, races: bool) -> None:
        """Call the worker once. What an earlier call had to leave is still due, and now free."""
        self._due = dict.fromkeys(self._due, "13 cues") | queue
        self._excused = {name for name in queue if queue[name] is Theirs.BUSY}
        self._theirs, self._races = None, races
        with self._world.blame(RECORDED):
            work_through(self, self._same_run)
        self._world.note("worker", "returns")
        self._require_done(self._mine)
        left = [name for name in self._due if name not in self._excused]
        self._world.require(ALL_TAKEN, not left, f"{show(left)} was due and free, and was not run")


def unusual_calls(world: World, code: Code) -> list[Queue]:
    """The queue at each of some calls. There are none in an ordinary run."""
    results = [None, *empty_values(), True, -1, "error", {"error": "none"}, (False, "retry")]
    results += [ValueError("a warning"), ValueError, ..., Subtitles(), *awkward_texts("Hello")]
    errors = [*exceptions(), StopIteration(), NoDetails(), ExceptionGroup("two", exceptions()[:2])]
    outcomes = [
        *world.vary("the results", [], each_or_all(results)),
        *map(Raises, world.vary("the errors", [], each_or_all(errors))),
        *world.vary("what becomes of the threads", [], Sequences([*FATES.values()], count=60)),
    ]
    calls: list[Queue] = []
    sizes = Sizes(260).stretched(code.numbers, 1100)
    for does, fate in FATES.items():
        if count := world.vary(f"the number of threads in a row that {does}", 0, sizes):
            outcomes += [*[fate] * count, "40 cues"]
        count = world.vary(f"the number of calls in a row whose threads {does}", 0, sizes)
        calls += [{"intro": fate}] * count
    if names := world.vary("the thread ids", [], each_or_all(similar_names("intro"))):
        calls += [{"intro": fate} | dict.fromkeys(names, "3 cues") for fate in FATES.values()]
    if outcomes:
        calls.append({f"video-{number}": outcome for number, outcome in enumerate(outcomes)})
    return calls


def scenario(world: World, code: Code) -> None:
    work_through, session = code.load().work_through, Session(world)
    unusual = unusual_calls(world, code)
    queues = unusual or [world.case("the queue", QUEUES)]
    for queue in queues:
        session._call(work_through, queue, races=not unusual)
    world.note("", "later the other worker holds no lock, and 'intro' is due", Lane.OUTSIDE)
    session._call(work_through, {"intro": "13 cues"}, races=not unusual and len(queues[0]) < 3)
