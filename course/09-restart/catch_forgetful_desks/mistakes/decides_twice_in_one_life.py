"""Sends both decisions to one process, which still remembers the first.

Caught by: silence
"""

from typing import Any


def check(lab: Any) -> None:
    def approve(run_id: str) -> bool:
        return lab.restart().decide(run_id, 1, True)

    desk = lab.restart()
    for run_id in ("plain", "revised", "late"):
        desk.ask(run_id)
    desk.revise("revised", "Please ask at the front desk.")

    desk = lab.restart()
    assert desk.decide("plain", 1, True)
    assert not desk.decide("plain", 1, False)
    assert not approve("revised")
    assert not approve("nobody asked")

    lab.wait_past_deadline()
    assert not approve("late")

    lab.restart().ask("lost")
    lab.lose_checkpoints()
    approve("lost")
    assert lab.job("lost").phase == "FINALIZED"
