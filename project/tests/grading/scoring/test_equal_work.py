"""Notices about equal work and about signatures. Neither changes a score or reaches a learner."""

import ast

import pytest
from classroom import RIGHT, sheet, write, zipped

from handrail.course.catalogue import load_course
from handrail.grading.folder import GradingFolder
from handrail.grading.intake.download import store_download
from handrail.grading.scoring.equal_work import find_equal_work, program_outline

LONG = """
LIMIT = 3

def attempt(bank, key, amount):
    for number in range(LIMIT):
        try:
            return bank.pay(key, amount)
        except OSError:
            if number == LIMIT - 1:
                raise

def refund(order, amount, bank):
    if amount > 0 and order:
        attempt(bank, order, amount)
"""
DISGUISED = "# My own work.\n" + LONG.replace("attempt", "go").replace("LIMIT", "N").replace(
    "number", "i"
).replace("bank):", "bank) -> None:\n\n    'Pays.'")
ESSAY = "The process may die after the payment but before it saves the flag, and so pay twice."
MODEL = "a crash between the payment and the flag leaves no trace so the RETRY pays again"


def found(tmp_path, files, only, courses=()):
    with GradingFolder(tmp_path / "compared", create=True) as folder:
        folder.configure(only=[only], courses=courses)
        store_download(folder.store, folder.course, write(tmp_path / "in", files), folder.path)
        learners = folder.learners.values()
        return [str(each) for each in find_equal_work(folder.store, folder.assignment, learners)]


def test_equal_code_and_text_are_noticed_for_the_instructor_alone(room):
    code = {"ada": LONG, "bob": DISGUISED, "cy": LONG.replace("> 0", ">= 1"), "di": RIGHT}
    text = {"ada": "It pays twice.", "bob": "It pays twice.", "cy": ESSAY, "di": ESSAY.upper()}
    files = {f"{name}/pay_back.py": source for name, source in (code | {"ed": RIGHT}).items()}
    files |= {f"{name}/practice_90.toml": sheet(t) for name, t in (text | {"ed": MODEL}).items()}
    ran = room.grade(files)
    code, text, end = "pay_back: equals", "practice_90/why_not_a_flag: equals", ", apart from"
    notes = {name: note.partition(end)[0] for name, note in room.column("notes").items()}
    assert notes == {
        "ada": f"{code} the work of bob",
        "bob": f"{code} the work of ada",
        "cy": f"{text} the work of di",
        "di": f"{text} the work of cy",
        "ed": f"{text} the model answer",
    }
    assert "pay_back: the same: ada, bob" in ran.out
    assert "pay_back: the same: ada, bob" in (room.out / "summary.html").read_text("utf-8")
    assert set(room.column("pay_back").values()) == {"4"}
    assert not any("equals" in room.feedback(name) for name in notes)


@pytest.mark.parametrize(
    ("name", "expected"),
    [("read_booking", ["read_booking: the same as a public solution: a, b"]), ("refund_table", [])],
)
def test_a_public_solution_is_noticed_unless_anyone_would_write_it(tmp_path, name, expected):
    exercise = load_course().exercise(name)
    solution, starter = exercise.solution.read_bytes(), exercise.starter.read_bytes()
    sent = {"a": solution, "b": ast.unparse(ast.parse(solution)), "c": starter, "d": starter + b"#"}
    assert found(tmp_path, {f"{who}/{name}.py": s for who, s in sent.items()}, name) == expected


def test_the_rough_first_pass_keeps_a_program_with_its_copy_in_another_layout():
    paths = [path for each in load_course().exercises for path in each.folder.glob("s*.py")]
    differ = [
        path
        for path in paths
        if program_outline(source := path.read_bytes())
        != program_outline(ast.unparse(ast.parse(source)).encode())
    ]
    assert paths and not differ


def test_a_short_answer_that_a_third_of_the_class_gave_is_the_obvious_one(room):
    files = {f"l{n}/pay_back.py": LONG + f"x = {max(n, 3)}" for n in range(10)}
    files |= {f"l{n}/pay_back.py": LONG for n in (8, 9)}
    assert found(room.root, files, "pay_back", [room.course]) == ["pay_back: the same: l8, l9"]


def test_files_that_are_no_programs_are_passed_over(room, recwarn):
    odd = [b"\0", b"\xff", "x = " + "-" * 9000 + "1", "x = 1" + "+1" * 9000, "0x" + "f" * 9000]
    odd += ["def (", r"x = '\d'; 1 is 1", "x = 0x" + "f" * 9000]
    files = {f"{who}{n}/pay_back.py": source for n, source in enumerate(odd) for who in "ab"}
    assert found(room.root, files, "pay_back", [room.course]) == []
    assert not recwarn


def test_a_zip_that_is_signed_by_someone_else_keeps_its_score_and_gets_a_notice(room):
    signed = {
        "lovelaceada_101": "Ada King",
        "kingada_102": "Ada King",
        "byrnebob_103": "Zed Zhou",
        "youngcyrus_104": "Cy Young",
        "rossdi_105": "dr42@example.edu",
        "poeed_106": "",
    }
    roster = "name,id,email\nAda Lovelace,101\nAda King,102\nBob Byrne,103\nCyrus Young,104\n"
    write(room.root, {"roster.csv": f"{roster}Di Ross,105,dr42@example.edu\nEd Poe,106"})
    files = {
        f"{who}_900_a.zip": zipped(
            {"handrail.toml": f'learner = "{n}"', "practice_90.toml": sheet()}
        )
        for who, n in signed.items()
    }
    ran = room.download(files, "--roster", room.root / "roster.csv", "--sandbox", "off")
    assert {name: note for name, note in room.column("notes").items() if note} == {
        "Ada Lovelace": "It is signed by another learner, Ada King (102). Ask whose work it is.",
        "Bob Byrne": "It is signed with another name, Zed Zhou. Ask whose work it is.",
    }
    assert "Bob Byrne (103): It is signed" in ran.out
    assert set(room.column("total").values()) == {"2"}
    assert "signed" not in room.feedback("Ada Lovelace")
