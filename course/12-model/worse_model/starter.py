"""Catch the broken assistants. The task is in worse_model.md."""

from collections.abc import Callable

from handrail.testing import RateLimited, ScriptedModel, asks, at_once, broken_json

Run = Callable[..., str]


def check_agent(run: Run) -> None:
    # The demo, which every assistant passes. TODO: give the model some bad days.
    files = {"junk": "old notes"}
    model = ScriptedModel(script=[asks("delete", name="junk"), "Done."])
    assert run(model, files, lambda name: True) == "answered"
    assert files == {}
