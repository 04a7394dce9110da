"""`export`, `new` and `submit`."""

import json
import os
import shutil
import subprocess
import sys
import zipfile
from xml.etree import ElementTree

import pytest
from classroom import HEAD, PAYS_TWICE, RIGHT, Classroom, command, read_csv, sheet, write

from handrail.course.catalogue import load_course
from handrail.grading import staging


@pytest.fixture
def room(tmp_path):
    return Classroom(tmp_path)


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    """Out of 8: ada has 6, bob 1, cy is pending, and dee has 4 of the 4 that are not excused."""
    room = Classroom(tmp_path_factory.mktemp("graded"))
    write(room.out, {"adjustments.csv": "id,exercise,score,reason\n4,practice_90,excused,ill"})
    sent = {"ada_1_1_pay_back.py": RIGHT, "ada_1_2_practice_90.toml": sheet()}
    sent |= {"=bob<&\x01_2_3_pay_back.py": PAYS_TWICE, "cy_3_4_practice_90.toml": sheet("Why.")}
    room.download(sent | {"dee_4_5_pay_back.py": RIGHT})
    return room


def filled(room, target, given, *options):
    into = write(room.root, {"given.csv": given}) / "given.csv"
    ran = command("export", target, room.out, "--into", into, *options)
    return ran.err if ran.code else (room.out / f"{target}.csv").read_bytes().decode()


def test_canvas_from_nothing(graded):
    assert "1 score left blank" in command("export", "canvas", graded.out).out
    rows = read_csv(graded.out / "canvas.csv")
    assert list(rows[0]) == ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", "Handrail"]
    scores = {row["ID"]: row["Handrail"] for row in rows}
    assert scores == {"": "8", "1": "6", "2": "1", "3": "", "4": "8"}
    assert rows[2]["Student"].startswith("'=bob")


def test_canvas_s_own_export_is_filled_in(graded):
    given = (
        "Student,ID,SIS User ID,SIS Login ID,Section,Quiz (5),Lab 1 (77)\r\n"
        "    Points Possible,,,,,3.00,16.00\r\n"
        '"King, Ada",1,007,ak,A,2,{}\r\nCy,3,,,A,1,{}\r\nEve,9,,,A,0,5\r\n'
    )
    assert filled(graded, "canvas", given.format("", 2), "--column", "lab 1") == given.format(
        12, ""
    )
    ran = command("export", "canvas", graded.out, "--into", graded.root / "given.csv")
    assert "dee (4) fits no one row" in ran.err


@pytest.mark.parametrize(
    ("given", "scores"),
    [
        (
            "Identifier,Full name,Status,Grade,Maximum Grade,Feedback comments\r\n"
            'Participant 2,Bob,Submitted,{},100.00,"a, b"\r\n'
            "Participant 3,Cy,Submitted,{},100.00,\r\n",
            ("12.5", ""),
        ),
        (
            "\ufeffID;Vollständiger Name;Status;Bewertung;Bestwertung;Geändert\r\n"
            "Teilnehmer/in2;Bob;Abgegeben;{};10,00;-\r\nTeilnehmer/in1;Ada;;{};10,00;-\r\n",
            ("1,25", "7,5"),
        ),
    ],
)
def test_moodle_s_worksheet_is_filled_in_whatever_its_language(graded, given, scores):
    assert filled(graded, "moodle", given.format("", "")) == given.format(*scores)
    assert filled(graded, "moodle", given.format(5, 5)) == given.format(*scores)


def test_a_file_of_the_wrong_kind_is_refused(graded):
    assert "Participant 12" in filled(graded, "moodle", "name,grade\nAda,1\n")
    assert "Student and ID" in filled(graded, "canvas", "name,grade\nAda,1\n")
    assert "not a grading folder" in command("export", "junit", graded.course).err


def test_junit(graded):
    command("export", "junit", graded.out)
    root = ElementTree.parse(graded.out / "junit.xml").getroot()
    assert (root.get("tests"), root.get("failures"), root.get("skipped")) == ("8", "4", "2")
    assert "the process crashes" in root.find("*[@name='=bob<&\\x01 (2)']//failure").text


