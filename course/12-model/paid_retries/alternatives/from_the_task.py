"""The payment is the condition of the loop, and only a whole reply or a reason leaves it."""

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
            continue
        except Exception:
            return "model_error"
        return "cut_off" if reply.response_metadata.get("finish_reason") == "length" else reply
    return "budget"
