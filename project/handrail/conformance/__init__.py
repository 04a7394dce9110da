"""Checks that a `build_graph(engine, checkpointer)` keeps the Engine's contract. Needs LangGraph.

rules.py       the contract
checks.py      the scenario: the faults that can strike a run
unusual.py     the situations that are tried one at a time
harness.py     builds the graph on a real Engine, and sends it input and answers
durable.py     what a crash leaves, and when two crashes leave the same
savepoints.py  starts a schedule at its last crash, from what an earlier run saved
watched.py     the Engine that the graph is given, which reports every call
referee.py     judges one invocation of the graph, node by node
comparison.py  finds where a failing graph first differs from the hand-written driver

callers.py checks code that calls the reference graph. It is not imported here, because importing
it loads that graph.
"""

from types import SimpleNamespace

from handrail.conformance.checks import DEFINES, FAULTS, advance_job, scenario
from handrail.conformance.harness import BuildGraph
from handrail.conformance.rules import NODE_FOR, RULES
from handrail.explore import Report, explore

__all__ = ["DEFINES", "FAULTS", "NODE_FOR", "RULES", "advance_job", "check_graph", "scenario"]


def check_graph(build_graph: BuildGraph, faults: int = FAULTS) -> Report:
    """Explore a builder in this process. Its module's globals survive the simulated crashes."""
    code = SimpleNamespace(load=lambda: SimpleNamespace(build_graph=build_graph))
    return explore(lambda world: scenario(world, code), faults)
