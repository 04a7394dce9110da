"""Sheets as people fill them in and save them."""

import tomllib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from small_course import EVIDENCE, PRACTICE, write_course

from handrail.course.catalogue import Module
from handrail.course.errors import CourseError
from handrail.course.practice import (
    Blocker,
    ContractRun,
    SheetError,
    grade,
    parse_sheet,
    render_sheet,
    set_answers,
    without_keys,
)
from handrail.course.practice.answers import same_value

RIGHT = {"which_doubles": "b", "which_are_even": "a, c", "half_of_six": "3"}
CLEAN = ContractRun("1.2.16", "3.11.7", 12, 0, 0)


def load(root, text):
    return Module(90, write_course(root, {"practice.toml": text})).practice


@pytest.fixture(scope="module")
def practice(tmp_path_factory):
    return load(tmp_path_factory.mktemp("course"), PRACTICE + EVIDENCE)


def filled(practice, **answers):
    return set_answers(practice, render_sheet(practice), answers)


def result_for(practice, sheet, name):
    return next(each for each in grade(practice, sheet).questions if each.question.id == name)


def test_a_blank_sheet_has_the_questions_and_nothing_that_answers_them(practice):
    sheet = render_sheet(practice).decode()
    assert (
        '# Which doubles n?\n#   a) n + 2\n#   b) n + n\n#   c) n * n\nwhich_doubles = ""' in sheet
    )
    assert "#     print(6 // 2)" in sheet
    assert "itself" not in sheet and "factor" not in sheet
    assert tomllib.loads(sheet)["format"] == 1
    assert grade(practice, sheet.encode()).status == "untouched"
    assert (practice.name, practice.path) == ("practice_90", "90-numbers/practice_90.toml")


def test_written_work_is_pending_and_never_zero(practice):
    sheet = filled(practice, **RIGHT, why_double="factor two", framework_run=CLEAN.as_answer())
    result = grade(practice, sheet)
    assert (result.status, result.score, result.max_score) == ("pending", 5, 7)
    assert [each.score for each in result.questions] == [1, 2, 1, None, 1]
    assert result.questions[3].answer == "factor two"


@pytest.mark.parametrize(
    ("line", "status"),
    [
        *[(f"which_doubles = {a}", "passed") for a in ('" B "', '"b)"', '["b"]', '"N+N"', "'(b)'")],
        *[(f"which_doubles = {a}", "failed") for a in ('"a"', '"a, b"', '"z"', "2", '"bad"', "{}")],
        *[(f"which_are_even = {a}", "passed") for a in ('"C,a"', '["c", "A"]', '"ac"', "[4, 2]")],
        ('which_are_even = "a and c"', "passed"),
        *[(f"which_are_even = {a}", "failed") for a in ('"a"', '"a b c"', '["a", "c", "x"]')],
        *[(f"half_of_six = {a}", "passed") for a in ("3", '"3"', '" 3 "', "3.0", '"3,0"')],
        *[(f"half_of_six = {a}", "failed") for a in ("4", '"-3"', "true", "nan", '"3,000"', "[]")],
        ("Half-Of-Six = 3", "passed"),
        ("half_of_six = 0", "failed"),
        ('half_of_six = "  "', "untouched"),
    ],
)
def test_spelling_makes_no_difference_and_meaning_does(practice, line, status):
    name = line.split()[0].lower().replace("-", "_")
    assert result_for(practice, line.encode(), name).status == status


@pytest.mark.parametrize(
    ("key", "answer", "same"),
    [
        (True, "True", True),
        (False, "no", True),
        (True, 1, False),
        (False, "maybe", False),
        ("REVIEW", "'review'", True),
        ("['a', 'b']", ["a", "b"], True),
        ("['a', 'b']", ["b", "a"], False),
        ("[]", [], True),
        (0.5, "0,50", True),
    ],
)
def test_values(key, answer, same):
    assert same_value(key, answer) is same


def test_a_wrong_answer_gets_the_explanation_and_no_answer_gets_none(practice):
    wrong = result_for(practice, b'which_doubles = "a"', "which_doubles")
    assert (wrong.message, wrong.explanation[:6]) == ("not right", "Adding")
    for sheet in (b'which_doubles = ""', b'which_doubles = "?"'):
        assert result_for(practice, sheet, "which_doubles").explanation == ""


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("half_of_six = \u201c3\u201d", "curly quote"),
        ('half_of_six = "3\u201d', "curly quote"),
        ('half_of_six = "3', "closing quote is missing"),
        ("half_of_six = three", "a quote is missing"),
        ("half_of_six =", "answer is missing"),
        ('half_of_six = ""3', "outside the quotes"),
        ('half_of_six = "C:\\work"', "backslash"),
        ('half_of_six\x0c= "3"', "U+000C"),
        ('half_of_six = ["a", "b"', "bracket"),
        ('which_doubles = "b"', "answered twice"),
        ("it is three", "no answer"),
        ("half_of_six = '''\nthree", "never ends"),
    ],
)
def test_a_sheet_that_does_not_parse_gets_its_line_and_cause(practice, typed, cause):
    blank = render_sheet(practice).decode()
    line = blank.split("\n").index('half_of_six = ""') + 1
    result = grade(practice, blank.replace('half_of_six = ""', typed).encode())
    assert result.status == "error" and result.score == 0
    assert f"line {line}: " in result.message and cause in result.message


