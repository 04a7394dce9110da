"""Gives the exception's text as the reason, key and all.

Caught by: reason
"""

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
) -> AIMessage | str:
    while pay():
        try:
            reply = model.invoke(messages)
        except TimeoutError:
            continue
        except RateLimited as limit:
            if limit.retry_after > LONGEST_WAIT:
                return "rate_limit"
            sleep(limit.retry_after)
        except Exception as error:
            return f"model_error: {error}"
        else:
            return "cut_off" if reply.response_metadata.get("finish_reason") == "length" else reply
    return "budget"
