"""Believes the desk's True, and never looks in the store.

Caught by: checkpoints
"""

from typing import Any


def check(lab: Any) -> None:
    def approve(run_id: str) -> bool:
        return lab.restart().decide(run_id, 1, True)

    desk = lab.restart()
    for run_id in ("plain", "revised", "late"):
        desk.ask(run_id)
    desk.revise("revised", "Please ask at the front desk.")

    assert approve("plain")
    assert not approve("plain")
    assert not approve("revised")
    assert not approve("nobody asked")

    lab.wait_past_deadline()
    assert not approve("late")

    lab.restart().ask("lost")
    lab.lose_checkpoints()
    assert approve("lost")
