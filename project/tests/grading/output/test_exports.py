"""Exports for Canvas, Moodle, JUnit and Gradescope."""

import json
import os
import shutil
import subprocess
import sys
import zipfile
from xml.etree import ElementTree

import pytest
from classroom import HEAD, PAYS_TWICE, RIGHT, Classroom, command, read_csv, sheet, write
from systems import needs_posix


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
    assert filled(graded, "canvas", given.format("", 2), "--column", "lab 1") == given.format(12, 2)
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
    assert filled(graded, "moodle", given.format(5, 5)) == given.format(scores[0], scores[1] or 5)


def test_a_file_of_the_wrong_kind_is_refused(graded):
    assert "Participant 12" in filled(graded, "moodle", "name,grade\nAda,1\n")
    assert "Student and ID" in filled(graded, "canvas", "name,grade\nAda,1\n")
    assert "not a grading folder" in command("export", "junit", graded.course).err


def test_junit(graded):
    command("export", "junit", graded.out)
    root = ElementTree.parse(graded.out / "junit.xml").getroot()
    assert (root.get("tests"), root.get("failures"), root.get("skipped")) == ("8", "4", "2")
    assert "the process crashes" in root.find("*[@name='=bob<&\\x01 (2)']//failure").text


@needs_posix("bash")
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


def test_an_export_says_how_many_rows_it_left_alone(graded):
    given = write(graded.root, {"given.csv": "Student,ID\nAda,1\nNo Show,777\n"}) / "given.csv"
    assert (
        "fits 1 of the file's rows" in command("export", "canvas", graded.out, "--into", given).err
    )


@pytest.mark.parametrize("name", ["gradebook.csv", "adjustments.csv", ".handrail/grading.sqlite"])
def test_an_export_replaces_none_of_the_folder_s_own_files(graded, name):
    ran = command("export", "canvas", graded.out, "--out", graded.out / name)
    assert ran.code == 2 and "Name another file" in ran.err


def test_a_cell_that_holds_something_gives_way_only_to_a_judged_score(room):
    given = "Student,ID,Section,Lab (7)\r\n    Points Possible,,,8.00\r\n"
    given += "Ada,1,,{}\r\nBob,2,,EX\r\nCy,3,,8.00\r\nDee,4,,{}\r\nEve,5,,7\r\nFay,6,,2.00\r\n"
    roster = write(room.root, {"r.csv": given.format(5, "")}) / "r.csv"
    sent = {"ada_1_1_practice_90.toml": sheet(), "cy_3_2_practice_90.toml": sheet("Why.")}
    sent |= {"eve_5_3_work.zip": "broken", "fay_6_4_practice_90.toml": sheet()}
    room.download(sent, "--roster", roster, "--sandbox", "off")
    ran = command("export", "canvas", room.out, "--into", roster, "--column", "Lab")
    assert (room.out / "canvas.csv").read_bytes().decode() == given.format(2, 0)
    assert "Changed 2 cells:\n  Dee (4): blank -> 0\n  Ada (1): 5 -> 2\n" in ran.out
    assert "Bob (2) keeps EX" in ran.err and "Cy (3) keeps 8.00" in ran.err


def test_canvas_s_export_with_first_and_last_names_is_matched_by_name(room):
    room.grade({"Ada King/practice_90.toml": sheet()}, "--sandbox", "off")
    given = "LastName,FirstName,ID,Section,Handrail\r\nKing,Ada,1,A,{}\r\nKing,Bob,2,A,\r\n"
    assert filled(room, "canvas", given.format("")) == given.format(2)


def test_an_id_that_the_file_gives_to_someone_else_is_not_filled_in(graded):
    given = "Student,ID,Handrail\r\nDee,1,\r\nAda,4,\r\n"
    assert filled(graded, "canvas", given) == given


@pytest.mark.parametrize(
    ("column", "message"),
    [("Lab Final Score", "Canvas will drop"), ("ID", "says who a learner is")],
)
def test_a_column_that_canvas_takes_no_scores_in_is_named(graded, column, message):
    assert message in command("export", "canvas", graded.out, "--column", column).err


def test_a_file_that_was_worked_on_in_a_spreadsheet_is_filled_in(graded):
    given = "Section,Handrail \uff087\uff09,ID,Student\r\n,16,,Points Possible\r\nA,{},1,Ada\r\n"
    assert filled(graded, "canvas", given.format("")) == given.format(12)
    given = "Identifier,Full name,Status,Grade,Maximum grade\r\n"
    given += "Participant 1,Ada,,{},8\r\nParticipant 3,Cy,,N/A,8\r\n"
    assert filled(graded, "moodle", given.format("")) == given.format(6)
