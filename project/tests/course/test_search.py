"""Search finds a word in any of its forms, and an exercise by its name."""

import pytest
from small_course import LESSON, write_course

from handrail.course.catalogue import load_course
from handrail.course.search import search

FORMS = [
    ("quiescent", "quiescency"),
    ("tabulate", "tabulation"),
    ("zipping", "zip"),
    ("yams", "yam"),
    ("lullabies", "lullaby"),
]


def test_a_word_finds_its_other_forms(tmp_path):
    write_course(tmp_path, {"lesson.md": f"{LESSON}\n{' '.join(each for _, each in FORMS)}\n"})
    course = load_course([tmp_path])
    for typed, written in FORMS:
        [hit] = [hit for hit in search(course, typed) if hit.page.name == "90"]
        assert hit.excerpt[1::2] == [written]


@pytest.mark.parametrize(
    ("query", "name"),
    [("migrate", "migrate"), ("Last seat", "last_seat"), ("`refund_table.py`", "refund_table")],
)
def test_an_exercise_comes_first_for_its_name(query, name):
    assert search(load_course(), query)[0].page.name == name
