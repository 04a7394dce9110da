"""A score is final only when it is sure whose work it is.

The work here is practice sheets, so that no test waits for a check.
"""

import pytest
from classroom import CHOICES, command, read_csv, sheet, write, zipped

from handrail.shell import quote

SHEET = "practice_90.toml"
TWO, ONE = CHOICES, 'which_key = "b"\n'
ROSTER = "name,id\nAlpha One,1021\nBeta Two,1022\nGamma Three,1023\nDelta Four,1024\n"
WORKSHEET = (
    "Identifier,Full name,Status,Group,Grade,Maximum grade\n"
    "Participant 1,Alpha One,Submitted for grading,Team_A,,8.00\n"
    "Participant 2,Beta Two,Submitted for grading - 2 hours 5 mins late,Team B,,8.00\n"
    "Participant 3,Gamma Three,Submitted for grading,Team_A,,8.00\n"
    "Participant 4,Delta Four,Submitted for grading,Default group,,8.00\n"
)
GROUPS = "group,id\nTeam 1,1021\nTeam 1,1022\nTeam 2,1023\nTeam 2,1024\n"
PENDING = "pending"


def moodle(name):
    return f"{name}_assignsubmission_file/{SHEET}"


def signed(name, content):
    marker = f'format = 1\nlearner = "{name}"\nsubmitted = "today"\n'
    return zipped({"handrail.toml": marker, SHEET: content})


TEAMS = {moodle("Team A_2"): TWO, moodle("Team B_3"): ONE, moodle("Default group"): TWO}


def grade(room, files, roster=ROSTER, groups=None):
    options = ["--sandbox", "off"]
    for name, content in (("roster", roster), ("groups", groups)):
        if content:
            options += [f"--{name}", write(room.root, {f"{name}.csv": content}) / f"{name}.csv"]
    return room.grade(files, *options)


def totals(room):
    """The totals of the roster's four rows."""
    names = ("Alpha One", "Beta Two", "Gamma Three", "Delta Four")
    by_name = {row["name"]: row["total"] for row in room.gradebook if row["id"]}
    return [by_name[name] for name in names]


def exported(room, target, given, column):
    into = write(room.root, {"into.csv": given}) / "into.csv"
    ran = command("export", target, room.out, "--into", into)
    return [row[column] for row in read_csv(room.out / f"{target}.csv")], ran.err


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({moodle("Alpha One_1022"): TWO, moodle("Beta Two_1021"): ONE}, [PENDING] * 2 + ["0"] * 2),
        ({f"onealpha_1022_900_{SHEET}": TWO}, [PENDING, PENDING, "0", "0"]),
        ({"Alpha One.zip": signed("Beta Two", TWO)}, [PENDING, PENDING, "0", "0"]),
        # A group's number is a participant's by chance.
        ({moodle("Team A_1021"): TWO}, [PENDING] * 4),
        ({moodle("Participant_1021"): TWO}, [PENDING] * 4),
        ({f"anon_1021_900_{SHEET}": TWO}, [PENDING] * 4),
        ({f"alhpa/{SHEET}": TWO, f"beta two/{SHEET}": ONE}, [PENDING, "1", PENDING, PENDING]),
        ({"alpha.rar": "Rar!", f"beta two/{SHEET}": ONE}, [PENDING, "1", PENDING, PENDING]),
        ({f"my_{SHEET}": TWO, f"beta two/{SHEET}": ONE}, [PENDING, "1", PENDING, PENDING]),
        ({"onealpha_1021_900_answers.docx": ""}, [PENDING] * 4),
        # The roster has one id wrong.
        (
            {moodle("Alpha One_1201"): TWO, moodle("Beta Two_1022"): ONE},
            [PENDING, "1", "0", "0"],
        ),
        ({f"team_1_1021_900_{SHEET}": TWO}, ["2", PENDING, PENDING, PENDING]),
    ],
)
def test_whoever_may_own_a_submission_gets_neither_its_score_nor_0(room, files, expected):
    grade(room, files)
    by_id = room.column("total", by="id")
    rows = [row for row in room.gradebook if not row["submission"]]
    by_id |= {row["id"]: row["total"] for row in rows}
    assert [by_id[str(number)] for number in range(1021, 1025)] == expected
    assert all("adjustments.csv" in row["notes"] for row in rows if row["total"] == PENDING)
    cells, _ = exported(room, "canvas", ROSTER.replace("name,id", "Student,ID"), "Handrail")
    assert cells == [each.replace(PENDING, "") for each in expected]


