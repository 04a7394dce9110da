"""Expects a run to be lost with its checkpoints.

Caught by: fair
"""

from typing import Any


def check(lab: Any) -> None:
    desk = lab.restart()
    for run_id in ("plain", "revised", "late"):
        desk.ask(run_id)
    desk.revise("revised", "Please ask at the front desk.")

    assert lab.restart().decide("plain", 1, True)
    assert not lab.restart().decide("plain", 1, False)
    assert not lab.restart().decide("revised", 1, True)
    assert not lab.restart().decide("nobody asked", 1, True)

    lab.wait_past_deadline()
    assert not lab.restart().decide("late", 1, True)

    lab.restart().ask("lost")
    lab.lose_checkpoints()
    lab.restart().decide("lost", 1, True)
    assert lab.job("lost").phase == "REVIEW"
