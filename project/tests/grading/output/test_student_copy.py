"""A course's way to learners and back: `new`, `export student` and `submit`."""

import zipfile

import pytest
from classroom import RIGHT, command, sheet, write


def test_what_new_makes_passes_verify(room):
    assert command("new", "exercise", room.module / "pay_again").code == 0
    ran = command("verify", "--module", 90, "--course", room.course)
    assert (ran.code, ran.out.splitlines()[-1]) == (0, "4 of 4 verified.")


@pytest.mark.parametrize(
    ("kind", "path", "message"),
    [
        ("module", "My Topic", "91-my-topic"),
        ("module", "07-again", "has that number"),
        ("module", "90-refunds", "has that number"),
        ("exercise", "90-refunds/migrate", "already has a migrate"),
        ("exercise", "90-refunds/random", "already has a random"),
        ("exercise", "90-refunds/Pay Back", "small letters"),
        ("exercise", "loose", "is not a module"),
    ],
)
def test_new_refuses_what_would_not_work(room, kind, path, message):
    before = sorted(room.course.rglob("*"))
    ran = command("new", kind, room.course / path)
    assert ran.code == 2 and message in ran.err
    assert sorted(room.course.rglob("*")) == before


def test_from_the_student_copy_to_the_gradebook(room, handrail):
    copy, home = room.root / "handout", room.root / "workspace"
    command("export", "student", "--course", room.course, "--out", copy)
    names = sorted(path.name for path in copy.rglob("*") if path.is_file())
    assert names == [
        *(".gitignore", "README.md", "checks.py", "exercise.toml", "lesson.md"),
        *("module.toml", "practice.toml", "starter.py"),
    ]
    questions = (copy / "90-refunds/practice.toml").read_text(encoding="utf-8")
    assert not any(f"\n{field} =" in questions for field in ("key", "model_answer", "rubric"))
    assert "already there" in command("export", "student", "--out", copy).err

    handrail("start", home, "--course", copy, "--learner", "Zoë O'Neil")
    write(home, {"90-refunds/pay_back.py": RIGHT, "90-refunds/practice_90.toml": sheet()})
    write(home, {".env": "KEY=secret", "90-refunds/notes.txt": "private"})
    assert handrail("check", "pay_back", cwd=home).returncode == 0
    ran = handrail("submit", "--module", 90, cwd=home / "90-refunds")
    assert "passed" in ran.stdout and "handrail-zoe-o-neil.zip" in ran.stdout
    with zipfile.ZipFile(home / "handrail-zoe-o-neil.zip") as archive:
        assert archive.namelist()[1:] == ["90-refunds/pay_back.py", "90-refunds/practice_90.toml"]
    room.grade(path=home / "handrail-zoe-o-neil.zip")
    assert (room.column("total"), room.column("notes")) == ({"Zoë O'Neil": "6"}, {"Zoë O'Neil": ""})


def test_submit_warns_of_a_sheet_that_cannot_be_read_and_overwrites_no_work(room, monkeypatch):
    home = write(room.root / "w", {"90-refunds/practice_90.toml": "which_key = b"})
    write(home, {"handrail.toml": 'format = 1\nextra_courses = ["../mine"]'})
    monkeypatch.chdir(home)
    ran = command("submit", "--module", 90)
    assert all(words in ran.out for words in ("would score 0", "missing", "no name"))
    assert command("submit", "--out", "90-refunds/practice_90.toml").code == 2
    write(home, {"90-refunds/practice_90.toml": "which_key = \u201cb\u201d"})
    ran = command("submit", "--module", 90)
    assert "curly quotes" in ran.out and "would score 0" not in ran.out


def test_an_installed_handrail_makes_no_copy_that_cannot_be_installed(tmp_path, monkeypatch):
    monkeypatch.setattr("handrail.grading.output.student_copy.ROOT", tmp_path)
    ran = command("export", "student", "--out", tmp_path / "copy")
    assert ran.code == 2 and "in a clone" in ran.err
    assert not list(tmp_path.iterdir())


