"""Two departments that answer in either order, with restarts and answers that nobody awaits."""

from functools import partial
from types import SimpleNamespace

from handrail.explore import Code, Lane, Rule, World
from handrail.testing import Thread, repeatable_config

SEE = "Two pauses at once"
BOTH = Rule("both-asked", "both departments must be asked at once", SEE)
NOTIFIED = Rule("notified-once", "each department must be notified exactly once", SEE)
ADDRESSED = Rule("addressed", "an answer must close its own pause and no other", SEE, 2)
FILED = Rule("filed", "the contract must be filed once, after both answers", SEE)

RULES = (BOTH, NOTIFIED, ADDRESSED, FILED)
FAULTS = 1
DEFINES = ("build_graph", "sign")

CONTRACT, OTHER = "lease-9", "loan-4"
ORDERS = {
    "finance will answer first": ("finance", "legal"),
    "legal will answer first": ("legal", "finance"),
}
DECISIONS = {
    "both will approve": (True, True),
    "only the second will approve": (False, True),
    "only the first will approve": (True, False),
    "neither will approve": (False, False),
}
ANOTHER = {"no": False, f"the same graph gets {OTHER!r} on thread-3, and both refuse it": True}


class Office:
    def __init__(self, world: World, code: Code) -> None:
        self.world = world
        self.code = code
        self.notified: list[object] = []
        self.filed: list[object] = []
        self.elsewhere = False
        self.waiting = ["finance", "legal"]
        self.thread = Thread(world, self.build)

    def build(self, saver: object) -> object:
        self.module = self.code.load()
        return self.module.build_graph(SimpleNamespace(notify=self.notify, file=self.file), saver)

    def notify(self, department: str, contract: str) -> None:
        if self.elsewhere:
            return
        self.world.note("office", f"notifies {department!r} of {contract!r}", Lane.OUTSIDE)
        self.world.require(
            NOTIFIED, (department, contract) not in self.notified, "that is the second time"
        )
        self.notified.append((department, contract))

    def file(self, contract: str, approved: bool) -> None:
        self.world.note("office", f"files {contract!r} with approved={approved!r}", Lane.OUTSIDE)
        if self.elsewhere:
            self.world.require(FILED, (contract, approved) == (OTHER, False), "both said no")
            return
        self.world.require(FILED, not self.waiting, f"{self.waiting} have not answered")
        self.filed.append((contract, approved))

    def expect_open(self, rule: Rule) -> None:
        pauses = self.thread.graph.get_state(self.thread.config).interrupts
        shown = [pause.value for pause in pauses]
        due = [{"department": each, "contract": CONTRACT} for each in self.waiting]
        same = len(shown) == len(due) and all(each in shown for each in due)
        self.world.require(
            rule, same, f"the open pauses are {sorted(shown, key=str)}, and should be {due}"
        )

    def sign(self, department: str, approve: bool, thread_id: str = "thread-1") -> None:
        world, graph, config = self.world, self.thread.graph, repeatable_config(thread_id)
        awaited = department in self.waiting and thread_id == "thread-1"
        if awaited:
            self.waiting.remove(department)
        before = len(list(self.thread.checkpoints.list(None)))
        world.note("sign", f"is called for {department!r} with {approve} on {thread_id}")
        with world.blame(ADDRESSED):
            returned = self.module.sign(graph, config, department, approve)
        world.require(ADDRESSED, returned is awaited, f"it returns {returned!r}, not {awaited}")
        self.expect_open(ADDRESSED)
        untouched = awaited or before == len(list(self.thread.checkpoints.list(None)))
        world.require(ADDRESSED, untouched, "it returns False, but has run the graph")

    def refuse_another(self) -> None:
        world, graph, config = self.world, self.thread.graph, repeatable_config("thread-3")
        self.elsewhere = True
        with world.blame(ADDRESSED):
            graph.invoke({"contract": OTHER}, config)
            for department in ("legal", "finance"):
                world.note("sign", f"is called for {department!r} with False on thread-3")
                returned = self.module.sign(graph, config, department, False)
                world.require(ADDRESSED, returned is True, f"it returns {returned!r}, not True")
        self.elsewhere = False

    def meanwhile(self, answered: dict[str, bool]) -> None:
        events = {
            "nothing": lambda: None,
            "the process restarts": self.thread.restart,
            "a department that was never asked answers": partial(self.sign, "sales", True),
            "an answer goes to an unknown thread": partial(self.sign, "legal", True, "thread-2"),
        }
        for department, approve in answered.items():
            events[f"{department} changes its mind"] = partial(self.sign, department, not approve)
        self.world.choose("meanwhile", events)()


def scenario(world: World, code: Code) -> None:
    order = world.case("order", ORDERS)
    decisions = world.case("decisions", DECISIONS)
    office = Office(world, code)
    world.require(BOTH, office.thread.graph.checkpointer, "the graph has no checkpointer")
    office.thread.send({"contract": CONTRACT})
    office.expect_open(BOTH)
    due = [(department, CONTRACT) for department in office.waiting]
    world.require(NOTIFIED, sorted(office.notified, key=str) == due, f"the notices should be {due}")
    answered: dict[str, bool] = {}
    for department, approve in zip(order, decisions, strict=True):
        # What else can happen does not depend on the decisions, so one pair of them is enough.
        if decisions == (False, True):
            office.meanwhile(answered)
        elif all(decisions) and world.choose("another", ANOTHER):
            office.refuse_another()
        office.sign(department, approve)
        answered[department] = approve
    if decisions == (False, True):
        office.meanwhile(answered)
    world.require(NOTIFIED, len(office.notified) == len(due), f"the notices should be just {due}")
    filing = [(CONTRACT, all(decisions))]
    world.require(FILED, office.filed == filing, f"the filings are {office.filed}, not {filing}")