def test_the_gradescope_bundle_runs_in_its_folder_layout(room):
    bundle, root = room.root / "autograder.zip", room.root / "autograder"
    command("export", "gradescope", "--out", bundle, "--course", room.course, "--module", 90)
    with zipfile.ZipFile(bundle) as archive:
        for name in ("solution.py", "/mistakes/", "/alternatives/", "langgraph_migration"):
            found = [each for each in archive.namelist() if name in each]
            assert [each for each in found if "/commands/" not in each] == []
        assert archive.getinfo("run_autograder").external_attr >> 16 & 0o111
        archive.extractall(root / "source")
    shutil.rmtree(room.course)
    shutil.copy(root / "source/run_autograder", root)
    (room.root / "bin").mkdir()
    (room.root / "bin/python3").symlink_to(os.path.realpath(sys.executable))
    # setup.sh would install git if there were none, and this assignment never runs it.
    (room.root / "bin/git").symlink_to(shutil.which("true"))
    environment = {"PATH": f"{room.root / 'bin'}{os.pathsep}{os.environ['PATH']}"}
    subprocess.run(["bash", root / "source/setup.sh"], env=environment, check=True)

    def results(files):
        write(root / "submission", files)
        subprocess.run(["bash", root / "run_autograder"], env=environment, check=True)
        tests = json.loads((root / "results/results.json").read_bytes())["tests"]
        return [(t["name"], t.get("score"), t.get("max_score"), t["status"]) for t in tests]

    assert results({"w/pay_back.py": PAYS_TWICE, "practice_90.toml": sheet("Why.")}) == [
        ("pay_back", 1, 4, "failed"),
        ("practice_90", 2, 2, "passed"),
    ]
    room.edit(root / "source/autograder.json", '"seconds": 540', '"seconds": 1')
    assert results({"w/pay_back.py": HEAD + "import time; time.sleep(999)"}) == [
        ("pay_back", None, None, "failed"),
        ("practice_90", 2, 2, "passed"),
    ]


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
        *("README.md", "checks.py", "exercise.toml", "lesson.md"),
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


def test_an_export_says_how_many_rows_it_left_alone(graded):
    given = write(graded.root, {"given.csv": "Student,ID\nAda,1\nNo Show,777\n"}) / "given.csv"
    assert (
        "fits 1 of the file's rows" in command("export", "canvas", graded.out, "--into", given).err
    )


def test_an_installed_handrail_makes_no_copy_that_cannot_be_installed(tmp_path, monkeypatch):
    monkeypatch.setattr("handrail.grading.export.student.ROOT", tmp_path)
    ran = command("export", "student", "--out", tmp_path / "copy")
    assert ran.code == 2 and "in a clone" in ran.err
    assert not list(tmp_path.iterdir())


def test_stray_copies_of_a_solution_reach_neither_learners_nor_the_sandbox(room):
    strays = ("solution.py~", "#solution.py#", "Solution_old.py", "old mistakes/one.py")
    write(room.exercise, dict.fromkeys(strays, "secret") | {"resolution.json": "data"})
    command("export", "student", "--course", room.course, "--out", room.root / "copy")
    staging.stage(room.root / "stage", [load_course([room.course]).exercise("pay_back")])
    for folder in (room.root / "copy", room.root / "stage/course"):
        contents = [path.read_bytes() for path in staging.files_in(folder)]
        assert b"data" in contents and b"secret" not in contents


def test_only_the_callers_of_the_reference_graph_are_shown_it():
    shown = {each.name for each in load_course().exercises if staging.uses_reference(each)}
    assert shown == {"signed_in_reviewer", "two_reviewers", "morning_sweep"}


def test_an_exercise_that_the_reference_graph_solves_is_never_shown_it(room):
    exercise = load_course([room.course]).exercise("pay_back")
    write(room.module, {"shared.py": "import langgraph_migration\n"})
    assert staging.uses_reference(exercise)
    write(
        room.exercise,
        {"checks.py": (load_course().exercise("migrate").folder / "checks.py").read_bytes()},
    )
    assert not staging.uses_reference(exercise)


@pytest.mark.parametrize("name", ["gradebook.csv", "adjustments.csv", ".handrail/grading.sqlite"])
def test_an_export_replaces_none_of_the_folder_s_own_files(graded, name):
    ran = command("export", "canvas", graded.out, "--out", graded.out / name)
    assert ran.code == 2 and "Name another file" in ran.err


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
