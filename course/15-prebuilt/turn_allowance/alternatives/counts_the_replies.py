"""Keeps no counter: the conversation shows how many replies the model has given."""

from typing import Any

from langchain.agents import create_agent
from langchain.agents.middleware import HumanInTheLoopMiddleware, before_model
from langchain_core.messages import AIMessage


def build_agent(model: Any, tools: Any, per_turn: int, per_thread: int, checkpointer: Any) -> Any:
    @before_model(can_jump_to=["end"])
    def limits(state: Any, runtime: Any) -> Any:
        in_turn = in_thread = 0
        for message in state["messages"]:
            if message.type == "human":
                in_turn = 0
            elif message.type == "ai" and message.name != "limits":
                in_turn += 1
                in_thread += 1
        if in_turn < per_turn and in_thread < per_thread:
            return None
        return {"messages": [AIMessage("Stopped.", name="limits")], "jump_to": "end"}

    approval = HumanInTheLoopMiddleware({"order_part": True}, interrupt_mode="per_call")
    return create_agent(model, tools, middleware=[limits, approval], checkpointer=checkpointer)
