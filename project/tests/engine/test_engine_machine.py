"""Any calls in any order, against a model of the contract that shares no code with the Engine."""

from hypothesis import seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule

from handrail.engine import QUESTION, Budget, Engine, ManualClock, Refused, Store
from handrail.engine.records import encode

PROPOSALS = {
    "RESERVED": {"tool": "lookup", "topic": "cafe"},
    "REVIEW": {"draft": "Lunch is served.", "cites": []},
    "STOPPED": {"tool": "delete", "topic": "cafe"},
}
FLAWS = [{"revision": 0}, {"digest": ""}, {"reviewer": "x"}, {"tick": -1}, {"approve": 1}]


@seed(7)
@settings(max_examples=120, stateful_step_count=25, deadline=None, database=None)
class EngineMachine(RuleBasedStateMachine):
    """Two Engines get the same calls. Both must match the model, and each other byte for byte."""

    @initialize(steps=st.integers(1, 4), calls=st.integers(0, 2))
    def start(self, steps, calls):
        self.budget, self.clock = Budget(steps, calls, review_ticks=4), ManualClock(5)
        self.stores = Store(), Store()
        self.phase, self.steps, self.calls, self.revision = "ACTIVE", 0, 0, 0
        self.deadline = self.accepted = self.proposal = None
        assert self.call("start", QUESTION)

    def call(self, method, *arguments):
        """Whether the call was accepted. Each is made on a new Engine, as after a restart."""
        outcomes = set()
        for store in self.stores:
            engine = Engine(lambda job: self.proposal, None, store, self.budget, self.clock)
            try:
                getattr(engine, method)("run", *arguments)
                outcomes.add(True)
            except Refused:
                outcomes.add(False)
        (accepted,) = outcomes
        return accepted

    @property
    def late(self):
        return self.clock.now() > self.deadline

    @rule(leads_to=st.sampled_from(["REVIEW", "RESERVED", "RESERVED", "REVIEW", "STOPPED"]))
    def plan(self, leads_to):
        self.proposal = PROPOSALS[leads_to]
        assert self.call("plan")
        if self.phase != "ACTIVE":
            return
        if self.steps == self.budget.planner_steps:
            self.phase = "STOPPED"
            return
        self.steps, self.phase = self.steps + 1, leads_to
        if leads_to == "RESERVED" and self.calls == self.budget.tool_calls:
            self.phase = "STOPPED"
        elif leads_to == "RESERVED":
            self.calls += 1
        elif leads_to == "REVIEW":
            self.revision, self.deadline = 1, self.clock.now() + 4

    @rule()
    def invoke(self):
        assert self.call("invoke")
        self.phase = "ACTIVE" if self.phase == "RESERVED" else self.phase

    @rule(text=st.text(min_size=1).filter(str.strip))
    def revise(self, text):
        assert self.call("revise", text) == (self.phase == "REVIEW")
        self.revision += self.phase == "REVIEW"

    @rule(approve=st.booleans(), flaw=st.none() | st.sampled_from(FLAWS))
    def review(self, approve, flaw):
        decision = {
            "revision": self.revision,
            "digest": self.stores[0].load("run").digest,
            "reviewer": "curator",
            "approve": approve,
            "tick": self.clock.now(),
        } | (flaw or {})
        accepted = self.call("review", decision)
        if self.phase != "REVIEW":
            assert accepted == (not flaw and decision == self.accepted)
        elif self.late:
            assert accepted
            self.phase = "STOPPED"
        else:
            assert accepted == (not flaw)
            if accepted:
                self.phase, self.accepted = "APPROVED" if approve else "REJECTED", decision

    @rule()
    def finalize(self):
        assert self.call("finalize") == (self.phase in ("APPROVED", "FINALIZED", "STOPPED"))
        if self.phase == "APPROVED":
            self.phase = "STOPPED" if self.late else "FINALIZED"

    @precondition(lambda self: self.deadline is not None)
    @rule(ticks=st.integers(1, 5))
    def wait(self, ticks):
        self.clock.advance(ticks)

    @invariant()
    def the_job_is_the_models(self):
        job, twin = (store.load("run") for store in self.stores)
        expected = (self.phase, self.steps, self.calls, self.revision)
        assert (job.phase, job.planner_steps, job.tool_calls, job.revision) == expected
        assert (job.receipt is not None) == (self.phase == "FINALIZED")
        assert (job.stop_reason is not None) == (self.phase == "STOPPED")
        assert encode(job) == encode(twin)


TestEngineMachine = EngineMachine.TestCase
