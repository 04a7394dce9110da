"""The whole course verifies, but for what Lesson 11 runs in a POSIX shell."""

import re


def test_only_lesson_11_is_blocked(handrail):
    printed = handrail("verify", code=3)
    blocked = re.findall(r"^blocked +(.*)\n.*Run it in WSL\.$", printed, re.MULTILINE)
    assert blocked == ["lesson 11", "practice sheet 11"], printed
    passed, total = re.search(r"(\d+) of (\d+) verified", printed).groups()
    assert int(total) - int(passed) == len(blocked), printed
