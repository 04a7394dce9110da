"""Feedback that goes back through Canvas and Moodle, and what the instructor releases in it."""

import io
import zipfile

import pytest
from classroom import WRITTEN, command, read_csv, sheet, write, zipped

from handrail.grading.folder import GradingFolder

WRONG = sheet("It may <b>crash</b>.").replace('"b"', '"a"')
EXPLANATION = "is the same after a crash"
CRASHES, PAYS_AGAIN = "can crash between paying and saving", "finds no flag, and pays again"
WORKSHEET = (
    "Identifier,Full name,Status,Group,Grade,Maximum Grade,Last modified,Feedback comments\n"
    "Participant 11,Ada Lovelace,,{},,8.00,-,See me.\n"
    "Participant 12,Bob Byrne,,{},,8.00,-,\n"
    "Participant 13,Cy Young,,{},,8.00,-,Absent.\n"
)


def grade(room, files, *options):
    return room.download(files, "--sandbox", "off", *options)


def exported(room):
    ran = command("export", "feedback", room.out)
    with zipfile.ZipFile(room.out / "feedback.zip") as archive:
        return ran, {name: archive.read(name) for name in archive.namelist()}


def test_canvas_gets_each_file_under_an_upload_s_name_and_of_its_kind(room):
    sent = {
        "lovelaceada_LATE_101_900_handrail-ada.zip": zipped({"practice_90.toml": WRONG}),
        "byrnebob_102_901_practice_90.toml": sheet(),
        "byrnebob_102_902_cover.pdf": "",
        "team_1_103_903_practice_90.toml": sheet(),
        "anon_x7Kp_904_practice_90.toml": sheet(),
        "youngcy_104_text.html": "",
    }
    grade(room, sent)
    ran, files = exported(room)
    ada, bob, _, _, anonymous, _ = sent
    assert set(files) == {ada, bob, anonymous, "team_no1_103_903_practice_90.toml"}
    with zipfile.ZipFile(io.BytesIO(files[ada])) as inner:
        assert inner.read("feedback.html").decode() == room.feedback("lovelaceada")
    assert files[bob].decode().startswith("Total: 2 / 8")
    assert "youngcy (104) is left out" in ran.err and "1 submission shows work" in ran.err


def test_a_class_that_came_in_folders_has_no_zip(room):
    room.grade({"ada/practice_90.toml": sheet()}, "--sandbox", "off")
    ran = command("export", "feedback", room.out)
    assert ran.code == 2 and "did not come through Canvas" in ran.err
    assert not (room.out / "feedback.zip").exists()


def test_feedback_has_notes_on_the_files_and_none_that_are_for_the_instructor(room):
    write(room.root, {"roster.csv": "name,id\nAda,1\nBob,2"})
    sent = {f"{who}_practice_90.toml": sheet() for who in ("ada_1_10", "eve_9_11")}
    grade(room, sent | {"eve_9_12_essay.txt": ""}, "--roster", room.root / "roster.csv")
    assert "Not on the roster" in room.column("notes")["eve"]
    for text in (room.feedback("eve"), exported(room)[1]["eve_9_11_practice_90.toml"].decode()):
        assert "essay.txt matches no exercise" in text and "roster" not in text


def test_a_moodle_group_gets_one_page_without_one_member_s_adjustment(room):
    write(room.root, {"sheet.csv": WORKSHEET.format("Team A", "Team A", "Team B")})
    teams = {f"Team {t}_assignsubmission_file/practice_90.toml": sheet() for t in ("A_13", "B_11")}
    grade(room, teams, "--roster", room.root / "sheet.csv")
    rows = "learner,exercise,score,reason\n11,pay_back,excused,Illness\n13,pay_back,1,Appeal"
    write(room.out, {"adjustments.csv": rows})
    ran, files = exported(room)
    a, b = (files[f"Team {t}_assignsubmission_file_/feedback.html"] for t in ("A_13", "B_11"))
    assert b"Ada Lovelace, Bob Byrne" in a and b"Illness" not in a
    assert b"Appeal" in b and "older Moodle" in ran.err


def test_moodle_s_comments_are_text_and_keep_what_a_marker_wrote(room):
    into = write(room.root, {"sheet.csv": WORKSHEET.format("", "", "")}) / "sheet.csv"
    names = ("Ada Lovelace_11", "Bob Byrne_12")
    sent = {f"{name}_assignsubmission_file/practice_90.toml": WRONG for name in names}
    grade(room, sent, "--roster", into, "--release", "explanations")
    assert set(exported(room)[1]) == {f"{n}_assignsubmission_file_/feedback.html" for n in names}

    def comments(*options):
        assert command("export", "moodle", room.out, "--into", into, *options).code == 0
        into.write_bytes((room.out / "moodle.csv").read_bytes())
        return [list(row.values())[-1] for row in read_csv(into)]

    assert comments() == ["See me.", "", "Absent."]
    assert "awaits marking" in comments("--comments")[0]
    room.fill({"Ada Lovelace": {"mark": "1", "comment": "<script>"}})
    ada, bob, cy = comments("--comments")
    assert ada.startswith("See me.<br>") and "awaits marking" not in ada
    assert "Comment: &lt;script&gt;" in ada and EXPLANATION in ada
    assert "script" not in bob and cy == "Absent."

    room.edit(into, "Feedback comments", "Kommentare")
    ran = command("export", "moodle", room.out, "--into", into, "--comments")
    assert ran.code == 2 and "--comments Kommentare" in ran.err
    assert comments("--comments", "kommentare") == [ada, bob, cy]


@pytest.mark.parametrize(
    ("points", "ticked", "shown"),
    [
        (2, (0, 1), []),
        (1, (0,), [f"Missed (1): The next process then {PAYS_AGAIN}"]),
        (0, (), [f"Missed (1): The process {CRASHES}", PAYS_AGAIN]),
        (1, (), [f"In the rubric (1): The process {CRASHES}", PAYS_AGAIN]),
    ],
)
def test_explanations_and_missed_rubric_items_show_only_while_released(room, points, ticked, shown):
    def page(*options):
        grade(room, {"ada_1_10_practice_90.toml": WRONG}, *options)
        return room.feedback("ada")

    page()
    with GradingFolder(room.out) as folder:
        folder.mark("canvas:1", WRITTEN, points, ticked=ticked)
    released = page("--release", "explanations", "rubric")
    assert all(text in released for text in [EXPLANATION, *shown])
    assert sum(item in released for item in (CRASHES, PAYS_AGAIN)) == len(shown)
    assert "repeats the first" not in released and "leaves no trace" not in released
    assert page() == released
    withheld = page("--release", "nothing")
    assert not any(text in withheld for text in (EXPLANATION, CRASHES, PAYS_AGAIN))
