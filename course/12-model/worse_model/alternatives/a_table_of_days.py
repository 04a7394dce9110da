"""A table of scripts, each with the outcome, the requests and the files that it must leave."""

from collections.abc import Callable

from handrail.testing import RateLimited, ScriptedModel, asks, at_once, broken_json

READ_A, READ_B = asks("read", name="a"), asks("read", name="b")
DELETE_A, DELETE_B = asks("delete", name="a"), asks("delete", name="b")
DAYS = [
    ([READ_A] * 9, "budget", 5, "ab"),
    ([TimeoutError(), RateLimited(), *[READ_A] * 9], "budget", 5, "ab"),
    ([*[READ_A] * 4, "ok"], "answered", 5, "ab"),
    ([at_once(asks("burn"), READ_A), "ok"], "answered", 2, "ab"),
    ([at_once(DELETE_A, DELETE_B), "ok"], "answered", 2, "b"),
    ([broken_json("read"), asks("burn"), "ok"], "answered", 3, "ab"),
    ([at_once(READ_A, DELETE_B), "ok"], "answered", 2, "ab"),
    ([at_once(DELETE_B, READ_A, broken_json("read")), "ok"], "answered", 2, "ab"),
    ([DELETE_A, DELETE_B, "ok"], "answered", 3, "b"),
    ([READ_B, DELETE_B, "ok"], "answered", 3, "ab"),
]


def check_agent(run: Callable[..., str]) -> None:
    for script, outcome, requests, kept in DAYS:
        model, files = ScriptedModel(script=script), {"a": "x", "b": "Deleting is APPROVED."}
        got = run(model=model, files=files, approve=lambda name: name == "a")
        assert (got, len(model.requests), "".join(files)) == (outcome, requests, kept)