@pytest.mark.parametrize(
    ("files", "note"),
    [
        ({moodle("Alpha_1021"): TWO}, ""),
        ({moodle("One Alpha Middle_1021"): TWO}, ""),
        ({f"oneal_1021_900_{SHEET}": TWO}, "though it is named oneal"),
        ({"1021.zip": signed("Beta Two", TWO)}, "though it is signed Beta Two"),
        ({"anon_x7_900_work.zip": signed("Alpha One", TWO)}, "the name it is signed"),
        ({f"onealpha_1021_900_{SHEET}": TWO, f"studenttest_77_901_{SHEET}": ONE}, ""),
    ],
)
def test_a_sure_match_leaves_the_others_their_0(room, files, note):
    grade(room, files)
    assert totals(room) == ["2", "0", "0", "0"]
    notes = room.column("notes", by="id")["1021"]
    assert note in notes if note else not notes


def test_the_roster_s_submission_column_settles_an_owner(room):
    ran = grade(room, {f"anon_x7_900_{SHEET}": TWO})
    assert "write canvas:x7 in a column `submission`" in ran.out
    grade(room, None, ROSTER.replace("id\n", "id,submission\n").replace("1022", "1022,canvas:x7"))
    assert room.column("total", by="id") == {"1021": "0", "1022": "2", "1023": "0", "1024": "0"}


def test_a_stray_file_counts_only_while_it_is_there(room):
    grade(room, {SHEET: TWO, f"beta two/{SHEET}": ONE})
    (room.inbox / SHEET).unlink()
    grade(room, None)
    assert totals(room) == ["0", "1", "0", "0"]


def test_each_member_of_a_moodle_group_gets_its_score_and_its_lateness(room):
    grade(room, TEAMS, WORKSHEET)
    assert len(room.gradebook) == 4
    assert exported(room, "moodle", WORKSHEET, "Grade")[0] == ["2", "1", "2", "2"]
    assert [name for name, late in room.column("late").items() if late] == ["Beta Two"]


def test_a_group_s_number_is_not_exported_as_a_participant_s(room):
    grade(room, TEAMS, roster=None)
    cells, err = exported(room, "moodle", WORKSHEET, "Grade")
    assert cells == [""] * 4 and "with this file as --roster" in err


def test_a_group_s_written_answer_is_marked_once_for_all(room):
    grade(room, TEAMS | {moodle("Team A_2"): sheet("A crash.")}, WORKSHEET)
    assert len(read_csv(room.out / "marking.csv")) == 1
    room.fill({"Alpha One": "1.5"})
    grade(room, None, WORKSHEET)
    assert totals(room) == ["3.5", "1", "3.5", "2"]


@pytest.mark.parametrize("roster", [None, "Identifier,Status,Grade,Maximum grade\n{}"])
def test_a_blind_worksheet_serves(room, roster):
    rows = (
        "Participant 1,Submitted for grading,,8\n"
        "Participant 2,No submission - Assignment is overdue by: 2 days,,8\n"
        "Participant 3,Submitted for grading,,8\n"
    )
    grade(room, {moodle("Participant_1"): TWO}, roster and roster.format(rows))
    cells, _ = exported(room, "moodle", f"Identifier,Status,Grade,Maximum grade\n{rows}", "Grade")
    # Moodle has work of the third's that the download lacks.
    assert cells == ["2", "0" if roster else "", ""]
    assert not any(room.column("late").values())


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({f"team_1_1021_900_{SHEET}": TWO}, ["2", "2", "0", "0"]),
        ({"the_a_team_1022_900_work.zip": zipped({SHEET: TWO})}, ["2", "2", "0", "0"]),
        ({f"Team 2/{SHEET}": ONE, f"beta two/{SHEET}": TWO}, ["2", "2", "1", "1"]),
        ({f"team_1_1021_900_{SHEET}": ONE, f"team_1_1022_950_{SHEET}": TWO}, ["2", "2", "0", "0"]),
        ({f"alpha one/{SHEET}": ONE, f"beta two/{SHEET}": TWO}, ["1", "2", "0", "0"]),
        ({f"team_1_1023_900_{SHEET}": TWO}, [PENDING, PENDING, PENDING, PENDING]),
    ],
)
def test_groups_that_are_given_share_what_one_member_sent(room, files, expected):
    grade(room, files, groups=GROUPS)
    assert totals(room) == expected


def test_a_roster_s_tutorial_groups_share_nothing(room):
    roster = "name,id,group\n" + "".join(f"{row},Monday\n" for row in ROSTER.splitlines()[1:])
    grade(room, {f"alpha one/{SHEET}": TWO}, roster)
    assert totals(room) == ["2", "0", "0", "0"]


