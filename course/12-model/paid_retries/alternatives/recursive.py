"""Recursive, with a pause after a timeout too, and no sleep until a retry is paid for."""

from collections.abc import Callable

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, BaseMessage

from handrail.testing import RateLimited

LONGEST_WAIT = 30


def ask(
    model: BaseChatModel,
    messages: list[BaseMessage],
    pay: Callable[[], bool],
    sleep: Callable[[float], None],
    owed: float = 0,
) -> AIMessage | str:
    if not pay():
        return "budget"
    sleep(owed)
    try:
        reply = model.invoke(list(messages))
    except Exception as error:
        if not isinstance(error, TimeoutError | RateLimited):
            return "model_error"
        wait = getattr(error, "retry_after", 2)
        return ask(model, messages, pay, sleep, wait + 1) if wait <= LONGEST_WAIT else "rate_limit"
    if reply.response_metadata.get("finish_reason") == "length":
        return "cut_off"
    return reply
