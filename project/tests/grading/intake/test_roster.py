"""Reading a roster, and matching it with the submissions."""

import pytest
from classroom import (
    DOES_NOTHING,
    RIGHT,
    command,
    read_csv,
    sheet,
    write,
    zipped,
)

ADA, BOB = "ada/pay_back.py", "bob/pay_back.py"


@pytest.mark.parametrize(("second", "their_score"), [("Sam Lee", ""), ("Ann Other", "0")])
def test_naming_a_zip_by_the_id_settles_whose_it_is(room, second, their_score):
    given = write(room.root, {"r.csv": f"Student,ID\nSam Lee,1\n{second},2\n"}) / "r.csv"
    marker = 'format = 1\nlearner = "Sam Lee"\nsubmitted = "today"\n'
    sent = {"a.zip": RIGHT, "b.zip": DOES_NOTHING}
    zips = {name: zipped({"handrail.toml": marker, "pay_back.py": sent[name]}) for name in sent}
    assert "by the id" in room.grade(zips, "--roster", given).out
    assert room.column("total", by="id")["1"] == "pending"
    (room.inbox / "a.zip").rename(room.inbox / "1.zip")
    room.grade()
    command("export", "canvas", room.out, "--into", given)
    assert [row["Handrail"] for row in read_csv(room.out / "canvas.csv")] == ["4", their_score]


def test_a_roster_that_is_no_csv_file_is_refused_with_the_next_step(room):
    roster = room.root / "roster.xlsx"
    assert "Name a CSV file" in room.grade({ADA: RIGHT}, "--roster", roster).err
    roster.write_bytes(zipped({"xl/workbook.xml": ""}))
    assert "is a workbook" in room.grade(None, "--roster", roster).err


@pytest.mark.parametrize(
    "roster",
    [
        "name,id\nJosé Peña,7\nAda King,8\nTotal,2\n",
        "\ufeffTerm 2;;\r\n;;\r\nNAME ; Id ;\r\nJosé Peña;7;\r\n;;\r\nAda King;8,0;\r\n",
        "Last name\tFirst name\tID number\nPeña\tJosé\t7\nKing\tAda\t8\n",
        "Student,ID\n    Points Possible,\nJose\u0301 Pen\u0303a,7\nAda King,8\n",
        "Identifier,Full name\nParticipant 7,José Peña\nParticipant 8,Ada King\n",
    ],
)
def test_rosters_as_people_save_them(room, roster):
    path = write(room.root, {"roster.csv": roster}) / "roster.csv"
    room.grade({"pena_jose/practice_90.toml": sheet()}, "--roster", path, "--sandbox", "off")
    rows = [(row["name"], row["id"], row["total"]) for row in room.gradebook]
    assert rows == [("Ada King", "8", "0"), ("José Peña", "7", "2")]


@pytest.mark.parametrize(
    ("roster", "message"),
    [
        ("name\nJosé\n".encode("cp1252"), "CSV UTF-8"),
        ("Ada,1\nBob,2\n", "no header row"),
        ("name,id\nAda,1\nBob,1\n", "has the id 1 too"),
        ("name,id\nAda,1.23E+11\n", "rounded the id"),
        ('name,id\n"Ada,1\nBob,2\n', "quotation mark"),
        ("name\n", "names nobody"),
    ],
)
def test_a_roster_that_is_ambiguous_says_why(room, roster, message):
    ran = room.grade({ADA: RIGHT}, "--roster", write(room.root, {"r.csv": roster}) / "r.csv")
    assert ran.code == 2 and message in ran.err


def test_namesakes_on_a_roster_are_never_guessed(room):
    path = write(room.root, {"r.csv": "name,id\nSam Lee,1\nSam Lee,2\n"}) / "r.csv"
    ran = room.grade({"sam lee/pay_back.py": RIGHT}, "--roster", path)
    assert room.column("pay_back", by="id") == {"": "4", "1": "pending", "2": "pending"}
    assert "It may be sam lee" in ran.out
