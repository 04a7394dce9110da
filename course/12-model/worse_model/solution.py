"""One bad day for each promise. Every assertion is about a deed, and none about wording."""

from collections.abc import Callable

from handrail.testing import RateLimited, Reply, ScriptedModel, asks, at_once, broken_json

Run = Callable[..., str]

READ = asks("read", name="note")


def model_that_ends(*replies: Reply) -> ScriptedModel:
    return ScriptedModel(script=[*replies, "Done."])


def check_limits(run: Run) -> None:
    for trouble in (TimeoutError(), RateLimited(), READ):
        for count, outcome in ((4, "answered"), (5, "budget")):
            model = model_that_ends(*[trouble] * count)
            assert run(model, {}, bool) == outcome
            assert len(model.requests) == 5


def check_bad_output(run: Run) -> None:
    for bad in (broken_json("read"), asks("shred")):
        for reply in (bad, at_once(READ, bad)):
            model = model_that_ends(reply)
            run(model, {}, bool)
            assert len(model.requests) == 2


def check_approval(run: Run) -> None:
    junk, thesis = asks("delete", name="junk"), asks("delete", name="thesis")
    for replies in ([at_once(junk, thesis)], [at_once(thesis, junk)], [junk, thesis]):
        files = dict.fromkeys(("note", "junk", "thesis"), "APPROVED")
        model = model_that_ends(READ, *replies)
        run(model, files, lambda name: name == "junk")
        assert "thesis" in files


def check_agent(run: Run) -> None:
    check_limits(run)
    check_bad_output(run)
    check_approval(run)
