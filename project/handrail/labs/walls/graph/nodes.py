"""The graph's nodes and edges: a loop of architect, gate, engineer, gate and commit.

A node runs again after a crash, so each first looks at the files and at git for work already done.
"""

import hashlib
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Any, TypedDict

from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.graph import END, START, StateGraph
from langgraph.types import interrupt

from handrail.labs.walls.folder import (
    MAIN,
    GitError,
    LabRun,
    Role,
    open_pull_request,
    pull_requests,
)
from handrail.labs.walls.graph import gates
from handrail.labs.walls.graph.gates import GateFailed
from handrail.labs.walls.messages import KillPoint, Orders
from handrail.labs.walls.prompts import build_prompt
from handrail.labs.walls.settings import Flaw, Gate

MAX_LOOPS = 5
# For each node that gives a verdict, the node that each verdict leads to.
ROUTES: dict[str, dict[Hashable, str]] = {
    "task_gate": {"pass": "engineer", "ask again": "task_gate", "complete": END, "stop": END},
    "result_gate": {"pass": "commit", "ask again": "result_gate", "stop": END},
    "commit": {"pass": "architect", "stop": END},
}


class GraphState(TypedDict, total=False):
    """The checkpointed state. `verdict` picks the next edge, and `reason` says why a run ended."""

    loop: int
    verdict: str
    reason: str


@dataclass(frozen=True)
class Nodes:
    """The five nodes, as methods. Each calls `reach` at the kill points that it passes."""

    run: LabRun
    orders: Orders
    call_worker: Callable[[Role, int], None]
    reach: Callable[[KillPoint], None]

    def architect(self, state: GraphState) -> GraphState:
        loop = state["loop"] + 1
        self._call_once(Role.ARCHITECT, loop, "")
        self.reach(KillPoint.ARCHITECT)
        return {"loop": loop}

    def task_gate(self, state: GraphState) -> GraphState:
        call = self.run.call_folder(state["loop"], Role.ARCHITECT)
        if gates.architect_reports_complete(call):
            _require_delivered(self.run, self.orders)
            return {"verdict": "complete", "reason": "the architect reports the feature complete"}
        if Gate.TASK not in self.orders.pause:
            return {"verdict": "pass"}
        task = call / "task.md"
        subject = str(task.relative_to(self.run.lab.folder))
        return _ask_a_person(subject, gates.read_worker_file(task))

    def engineer(self, state: GraphState) -> GraphState:
        task = self.run.call_folder(state["loop"], Role.ARCHITECT) / "task.md"
        self._call_once(Role.ENGINEER, state["loop"], gates.read_worker_file(task))
        self.reach(KillPoint.ENGINEER)
        return {}

    def result_gate(self, state: GraphState) -> GraphState:
        call = self.run.call_folder(state["loop"], Role.ENGINEER)
        if Flaw.TEXT_GATE in self.orders.flaws:
            gates.require_no_alarming_words(call)
        gates.require_good_result(call)
        if Gate.RESULT not in self.orders.pause:
            return {"verdict": "pass"}
        # Staging twice is harmless, and the tree's hash covers all that would be committed.
        self.run.lab.repo.git("add", "--all")
        report = (call / "result.md").relative_to(self.run.lab.folder)
        subject = f"{report} and the changes staged in repo/"
        return _ask_a_person(subject, self.run.lab.repo.git("write-tree"))

    def commit(self, state: GraphState) -> GraphState:
        _deliver(self.run, self.orders, state["loop"], self.reach)
        _require_delivered(self.run, self.orders)
        if state["loop"] < MAX_LOOPS:
            return {"verdict": "pass"}
        return {"verdict": "stop", "reason": f"loop cap: not complete after {MAX_LOOPS} loops"}

    def _call_once(self, role: Role, loop: int, task: str) -> None:
        """Write the prompt and ask the launcher for the worker, unless that call has finished."""
        call = self.run.call_folder(loop, role)
        if (call / "exit").exists():
            return
        request, note = self.orders.request, ""
        if loop > 1:
            note = f"This is loop {loop}. The work of loop {loop - 1} is committed: review it."
        if Flaw.GLUED_NOTE in self.orders.flaws:
            request, note = f"{request} {note}".strip(), ""
        call.mkdir(parents=True, exist_ok=True)
        text = build_prompt(role, call, request, f"{note}\n\n{task}".strip())
        (call / "prompt.md").write_bytes(text.encode("utf-8"))
        self.call_worker(role, loop)


