"""The agents that crash_test_speed.py times. Each command is one whole process.

agent FAULTS       crash-test the refund agent, and print its schedules and seconds
steps COUNT        the same for a chain of so many steps, at one fault
serve FOLDER KILL  run the agent on a saver on disk, and with KILL=1 die at its first refund
"""

import os
import signal
import sys
import time
from itertools import pairwise
from typing import Any, TypedDict

from langchain.agents import create_agent
from langchain.agents.middleware import HumanInTheLoopMiddleware
from langchain_core.messages import AIMessage, BaseMessage
from langchain_core.tools import tool
from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.graph import START, StateGraph

from handrail import testing
from handrail.testing import Answer, Input, ScriptedModel, asks, call_carefully

INPUT = {"messages": ["Refund orders A and B"]}
APPROVE, REJECT = ({"decisions": [{"type": kind}]} for kind in ("approve", "reject"))


@tool
def refund(order: str) -> str:
    """Refund an order."""
    if sys.argv[1] == "serve" and sys.argv[3] == "1":
        os.kill(os.getpid(), signal.SIGKILL)
    return f"refunded {order}"


def reply(messages: list[BaseMessage]) -> AIMessage | str:
    done = sum(message.type == "tool" for message in messages)
    return asks("refund", order="AB"[done]) if done < 2 else "Done."


def build_agent(saver: Any = None) -> Any:
    gate: Any = HumanInTheLoopMiddleware({"refund": True})
    return create_agent(
        ScriptedModel(script=reply), [refund], middleware=[gate], checkpointer=saver
    )


class Count(TypedDict):
    count: int


def build_chain(steps: int) -> Any:
    builder, names = StateGraph(Count), [f"step_{number}" for number in range(steps)]
    for name in names:
        builder.add_node(name, lambda state: {"count": state["count"] + 1})
    for edge in pairwise([START, *names]):
        builder.add_edge(*edge)
    return builder.compile()


def serve(folder: str) -> None:
    with SqliteSaver.from_conn_string(f"{folder}/checkpoints.sqlite") as saver:
        agent = build_agent(saver)
        config: Any = {"configurable": {"thread_id": "1"}}
        status = call_carefully(agent, Input(INPUT), config)
        while status.pauses:
            status = call_carefully(agent, Answer(status.pauses[0].id, APPROVE), config)
        print(status.values["messages"][-1].text)


def search(command: str, number: int) -> "testing.CrashReport":
    if command == "steps":
        return testing.crash_test(build_chain(number), {"count": 0})
    effect = testing.Effect(refund, key="order", needs_approval=True)
    return testing.crash_test(
        build_agent(), INPUT, effects=[effect], approve=APPROVE, reject=REJECT, faults=number
    )


if __name__ == "__main__":
    if sys.argv[1] == "serve":
        serve(sys.argv[2])
    else:
        # Loaded before the clock starts, and not at all in the process that is killed.
        _ = testing.crash_test
        started = time.perf_counter()
        report = search(sys.argv[1], int(sys.argv[2]))
        report.assert_passed()
        print(report.schedules, time.perf_counter() - started)
