"""The explorer, turned on the Engine: rules 1 to 8, on every schedule up to three faults."""

from contextlib import suppress

import pytest

from handrail.engine import (
    FINAL,
    QUESTION,
    Budget,
    Engine,
    ManualClock,
    Phase,
    Refused,
    Store,
    always_lookup,
    authority,
    decision_for,
    lookup,
    museum_planner,
    work,
)
from handrail.engine.records import decode_job, encode
from handrail.engine.transitions import move
from handrail.explore import Rule, explore

RULES = UNTRUSTED, BUDGETS, ATOMIC, REPLAY, READS, AUTHORITY, TIME, RECEIPT = (
    Rule("untrusted", "a bad proposal, planner or tool stops the run with its cause"),
    Rule("budgets", "every real call was paid for first, within the budget"),
    Rule("atomic", "each version has one event, and of two writers one wins"),
    Rule("replay", "a repeated call changes nothing"),
    Rule("reads", "review_request writes nothing, and is refused outside REVIEW"),
    Rule("authority", "only an exact decision counts, and a refusal is noted"),
    Rule("time", "the Engine's clock alone decides what is late"),
    Rule("receipt", "a receipt is a simulation of the approved draft"),
)
BUDGET = Budget(planner_steps=3, tool_calls=2)
PLANNERS = {
    "good": (museum_planner, None),
    "never stops": (always_lookup, "_budget"),
    "unknown tool": (lambda job: {"tool": "delete", "topic": "all"}, "unknown_tool"),
    "bad arguments": (lambda job: {"tool": "lookup", "topic": 7}, "bad_arguments"),
    "unread fact": (lambda job: {"draft": "Free!", "cites": ["tickets"]}, "unread_fact"),
    "raises": (lambda job: 1 / 0, "planner_error"),
    "tool raises": (lambda job: {"tool": "lookup", "topic": "dinosaurs"}, "tool_error"),
}
ANSWERS = {
    "approves": {},
    "rejects": {"approve": False},
    "stale": {"revision": 0},
    "malformed": {"approve": "yes"},
    "from the future": {"tick": 99},
}


class ExposedStore(Store):
    """Before each commit a rival may get in first, and after it the process may die."""

    stage = None

    def commit(self, job, event):
        stage, self.stage = self.stage, None
        if stage and stage.world.choose("race", {"none": False, "a rival writes first": True}):
            stage.rival_moves()
        self.stage = stage
        saved = super().commit(job, event)
        if stage and saved:
            stage.world.crash_point(f"after {event.kind}")
        return saved


class Stage:
    def __init__(self, world):
        self.world, self.store, self.clock = world, ExposedStore(), ManualClock(5)
        self.planner, self.cause = world.choose("planner", PLANNERS)
        self.calls = {"planner_steps": 0, "tool_calls": 0}
        self.engine().start("run", QUESTION)
        self.store.stage = self

    def engine(self):
        tools = {"lookup": lambda topic: self.spend("tool_calls") or lookup(topic)}
        planner = lambda job: self.spend("planner_steps") or self.planner(job)  # noqa: E731
        return Engine(planner, tools, self.store, BUDGET, self.clock)

    def spend(self, unit):
        self.calls[unit] += 1
        paid = getattr(self.store.load("run"), unit)
        self.world.require(BUDGETS, self.calls[unit] <= paid <= getattr(BUDGET, unit), unit)

    def rival_moves(self):
        engine = self.engine()
        if engine.load("run").phase is Phase.REVIEW:
            engine.review("run", decision_for(engine.review_request("run"), approve=False))
        elif engine.load("run").phase is Phase.APPROVED:
            engine.finalize("run")
        elif engine.load("run").phase is Phase.ACTIVE:
            engine.plan("run")
        else:
            engine.invoke("run")

    def run(self):
        engine = self.engine()
        while (job := engine.load("run")).phase not in FINAL:
            if job.phase is Phase.REVIEW:
                self.decide(engine, job)
            elif job.phase is Phase.APPROVED:
                self.pass_time()
                engine.finalize("run")
            else:
                (engine.plan if job.phase is Phase.ACTIVE else engine.invoke)("run")

    def pass_time(self):
        self.clock.advance(self.world.choose("time", {"none": 0, "the deadline passes": 20}))

    def decide(self, engine, job):
        self.clock.tick = max(self.clock.tick, 6)
        history = engine.history("run")
        request = engine.review_request("run")
        self.world.require(READS, engine.history("run") == history, "the request wrote")
        changes = self.world.choose("answer", ANSWERS)
        valid = changes in ({}, {"approve": False})
        self.pass_time()
        try:
            after = engine.review("run", decision_for(request) | changes)
        except Refused:
            after, last = engine.load("run"), engine.history("run")[-1]
            lost = after.version > job.version
            self.world.require(AUTHORITY, lost or (not valid and after == job), "wrongly refused")
            self.world.require(AUTHORITY, last.kind == "review_refused", "no note in history")
        else:
            late = self.clock.now() > job.deadline
            self.world.require(TIME, late == (after.phase is Phase.STOPPED), "wrong about time")
            self.world.require(AUTHORITY, late or valid, f"{changes} was accepted")

    def judge_the_end(self):
        self.store.stage = None
        engine, require = self.engine(), self.world.require
        job, history = engine.load("run"), engine.history("run")
        moves = [event for event in history if not event.kind.endswith("_refused")]
        require(ATOMIC, [e.version for e in moves] == [*range(1, job.version + 1)], "a gap")
        require(ATOMIC, sum(e.phase in FINAL for e in moves) == 1, "it ended twice")
        if self.cause:
            cause = str(job.stop_reason).partition(":")[0]
            require(UNTRUSTED, cause.endswith((self.cause, "_budget")), f"it ended as {cause}")
        repeats = [engine.plan("run"), engine.invoke("run")]
        repeats += [engine.review("run", vars(job.decision))] if job.decision else []
        repeats += [engine.finalize("run")] if job.phase is not Phase.REJECTED else []
        with suppress(Refused):
            engine.review_request("run")
            self.world.fail(READS, "a finished job gave a request")
        require(REPLAY, set(repeats) == {job} and engine.history("run") == history, "it changed")
        require(RECEIPT, bool(job.receipt) == (job.phase is Phase.FINALIZED), "wrong phase")
        require(RECEIPT, encode(decode_job(encode(job))) == encode(job), "unequal bytes")
        if job.receipt:
            approved = job.decision.approve and job.receipt.digest == job.decision.digest
            require(RECEIPT, approved and job.receipt.simulation, "not what was approved")
            require(TIME, job.receipt.tick == moves[-1].tick <= job.deadline, "a late receipt")


def scenario(world):
    stage = Stage(world)
    with stage.store:
        world.until_done(stage.run)
        stage.judge_the_end()


def test_the_eight_rules_hold_on_every_schedule_up_to_three_faults():
    report = explore(scenario, faults=3)
    report.assert_passed()
    assert report.exercised == {rule.name for rule in RULES}
    assert report.schedules > 1000


@pytest.mark.parametrize(
    ("module", "name", "sabotage", "rule"),
    [
        (work, "mark_call", lambda job, call: move(job, "call_marked", "free"), "budgets"),
        (authority, "_check_fields", lambda *arguments: None, "authority"),
    ],
)
def test_the_exploration_notices_a_broken_engine(monkeypatch, module, name, sabotage, rule):
    monkeypatch.setattr(module, name, sabotage)
    assert explore(scenario, faults=3).story.rule.name == rule
