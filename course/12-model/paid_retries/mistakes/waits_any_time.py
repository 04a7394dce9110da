"""Sleeps for as long as it is told to.

Caught by: wait
"""

from collections.abc import Callable

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, BaseMessage

from handrail.testing import RateLimited


def ask(
    model: BaseChatModel,
    messages: list[BaseMessage],
    pay: Callable[[], bool],
    sleep: Callable[[float], None],
) -> AIMessage | str:
    while pay():
        try:
            reply = model.invoke(messages)
        except TimeoutError:
            continue
        except RateLimited as limit:
            sleep(limit.retry_after)
        except Exception:
            return "model_error"
        else:
            return "cut_off" if reply.response_metadata.get("finish_reason") == "length" else reply
    return "budget"
