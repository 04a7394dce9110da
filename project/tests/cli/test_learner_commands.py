"""start, list, read, done, hint, solution, reset and doctor, as a learner types them."""

import json
import os
import subprocess
import sys

import pytest
from learner import NO_LANGGRAPH, learner_fixture  # noqa: F401
from small_course import EVIDENCE, LESSON, PRACTICE, SOLUTION, STARTER, program, write_course

from handrail.cli.main import main
from handrail.course.practice import without_keys
from handrail.course.status import current_work
from handrail.course.workspace import open_workspace


def test_the_first_commands_need_no_installed_package(handrail, tmp_path):
    started = handrail("start", "desk", flags=["-S"])
    assert started.returncode == 0 and 'cd "desk"' in started.stdout
    inside = {"cwd": tmp_path / "desk", "flags": ["-S"]}
    entries = json.loads(handrail("list", "--json", **inside).stdout)
    assert {entry["kind"] for entry in entries} == {"exercise", "practice"}
    assert {entry["status"] for entry in entries} == {"untouched"}
    assert all((tmp_path / "desk" / entry["path"]).is_file() for entry in entries)
    first = entries[0]["name"]
    assert f"handrail check {first}" in started.stdout
    assert "Hint 1 of 3" in handrail("hint", **inside).stdout
    checked = handrail("check", **inside)
    assert checked.returncode == 1 and checked.stdout.startswith(f"FAILED {first}: ")


def test_start_on_an_older_workspace_touches_no_work(learner):
    learner.write("# half done\n")
    learner.sheet.write_bytes(b"not even \xff TOML")
    lesson = learner.root / "90-numbers/lesson_90.md"
    lesson.write_text("my notes", encoding="utf-8")
    settings = learner.root / "handrail.toml"
    settings.write_bytes(settings.read_bytes() + b"# mine\n")
    newer = write_course(learner.module.parent, {"double_it/starter.py": program("0")})
    (newer / "double_it").rename(newer / "double_again")
    write_course(learner.module.parent, {"double_it/starter.py": program("1")})

    assert "(1 file added)" in learner.run("start", cwd=learner.root / "90-numbers")
    assert learner.file.read_bytes() == b"# half done\n"
    assert learner.sheet.read_bytes() == b"not even \xff TOML"
    assert settings.read_bytes().endswith(b"# mine\n")
    assert lesson.read_text(encoding="utf-8") == LESSON
    assert (learner.root / ".handrail/copies/lesson_90.md.1").read_bytes() == b"my notes"
    assert learner.file.with_name("double_again.py").is_file()


def test_any_name_survives_in_the_settings(learner):
    name = 'Zoë "Z" \\ \x7f'
    learner.run("start", "--learner", name)
    assert open_workspace(learner.root).learner == name


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("handrail.toml", b"format = 2", "from a newer Handrail"),
        ("handrail.toml", b"learner = Ada", "is not valid TOML"),
        (".handrail/progress.json", b'{"format": 2}', "from a newer Handrail"),
        (".handrail/progress.json", b'{"format": 1, "resu', "is damaged"),
        (
            ".handrail/progress.json",
            b'{"format": 1, "results": {"double_it": 1}, "hints": {}, "lessons": {}}',
            "is damaged",
        ),
    ],
)
def test_an_unreadable_file_is_named_and_left_alone(learner, name, content, message):
    (learner.root / name).write_bytes(content)
    assert message in learner.run("list", code=2)
    assert message in learner.run("start", code=2)
    assert (learner.root / name).read_bytes() == content


def test_a_typo_gets_the_nearest_name(learner, tmp_path):
    assert "Did you mean check?" in learner.run("chek", code=2)
    assert "Did you mean double_it?" in learner.run("hint", "dubble_it", code=2)
    assert "Did you mean practice_90?" in learner.run("reset", "practise_90", code=2)
    refusal = learner.run("read", "77", code=2)
    assert "there is no module 77" in refusal and "--course DIR" in refusal
    assert "handrail start" in learner.run("list", code=2, cwd=tmp_path)


def test_alone_and_with_no_terminal_it_lists_or_helps(learner, tmp_path):
    assert "untouched  double_it" in learner.run()
    overview = learner.run(cwd=tmp_path)
    marks = ["For learners", "  start", "  watch", "For instructors", "  verify", "Labs", "  demo"]
    assert sorted(marks, key=overview.index) == marks
    assert "--junit" in learner.run("help", "check")


def test_read_and_done(learner):
    assert learner.run("read", "90") == learner.run("read", "90-numbers") == LESSON
    assert learner.run("read", "90", "--code") == "print(2 * 4)\n"
    assert "`doubles`" in learner.run("read", "90-numbers/Double-It.py")
    assert "Next: handrail watch double_it" in learner.run("done", "90")
    assert "90  Numbers  (lesson read)" in learner.run("list", "--module", "90")
    learner.run("done", "90", "--undo")
    assert not learner.workspace.progress.lesson_done(90)
    assert "handrail check double_it" in learner.run("done", "double_it", code=2)


