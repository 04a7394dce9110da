"""An assessor who never gives the same amount twice, and a process that may die at any time."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import chain, zip_longest
from typing import Any

from langgraph.types import Command

from handrail.explore import (
    Code,
    Lane,
    Rule,
    World,
    awkward_text,
    edge_numbers,
    show,
    similar_names,
)
from handrail.testing import Thread, ThreadState, repeatable_config

ABOVE, KEY = "An effect above a pause", "A key that changes"
ASSESSED_ONCE = Rule("assessed-once", "only a crash may repeat the assessment", ABOVE)
APPROVED = Rule("approved", "only what was assessed, shown and approved may be paid", ABOVE)
ONCE = Rule("once", "a request must be paid at most once", KEY)
PAID = Rule("paid", "an approved request must be paid, and end with its receipt", KEY)

RULES = (ASSESSED_ONCE, APPROVED, ONCE, PAID)
FAULTS = 1
DEFINES = ("build_graph",)

IDS = ["r1", *similar_names("r1"), *(f"r1{mark}1" for mark in ":-_/.|# ")]


@dataclass
class Request:
    """A request, the manager's answer to it, and what the office has done for it."""

    id: str
    answer: str = "yes"
    tenant: str = "T-17"
    flat: str = "4B"
    first_amount: int = 900
    amounts: list[int] = field(default_factory=list)
    approved: object = None
    receipt: str | None = None


def histories() -> dict[str, list[Request]]:
    return {
        "three requests have one flat and tenant": [Request("r1"), Request("r2"), Request("r3")],
        "the manager rejects some requests": [
            Request(f"r{number}", answer) for number, answer in enumerate(["no", "yes", "no"])
        ],
        "the flat and the tenant are empty texts": [Request("r1", tenant="", flat="")],
        "the requests have similar ids": [Request(name) for name in IDS],
    }


class Office:
    """The agency's services. Each call is for the current `request`."""

    request: Request

    def __init__(self, world: World, heading: str) -> None:
        self.world, self.heading = world, heading
        self.receipts: dict[str, str] = {}

    def assess(self, flat: str) -> int:
        world, amounts = self.world, self.request.amounts
        world.ensure_alive()
        amounts.append(self.request.first_amount + 25 * len(amounts))
        world.note("office", f"assesses {show(flat)} at {amounts[-1]}", Lane.OUTSIDE)
        world.require(ASSESSED_ONCE, flat == self.request.flat, "that is not the request's flat")
        is_due = len(amounts) <= 1 + sum(step.fault for step in world.steps)
        world.require(ASSESSED_ONCE, is_due, "no crash explains this second fee")
        world.crash_point("after the assessment")
        return amounts[-1]

    def pay(self, tenant: str, amount: int, key: str) -> str:
        world, request = self.world, self.request
        world.crash_point("before the payment")
        if repr(key) in self.receipts:
            world.note("office", "knows the key, and pays nothing", Lane.OUTSIDE)
        else:
            world.note(
                "office", f"gets a new key, and pays {amount} to {show(tenant)}", Lane.OUTSIDE
            )
            is_approved = request.approved == {"tenant": tenant, "amount": amount}
            world.require(APPROVED, is_approved, "the manager has not approved that")
            world.require(ONCE, request.receipt is None, "this request has been paid twice")
            request.receipt = self.receipts[repr(key)] = f"{len(self.receipts) + 1}-{self.heading}"
        world.crash_point("after the payment")
        return self.receipts[repr(key)]


def settle(world: World, thread: Thread, office: Office, request: Request) -> Iterator[None]:
    """Take one request to its end. It yields while a question waits, so requests can overlap."""

    def send(message: object) -> ThreadState:
        office.request, thread.config = request, repeatable_config(f"request {request.id}")
        return thread.send(message)

    world.note("caller", f"sends the request {show(request.id)}", Lane.OUTSIDE)
    now = send({"request": request.id, "flat": request.flat, "tenant": request.tenant})
    world.require(APPROVED, now.pauses, "the graph ends without a question")
    while now.pauses:
        question = now.pauses[0].value
        world.note("graph", f"asks {show(question)}")
        world.require(ASSESSED_ONCE, request.amounts, "the flat has not been assessed")
        due = {"tenant": request.tenant, "amount": request.amounts[-1]}
        world.require(APPROVED, question == due, f"the question should be {show(due)}")
        yield
        with thread.process():
            world.crash_point("while the question waits")
        world.note("manager", f"answers {request.answer!r} for {show(request.id)}", Lane.OUTSIDE)
        request.approved = due if request.answer == "yes" else None
        now = send(Command(resume=request.answer))
    if request.answer == "yes":
        world.require(PAID, request.receipt, "the graph ends, and this request was never paid")
        kept = now.state.get("receipt")
        world.require(PAID, kept == request.receipt, f"the state's receipt is {show(kept)}")


def scenario(world: World, code: Code) -> None:
    with code.a_day_for_each_load():
        play(world, code)


def play(world: World, code: Code) -> None:
    answer = world.case("answer", {"the manager will approve": "yes", "the manager will not": "no"})
    requests, overlap, heading = [Request("r1", answer)], False, "receipt"
    if answer == "yes":
        first = requests[0]
        first.tenant = world.vary("the tenant", "T-17", awkward_text("T-17"))
        first.flat = world.vary("the flat", "4B", awkward_text("4B"))
        amount = world.vary("the amount", 900, [0], faults=1)
        first.first_amount = world.vary("the assessed amount", amount, edge_numbers(smallest=1))
        heading = world.vary("the text of a receipt", heading, awkward_text("Receipt"))
        requests = world.vary("history", requests, histories())
        if overlap := world.vary("overlap", False, {"four requests wait at once": True}):
            requests += [Request("r2", "no", first_amount=70), Request("r3", first_amount=500)]
            requests += [Request("r4", tenant="T-18", flat="5C", first_amount=40)]
    office = Office(world, heading)
    thread = Thread(world, lambda saver: code.load().build_graph(office, saver))

    def save(write: Any) -> None:
        write.save()
        world.crash_point(f"after saving {'what a node wrote' if write.values else 'a checkpoint'}")

    thread.on_write = save
    runs = [settle(world, thread, office, request) for request in requests]
    list(zip_longest(*runs) if overlap else chain(*runs))
