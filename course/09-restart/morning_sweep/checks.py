"""Interrupts the reference graph at each point, may lose checkpoints, then runs the sweep."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from langgraph.types import Command

from handrail.conformance.callers import CallerHarness, ReadOnlyEngine, WatchedGraph
from handrail.engine import (
    FINAL,
    QUESTION,
    Budget,
    Job,
    Phase,
    Refused,
    always_lookup,
    decision_for,
    drive,
    museum_planner,
)
from handrail.explore import Code, Lane, Rule, Sizes, Table, World, near_twins, show
from handrail.testing import repeatable_config, running_inline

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
USUAL_BUDGET = Budget()
# The run whose planner uses every lookup that its budget allows.
THOROUGH = "thorough"
# The changes that make each of these from the curator's approval.
DECISIONS = {
    "approve": {},
    "reject": {"approve": False},
    "nonsense": {"approve": "yes"},
    "stranger": {"reviewer": "intern"},
}


@dataclass(frozen=True)
class Night:
    """`dies_after` is a kind of event, or the answer's arrival in the review node.

    `at_the_engine` is what reached the Engine while the thread was paused: "revise", or one of
    DECISIONS. A "pause" between two of them is fresh input, which brings the thread up to date.
    """

    dies_after: str | None = None
    approve: bool | None = None
    at_the_engine: tuple[str, ...] = ()
    ticks: int = 0
    budget: Budget = USUAL_BUDGET


NIGHTS = {
    "was waiting for review": Night(),
    "was approved and finalized": Night(approve=True),
    "was started, and its graph never ran": Night("started"),
    "had its lookup reserved": Night("reserved"),
    "had begun the only call that it can pay for": Night(
        "call_marked", budget=Budget(tool_calls=1)
    ),
    "had read its fact": Night("fact_read"),
    "had just saved its draft": Night("drafted"),
    "was paused, and then its draft was revised": Night(at_the_engine=("revise",)),
    "was paused, and then the Engine refused a decision": Night(at_the_engine=("nonsense",)),
    "was waiting for review, and the deadline has since passed": Night(ticks=99),
    "had an approval in its checkpoint, not yet in the Engine": Night(ANSWER_ARRIVES, True),
    "had just saved an approval": Night("approved", True),
    "had just saved an approval, and the deadline has since passed": Night(
        "approved", True, ticks=99
    ),
    "had just saved a rejection": Night("rejected", False),
    "had just saved its receipt": Night("finalized", True),
    "had just been stopped by its budget": Night("stopped", budget=Budget(tool_calls=0)),
}
RARE_NIGHTS = {
    "was revised, and the deadline has since passed": Night(at_the_engine=("revise",), ticks=99),
    "had not been planned, and much time has passed": Night("started", ticks=99),
    "had a rejection in its checkpoint, and time has run out": Night(
        ANSWER_ARRIVES, False, ticks=99
    ),
    "was revised, and had an answer in its checkpoint": Night(ANSWER_ARRIVES, True, ("revise",)),
    "was revised to the same words again": Night(at_the_engine=("revise", "pause", "revise")),
    "shows one refusal, and has had another": Night(
        at_the_engine=("nonsense", "pause", "stranger")
    ),
    "was paused, and then approved without the graph": Night(at_the_engine=("approve",)),
    "was paused, and then rejected without the graph": Night(at_the_engine=("reject",)),
    "had begun its lookup": Night("call_marked"),
}
# Each is a run of its own, although tidying would make one id of several.
RUN_IDS = [RUN, *(twin for twin in near_twins(RUN) if twin.isprintable())]
RUN_IDS += [f"{RUN}:{number}/a" for number in range(20)]


class Desk:
    def __init__(self, world: World, code: Code, harness: CallerHarness) -> None:
        self.world, self.harness, self.engine = world, harness, harness.engine
        self.sweep, self.graph = code.load().sweep, harness.graph()

    def live_through(self, run_id: str, night: Night) -> None:
        harness, engine = self.harness, self.engine
        harness.notes_writes, engine.budget = False, night.budget
        engine.start(run_id, QUESTION)
        if night.dies_after != "started":
            with self.world.process() as process:

                def reach(moment: str) -> None:
                    # The night is a row of the table and no fault, so the story tells of no crash.
                    process.crashed = process.crashed or moment == night.dies_after
                    process.ensure_alive()

                harness.on_write = lambda event: reach(event.kind)
                harness.on_review = lambda *_: reach(ANSWER_ARRIVES)
                harness.send(self.graph, run_id)
                for step in night.at_the_engine:
                    self.act(run_id, step)
                if night.approve is not None:
                    decision = self.decision(run_id, approve=night.approve)
                    harness.send(self.graph, run_id, Command(resume=decision))
        harness.on_write = lambda event: None
        harness.clock.advance(night.ticks)

    def decision(self, run_id: str, **changes: object) -> dict[str, Any]:
        request = self.engine.review_request(run_id)
        return decision_for(request) | {"tick": self.harness.clock.now()} | changes

    def act(self, run_id: str, step: str) -> None:
        if step == "pause":
            self.harness.send(self.graph, run_id)
        elif step == "revise":
            self.engine.revise(run_id, "Please ask at the front desk.")
        else:
            with suppress(Refused):
                self.engine.review(run_id, self.decision(run_id, **DECISIONS[step]))

    def lose_the_file(self) -> None:
        self.harness.checkpoints.delete_thread(RUN)

    def lose_the_last(self) -> None:
        checkpoints = self.harness.checkpoints.storage[RUN][""]
        del checkpoints[max(checkpoints)]

    def add_runs(self) -> list[str]:
        # Input for a mistyped id is refused by the Engine, and still leaves a thread behind.
        with suppress(Refused):
            self.harness.send(self.graph, "ghost")
        self.engine.start("old", QUESTION)
        drive(self.engine, "old", lambda _: self.decision("old"))
        self.engine.start("new", QUESTION)
        return ["ghost", "old", RUN, "new"]

    def phases(self, run_ids: list[str]) -> dict[str, str]:
        jobs = {run_id: self.harness.store.load(run_id) for run_id in run_ids}
        return {run_id: job.phase.value if job else "UNKNOWN" for run_id, job in jobs.items()}

    def judge_a_sweep(self, run_ids: list[str]) -> None:
        world, harness = self.world, self.harness
        before, threads, decided = self.phases(run_ids), harness.saved_threads(), []
        closed = {run_id for run_id, phase in before.items() if phase in {*FINAL, "UNKNOWN"}}

        def sends(what: str, thread: str) -> None:
            world.note("sweep", f"sends {what} to the thread {show(thread)}")
            world.require(HANDS_OFF, thread not in closed, f"that run is {before.get(thread)}")

        world.note("Engine", f"holds {show(before)}", Lane.STORE)
        harness.notes_writes = True
        harness.on_review = lambda run_id, _: decided.append(run_id)
        result = self.sweep(
            ReadOnlyEngine(self.engine), WatchedGraph(self.graph, sends), [*run_ids]
        )
        world.note("sweep", f"returns {show(result)}")
        world.require(NO_DECISION, not decided, "the sweep brought a decision to Engine.review")
        threads_after = harness.saved_threads()
        for run_id in before:
            if run_id in closed:
                same = threads_after.get(run_id) == threads.get(run_id)
                world.require(HANDS_OFF, same, f"the checkpoints of {show(run_id)} have changed")
            else:
                self.judge_caught_up(run_id)
        after = self.phases(run_ids)
        world.require(TRUTH, result == after, f"the Engine holds {show(after)}")

    def judge_caught_up(self, run_id: str) -> None:
        world, job, run = self.world, self.engine.load(run_id), show(run_id)
        if job.phase is not Phase.REVIEW:
            world.require(CAUGHT_UP, job.phase in FINAL, f"{run} is left {job.phase}")
            return
        pauses = self.graph.get_state(repeatable_config(run_id)).interrupts
        world.require(CAUGHT_UP, pauses, f"{run} waits in REVIEW, and its thread is not paused")
        for field, now in self.engine.review_request(run_id).items():
            shown = pauses[0].value.get(field)
            what = f"the pause of {run} shows {field}={shown!r}, and the Engine gives {now!r}"
            world.require(CAUGHT_UP, shown == now, what)


def planner(job: Job) -> object:
    wants_more = job.run_id == THOROUGH and job.tool_calls < job.budget.tool_calls
    return always_lookup(job) if wants_more else museum_planner(job)


def told(nights: dict[str, Night]) -> dict[str, Night]:
    return {f"when the machine went down, {RUN!r} {how}": night for how, night in nights.items()}


def scenario(world: World, code: Code) -> None:
    night = world.case("night", told(NIGHTS))
    harness = CallerHarness(world, planner=planner)
    with harness.store, running_inline():
        desk = Desk(world, code, harness)
        desk.live_through(RUN, night)
        troubles = {"none": None, "the checkpoint file is lost": desk.lose_the_file}
        if harness.checkpoints.storage.get(RUN):
            troubles["the last checkpoint is lost"] = desk.lose_the_last
        if night == Night():
            troubles["the list also has an unknown run, a finished one and a new one"] = (
                desk.add_runs
            )
        trouble = world.choose("trouble", troubles)
        run_ids = (trouble and trouble()) or [RUN]
        desk.judge_a_sweep(
            vary_the_list(world, code, desk) if night == Night() and not trouble else run_ids
        )
        if night == Night() and world.vary("mornings", False, {"the next night is bad too": True}):
            desk.act(RUN, "revise")
            desk.judge_a_sweep(["new", RUN])
            desk.judge_a_sweep(desk.add_runs()[1:])


def vary_the_list(world: World, code: Code, desk: Desk) -> list[str]:
    """The run ids to sweep: the one that waits, or an unusual list."""
    singles = {f"another run {how}": [night] for how, night in RARE_NIGHTS.items()}
    all_nights = {"many other runs are listed": [*RARE_NIGHTS.values(), *NIGHTS.values()]}
    run_ids = [RUN]
    for night in world.vary("other runs", [], Table(singles | all_nights, combined=True)):
        run_ids.append(RUN_IDS[len(run_ids)])
        desk.live_through(run_ids[-1], night)
    sizes = Sizes(14).stretched(code.numbers, 130)
    if lookups := world.vary("the number of lookups that another run needs", 0, sizes):
        run_ids.append(THOROUGH)
        desk.live_through(THOROUGH, Night("started", budget=Budget(lookups + 1, lookups)))
    sizes = Sizes(105).stretched(code.numbers, 260)
    for number in range(world.vary("the number of runs that only have to stop", 0, sizes)):
        run_ids.append(f"run-{number}")
        desk.live_through(run_ids[-1], Night("started", budget=Budget(planner_steps=0)))
    unknown = world.vary("the number of unknown runs", 0, Sizes(1100))
    run_ids = [*(f"ghost-{number}" for number in range(unknown)), *run_ids]
    lists = {
        "the list is empty": [],
        "the list has repeats, and unknown ids that look like a known one": [
            *(RUN, "", *near_twins(RUN), RUN, "")
        ],
    }
    return world.vary("the list", run_ids, lists)