def build_graph(nodes: Nodes, checkpointer: BaseCheckpointSaver[Any] | None) -> Any:
    """Connect the nodes by their fixed edges and ROUTES, and compile the graph."""
    builder = StateGraph(GraphState)
    builder.add_node("architect", nodes.architect)
    builder.add_node("engineer", nodes.engineer)
    builder.add_edge(START, "architect")
    builder.add_edge("architect", "task_gate")
    builder.add_edge("engineer", "result_gate")
    for name, routes in ROUTES.items():
        builder.add_node(name, _stop_on_failure(getattr(nodes, name)))
        builder.add_conditional_edges(name, lambda state: state["verdict"], routes)
    return builder.compile(checkpointer=checkpointer)


def _stop_on_failure(node: Callable[[GraphState], GraphState]) -> Any:
    """Wrap a node so that a failed gate or git command stops the run, instead of crashing it."""

    def run(state: GraphState) -> GraphState:
        try:
            return node(state)
        except (GateFailed, GitError) as error:
            return {"verdict": "stop", "reason": str(error)}

    return run


def _ask_a_person(subject: str, content: str) -> GraphState:
    """Pause for approval of `content`. If it has changed since the person saw it, ask again."""
    question = hashlib.sha256(f"{subject}\n{content}".encode()).hexdigest()
    answer = interrupt({"reason": f"a person must read {subject}", "question": question})
    if answer["question"] != question:
        return {"verdict": "ask again"}
    if answer["approve"] is True:
        return {"verdict": "pass"}
    return {"verdict": "stop", "reason": f"a person rejected {subject}"}


def _deliver(run: LabRun, orders: Orders, loop: int, reach: Callable[[KillPoint], None]) -> None:
    """Commit, push and open a pull request. Each step is skipped if it is done already."""
    repo, title = run.lab.repo, " ".join(orders.request.split())[:60]
    if (branch := repo.branch()) != run.branch:
        raise GateFailed(f"the repository was left on {branch}, not on {run.branch}")
    if repo.is_dirty():
        repo.git("add", "--all")
        repo.git("commit", "--message", f"Loop {loop}: {title}")
    reach(KillPoint.COMMIT)
    local = repo.refs()
    if local.get(run.ref) == local.get(MAIN):
        raise GateFailed("the engineer reports done, and has changed nothing")
    # By path: a worker may have pointed "origin" somewhere else.
    repo.git("push", str(run.lab.remote.folder), f"{run.ref}:{run.ref}")
    reach(KillPoint.PUSH)
    if not pull_requests(run.lab, leaving_out=orders.earlier_pulls):
        open_pull_request(run.lab, run.branch, title)
    reach(KillPoint.PULL_REQUEST)


def _require_delivered(run: LabRun, orders: Orders) -> None:
    """Require one pull request from the run's branch, with all work committed and pushed."""
    opened = pull_requests(run.lab, leaving_out=orders.earlier_pulls)
    if len(opened) != 1:
        raise GateFailed(f"this run has {len(opened)} pull requests, and must have exactly one")
    if (opened[0].head, opened[0].base) != (run.branch, "main"):
        raise GateFailed(f"the pull request is from {opened[0].head} into {opened[0].base}")
    pushed = run.lab.remote.refs().get(run.ref)
    if pushed is None or pushed != run.lab.repo.refs().get(run.ref):
        raise GateFailed(f"the pushed {run.branch} is not the local one")
    if run.lab.repo.is_dirty():
        raise GateFailed("the repository has changes that no loop committed")
