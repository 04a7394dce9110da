"""`verify` passes a sound course, and names each way of breaking it."""

import subprocess
import sys

import pytest
from small_course import (
    CHECKS,
    EXERCISE,
    LESSON,
    MISTAKES,
    PRACTICE,
    SOLUTION,
    mistake,
    program,
    write_course,
)

from handrail.authoring.verification import exercise_problems, lesson_problems, sheet_problems
from handrail.course.catalogue import ROOT, Module
from handrail.runner.command import Runner

IDLE_RULE = CHECKS.replace("(DOUBLES,)", '(DOUBLES, Rule("idle", "it idles", see="Doubling"))')
COPY = '"""Another way."""\ndef double(number: int) -> int:\n    return (2*number)  # twice\n'
DIAGRAMS = """
from handrail.authoring import Diagram
DIAGRAMS = {"steps": Diagram("Steps", [("a", "go", "b")], {"a": (0, 0), "b": (1, 0)})}
"""


@pytest.fixture(scope="module")
def runner():
    with Runner() as runner:
        yield runner


def problems(folder, runner, redraw=False):
    module = Module(90, folder)
    found = [*lesson_problems(module, runner, redraw), *sheet_problems(module, runner)]
    return found + list(exercise_problems(module.exercises[0], runner))


def test_a_sound_course_has_no_problem(tmp_path, runner):
    assert problems(write_course(tmp_path), runner) == []


def test_a_course_whose_mistakes_are_all_whole_files_has_no_problem(tmp_path, runner):
    changes = {
        "double_it/mistakes.toml": None,
        "double_it/mistakes/adds_three.py": program("n + 3", "doubles"),
        "double_it/mistakes/drops_the_sign.py": program("abs(2 * n)", "doubles"),
        "double_it/mistakes/equivalent.toml": '"double: a -> b" = "Either will do."',
    }
    assert problems(write_course(tmp_path, changes), runner) == []


def test_a_diagrams_file_can_import_the_package_with_the_standard_library_alone():
    command = [sys.executable, "-S", "-c", "from handrail.authoring import *; Diagram, verify"]
    assert subprocess.run(command, cwd=ROOT / "project").returncode == 0


FAULTS = [
    ("double_it/starter.py", SOLUTION, "starter.py must load and fail"),
    ("double_it/starter.py", "def double(", "starter.py must load and fail"),
    ("double_it/solution.py", program("n + 3"), "solution.py must pass"),
    ("double_it/alternatives/by_adding.py", program("6"), "by_adding.py must pass"),
    ("double_it/alternatives/by_adding.py", None, "alternatives/ needs"),
    ("double_it/mistakes/squares.py", program("2 * n", "doubles"), "squares must break"),
    ("double_it/mistakes/squares.py", program("1 / 0", "doubles"), "squares must break"),
    ("double_it/mistakes/squares.py", program("n * n"), "Caught by: RULE"),
    ("double_it/mistakes/squares.py", None, "at least 3"),
    ("double_it/mistakes.toml", MISTAKES + mistake("right", "2 * n", "n * 2"), "right must break"),
    ("double_it/mistakes.toml", MISTAKES.replace('"doubles"', '"halves"'), "must break `halves`"),
    ("double_it/mistakes.toml", mistake("stale", "n + n", "n"), "is not in solution.py"),
    ("double_it/alternatives/copy.py", COPY, "copy.py is the same program as solution.py"),
    ("double_it/alternatives/copy.py", program("n+n"), "is the same program as by_adding.py"),
    ("double_it/alternatives/broken.py", "def double(", "broken.py must pass"),
    ("double_it/checks.py", IDLE_RULE, "`idle` catches no mistake"),
    ("double_it/checks.py", IDLE_RULE, "never got to judge `idle`"),
    ("double_it/checks.py", "import nowhere\n", "checks.py does not load: ModuleNotFoundError"),
    ("double_it/helper.py", "from handrail.grading import x\n", "imports handrail.grading"),
    ("double_it/helper.py", "from handrail import engine, course\n", "imports handrail.course"),
    ("double_it/README.md", "# Double it\n", "does not state the rule `doubles`"),
    ("double_it/exercise.toml", EXERCISE.replace('"Think of sums.", ', ""), "needs 3 hints"),
    ("lesson.md", LESSON.replace("## Doubling", "## Twice"), "Name a heading"),
    ("lesson.md", LESSON.replace("8", "9"), "must be:\n8"),
    ("lesson.md", LESSON.replace("2 * 4", "2 / 0"), "ZeroDivisionError"),
    ("lesson.md", LESSON.replace("```python", "```py"), "mark this block"),
    ("lesson.md", LESSON + "[x](#gone)", "links to #gone"),
    ("stray.svg", "<svg/>", "not drawn by diagrams.py"),
    ("diagrams.py", DIAGRAMS, "steps.svg is not what diagrams.py draws"),
    ("practice.toml", None, "has no practice.toml"),
    ("practice.toml", PRACTICE.replace("key = 3", "key = 4"), "the key is '4', but"),
    ("practice.toml", PRACTICE.replace('key = "b"', 'key = "c"'), "prints 'n + n'"),
    ("practice.toml", PRACTICE.replace('["a", "c"]', '["a"]'), "which_are_even: the key"),
    ("practice.toml", PRACTICE.replace('"print(6 // 2)"', '"6 // 0"'), "does not run"),
    ("practice.toml", PRACTICE.replace('compute = "print(6 // 2)"', ""), "needs `compute`"),
    ("practice.toml", PRACTICE.replace("key = 3", ""), "needs `key`"),
    ("practice.toml", PRACTICE.replace("{ points = 2", "{ points = 1"), "add up to 1"),
]


@pytest.mark.parametrize(("name", "text", "problem"), FAULTS, ids=[each[2] for each in FAULTS])
def test_each_fault_is_named(tmp_path, runner, name, text, problem):
    assert problem in "\n".join(problems(write_course(tmp_path, {name: text}), runner))


def test_redraw_mends_a_diagram(tmp_path, runner):
    lesson = LESSON + "\n![Steps](steps.svg)\n\n```text\n```\n"
    folder = write_course(tmp_path, {"diagrams.py": DIAGRAMS, "lesson.md": lesson})
    assert "out of date" in "\n".join(problems(folder, runner))
    problems(folder, runner, redraw=True)
    assert problems(folder, runner) == []


@pytest.mark.parametrize(
    ("changes", "code", "told"),
    [
        ({}, 0, "3 of 3 verified"),
        ({"double_it/solution.py": None}, 1, "solution.py is missing"),
        ({"practice.toml": "[[question]"}, 1, "is not valid TOML"),
        ({"double_it/exercise.toml": EXERCISE.replace("core", "graph")}, 3, "blocked double_it"),
    ],
)
def test_the_command_exits_by_what_it_found(handrail, tmp_path, changes, code, told):
    write_course(tmp_path / "extra", changes)
    env = {"HANDRAIL_GRAPH_PYTHON": "no-such-python"}
    done = handrail("verify", "--course", "extra", "--module", "90", env=env)
    assert done.returncode == code and told in done.stdout
