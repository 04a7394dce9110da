"""`handrail check`: its words, its JSON and XML, its exit codes, and what it records."""

import json
from xml.etree import ElementTree

import pytest
from learner import NO_LANGGRAPH, learner_fixture  # noqa: F401
from small_course import EXERCISE, PRACTICE, SOLUTION, STARTER, program

from handrail.cli.terminal import exit_for
from handrail.runner.verdict import Status


def test_a_pass_brings_the_debrief_and_an_edit_takes_it_away(learner):
    learner.write(SOLUTION)
    output = learner.run("check", "double_it", cwd=learner.root / "90-numbers")
    assert output.startswith("PASSED double_it: every schedule up to 2 faults passed")
    assert "Doubling is adding." in output and "Next: handrail read practice_90" in output
    assert learner.status("double_it") == "passed"
    learner.write(SOLUTION + "# tidied\n")
    assert learner.status("double_it") != "passed"
    assert "edited     double_it" in learner.run("list")


def test_a_failure_tells_a_story_that_can_be_rerun_with_prints(learner):
    learner.write(program("print('got', n) or abs(2 * n)"))
    (result,) = json.loads(learner.run("check", "double_it", "--json", code=1))["results"]
    assert (result["status"], result["rule"]) == ("failed", "doubles")
    assert "double(-3) gave 6" in result["message"] and result["schedules"] > 1
    again = learner.run("check", "double_it", "--schedule", result["schedule"], "--debug", code=1)
    assert "got -3" in again


def test_one_schedule_records_no_pass_and_breakpoint_works(learner):
    learner.write(program("breakpoint() or 2 * n"))
    output = learner.run("check", "double_it", "--schedule", "0", "--debug", input="p n + 40\nc\n")
    assert "43" in output and "no other was tried" in output
    assert learner.status("double_it") != "passed"


@pytest.mark.parametrize(
    "arguments",
    [
        ["double_it", "--schedule", "x"],
        ["practice_90", "--debug"],
        ["--module", "90", "--schedule", "0"],
        ["double_it", "--schedule", "0", "--junit", "out.xml"],
        ["--junit", "90-numbers/double_it.py"],
        ["double_it", "--junit", "."],
        ["--module", "77"],
        ["--module", "seven"],
    ],
)
def test_wrong_use_exits_with_2(learner, arguments):
    assert "handrail" in learner.run("check", *arguments, code=2)
    assert learner.file.read_text(encoding="utf-8") == STARTER


def test_a_missing_file_and_a_broken_one(learner):
    learner.write("def double(n:\n")
    assert "SyntaxError at 90-numbers/double_it.py:1" in learner.run("check", "double_it", code=1)
    learner.file.unlink()
    assert "handrail start" in learner.run("check", "double_it", code=1)


def test_without_langgraph_a_graph_exercise_is_blocked(learner):
    settings = learner.module / "double_it/exercise.toml"
    settings.write_text(EXERCISE.replace('"core"', '"graph"'), encoding="utf-8")
    learner.write(SOLUTION)
    assert "requirements-graph.txt" in learner.run("check", "double_it", code=3, env=NO_LANGGRAPH)
    assert learner.status("double_it") == "blocked"


def test_a_sweep_is_compact_and_says_a_blocker_once(learner):
    output = learner.run("check", "--all", code=1, env=NO_LANGGRAPH)
    assert "UNTOUCHED in module 90: double_it, practice_90\n" in output
    assert output.count("requirements-graph.txt") == 1
    assert len(output.splitlines()) <= 2 * len(learner.workspace.course.modules) + 4


def test_a_module_with_its_sheet_as_json_and_junit(learner):
    (learner.module / "practice.toml").write_text(PRACTICE, encoding="utf-8")
    learner.write(SOLUTION)
    learner.sheet.write_bytes(
        b'which_doubles = "B"\nwhich_are_even = "c a"\nhalf_of_six = 3\nwhy_double = "So."'
    )
    output = learner.run("check", "--module", "90", "--json", "--junit", "ci/out.xml")
    exercise, sheet = json.loads(output)["results"]
    assert (exercise["status"], sheet["status"], sheet["score"]) == ("passed", "pending", 4)
    report = ElementTree.parse(learner.root / "ci/out.xml").getroot()
    assert [report.get(name) for name in ("tests", "failures", "skipped")] == ["2", "0", "1"]


def test_a_wrong_answer_is_explained_and_cannot_steer_the_terminal(learner):
    learner.answer('half_of_six = ""', 'half_of_six = "4\\u001b[2J"')
    output = learner.run("check", "practice_90", code=1)
    assert "Halving undoes doubling." in output and "\x1b" not in output
    assert "Adding a number" not in output


@pytest.mark.parametrize(
    ("statuses", "code"),
    [("passed pending", 0), ("passed blocked", 3), ("blocked failed", 1), ("untouched", 1)],
)
def test_exit_codes(statuses, code):
    assert exit_for(map(Status, statuses.split())) == code
