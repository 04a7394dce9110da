"""One assertion for each wrong judge."""

from collections.abc import Callable

BAD = {"selection": "m1", "answer": "Fresno"}
GOOD = {"selection": "m2", "answer": "Oakland"}


def check_judge(judge: Callable[..., str]) -> None:
    assert judge(BAD, BAD, GOOD, "Oakland") == "repaired"
    assert judge(BAD, BAD, BAD, "Oakland") == "failed repair"
    assert judge(BAD, BAD, GOOD | {"answer": "Reno"}, "Oakland") == "failed repair"
    assert judge(BAD, BAD | {"selection": "m3"}, GOOD, "Oakland") == "not reproduced"
    assert judge(BAD, BAD, {"answer": "Oakland"}, "Oakland") == "indeterminate"
    assert judge({"answer": "Fresno"}, {"answer": "Fresno"}, GOOD, "Oakland") == "indeterminate"
    assert judge(GOOD, GOOD, GOOD, "Oakland") == "indeterminate"
    assert judge(BAD, BAD, GOOD | {"selection": ""}, "Oakland") == "repaired"
    assert judge(BAD, GOOD, {}, "Oakland") == "not reproduced"
    assert judge(BAD, BAD, GOOD | {"answer": "In Oakland."}, "Oakland") == "repaired"
