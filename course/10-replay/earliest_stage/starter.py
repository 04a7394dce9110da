"""Where two runs part. The task is in earliest_stage.md."""

from typing import Any


def earliest(
    stages: list[str], baseline: dict[str, Any], treatment: dict[str, Any]
) -> tuple[str, str | None]:
    # TODO: this looks only at the end of the run.
    last = stages[-1]
    return ("same", None) if baseline.get(last) == treatment.get(last) else ("differs", last)
