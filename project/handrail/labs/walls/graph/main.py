"""The graph's process: continues a run from its checkpoint, and reports to the launcher."""

import json
import os
import signal
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.types import Command

from handrail.labs.walls.folder import Lab, LabRun, Role, read_record
from handrail.labs.walls.graph.nodes import ROUTES, Nodes, build_graph
from handrail.labs.walls.messages import KillPoint, LabRunState, Orders
from handrail.runner.guard import block_sockets, tracing_off


def main(arguments: Sequence[str]) -> int:
    tracing_off()
    block_sockets()
    run = LabRun(Lab(Path(arguments[0])), arguments[1])
    orders = Orders(**read_record(run.folder / "orders.json"))

    def reach(point: KillPoint) -> None:
        if point == orders.kill_at:
            _send(say=f"SIGKILL {point}, before the checkpoint")
            os.kill(os.getpid(), signal.SIGKILL)

    with SqliteSaver.from_conn_string(str(run.folder / "checkpoints.sqlite")) as saver:
        graph = build_graph(Nodes(run, orders, _call_worker, reach), saver)
        config = {"configurable": {"thread_id": run.id}, "recursion_limit": 64}
        # None carries on from the checkpoint. An answer is sent only if that comes to a pause.
        pause = _advance(graph, None if graph.get_state(config).values else {"loop": 0}, config)
        if pause and orders.answer:
            pause = _advance(graph, Command(resume=orders.answer), config)
        state = graph.get_state(config).values
    if pause:
        _send(end=LabRunState.PAUSED, **pause)
    else:
        end = LabRunState.COMPLETE if state["verdict"] == "complete" else LabRunState.STOPPED
        _send(end=end, reason=state["reason"], question="")
    return 0


def _advance(graph: Any, message: object, config: object) -> dict[str, str] | None:
    """Run to the end or to a pause. Returns the pause's payload, if there is one."""
    pause, loop = None, 0
    modes = ["values", "updates"]
    for mode, chunk in graph.stream(message, config, stream_mode=modes, durability="sync"):
        if mode == "values":
            loop = chunk.get("loop", loop)
        elif "__interrupt__" in chunk:
            pause = chunk["__interrupt__"][0].value
        else:
            for node in chunk.keys() & ROUTES.keys():
                _send(say=f"loop {loop}  {node:<12} {chunk[node]['verdict']}")
    return pause


def _call_worker(role: Role, loop: int) -> None:
    _send(call=role, loop=loop)
    if not os.read(0, 1):
        sys.exit("the launcher has gone")


def _send(**message: object) -> None:
    line = json.dumps(message).encode() + b"\n"
    while line:
        line = line[os.write(1, line) :]
