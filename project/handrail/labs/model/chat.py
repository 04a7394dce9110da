"""Connects to a LangChain chat model and calls it, keeping API keys out of all that it returns.

A provider's error can quote the key that it refused. So only an error's type and status go any
further, and any secret of this process is removed from a reply.
"""

import os
import re
from collections.abc import Callable, Sequence
from typing import Any

from handrail.runner.guard import tracing_off

# A role and its text.
Message = tuple[str, str]
Chat = Callable[[Sequence[Message]], str]

SAMPLING = {"temperature": 0, "max_tokens": 200}
TIMEOUT_SECONDS = 120

# Providers share no exception classes, so an error with no HTTP status is known by its class name.
_TEMPORARY_ERROR_CLASS = re.compile("Timeout|RateLimit|Connect|Overloaded")
_SECRET_NAME = re.compile("KEY|TOKEN|SECRET|PASSWORD", re.IGNORECASE)
_SHORTEST_SECRET = 8


class ChatFailed(Exception):
    """The model gave no reply. `passing` says that the cause is temporary, so a retry may work."""

    def __init__(self, what: str, passing: bool) -> None:
        super().__init__(what)
        self.passing = passing


class CannotConnect(Exception):
    """A model's name is unknown, or its provider lacks a package or a key."""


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
    return ChatFailed(name, passing=bool(_TEMPORARY_ERROR_CLASS.search(name)))


def connect(name: str, base_url: str | None = None) -> LangChainChat:
    """Set up a chat model. Raises CannotConnect, or ImportError without the extra `model`.

    `name` is LangChain's "provider:model", or with a `base_url` that server's own name for it.
    """
    from langchain.chat_models import init_chat_model

    tracing_off()
    options: dict[str, Any] = {**SAMPLING, "timeout": TIMEOUT_SECONDS, "max_retries": 0}
    if base_url is not None:
        # OPENAI_API_KEY is for OpenAI, and is not sent to whatever server happens to be named.
        key = os.environ.get("HANDRAIL_MODEL_KEY") or "none"
        name = name.removeprefix("openai:")
        options |= {"model_provider": "openai", "base_url": base_url, "api_key": key}
        # Local servers know this limit by the name that OpenAI has retired.
        options["extra_body"] = {"max_tokens": SAMPLING["max_tokens"]}
    try:
        return LangChainChat(init_chat_model(name, **options))
    except ImportError as error:
        raise CannotConnect(str(error)) from None
    except Exception as error:
        # A validation error quotes its input, which can hold a key.
        raise CannotConnect(
            f"cannot set up the model {name!r} ({type(error).__name__}). Name it as PROVIDER:MODEL "
            "and set that provider's key, or give --base-url for an OpenAI-compatible server."
        ) from None
