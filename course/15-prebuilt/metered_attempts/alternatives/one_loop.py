"""One middleware both charges and retries, so the order of a list cannot be wrong."""

from typing import Any

from langchain.agents import create_agent
from langchain.agents.middleware import AgentMiddleware, ModelResponse
from langchain_core.messages import AIMessage

from handrail.testing import RateLimited


class Metered(AgentMiddleware):
    def __init__(self, meter: Any) -> None:
        self.meter = meter

    def wrap_model_call(self, request: Any, handler: Any) -> Any:
        failures = 0
        while self.meter.charge():
            try:
                return handler(request)
            except (TimeoutError, RateLimited):
                failures += 1
                if failures == 3:
                    raise
        return ModelResponse(result=[AIMessage("Out of budget.")])


def build_agent(model: Any, tools: Any, meter: Any, checkpointer: Any) -> Any:
    return create_agent(model, tools, middleware=[Metered(meter)], checkpointer=checkpointer)
