"""One step in the life of a newsletter subscription. The task is in newsletter_step.md."""

from typing import Any

State = dict[str, Any]


def step(state: State, event: dict[str, Any], now: int) -> tuple[State, list[str]]:
    # TODO: return the next state and the emails, and leave the arguments as they are.
    return state, []
