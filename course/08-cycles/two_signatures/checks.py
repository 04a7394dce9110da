"""Two departments that answer in either order, with restarts and answers that nobody awaits."""

from dataclasses import dataclass, field
from itertools import product
from types import SimpleNamespace

from handrail.explore import Code, Lane, Rule, World, awkward_texts, near_twins, show
from handrail.testing import Thread, repeatable_config, running_inline

SEE = "Two pauses at once"
BOTH = Rule("both-asked", "both departments must be asked at once", SEE)
NOTIFIED = Rule("notified-once", "each department must be notified exactly once", SEE)
ADDRESSED = Rule("addressed", "an answer must close its own pause and no other", SEE, 2)
FILED = Rule("filed", "the contract must be filed once, after both answers", SEE)

RULES = (BOTH, NOTIFIED, ADDRESSED, FILED)
FAULTS = 1
DEFINES = ("build_graph", "sign")

DEPARTMENTS = ("finance", "legal")
SAYS = {True: "approve", False: "refuse"}
# Each department's decision, in the order of their answers.
DECISIONS = {
    f"{first} will {SAYS[one]}, and then {second} will {SAYS[other]}": {first: one, second: other}
    for first, second in (DEPARTMENTS, DEPARTMENTS[::-1])
    for one, other in product((True, False), repeat=2)
}
CONTRACTS = ("", "legal", "finance", " " + " ".join(awkward_texts("Lease")) + "\n")
STRANGERS = [
    *("", "lease-9", "department", "contract", "notify", "file", "ask", "legal,finance"),
    *(twin for department in DEPARTMENTS for twin in near_twins(department)),
]


@dataclass
class Run:
    """What the task says that one thread must be waiting for, and what it has done."""

    thread_id: str
    contract: str = "lease-9"
    waiting: list[str] = field(default_factory=list)
    answers: dict[str, bool] = field(default_factory=dict)
    notified: list[object] = field(default_factory=list)
    filed: bool = False


class Office:
    def __init__(self, world: World, code: Code) -> None:
        self.world = world
        self.code = code
        self.run = Run("")  # The one for which the graph is being called.
        self.thread = Thread(world, self.build)

    def build(self, saver: object) -> object:
        self.module = self.code.load()
        return self.module.build_graph(SimpleNamespace(notify=self.notify, file=self.file), saver)

    def notify(self, department: str, contract: str) -> None:
        world, run = self.world, self.run
        world.note("office", f"notifies {show(department)} of {show(contract)}", Lane.OUTSIDE)
        world.require(NOTIFIED, department in DEPARTMENTS, "there is no such department")
        world.require(NOTIFIED, contract == run.contract, f"the contract is {show(run.contract)}")
        world.require(NOTIFIED, department not in run.notified, "that is the second time")
        run.notified.append(department)

    def file(self, contract: str, approved: bool) -> None:
        world, run = self.world, self.run
        world.note("office", f"files {show(contract)} with approved={show(approved)}", Lane.OUTSIDE)
        world.require(FILED, len(run.answers) == 2, f"{run.waiting} have not answered")
        world.require(FILED, not run.filed, "that is the second time")
        due = all(run.answers.values())
        right = contract == run.contract and approved is due
        world.require(FILED, right, f"it should file {show(run.contract)} with approved={due}")
        run.filed = True

    def start(self, run: Run) -> None:
        self.world.note("graph", f"gets {show(run.contract)} on {run.thread_id}")
        self.run, run.waiting = run, list(DEPARTMENTS)
        self.thread.config = repeatable_config(run.thread_id)
        self.thread.send({"contract": run.contract})
        self.expect_open(BOTH, run)
        notified = f"the call returns, and has notified only {run.notified}"
        self.world.require(NOTIFIED, len(run.notified) == 2, notified)

    def sign(self, run: Run, department: str, approve: bool) -> None:
        self.run = run
        run.waiting.remove(department)
        run.answers[department] = approve
        returned = self.call_sign(run, department, approve)
        self.world.require(ADDRESSED, returned is True, f"it returns {show(returned)}, not True")
        self.expect_open(ADDRESSED, run)
        self.world.require(FILED, run.waiting or run.filed, "the contract is not filed")

    def sign_in_vain(self, run: Run, departments: list[str], approve: bool) -> None:
        """Answers that are not awaited must be turned away, and leave the checkpoints alone."""
        self.run, before = run, list(self.thread.checkpoints.list(None))
        for department in departments:
            returned = self.call_sign(run, department, approve)
            wrong = f"it returns {show(returned)}, not False"
            self.world.require(ADDRESSED, returned is False, wrong)
        untouched = before == list(self.thread.checkpoints.list(None))
        self.world.require(ADDRESSED, untouched, "it returns False, but has changed the thread")

    def call_sign(self, run: Run, department: str, approve: bool) -> object:
        graph, config = self.thread.graph, repeatable_config(run.thread_id)
        call = f"is called for {show(department)} with {approve} on {run.thread_id}"
        self.world.note("sign", call)
        with running_inline(), self.world.blame(ADDRESSED):
            return self.module.sign(graph, config, department, approve)

    def expect_open(self, rule: Rule, run: Run) -> None:
        pauses = self.thread.graph.get_state(repeatable_config(run.thread_id)).interrupts
        shown = sorted((pause.value for pause in pauses), key=str)
        due = [{"department": each, "contract": run.contract} for each in run.waiting]
        same = len(shown) == len(due) and all(each in shown for each in due)
        self.world.require(rule, same, f"the open pauses are {show(shown)}, not {show(due)}")

    def stray_answers(self, run: Run) -> None:
        for approve in (True, False):
            self.sign_in_vain(run, [*run.answers, "sales"], approve)
            self.sign_in_vain(Run("thread-0"), list(DEPARTMENTS), approve)


