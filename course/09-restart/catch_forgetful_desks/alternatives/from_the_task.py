"""One short story for each promise, with a restart before every decision."""

from typing import Any


def expect(lab: Any, run_id: str, revision: int, approve: bool, counts: bool, phase: str) -> None:
    assert lab.restart().decide(run_id, revision, approve) is counts
    assert lab.job(run_id).phase == phase


def check(lab: Any) -> None:
    lab.restart().ask("twice")
    expect(lab, "twice", 1, True, counts=True, phase="FINALIZED")
    expect(lab, "twice", 1, False, counts=False, phase="FINALIZED")

    lab.restart().ask("lost")
    lab.lose_checkpoints()
    expect(lab, "lost", 1, False, counts=True, phase="REJECTED")

    assert not lab.restart().decide("nobody", 1, True)
    assert lab.job("nobody") is None

    desk = lab.restart()
    desk.ask("revised")
    desk.revise("revised", "We open at ten.")
    expect(lab, "revised", 1, True, counts=False, phase="REVIEW")
    expect(lab, "revised", 2, True, counts=True, phase="FINALIZED")

    lab.restart().ask("late")
    lab.wait_past_deadline()
    expect(lab, "late", 1, True, counts=False, phase="STOPPED")
