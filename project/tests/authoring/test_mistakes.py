"""Mistakes are read from edits and from whole files, and a bad entry says how to mend it."""

import pytest
from small_course import MISTAKES, mistake, program, write_course

from handrail.authoring import Mistake, read_mistakes
from handrail.authoring.mistakes import read_equivalent_mutants
from handrail.course.catalogue import Module, load_course
from handrail.course.errors import CourseError
from handrail.grading.checking.staging import without_answers

ONE = mistake("triples", "2 * n", "3 * n")


def edit(old, new):
    return f'[[mistake.edit]]\nold = "{old}"\nnew = "{new}"\n'


@pytest.fixture
def exercise_with(tmp_path):
    def make(listing, files=None):
        files = {"mistakes.toml": listing} | (files or {})
        changes = {f"double_it/{name}": text for name, text in files.items()}
        return Module(90, write_course(tmp_path, changes)).exercises[0]

    return make


def test_edits_come_first_and_then_whole_files(exercise_with):
    assert read_mistakes(exercise_with(ONE)) == [
        Mistake("triples", "doubles", "It is right for some numbers.", program("3 * n")),
        Mistake("squares", "doubles", "A mistake.", program("n * n", "doubles")),
    ]


def test_each_edit_is_found_in_the_unedited_solution(exercise_with):
    listing = mistake("renames", "2 * n", "(n) + m") + edit("(n)", "(n, m=1)") + edit("return ", "")
    assert read_mistakes(exercise_with(listing))[0].source == "def double(n, m=1):\n    (n) + m\n"


def test_line_ends_and_byte_order_marks_make_no_difference(exercise_with):
    exercise = exercise_with(ONE)
    listing = ONE.replace('"2 * n"', "'''\n2 * n\n'''").replace('"3 * n"', "'''\n3 * n\n'''")
    for name, text in (("mistakes.toml", listing), ("solution.py", program("2 * n"))):
        (exercise.folder / name).write_text(text, encoding="utf-8-sig", newline="\r\n")
    assert read_mistakes(exercise)[0].source == program("3 * n")


@pytest.mark.parametrize(
    ("top", "why"),
    [
        ('"""Caught by: doubles"""\n', ""),
        ('"""Squares. Caught by: doubles."""\n', "Squares."),
        ("'''Caught by: doubles'''\n", ""),
        ('"""Squares.\n\nCaught by: doubles"""\n', "Squares."),
        ('# A comment.\n"""\nCaught by: doubles\n\nSquares.\n"""\n', "Squares."),
    ],
)
def test_a_whole_file_names_its_rule_in_its_docstring(exercise_with, top, why):
    source = top + program("n * n")
    exercise = exercise_with(None, {"mistakes/squares.py": source})
    assert read_mistakes(exercise) == [Mistake("squares", "doubles", why, source)]


BAD_LISTINGS = [
    (mistake("m", "n + n", "n"), "mistake m: 'n + n' is not in solution.py. Copy"),
    (mistake("m", "n", "m"), "'n' is in solution.py 3 times. Add a neighbouring line"),
    (mistake("m", "   ", " "), "is in solution.py 2 times"),
    (mistake("m", "", "n"), "`old` is empty"),
    (mistake("m", "2 * n", "2 * n"), "changes nothing"),
    (ONE + edit("return 2", "return 4"), "two edits replace the same text"),
    (ONE + ONE, "2 mistakes are named triples"),
    (mistake("squares", "2 * n", "n * n"), "2 mistakes are named squares"),
    (mistake("Two words", "2 * n", "n"), "write `name` with small letters"),
    (ONE.replace('name = "triples"', ""), "mistake 1: `name` is missing"),
    (ONE.replace("caught_by", "caught-by"), "no field `caught-by` here. Did you mean caught_by?"),
    (ONE + "count = 2", "no field `count` here. Use only: old, new."),
    (ONE.replace("[[mistake", "[[mistakes"), "no field `mistakes` here. Did you mean mistake?"),
    (ONE.replace('"It is right for some numbers."', '" "'), "`why` is empty"),
    (ONE.replace('new = "3 * n"', ""), "`new` is missing"),
    (ONE.replace('"3 * n"', "3"), 'write `new` as new = "..."'),
    (ONE.partition("[[mistake.edit]]")[0], "it has no edit"),
    (ONE.replace("[[mistake.edit]]", "[mistake.edit]"), "write `edit` as tables"),
    ('mistake = ["triples"]', "write `mistake` as tables"),
    ('[equivalent]\n"double: 2 -> 3" = ""', "Give it a sentence on why"),
    ("[[mistake]", "is not valid TOML"),
    ("format = 2\nnovelty = 1", "from a newer Handrail"),
]


@pytest.mark.parametrize(("listing", "told"), BAD_LISTINGS, ids=[each[1] for each in BAD_LISTINGS])
def test_a_bad_listing_is_refused(exercise_with, listing, told):
    with pytest.raises(CourseError) as refusal:
        read_mistakes(exercise_with(listing))
    assert told in str(refusal.value)


def test_every_edit_that_a_new_solution_breaks_is_named(exercise_with):
    with pytest.raises(CourseError, match=r"adds_three: .*\n.*drops_the_sign: "):
        read_mistakes(exercise_with(MISTAKES, {"solution.py": program("n << 1")}))


def test_equivalent_mutants_are_a_table_of_the_same_file(exercise_with):
    exercise = exercise_with(ONE + '[equivalent]\n"double: a -> b" = "Either will do."')
    assert read_equivalent_mutants(exercise) == {"double: a -> b": "Either will do."}


def test_sandboxes_and_student_copies_get_no_mistakes(exercise_with):
    shown = {path.name for path in without_answers(exercise_with(MISTAKES))}
    assert shown == {"README.md", "exercise.toml", "checks.py", "starter.py"}


def test_every_built_in_mistake_still_fits_its_solution():
    for exercise in load_course().exercises:
        mistakes = read_mistakes(exercise)
        assert len(mistakes) >= 3, exercise.name
        for each in mistakes:
            compile(each.source, f"{exercise.name}, {each.name}", "exec")