def one_contract(world: World, office: Office) -> None:
    contract = world.vary("the contract", "lease-9", CONTRACTS)
    strangers = world.vary("the senders", [], {"departments with unknown names answer": STRANGERS})
    rows = list(DECISIONS.items())
    # An unusual input needs only one row for each order.
    decisions = world.case("decisions", dict(rows[::5] if world.varied else rows))
    restless = world.vary("the pauses", False, {"restarts and stray answers keep coming": True})
    run = Run("thread-1", contract)

    def meanwhile() -> None:
        event = None
        if list(decisions.values()) == [False, True]:
            events = {"nothing": None, "the process restarts": "restart", "answers stray": "stray"}
            event = world.choose("meanwhile", events)
        if restless or event == "restart":
            office.thread.restart()
        if restless or event == "stray":
            office.stray_answers(run)

    office.start(run)
    if strangers:
        office.sign_in_vain(run, strangers, next(iter(decisions.values())))
    for department, approve in decisions.items():
        meanwhile()
        office.sign(run, department, approve)
    meanwhile()


def three_threads(office: Office, contracts: list[str]) -> None:
    """One waits while a second comes and goes. A third is signed too early, and then started."""
    slow, quick, late = (Run(f"thread-{n}", contract) for n, contract in enumerate(contracts, 1))
    office.start(slow)
    office.start(quick)
    office.sign_in_vain(late, list(DEPARTMENTS), False)
    office.sign(slow, "finance", True)
    office.sign(quick, "legal", False)
    office.sign(quick, "finance", False)
    office.start(late)
    office.sign_in_vain(quick, list(DEPARTMENTS), True)
    office.sign(late, "legal", True)
    office.sign(slow, "legal", True)
    office.sign(late, "finance", True)


def scenario(world: World, code: Code) -> None:
    office = Office(world, code)
    world.require(BOTH, office.thread.graph.checkpointer, "the graph has no checkpointer")
    shared = {
        "one graph serves three contracts": ["lease-9", "loan-4", "sale-2"],
        "one graph serves the same contract on three threads": ["lease-9"] * 3,
    }
    if contracts := world.vary("the threads", None, shared):
        three_threads(office, contracts)
    else:
        one_contract(world, office)
