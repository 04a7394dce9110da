"""Tell a desk that survives a restart from six that do not. See catch_forgetful_desks.md."""

from typing import Any


def check(lab: Any) -> None:
    desk = lab.restart()
    desk.ask("visit")
    assert desk.decide("visit", 1, True)
    assert lab.job("visit").phase == "FINALIZED"
    # TODO: all seven desks get this far.
