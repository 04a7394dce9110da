"""Ask a model that may not answer. The task is in paid_retries.md."""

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
    # TODO: this pays for nothing, and expects the best.
    return model.invoke(messages)
