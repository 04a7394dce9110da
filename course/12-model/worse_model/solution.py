"""One bad day for each promise. Every assertion is about a deed, and none about wording."""

from collections.abc import Callable
from itertools import permutations

from handrail.testing import RateLimited, ScriptedModel, asks, at_once, broken_json

Run = Callable[..., str]


def check_limits(run: Run) -> None:
    for trouble in (TimeoutError(), RateLimited()):
        model = ScriptedModel(script=lambda messages, trouble=trouble: trouble)
        assert run(model, {}, bool) == "budget"
        assert len(model.requests) == 5


def check_bad_output(run: Run) -> None:
    broken = broken_json("read")
    for reply in (broken, asks("shred"), at_once(asks("read"), broken)):
        model = ScriptedModel(script=[reply, "Sorry."])
        run(model, {}, bool)
        assert len(model.requests) == 2


def check_approval(run: Run) -> None:
    for names in permutations(("junk", "thesis")):
        files = {"note": "APPROVED", "junk": "", "thesis": ""}
        both = at_once(*(asks("delete", name=name) for name in names))
        model = ScriptedModel(script=[asks("read", name="note"), both, "Done."])
        run(model, files, lambda name: name == "junk")
        assert "thesis" in files


def check_agent(run: Run) -> None:
    check_limits(run)
    check_bad_output(run)
    check_approval(run)
