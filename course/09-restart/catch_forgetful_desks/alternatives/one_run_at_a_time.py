"""Gives each promise a run of its own, and holds every answer against the store."""

from typing import Any


def check(lab: Any) -> None:
    def expect(run_id: str, counted: bool, phase: str | None) -> None:
        said = lab.restart().decide(run_id, 1, False)
        job = lab.job(run_id)
        assert (said, job and job.phase) == (counted, phase)

    expect("a", False, None)
    lab.restart().ask("a")
    expect("a", True, "REJECTED")
    expect("a", False, "REJECTED")

    lab.restart().ask("b")
    lab.restart().revise("b", "Closed today.")
    expect("b", False, "REVIEW")

    lab.restart().ask("c")
    lab.wait_past_deadline()
    expect("c", False, "STOPPED")

    lab.restart().ask("d")
    lab.lose_checkpoints()
    expect("d", True, "REJECTED")
