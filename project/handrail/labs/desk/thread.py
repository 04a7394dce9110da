"""One run's LangGraph thread. It is never asked where the run stands: it is told to find out."""

from typing import Any

from handrail.engine import FINAL, Engine, StoreError
from handrail.labs.desk.checkpoints import Checkpoints
from handrail.runner.guard import tracing_off
from handrail.runner.interpreter import offer_reference


class Astray(Exception):
    """The graph neither paused nor finished the job. Only a damaged checkpoint can do that."""


def carry_on(
    engine: Engine, checkpoints: Checkpoints, run_id: str, answer: dict[str, Any] | None = None
) -> None:
    """Run the job until it waits or ends. If it waits, and there is an answer, deliver that."""
    try:
        _run(engine, checkpoints, run_id, answer)
    except StoreError:
        raise
    except Exception:
        # A damaged checkpoint can surface as any error at all. Every Engine call is safe to
        # repeat, so try once without the file; an error that it did not cause comes again.
        checkpoints.set_aside()
        _run(engine, checkpoints, run_id, answer)


def _run(
    engine: Engine, checkpoints: Checkpoints, run_id: str, answer: dict[str, Any] | None
) -> None:
    tracing_off()
    offer_reference()
    from langchain_core.runnables import RunnableConfig
    from langgraph.types import Command

    from langgraph_migration import build_graph

    config: RunnableConfig = {
        "configurable": {"thread_id": run_id},
        "recursion_limit": 64,
        "max_concurrency": 1,
    }
    with checkpoints.saver() as saver:
        graph = build_graph(engine, saver)
        # Fresh input works whether the checkpoint is current, behind or gone. It also drops an
        # answer that a killed process left in the checkpoint, which nobody was told had counted.
        state = graph.invoke({"run_id": run_id, "phase": "ACTIVE"}, config, durability="sync")
        if answer is not None and "__interrupt__" in state:
            state = graph.invoke(Command(resume=answer), config, durability="sync")
    if "__interrupt__" not in state and engine.load(run_id).phase not in FINAL:
        raise Astray(f"the graph left {run_id} unfinished")
