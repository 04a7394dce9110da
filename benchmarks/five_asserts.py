"""One trivial exercise with five asserts, written for Handrail, for pytest and for otter-grader."""

import json
import sys
import zipfile
from pathlib import Path

from measuring import expect, timed, write

NAME = "double_it"
CASES = {0: 0, 1: 2, 21: 42, 1000: 2000, -3: -6}

_CHECKS = f"""
from handrail.explore import Rule

DOUBLES = Rule("doubles", "it must return twice the number")
RULES, FAULTS, DEFINES = (DOUBLES,), 0, ("double",)

def scenario(world, code):
    number, twice = world.case("number", {{str(row): row for row in {list(CASES.items())}}})
    world.require(DOUBLES, code.load().double(number) == twice, "it gave something else")
"""
_MODULE = 'title = "Doubling"\nsummary = "One function."\nneeds = "core"\n'
_EXERCISE = (
    'title = "Double it"\norder = 1\npoints = 5\nneeds = "core"\n'
    'hints = ["Add.", "Add it to itself.", "Return n + n."]\ndebrief = "Doubling is adding."\n'
)


def is_right(learner: int) -> bool:
    return learner % 4 != 3


def submission(learner: int) -> str:
    """No two are the same program. A wrong one fails the last assert alone."""
    twice = f"2 * (n + {learner}) - {2 * learner}"
    return f"def double(n):\n    return {twice if is_right(learner) else f'abs({twice})'}\n"


def write_course(folder: Path) -> Path:
    module = folder / "90-doubling"
    write(module / "module.toml", _MODULE)
    write(module / "lesson.md", "# Doubling\n")
    write(module / NAME / "exercise.toml", _EXERCISE)
    write(module / NAME / "README.md", "# Double it\n\n`doubles`: return twice the number.\n")
    write(module / NAME / "checks.py", _CHECKS)
    write(module / NAME / "starter.py", "def double(n):\n    return None\n")
    write(module / NAME / "solution.py", "def double(n):\n    return n + n\n")
    return folder


class Pytest:
    """A folder for each learner, with their file and the tests. No plug-in is loaded."""

    def __init__(self, folder: Path, learners: int) -> None:
        self._folder = folder
        tests = f"from {NAME} import double\n" + "".join(
            f"def test_{row}():\n    assert double({number}) == {twice}\n"
            for row, (number, twice) in enumerate(CASES.items())
        )
        for learner in range(learners):
            write(folder / str(learner) / f"{NAME}.py", submission(learner))
            write(folder / str(learner) / f"test_{NAME}.py", tests)
            write(folder / str(learner) / "pytest.ini", "[pytest]\n")

    def grade(self, learner: int) -> float:
        command = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider"]
        ran = timed(command, self._folder / str(learner), codes=(0, 1))
        expected = "5 passed" if is_right(learner) else "1 failed, 4 passed"
        expect(expected in ran.output, f"pytest did not say {expected!r}:\n{ran.output}")
        return ran.seconds


class Otter:
    """`otter run` on a script, which is its quickest way: no container, no notebook, no PDF."""

    def __init__(self, python: Path, folder: Path, learners: int) -> None:
        self._python, self._folder = python, folder
        tests = 'from otter.test_files import test_case\nOK_FORMAT = False\nname = "q1"\n'
        for row, (number, twice) in enumerate(CASES.items()):
            tests += f"@test_case(points=1)\ndef test_{row}(double):\n"
            tests += f"    assert double({number}) == {twice}\n"
        for learner in range(learners):
            write(folder / str(learner) / f"{NAME}.py", submission(learner))
        with zipfile.ZipFile(folder / "autograder.zip", "w") as archive:
            archive.writestr("tests/q1.py", tests)
            archive.writestr("otter_config.json", "{}")

    def grade(self, learner: int) -> float:
        folder = self._folder / str(learner)
        options = ["--no-logo", "-a", "../autograder.zip", "-o", ".", f"{NAME}.py"]
        ran = timed([self._python, "-m", "otter", "run", *options], folder)
        tests = json.loads((folder / "results.json").read_bytes())["tests"]
        score = sum(test.get("score", 0) for test in tests)
        expect(score == (5 if is_right(learner) else 4), f"otter gave {score}:\n{ran.output}")
        return ran.seconds
