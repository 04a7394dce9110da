"""Holds any `build_graph(engine, checkpointer)` to the Engine's contract. It needs LangGraph.

rules.py      the contract
checks.py     what can happen to a run: the scenario that the explorer is given
rig.py        the stores that outlive a process, and the graph that does not
watched.py    the Engine, as the graph is handed it
referee.py    judges one call of the graph, node by node

For a schedule that fails, comparison.py has recorder.py put the graph's run on a tape (tape.py),
and baseline.py play the same world to the hand-written driver.

threads.py knows nothing of the Engine: it lets any graph crash and restart under the explorer.
callers.py turns the kit round, to check code that calls the reference graph.
"""

from types import SimpleNamespace

from handrail.conformance.checks import FAULTS, scenario
from handrail.conformance.rig import BuildGraph
from handrail.explore import Report, explore

__all__ = ["check_graph"]


def check_graph(build_graph: BuildGraph, faults: int = FAULTS) -> Report:
    """Explore a builder in this process. Its module's globals survive the simulated crashes."""
    code = SimpleNamespace(load=lambda: SimpleNamespace(build_graph=build_graph))
    return explore(lambda world: scenario(world, code), faults)
