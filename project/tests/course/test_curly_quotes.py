import pytest

from handrail.course.practice import parse_sheet, straightened

LEFT, RIGHT, APOSTROPHE = "\u201c", "\u201d", "\u2019"
TRIPLE = APOSTROPHE * 3


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        (f"{LEFT}b{RIGHT}", "b"),
        (f'"b{RIGHT}', "b"),
        (f"{LEFT}{RIGHT}", ""),
        (f"[{LEFT}a{RIGHT}, {LEFT}c{RIGHT}]", ["a", "c"]),
        (f"{LEFT}It{APOSTROPHE}s {LEFT}so{RIGHT}.{RIGHT}", f"It{APOSTROPHE}s {LEFT}so{RIGHT}."),
        (f"{TRIPLE}\nOne.\nTwo.\n{TRIPLE}", "One.\nTwo.\n"),
    ],
)
def test_only_the_quotes_around_an_answer_are_straightened(typed, meant):
    sheet = f"long = '''\nx = {LEFT}y{RIGHT}\n'''\nit = {typed}\nplain = \"a\\tb\"\n".encode()
    expected = {"long": f"x = {LEFT}y{RIGHT}\n", "it": meant, "plain": "a\tb"}
    assert parse_sheet(straightened(sheet)) == expected


@pytest.mark.parametrize("text", ['it = "b"', f"it = {LEFT}b", f"it = {LEFT}b{RIGHT}\nwhat"])
def test_a_sound_sheet_and_a_hopeless_one_are_left_alone(text):
    assert straightened(text.encode()) is None
