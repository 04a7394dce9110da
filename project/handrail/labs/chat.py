"""Makes one request to a real chat model, within a time limit and a token limit."""

import json
import os
import re
import time
import traceback
import warnings
from collections.abc import Callable, Iterator, Sequence
from email.utils import mktime_tz, parsedate_tz
from typing import Any

from handrail.course.errors import UsageError
from handrail.runner.guard import tracing_off

# A role and its text.
Message = tuple[str, str]
Chat = Callable[[Sequence[Message]], str]

SAMPLING = {"temperature": 0, "max_tokens": 200}
TIMEOUT_SECONDS = 120
LONGEST_RETRY_AFTER_SECONDS = 120

# Not every provider uses LangChain's exception classes, so some errors are known only by name.
_TEMPORARY_ERROR_CLASS = re.compile("Timeout|RateLimit|Connect|Overloaded")
_SECRET_NAME = re.compile("KEY|TOKEN|SECRET|PASSWORD", re.IGNORECASE)
_SHORTEST_SECRET = 8


class ChatFailed(Exception):
    """The model gave no reply.

    `passing` says that the cause is temporary, so a retry may work. `retry_after` is the wait that
    the provider asked for, in seconds.
    """

    def __init__(self, what: str, passing: bool, retry_after: float = 0) -> None:
        super().__init__(what)
        self.passing = passing
        self.retry_after = retry_after


class CannotConnect(UsageError):
    """A model's name is unknown, or its provider lacks a package or a key."""


class LangChainChat:
    """Makes a Chat of any LangChain chat model: (role, text) pairs in, and text out.

    Raises ValueError for a model that could send more than one request for one call.

    A provider's error can quote the API key that it refused. So only an error's type and status go
    any further, and any secret of this process is removed from a reply.
    """

    def __init__(self, model: Any) -> None:
        for part in _parts_of(model):
            _refuse_own_retries(part)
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
        fields = [field for part in _parts_of(self._model) for field in vars(part).values()]
        values += [
            field.get_secret_value() for field in fields if hasattr(field, "get_secret_value")
        ]
        return [value for value in values if len(value) >= _SHORTEST_SECRET]


def _parts_of(model: Any) -> Iterator[Any]:
    """A model, and each runnable that `bind`, `with_retry`, `|` and their like have put in it."""
    from langchain_core.runnables import Runnable

    yield model
    for field in vars(model).values():
        items = list(field.values()) if isinstance(field, dict) else field
        for item in items if isinstance(items, list | tuple) else [items]:
            if isinstance(item, Runnable):
                yield from _parts_of(item)


def _refuse_own_retries(part: Any) -> None:
    from langchain_core.runnables import RunnableWithFallbacks
    from langchain_core.runnables.retry import RunnableRetry

    if isinstance(part, RunnableRetry) and part.max_attempt_number != 1:
        raise ValueError("leave out with_retry(): its retries evade the budget")
    if isinstance(part, RunnableWithFallbacks) and part.fallbacks:
        raise ValueError("leave out with_fallbacks(): a request to a fallback evades the budget")
    if getattr(part, "max_retries", 0) != 0:
        raise ValueError("make the model with max_retries=0: its own retries evade the budget")


def _failure_of(error: Exception) -> ChatFailed:
    what, status = type(error).__name__, getattr(error, "status_code", None)
    if type(status) is int:
        what, passing = f"{what}, HTTP {status}", status in (408, 429) or status >= 500
    elif _is_unreadable_answer(error):
        what, passing = f"the server's answer held no reply ({what})", True
    else:
        passing = bool(getattr(error, "is_retryable", False) or _TEMPORARY_ERROR_CLASS.search(what))
    wait = _retry_after(error)
    if wait > LONGEST_RETRY_AFTER_SECONDS:
        return ChatFailed(f"{what}, and the provider asks for a wait of {wait:.0f} s", False)
    return ChatFailed(what, passing, wait)


def _is_unreadable_answer(error: Exception) -> bool:
    """Whether the server said HTTP 200, and sent something that is not a model's reply.

    LangChain has no class for that. It fails with whichever built-in error its parsing meets. The
    same classes from elsewhere, such as a provider's own client, mean a fault in the set-up.
    """
    *_, (frame, _) = traceback.walk_tb(error.__traceback__)
    in_langchain = frame.f_globals.get("__name__", "").startswith("langchain")
    from_parsing = isinstance(error, LookupError | ValueError | TypeError | AttributeError)
    return isinstance(error, json.JSONDecodeError) or (in_langchain and from_parsing)


def _retry_after(error: Exception) -> float:
    """The seconds that the provider asks to be left alone. The header has a number or a date."""
    headers = getattr(getattr(error, "response", None), "headers", {})
    asked = str(headers.get("retry-after", getattr(error, "retry_after", ""))).strip()
    if re.fullmatch(r"[0-9]+(\.[0-9]+)?", asked):
        return float(asked)
    date = parsedate_tz(asked)
    return 0 if date is None else max(0, mktime_tz(date) - time.time())


def connect(name: str, base_url: str | None = None) -> LangChainChat:
    """Set up a chat model. Raises CannotConnect, or ImportError without the extra `model`.

    `name` is LangChain's "provider:model", or with a `base_url` that server's own name for it.
    """
    from langchain.chat_models import init_chat_model

    tracing_off()
    most_tokens = SAMPLING["max_tokens"]
    limits: dict[str, Any] = {"max_tokens": most_tokens, "timeout": TIMEOUT_SECONDS}
    options: dict[str, Any] = {"temperature": SAMPLING["temperature"], "max_retries": 0}
    if base_url is not None:
        # OPENAI_API_KEY is for OpenAI, and is not sent to whatever server happens to be named.
        key = os.environ.get("HANDRAIL_MODEL_KEY") or "none"
        name = name.removeprefix("openai:")
        options |= {"model_provider": "openai", "base_url": base_url, "api_key": key}
        # Local servers know this limit by the name that OpenAI has retired.
        options["extra_body"] = {"max_tokens": most_tokens}
    elif name.startswith("ollama:"):
        limits = {"num_predict": most_tokens, "client_kwargs": {"timeout": TIMEOUT_SECONDS}}
    try:
        model = init_chat_model(name, **limits, **options)
        chat = LangChainChat(model)
    except ImportError as error:
        raise CannotConnect(str(error)) from None
    except Exception as error:
        # A validation error quotes its input, which can hold a key.
        raise CannotConnect(
            f"cannot set up the model {name!r} ({type(error).__name__}). Name it as PROVIDER:MODEL "
            "and set that provider's key, or give --base-url for an OpenAI-compatible server."
        ) from None
    _warn_of_dropped(limits, model)
    return chat


def _warn_of_dropped(limits: dict[str, Any], model: Any) -> None:
    """A model's class ignores a setting that it does not know, and says nothing."""
    fields = getattr(type(model), "model_fields", {})
    known = {*fields, *(field.alias for field in fields.values())}
    for limit in limits.keys() - known:
        warnings.warn(
            f"{type(model).__name__} has no setting `{limit}`, so that limit may not hold. Make "
            "the model with its provider's own setting, and give it to LangChainChat.",
            stacklevel=3,
        )
