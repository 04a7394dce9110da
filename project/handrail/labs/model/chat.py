"""The one place where a model is called, and so the one place from which a key could leak.

A provider's error can quote the key that it refused. So of an error only its type and status go
any further, and a reply loses anything that equals a secret of this process.
"""

import os
import re
from collections.abc import Callable, Sequence
from typing import Any

Message = tuple[str, str]
Chat = Callable[[Sequence[Message]], str]

_PASSING = re.compile("Timeout|RateLimit|Connect|Overloaded")
_SECRET_NAME = re.compile("KEY|TOKEN|SECRET|PASSWORD", re.IGNORECASE)
_SHORTEST_SECRET = 8


class ChatFailed(Exception):
    """No reply came. If the trouble is `passing`, another try may get one."""

    def __init__(self, what: str, passing: bool) -> None:
        super().__init__(what)
        self.passing = passing


class LangChainChat:
    """Makes a Chat of any LangChain chat model: (role, text) pairs in, and text out."""

    def __init__(self, model: Any) -> None:
        if getattr(model, "max_retries", 0) != 0:
            raise ValueError("make the model with max_retries=0: its own retries evade the budget")
        self._model = model

    def __call__(self, messages: Sequence[Message]) -> str:
        try:
            text = str(self._model.invoke(list(messages)).text)
        except Exception as error:
            failure = _failure_of(error)
        else:
            for secret in self._secrets():
                text = text.replace(secret, "[secret]")
            return text
        # Raised out here, so that the provider's error is not attached to it.
        raise failure

    def _secrets(self) -> list[str]:
        values = [value for name, value in os.environ.items() if _SECRET_NAME.search(name)]
        fields = vars(self._model).values()
        values += [
            field.get_secret_value() for field in fields if hasattr(field, "get_secret_value")
        ]
        return [value for value in values if len(value) >= _SHORTEST_SECRET]


def _failure_of(error: Exception) -> ChatFailed:
    name, status = type(error).__name__, getattr(error, "status_code", None)
    if type(status) is int:
        return ChatFailed(f"{name}, HTTP {status}", passing=status in (408, 429) or status >= 500)
    return ChatFailed(name, passing=bool(_PASSING.search(name)))
