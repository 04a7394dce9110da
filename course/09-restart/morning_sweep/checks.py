"""Interrupts the reference graph at each point, may lose checkpoints, then runs the sweep."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from langgraph.types import Command

from handrail.conformance.callers import CallerHarness, ReadOnlyEngine, WatchedGraph
from handrail.engine import FINAL, QUESTION, Budget, Phase, Refused, decision_for, drive
from handrail.explore import Code, Lane, Rule, World
from handrail.testing import repeatable_config

STORES = "Two stores out of step"
CAUGHT_UP = Rule(
    "caught-up", "each run must be finished, or paused on its current draft", STORES, 2
)
NO_DECISION = Rule("no-decision", "the sweep must bring no decision to the Engine", STORES)
HANDS_OFF = Rule("hands-off", "a finished or unknown run's thread must be left alone", STORES)
TRUTH = Rule("truth", "the result must give the Engine's phase for each run", STORES, 2)

RULES = (CAUGHT_UP, NO_DECISION, HANDS_OFF, TRUTH)
FAULTS = 1
DEFINES = ("sweep",)

RUN = "visit"
ANSWER_ARRIVES = "the answer's arrival"


@dataclass(frozen=True)
class Night:
    """`dies_after` is a kind of event, or the answer's arrival in the review node."""

    dies_after: str | None = None
    approve: bool | None = None
    revised: bool = False
    refused: bool = False
    ticks: int = 0
    tool_calls: int = 3


NIGHTS = {
    "was waiting for review": Night(),
    "was approved and finalized": Night(approve=True),
    "was started, and its graph never ran": Night("started"),
    "had its lookup reserved": Night("reserved"),
    "had begun the only call that it can pay for": Night("call_marked", tool_calls=1),
    "had read its fact": Night("fact_read"),
    "had just saved its draft": Night("drafted"),
    "was paused, and then its draft was revised": Night(revised=True),
    "was paused, and then the Engine refused a decision": Night(refused=True),
    "was waiting for review, and the deadline has since passed": Night(ticks=99),
    "had an approval in its checkpoint, not yet in the Engine": Night(ANSWER_ARRIVES, True),
    "had just saved an approval": Night("approved", True),
    "had just saved an approval, and the deadline has since passed": Night(
        "approved", True, ticks=99
    ),
    "had just saved a rejection": Night("rejected", False),
    "had just saved its receipt": Night("finalized", True),
    "had just been stopped by its budget": Night("stopped", tool_calls=0),
}


def scenario(world: World, code: Code) -> None:
    nights = {
        f"when the machine went down, {RUN!r} {label}": each for label, each in NIGHTS.items()
    }
    night = world.case("night", nights)
    harness = CallerHarness(world, budget=Budget(tool_calls=night.tool_calls))
    with harness.store:
        _live_through(night, harness)
        troubles = {"none": None, "the checkpoint file is lost": _lose_the_file}
        if harness.checkpoints.storage.get(RUN):
            troubles["the last checkpoint is lost"] = _lose_the_last
        if night == Night():
            troubles["the list also has an unknown run, a finished one and a new one"] = _add_runs
        trouble = world.choose("trouble", troubles)
        _judge(world, code, harness, (trouble and trouble(harness)) or [RUN])


def _live_through(night: Night, harness: CallerHarness) -> None:
    harness.engine.start(RUN, QUESTION)
    if night.dies_after == "started":
        return
    with harness.world.process() as process:

        def reach(moment: str) -> None:
            # The night is a row of the table and no fault, so the story is not told of a crash.
            process.crashed = process.crashed or moment == night.dies_after
            process.ensure_alive()

        harness.on_write = lambda event: reach(event.kind)
        harness.on_review = lambda *_: reach(ANSWER_ARRIVES)
        graph = harness.graph()
        harness.send(graph, RUN)
        harness.clock.advance(1)
        if night.revised:
            harness.engine.revise(RUN, "Please ask at the front desk.")
        if night.refused:
            with suppress(Refused):
                harness.engine.review(RUN, "yes")
        if night.approve is not None:
            decision = decision_for(harness.engine.review_request(RUN), night.approve)
            harness.send(graph, RUN, Command(resume=decision))
    harness.on_write = lambda event: None
    harness.clock.advance(night.ticks)


def _lose_the_file(harness: CallerHarness) -> None:
    harness.checkpoints.delete_thread(RUN)


def _lose_the_last(harness: CallerHarness) -> None:
    checkpoints = harness.checkpoints.storage[RUN][""]
    del checkpoints[max(checkpoints)]


def _add_runs(harness: CallerHarness) -> list[str]:
    # Input for a mistyped id is refused by the Engine, and still leaves a thread behind.
    with suppress(Refused):
        harness.send(harness.graph(), "ghost")
    harness.engine.start("old", QUESTION)
    drive(harness.engine, "old", decision_for)
    harness.engine.start("new", QUESTION)
    return ["ghost", "old", RUN, "new"]


def _judge(world: World, code: Code, harness: CallerHarness, run_ids: list[str]) -> None:
    def phases() -> dict[str, str]:
        jobs = {run_id: harness.store.load(run_id) for run_id in run_ids}
        return {run_id: job.phase.value if job else "UNKNOWN" for run_id, job in jobs.items()}

    def checkpoints(run_id: str) -> set[str]:
        return set(harness.checkpoints.storage.get(run_id, {}).get("", ()))

    def sends(what: str, thread: str) -> None:
        world.note("sweep", f"sends {what} to the thread {thread!r}")
        world.require(HANDS_OFF, thread not in closed, f"that run is {before.get(thread)}")

    before = phases()
    closed = {
        run: checkpoints(run) for run, phase in before.items() if phase in {*FINAL, "UNKNOWN"}
    }
    world.note("Engine", f"holds {before}", Lane.STORE)
    harness.notes_writes = True
    decided: list[str] = []
    harness.on_review = lambda run_id, _: decided.append(run_id)
    graph = harness.graph()
    result = code.load().sweep(
        ReadOnlyEngine(harness.engine), WatchedGraph(graph, sends), list(run_ids)
    )
    world.note("sweep", f"returns {result!r}")
    world.require(NO_DECISION, not decided, "the sweep brought a decision to Engine.review")
    for run_id in run_ids:
        if run_id in closed:
            same = checkpoints(run_id) == closed[run_id]
            world.require(HANDS_OFF, same, f"the checkpoints of {run_id!r} have changed")
        else:
            _judge_caught_up(world, harness, graph, run_id)
    world.require(TRUTH, result == phases(), f"the Engine holds {phases()}")


def _judge_caught_up(world: World, harness: CallerHarness, graph: Any, run_id: str) -> None:
    job = harness.engine.load(run_id)
    if job.phase is not Phase.REVIEW:
        world.require(CAUGHT_UP, job.phase in FINAL, f"{run_id!r} is left {job.phase}")
        return
    pauses = [pause.value for pause in graph.get_state(repeatable_config(run_id)).interrupts]
    world.require(CAUGHT_UP, pauses, f"{run_id!r} waits in REVIEW, and its thread is not paused")
    for field, now in harness.engine.review_request(run_id).items():
        shown = pauses[0].get(field)
        what = f"the pause of {run_id!r} shows {field}={shown!r}, and the Engine gives {now!r}"
        world.require(CAUGHT_UP, shown == now, what)
