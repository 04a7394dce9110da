"""The five nodes. Each may run twice, so each asks the disk what has been done already."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypedDict

from langgraph.types import interrupt

from handrail.labs.walls.graph import gates
from handrail.labs.walls.graph.delivery import deliver, require_delivered
from handrail.labs.walls.graph.prompts import loop_note, prompt
from handrail.labs.walls.layout import Role, Run
from handrail.labs.walls.messages import KillPoint, Orders
from handrail.labs.walls.settings import Flaw, Gate

MOST_LOOPS = 5


class Progress(TypedDict, total=False):
    """All that is checkpointed. `verdict` picks the next edge, and `reason` explains an end."""

    loop: int
    verdict: str
    reason: str


@dataclass(frozen=True)
class Nodes:
    run: Run
    orders: Orders
    call_worker: Callable[[Role, int], None]
    reach: Callable[[KillPoint], None]

    def architect(self, state: Progress) -> Progress:
        loop = state["loop"] + 1
        self._ask(Role.ARCHITECT, loop, "")
        self.reach(KillPoint.ARCHITECT)
        return {"loop": loop}

    def task_gate(self, state: Progress) -> Progress:
        call = self.run.call(state["loop"], Role.ARCHITECT)
        if gates.architect_is_satisfied(call):
            require_delivered(self.run, self.orders)
            return {"verdict": "complete", "reason": "the architect reports the feature complete"}
        if Gate.TASK not in self.orders.pause:
            return {"verdict": "pass"}
        task = call / "task.md"
        return _ask_a_person(str(task.relative_to(self.run.lab.folder)), gates.read(task))

    def engineer(self, state: Progress) -> Progress:
        task = gates.read(self.run.call(state["loop"], Role.ARCHITECT) / "task.md")
        self._ask(Role.ENGINEER, state["loop"], task)
        self.reach(KillPoint.ENGINEER)
        return {}

    def result_gate(self, state: Progress) -> Progress:
        call = self.run.call(state["loop"], Role.ENGINEER)
        if Flaw.TEXT_GATE in self.orders.flaws:
            gates.require_calm_prose(call)
        gates.require_good_result(call)
        if Gate.RESULT not in self.orders.pause:
            return {"verdict": "pass"}
        # Staging twice is harmless, and gives one name to all that would be committed.
        self.run.lab.repo.git("add", "--all")
        report = (call / "result.md").relative_to(self.run.lab.folder)
        subject = f"{report} and the changes staged in repo/"
        return _ask_a_person(subject, self.run.lab.repo.git("write-tree"))

    def commit(self, state: Progress) -> Progress:
        deliver(self.run, self.orders, state["loop"], self.reach)
        require_delivered(self.run, self.orders)
        if state["loop"] < MOST_LOOPS:
            return {"verdict": "pass"}
        return {"verdict": "stop", "reason": f"loop cap: not complete after {MOST_LOOPS} loops"}

    def _ask(self, role: Role, loop: int, task: str) -> None:
        call = self.run.call(loop, role)
        if (call / "exit").exists():
            return
        request, note = self.orders.request, loop_note(loop)
        if Flaw.GLUED_NOTE in self.orders.flaws:
            request, note = f"{request} {note}".strip(), ""
        call.mkdir(parents=True, exist_ok=True)
        text = prompt(role, call, request, f"{note}\n\n{task}".strip())
        (call / "prompt.md").write_bytes(text.encode("utf-8"))
        self.call_worker(role, loop)


def _ask_a_person(subject: str, content: str) -> Progress:
    """An answer fits only what was shown. If that has changed since, an edge leads back here."""
    question = hashlib.sha256(f"{subject}\n{content}".encode()).hexdigest()
    answer = interrupt({"reason": f"a person must read {subject}", "question": question})
    if answer["question"] != question:
        return {"verdict": "ask again"}
    if answer["approve"] is True:
        return {"verdict": "pass"}
    return {"verdict": "stop", "reason": f"a person rejected {subject}"}