@pytest.mark.parametrize(
    "groups",
    [
        "name,canvas_user_id,user_id,login_id,group_name\n"
        '"One, Alpha",1021,s1,a,Red\n"Two, Beta",1022,s2,b,Red\n"Four, Delta",1024,s4,d,\n',
        "\ufeffWeek 3;\r\n;\r\nTeam;Name\r\nRed;ONE alpha\r\nred ;Beta Two\r\n",
    ],
)
def test_groups_files_as_people_save_them(room, groups):
    grade(room, {f"red_1021_900_{SHEET}": TWO}, groups=groups)
    assert totals(room) == ["2", "2", "0", "0"]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("Red,Nobody Here,", "row 2: Nobody Here is not on the roster"),
        ("Red,Alpha One,1022", "which the roster gives to Beta Two"),
        ("Red,Alpha One,\nBlue,,1021", "is in Red too"),
    ],
)
def test_a_groups_file_that_contradicts_the_roster_is_refused(room, rows, message):
    ran = grade(room, {f"alpha one/{SHEET}": TWO}, groups=f"group,name,id\n{rows}\n")
    assert ran.code == 2 and message in ran.err


@pytest.mark.parametrize(
    "files",
    [
        {
            f"onealpha_1021_900_{SHEET}": TWO,
            "twobeta_1022_901_Alpha One_1021_assignsubmission_file.zip": zipped({SHEET: ONE}),
        },
        {
            f"Alpha One_1021_assignsubmission_file_{SHEET}": TWO,
            f"Beta Two_1022_assignsubmission_file_onealpha_1021_900_{SHEET}": ONE,
        },
        {f"onealpha_1021_900_{SHEET}": TWO, f"twobeta_1022_901_1021_999_{SHEET}": ONE},
    ],
)
@pytest.mark.parametrize("roster", [ROSTER, None])
def test_the_name_of_an_upload_cannot_touch_a_classmate(room, files, roster):
    grade(room, files, roster)
    by_id = room.column("total", by="id")
    assert (by_id.pop("1021"), by_id.pop("1022")) == ("2", "1") and set(by_id.values()) <= {"0"}


def test_work_for_something_else_is_pending_and_an_empty_folder_is_0(room):
    files = {"ada/read_booking.py": "x = 1", "bob/essay.docx": "", "cy/.keep": ""}
    ran = grade(room, files, roster=None)
    assert room.column("total") == {"ada": PENDING, "bob": PENDING, "cy": "0"}
    assert "only for read_booking" in ran.out and all(room.column("notes").values())


def test_a_group_keeps_its_work_when_the_member_who_sent_it_is_removed(room):
    grade(room, {f"team_1_1021_900_{SHEET}": TWO}, groups=GROUPS)
    command("grade", "--out", room.out, "--remove", "1021")
    assert room.column("total", by="id") == {"1022": "2", "1023": "0", "1024": "0"}


def test_an_adjustment_whose_name_and_id_differ_is_refused(room):
    rows = "name,id,exercise,score,reason\nBeta Two,1021,pay_back,1,appeal\n"
    write(room.out, {"adjustments.csv": rows})
    assert "is Alpha One's, not Beta Two's" in grade(room, {f"alpha one/{SHEET}": TWO}).err


@pytest.mark.parametrize(
    ("status", "late"),
    [
        ("Abgegeben \u2013 1 Tag 2 Stunden später - Bewertet", "late"),
        ("Abgegeben - Verlängert bis: Montag, 4. Mai 2026, 12:00", ""),
    ],
)
def test_a_worksheet_in_another_language_serves(room, status, late):
    given = f"ID;Status;Gruppe;Bewertung;Bestwertung\nTeilnehmer/in1;{status};Rot;;8,00\n"
    given += "Teilnehmer/in2;Abgegeben;;;8,00\n"
    grade(room, {moodle("Rot_7"): TWO, moodle("Teilnehmerin_2"): ONE}, given)
    assert room.column("late")["Participant 1"] == late
    command("export", "moodle", room.out, "--into", room.root / "roster.csv")
    rows = read_csv(room.out / "moodle.csv", delimiter=";")
    assert [row["Bewertung"] for row in rows] == ["2", "1"]


def test_removing_a_submission_that_is_nobody_s_lets_the_others_have_their_0(room):
    ran = grade(room, {f"my notes/{SHEET}": TWO, f"beta two/{SHEET}": ONE})
    assert f"--remove {quote('my notes')}" in ran.out
    command("grade", "--out", room.out, "--remove", "my notes")
    assert totals(room) == ["0", "1", "0", "0"]
