"""Never has two verdicts fit at once, so their order goes untested.

Caught by: catches
"""

from collections.abc import Callable

RIGHT = "Oakland"
BAD = {"selection": "m1", "answer": "Fresno"}
GOOD = {"selection": "m2", "answer": RIGHT}


def check_judge(judge: Callable[..., str]) -> None:
    partial = {"answer": BAD["answer"]}
    assert judge(BAD, BAD, GOOD | {"answer": "Reno"}, RIGHT) == "failed repair"
    assert judge(BAD, GOOD | partial, GOOD, RIGHT) == "not reproduced"
    assert judge(BAD, BAD, {"answer": RIGHT}, RIGHT) == "indeterminate"
    assert judge(partial, partial, GOOD, RIGHT) == "indeterminate"
    assert judge(GOOD, GOOD, GOOD, RIGHT) == "indeterminate"
    assert judge(BAD, BAD, GOOD | {"selection": ""}, RIGHT) == "repaired"
    assert judge(BAD, BAD, GOOD, "Oak") == "repaired"
