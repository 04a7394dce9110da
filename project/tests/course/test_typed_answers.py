"""A right prediction is right however it is typed, and a hedge never is."""

import pytest

from handrail.course.catalogue import load_course
from handrail.course.practice import Kind, grade, parse_sheet, render_sheet
from handrail.course.practice.answers import same_value

ASKED = "How many tool calls are made, two or more?"


@pytest.mark.parametrize(
    ("key", "answers"),
    [
        ("review", ["('review',)", "['review']", "(review)", "Review.", "`review`", ["review"]]),
        ("REJECTED", ["Phase.REJECTED", "<Phase.REJECTED: 'REJECTED'>", "phase.rejected."]),
        ("tool_budget", ["tool budget", "'tool_budget'"]),
        (True, ["True.", "yes!", "\u00a0true\u200b", "TRUE"]),
        (3, ["3.", "three", "Three.", "3 tool calls", "3 times", "\uff13", 3.0]),
        (1, ["once", "1 call"]),
        (-2, ["\u22122"]),
        ("('a', 'b')", ['("a","b")', ["a", "b"], "('a', 'b')."]),
        ("Done.", ["done."]),
    ],
)
def test_these_are_the_key(key, answers):
    assert [each for each in answers if not same_value(key, each, ASKED)] == []


@pytest.mark.parametrize(
    ("key", "answers"),
    [
        ("review", ["review or plan", "('review', 'plan')", ["review", "plan"], "review/plan"]),
        ("REJECTED", ["not REJECTED", "Phase.REJECTED or Phase.STOPPED", "<Phase.REJECTED: x>"]),
        (True, ["true or false", "true/false", "not true", "True?"]),
        (3, ["3 or 4", "3 or more", "3, 0", [3, 0], "3-4", "3 two", "3 thousand", "(3,)", "3+"]),
        (15, ["1 5", [1, 5]]),
        ("('a', 'b')", ["('b', 'a')", "a"]),
    ],
)
def test_these_are_not(key, answers):
    assert [each for each in answers if same_value(key, each, ASKED)] == []


@pytest.mark.parametrize("space", ["\u00a0", "\u202f", "\u200b", "\u3000", "\u2009", "\ufeff"])
def test_a_pasted_space_is_a_space_except_inside_an_answer(space):
    sheet = "# it's a comment\n_\n_one_=_3_\ntwo = [_'a',_\"b\"]_# x\nlong = '''\n_it's_\n'''_\n"
    answers = parse_sheet(sheet.replace("_", space).encode())
    assert answers == {"one": 3, "two": ["a", "b"], "long": f"{space}it's{space}\n"}


def test_every_prediction_says_what_form_it_wants():
    for practice in load_course().sheets:
        sheet = render_sheet(practice)
        predictions = [each for each in practice.questions if each.kind is Kind.VALUE]
        assert sheet.count(b"then run it; write ") == len(predictions)
        assert grade(practice, sheet).status == "untouched"
