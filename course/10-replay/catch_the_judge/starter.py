"""A test for the verdict. The task is in catch_the_judge.md."""

from collections.abc import Callable

BAD = {"selection": "m1", "answer": "Fresno"}
GOOD = {"selection": "m2", "answer": "Oakland"}


def check_judge(judge: Callable[..., str]) -> None:
    assert judge(BAD, BAD, GOOD, "Oakland") == "repaired"
    assert judge(BAD, BAD, BAD, "Oakland") == "failed repair"
    # TODO: add a case for each wrong judge.