@pytest.mark.parametrize(
    ("sheet", "message"),
    [
        (b"format = 2", "format 2, from a newer Handrail"),
        (b'format = "b"', "format = 1"),
        ("format = 1".encode("utf-16"), "Save it as UTF-8"),
        (b"a = " + b"[" * 5000, "too deep"),
        (b"#" * (2 << 20), "larger than 1 MB"),
        (b"half_of_six = 3\nHALF_OF_SIX = 4", "answered twice"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_unreadable_sheets_are_refused_by_name(practice, sheet, message):
    result = grade(practice, sheet)
    assert result.status == "error" and message in result.message


def test_a_misspelt_id_gets_the_nearest_and_the_rest_is_graded(practice):
    result = grade(practice, b'half_of_sx = 3\nwhich_doubles = "b"')
    assert result.notes == ("there is no question 'half_of_sx'. Did you mean half_of_six?",)
    assert (result.status, result.score) == ("failed", 1)


@pytest.mark.parametrize(
    ("answer", "status"),
    [
        (CLEAN.as_answer(), "passed"),
        (CLEAN.as_answer() | {"skipped": 1}, "failed"),
        (CLEAN.as_answer() | {"failed": 1}, "failed"),
        (CLEAN.as_answer() | {"tests": 0}, "failed"),
        (CLEAN.as_answer() | {"tests": True}, "failed"),
        (Blocker("no LangGraph").as_answer(), "blocked"),
        (Blocker("no LangGraph").as_answer() | {"outcome": "ran"}, "failed"),
        ("I ran it: 12 tests, 0 skipped", "failed"),
    ],
)
def test_only_a_clean_run_is_evidence(practice, answer, status):
    result = result_for(practice, filled(practice, framework_run=answer), "framework_run")
    assert (result.status, result.score) == (status, int(status == "passed"))


def test_missing_evidence_names_the_command_to_run(practice):
    result = result_for(practice, filled(practice, framework_run=""), "framework_run")
    assert result.message == "not recorded yet. Run: handrail evidence"


def test_setting_an_answer_keeps_all_else_down_to_the_line_endings(practice):
    sheet = (
        "\ufeff# mine\r\nwhy_double = '''\r\nhalf_of_six = 1\r\n'''\r\n"
        'half_of_six="#9"   # a guess\r\n# the end\r\n'
    )
    edited = set_answers(practice, sheet.encode(), {"half_of_six": 3})
    assert edited.decode() == sheet.replace('half_of_six="#9"', "half_of_six = 3")


def test_setting_an_answer_whose_line_is_gone_puts_the_question_back(practice):
    edited = set_answers(practice, b"# mine", {"half_of_six": "3"})
    assert edited.startswith(b"# mine\n") and b"# What does this print?" in edited
    assert parse_sheet(edited) == {"half_of_six": "3"}
    with pytest.raises(SheetError, match="hides the answers"):
        set_answers(practice, b"[notes]\nhalf_of_six = 1", {"half_of_six": "3"})


@settings(max_examples=60, deadline=None, derandomize=True, database=None)
@given(st.text("'\"\\#=[]\n\t\x00\x7f\u2028\U0001f600 aé"))
def test_any_text_comes_back_as_it_was_set(practice, text):
    answers = parse_sheet(filled(practice, why_double=text, half_of_six=text))
    assert answers["half_of_six"] == text
    assert answers["why_double"].strip() == text.strip()


def test_a_student_copy_has_the_same_sheet_and_leaves_answers_pending(practice, tmp_path):
    student = load(tmp_path, without_keys(practice).decode())
    assert render_sheet(student) == render_sheet(practice)
    assert not any(q.key or q.explanation or q.compute or q.model_answer for q in student.questions)
    results = grade(student, filled(student, **RIGHT)).questions
    assert [(each.status, each.score) for each in results[:3]] == [("pending", None)] * 3


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('key = "b"', 'key = "d"', "question 1: make `key` one of a, b, c"),
        ("model_answer", "model_anwser", "Did you mean model_answer?"),
        ('id = "half_of_six"', 'id = "which_doubles"', "question 3: an earlier question"),
        ('kind = "value"', 'kind = "number"', "`kind` is one of"),
        ("points = 1", 'points = "1"', "type int"),
        ("points = 2, text", "text", "each item of `rubric`"),
    ],
)
def test_an_authors_slip_is_named(tmp_path, old, new, message):
    with pytest.raises(CourseError, match=message):
        render_sheet(load(tmp_path, PRACTICE.replace(old, new)))
