"""Every setting. Each is read from the environment variable of its name, in capitals."""

import os
import re
from pathlib import Path
from typing import Annotated, Self
from urllib.parse import unquote

from pydantic import Field, HttpUrl, model_validator
from pydantic_settings import BaseSettings, SettingsConfigDict

HERE = Path(__file__).resolve().parent

Name = Annotated[str, Field(pattern=r"^[a-z0-9_]{1,40}$")]
Token = Annotated[str, Field(min_length=16, pattern=r"^[!-~]+$")]
Seconds = Annotated[float, Field(gt=0, le=1_000_000)]


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_nested_delimiter="__", env_ignore_empty=True)

    # CALLERS__SHOP=token makes a caller named shop. REVIEWERS__NAME does the same for a reviewer.
    callers: dict[Name, Token] = Field(default={}, repr=False)
    reviewers: dict[Name, Token] = Field(default={}, repr=False)

    database_url: str | None = Field(default=None, pattern=r"^postgres(ql)?://", repr=False)
    sqlite_file: Path = HERE / "service.sqlite"
    model: str = "scripted"
    receiver_url: HttpUrl | None = Field(default=None, repr=False)

    budget: int = Field(default=8, ge=1, le=1000)
    approval_seconds: float = Field(default=24 * 3600, gt=0, le=366 * 24 * 3600)
    call_seconds: Seconds = 30
    shutdown_seconds: Seconds = 20
    poll_seconds: Seconds = 0.5
    slots: int = Field(default=4, ge=1)

    @model_validator(mode="after")
    def check(self) -> Self:
        tokens = [*self.callers.values(), *self.reviewers.values()]
        if not self.callers or not self.reviewers:
            raise ValueError("set CALLERS__NAME and REVIEWERS__NAME, each to a long random token")
        if len(set(tokens)) < len(tokens):
            raise ValueError("two names share a token, so give each its own")
        if self.poll_seconds > self.call_seconds:
            raise ValueError("set POLL_SECONDS no higher than CALL_SECONDS")
        return self

    def secrets(self) -> list[str]:
        """The tokens, the passwords in addresses, and variables such as OPENAI_API_KEY."""
        found = [*self.callers.values(), *self.reviewers.values()]
        for url in (self.database_url, self.receiver_url):
            passwords = re.findall(r"://[^:/@]*:(.+)@|password=([^&]+)", str(url))
            found += [form for pair in passwords for each in pair for form in (each, unquote(each))]
        for name, value in os.environ.items():
            if re.search("KEY|TOKEN|SECRET|PASSWORD", name) and len(value) >= 8:
                found.append(value)
        return found
