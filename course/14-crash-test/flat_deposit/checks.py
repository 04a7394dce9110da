"""An assessor who never gives the same amount twice, and a process that dies around each call."""

from langgraph.types import Command

from handrail.explore import (
    Code,
    Lane,
    Rule,
    World,
    awkward_text,
    edge_numbers,
    near_twins,
    show,
)
from handrail.testing import Thread, repeatable_config

ABOVE, KEY = "An effect above a pause", "A key that changes"
ASSESSED_ONCE = Rule("assessed-once", "only a crash may repeat the assessment", ABOVE)
APPROVED = Rule("approved", "only what was assessed, shown and approved may be paid", ABOVE)
ONCE = Rule("once", "a request must be paid at most once", KEY)
PAID = Rule("paid", "an approved request must be paid, and end with its receipt", KEY)

RULES = (ASSESSED_ONCE, APPROVED, ONCE, PAID)
FAULTS = 1
DEFINES = ("build_graph",)

LONG = "r" * 300
LATER_REQUESTS = {
    "more requests follow, for the same flat and tenant": ["r2", "r3"],
    "requests with similar ids follow": [*near_twins("r1"), f"{LONG}a{LONG}", f"{LONG}b{LONG}"],
}


class Office:
    """The agency's services. All but `receipts` is about the current request."""

    def __init__(self, world: World, flat: str, first_amount: int) -> None:
        self.world, self.flat, self.first_amount = world, flat, first_amount
        self.receipts: dict[str, str] = {}
        self.begin()

    def begin(self) -> None:
        self.amounts: list[int] = []
        self.approved: object = None
        self.receipt: str | None = None

    def assess(self, flat: str) -> int:
        world = self.world
        world.ensure_alive()
        self.amounts.append(self.first_amount + 25 * len(self.amounts))
        world.note("office", f"assesses {show(flat)} at {self.amounts[-1]}", Lane.OUTSIDE)
        world.require(ASSESSED_ONCE, flat == self.flat, "that is not the request's flat")
        is_due = len(self.amounts) <= 1 + sum(step.fault for step in world.steps)
        world.require(ASSESSED_ONCE, is_due, "no crash explains this second fee")
        world.crash_point("after the assessment")
        return self.amounts[-1]

    def pay(self, tenant: str, amount: int, key: str) -> str:
        world = self.world
        world.crash_point("before the payment")
        if repr(key) in self.receipts:
            world.note("office", "knows the key, and pays nothing", Lane.OUTSIDE)
        else:
            world.note(
                "office", f"gets a new key, and pays {amount} to {show(tenant)}", Lane.OUTSIDE
            )
            is_approved = self.approved == {"tenant": tenant, "amount": amount}
            world.require(APPROVED, is_approved, "the manager has not approved that")
            world.require(ONCE, self.receipt is None, "this request has been paid twice")
            self.receipt = self.receipts[repr(key)] = f"receipt-{len(self.receipts) + 1}"
        world.crash_point("after the payment")
        return self.receipts[repr(key)]


def scenario(world: World, code: Code) -> None:
    answer = world.case("answer", {"the manager will approve": "yes", "the manager will not": "no"})
    later = world.vary("later requests", [], LATER_REQUESTS) if answer == "yes" else []
    tenant = world.vary("the tenant", "T-17", awkward_text("T-17"))
    flat = world.vary("the flat", "4B", awkward_text("4B"))
    office = Office(world, flat, world.vary("the amount", 900, edge_numbers(smallest=0)))
    thread = Thread(world, lambda saver: code.load().build_graph(office, saver))
    for number, request in enumerate(["r1", *later]):
        world.note("caller", f"sends the request {show(request)}", Lane.OUTSIDE)
        office.begin()
        thread.config = repeatable_config(f"thread-{number}")
        now = thread.send({"request": request, "flat": flat, "tenant": tenant})
        world.require(APPROVED, now.pauses, "the graph ends without a question")
        while now.pauses:
            question = now.pauses[0].value
            world.note("graph", f"asks {show(question)}")
            world.require(ASSESSED_ONCE, office.amounts, "the flat has not been assessed")
            due = {"tenant": tenant, "amount": office.amounts[-1]}
            world.require(APPROVED, question == due, f"the question should be {show(due)}")
            world.note("manager", f"answers {answer!r}", Lane.OUTSIDE)
            office.approved = due if answer == "yes" else None
            now = thread.send(Command(resume=answer))
        if answer == "yes":
            world.require(PAID, office.receipt, "the graph ends, and this request was never paid")
            kept = now.state.get("receipt")
            world.require(PAID, kept == office.receipt, f"the state's receipt is {show(kept)}")
