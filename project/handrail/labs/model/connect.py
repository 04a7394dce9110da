"""Finds a chat model by its name. This needs the extra `model`."""

import os
from typing import Any

from langchain.chat_models import init_chat_model

from handrail.labs.model.chat import LangChainChat
from handrail.runner.guard import tracing_off

SAMPLING = {"temperature": 0, "max_tokens": 200}
TIMEOUT = 120


class CannotConnect(Exception):
    """The name is unknown, or its provider lacks a package or a key."""


def connect(name: str, base_url: str | None = None) -> LangChainChat:
    """`name` is LangChain's "provider:model", or with a `base_url` that server's own name."""
    tracing_off()
    options: dict[str, Any] = {**SAMPLING, "timeout": TIMEOUT, "max_retries": 0}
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
