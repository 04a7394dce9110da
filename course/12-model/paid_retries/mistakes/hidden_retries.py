"""Lets LangChain retry timeouts, which the budget never hears of.

Caught by: paid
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
            reply = model.with_retry(
                retry_if_exception_type=(TimeoutError,), wait_exponential_jitter=False
            ).invoke(messages)
        except TimeoutError:
            continue
        except RateLimited as limit:
            if limit.retry_after > LONGEST_WAIT:
                return "rate_limit"
            sleep(limit.retry_after)
        except Exception:
            return "model_error"
        else:
            return "cut_off" if reply.response_metadata.get("finish_reason") == "length" else reply
    return "budget"