def test_the_whole_student_copy_starts_on_its_own(tmp_path, handrail):
    copy = tmp_path / "copy"
    command("export", "student", "--out", copy)
    assert not [p for name in ("solution.py", "mistakes") for p in copy.glob(f"course/*/*/{name}")]
    needed = ("Makefile", "constraints.txt", "pyproject.toml", "docs/learning.md")
    assert all((copy / name).is_file() for name in needed)
    assert "make start" in (copy / "README.md").read_text(encoding="utf-8")
    ran = handrail("start", env={"PYTHONPATH": str(copy / "project")}, flags=["-S"])
    assert ran.returncode == 0, ran.stderr
    assert (tmp_path / "workspace/07-langgraph/migrate.py").exists()


def test_a_copy_grows_by_a_module_each_week(room):
    copy = room.root / "handout"
    (copy / ".git").mkdir(parents=True)
    assert command("new", "module", room.course / "91-later").code == 0
    export = ("export", "student", "--course", room.course, "--out", copy, "--module")
    assert command(*export, 90).code == 0
    assert sorted(path.name for path in copy.iterdir()) == [".git", ".gitignore", "90-refunds"]
    ignored = (copy / ".gitignore").read_text(encoding="utf-8") + "mine\n"
    write(copy, {".gitignore": ignored, "90-refunds/errata.md": ""})
    assert "errata.md was there before" in command(*export, 90, 91).err
    assert (copy / "91-later/lesson.md").exists() and (copy / "90-refunds/errata.md").exists()
    assert (copy / ".gitignore").read_text(encoding="utf-8") == ignored
    assert "is built in" in command(*export, 1).err

    # Written over the instructor's own course, the sheet would lose its keys.
    write(room.course, {".gitignore": ignored})
    assert "already there" in command(*export, 90, "--out", room.course).err


def test_each_file_that_is_no_usual_part_of_a_module_is_named_or_left_out(room):
    named = ["sketch.svg", "scratch.py", "pay_back/answers.py", "pay_back/data/marks.csv"]
    write(room.module, dict.fromkeys([*named, "notes.md", "solutions.py"], ""))
    copy = room.root / "handout"
    ran = command("export", "student", "--course", room.course, "--out", copy)
    lines = ran.out.replace("\\", "/").splitlines()[2:]
    listed = [line.partition("90-refunds/")[2] for line in lines]
    assert sorted(listed) == sorted(named)
    assert not [name for name in ("notes.md", "solutions.py") if list(copy.rglob(name))]


def test_a_copy_of_one_built_in_module_works_on_its_own(tmp_path, handrail):
    copy = tmp_path / "copy"
    command("export", "student", "--out", copy, "--module", 3)
    assert [path.name for path in copy.glob("course/*/")] == ["03-budgets"]
    for arguments in (["start"], ["list"], ["read", "migration", "--yes"]):
        ran = handrail(*arguments, env={"PYTHONPATH": str(copy / "project")})
        assert ran.returncode == 0, ran.stderr


def test_a_handed_in_student_copy_raises_notes_only_for_the_learner_s_own_files(room):
    for name in ("ada", "bob"):
        command("export", "student", "--out", room.inbox / name / "clone")
        command("export", "student", "--course", room.course, "--out", room.inbox / name / "week")
    files = {"ada/clone/workspace/90-refunds/pay_back.py": RIGHT}
    files |= {"bob/week/90-refunds/pay_back/starter.py": RIGHT, "bob/week/90-refunds/mine.py": ""}
    room.grade(files)
    assert room.column("pay_back") == {"ada": "4", "bob": "4"}
    ada, bob = (learner["notes"] for learner in room.learners)
    assert ada == [] and len(bob) == 2
    assert "mine.py matches no exercise" in bob[0] and "starter.py for pay_back" in bob[1]
