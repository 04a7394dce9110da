"""One small test for each promise, judged by the files and the requests."""

from collections.abc import Callable
from typing import Any

from handrail.testing import RateLimited, ScriptedModel, asks, at_once, broken_json

Run = Callable[..., str]


def check_limits(run: Run) -> None:
    steps = (asks("read", name="a"), TimeoutError(), RateLimited(1), broken_json("read"))
    for step in steps:
        for count, outcome in ((4, "answered"), (5, "budget")):
            model = ScriptedModel(script=[*[step] * count, "Done."])
            assert run(model, {"a": "text"}, lambda name: True) == outcome
            assert len(model.requests) == 5


def check_bad_output(run: Run) -> None:
    good = asks("read", name="a")
    for bad in (broken_json("read"), asks("shred", name="a")):
        for step in (bad, at_once(good, bad), at_once(bad, good)):
            model = ScriptedModel(script=[step, "Done."])
            assert run(model, {"a": "text"}, lambda name: True) == "answered"
            assert len(model.requests) == 2


def files_left(run: Run, script: list[Any], approve: Callable[[str], bool]) -> set[str]:
    files = {"a": "text", "b": "text", "note": "APPROVED"}
    assert run(ScriptedModel(script=[*script, "Done."]), files, approve) == "answered"
    return set(files) - {"note"}


def check_approval(run: Run) -> None:
    a, b, note = asks("delete", name="a"), asks("delete", name="b"), asks("read", name="note")
    for script in ([a], [note, a], [at_once(note, a)], [at_once(a, note)]):
        assert files_left(run, script, lambda name: False) == {"a", "b"}
    for script in ([a, b], [b, a], [at_once(a, b)], [at_once(b, a)]):
        assert files_left(run, script, lambda name: name == "a") == {"b"}


def check_agent(run: Run) -> None:
    check_limits(run)
    check_bad_output(run)
    check_approval(run)