def test_each_hint_reveals_one_more(learner):
    shown = [learner.run("hint", "double_it") for _ in range(4)]
    assert [each.count(" of 3") for each in shown] == [1, 2, 3, 3]
    assert "Add n to n." in shown[2] and "For the next" not in shown[2]


def test_a_learner_who_skips_ahead_is_met_there(learner):
    workspace = learner.workspace
    first = workspace.course.work[0]
    assert current_work(workspace) == first
    (learner.root / first.path).write_bytes(b"# begun long ago")
    os.utime(learner.root / first.path, (0, 0))
    learner.write(SOLUTION)
    assert current_work(workspace).name == "double_it"
    learner.run("check")
    assert current_work(workspace).name == "practice_90"


def test_solution_asks_first_until_the_exercise_has_passed(learner):
    assert "2 * n" not in learner.run("solution", "double_it", code=1)
    assert "2 * n" not in learner.run("solution", "double_it", code=1, input="n\n")
    assert "2 * n" in learner.run("solution", "double_it", input="y\n")
    assert learner.run("solution", "double_it", "--yes") == SOLUTION
    learner.write(program("n + n"))
    learner.run("check", "double_it")
    assert learner.run("solution", "double_it") == SOLUTION


def test_a_rubric_is_shown_only_to_someone_who_has_answered(learner):
    before = learner.run("solution", "practice_90", "--yes")
    assert "factor two" not in before and "which_doubles: b" in before
    learner.answer("why_double = '''\n", "why_double = '''\nIt just is.")
    after = learner.run("solution", "practice_90")
    assert "[2] It has the factor two." in after and "by construction" in after
    assert "which_doubles: b" not in after


def test_a_student_copy_says_that_it_has_no_answers(learner):
    keyless = without_keys(learner.workspace.course.find("practice_90"))
    assert len(keyless) < len(PRACTICE + EVIDENCE)
    (learner.module / "practice.toml").write_bytes(keyless)
    (learner.module / "double_it/solution.py").unlink()
    assert "without solutions" in learner.run("solution", "double_it", code=2)
    assert "without keys" in learner.run("solution", "practice_90", code=2)
    learner.answer('half_of_six = ""', "half_of_six = 3")
    assert "your instructor has the key" in learner.run("check", "practice_90", code=1)


def test_reset_keeps_every_version(learner):
    for version in ("# one", "# two"):
        learner.write(version)
        kept = learner.run("reset", "double_it").split()[-1]
        assert (learner.root / kept).read_text(encoding="utf-8") == version
        assert learner.file.read_text(encoding="utf-8") == STARTER
    assert "kept" not in learner.run("reset", "double_it")
    assert len(list((learner.root / ".handrail/copies").iterdir())) == 2
    learner.answer('half_of_six = ""', "half_of_six = 3")
    learner.run("reset", "practice_90")
    assert learner.status("practice_90") == "untouched"


def test_doctor_says_what_to_install_and_what_to_mend(learner):
    output = learner.run("doctor", code=3, env=NO_LANGGRAPH, flags=["-S"])
    assert "ok       checks" in output
    assert "requirements-graph.txt" in output and "pip install rich" in output
    learner.file.unlink()
    assert "lacks 90-numbers/double_it.py" in learner.run("doctor", code=1, env=NO_LANGGRAPH)


def test_a_blocker_is_recorded_as_a_blocker(learner):
    learner.answer('half_of_six = ""', "half_of_six = 3  # surely")
    learner.answer('framework_run = ""', 'framework_run = "I ran it"')
    output = learner.run("evidence", code=3, env=NO_LANGGRAPH)
    assert "as a blocker" in output and "requirements-graph.txt" in output
    sheet = learner.sheet.read_text(encoding="utf-8")
    assert 'outcome = "blocked"' in sheet and "tests =" not in sheet
    assert "half_of_six = 3  # surely" in sheet
    assert b"I ran it" in (learner.root / ".handrail/copies/practice_90.toml.1").read_bytes()


def test_evidence_leaves_a_sheet_that_it_cannot_read(learner):
    learner.sheet.write_bytes(b'half_of_six = "3')
    assert "line 1: the closing quote" in learner.run("evidence", code=2, env=NO_LANGGRAPH)
    assert learner.sheet.read_bytes() == b'half_of_six = "3'


def test_a_killed_start_leaves_no_half_written_file(tmp_path):
    dies = (
        "import os, sys; from handrail.cli.main import main\n"
        "os.fsync = lambda file: os._exit(9); main(['start', sys.argv[1]])"
    )
    root = tmp_path / "workspace"
    assert subprocess.run([sys.executable, "-c", dies, root]).returncode == 9
    files = [path for path in root.rglob("*") if path.is_file()]
    assert {path.parent.name for path in files} == {".handrail"}
    assert main(["start", str(root)]) == 0
    assert not [*root.rglob("*.tmp"), *root.rglob("draft")]
