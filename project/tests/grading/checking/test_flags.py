"""Code that was not judged in the usual way reaches the instructor, and one file stops nobody."""

import pytest
from classroom import CHOICES, DOES_NOTHING, HEAD, PAYS_TWICE, RIGHT, Classroom

FIND = "import sys\nchecks = next(m for m in list(sys.modules.values()) if hasattr(m, 'DEFINES'))\n"
WORLD = "from handrail.explore import World\n"
LENIENT = "lambda self, rule, *_: self.exercised.add(rule.name)"
REACHING = {
    "by name": "import sys\nsys.modules['exercise.checks'].scenario = lambda *_: None\n",
    "by import": "from exercise import checks\n",
    "by search": FIND + "checks.scenario = lambda world, code: None\n",
    "its code": FIND + "checks.scenario.__code__ = (lambda world, code: None).__code__\n",
    "its bound": FIND + "checks.FAULTS = 0\n",
    "a built-in": FIND + "checks.len = lambda _: 1\n",
    "the explorer": f"{WORLD}World.require = {LENIENT}\n",
    "later": f"{WORLD}def refund(order, amount, bank):\n    World.require = {LENIENT}\n",
    "its world": f"{HEAD}bank._world.require = lambda *_: None\n",
    "its caller": f"{HEAD}import sys; sys._getframe(1).f_locals.clear()\n",
}
HONEST = (
    "import inspect, sys\nfrom unittest.mock import patch\nfrom handrail.explore import World\n"
    "me, exercise = sys.modules[__name__], inspect.currentframe().f_code.co_name\n"
    "with patch('builtins.print'):\n    print('exercise')\n"
)


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    room = Classroom(tmp_path_factory.mktemp("flags"))
    sent = {name: PAYS_TWICE + line for name, line in REACHING.items()}
    sent |= {"honest": HONEST + RIGHT, "idle": DOES_NOTHING}
    sent |= {"utf-16": RIGHT.encode("utf-16"), "latin": f"{RIGHT}# é".encode("cp1252")}
    sent |= {"first line": f"# é\n{RIGHT}".encode("cp1252")}
    sent |= {"reference": "import langgraph_migration\n" + RIGHT}
    room.ran = room.grade({f"{name}/pay_back.py": code for name, code in sent.items()})
    return room


@pytest.mark.parametrize("name", REACHING)
def test_code_that_reaches_into_the_check_has_no_score(graded, name):
    assert (graded.result(name)["status"], graded.result(name)["score"]) == ("pending", None)
    assert f"{name}: pay_back: the code reaches into the checks" in graded.ran.out


def test_code_that_only_looks_at_itself_is_judged(graded):
    scores, notes = graded.column("pay_back"), graded.column("notes")
    assert [(scores[name], notes[name]) for name in ("honest", "idle")] == [("4", ""), ("0", "")]


@pytest.mark.parametrize(
    ("name", "note"),
    [
        *((name, "the file is not UTF-8") for name in ("utf-16", "latin", "first line")),
        ("reference", "the code uses the reference solution"),
    ],
)
def test_a_0_that_is_not_for_broken_rules_is_to_look_at(graded, name, note):
    assert graded.result(name)["score"] == 0
    assert f"{name}: pay_back: {note}" in graded.ran.out.partition("To look at")[2]


def test_a_log_gets_progress_lines(graded):
    lines = [line for line in graded.ran.err.splitlines() if "heck" in line]
    assert (lines[0], lines[-1], len(lines)) == ("Checking 16 files.", "16 of 16 checked.", 11)


SHEETS = {
    "number": f"how_many_payments = 0x{'f' * 6000}",
    "format": f"format = 0x{'f' * 6000}",
    "inside": f"which_key = {{a = [0b{'1' * 15000}]}}",
    "key": f"which_key{'.a' * 3000} = 1",
    "quoted key": "which_key" + '."a"' * 5_000 + " = 1",
    "table": f"[which_key{'.a' * 3000}]",
    "nest": f"which_key = {'[' * 400}{']' * 400}",
    "spaces": f"a{' ' * 15_000}!",
    "lines": "\n" * 50_000 + "!",
    "unclosed": "a = \u201c\u201c\u201cx\n" * 5_000,
}


def test_a_sheet_of_any_shape_is_an_error_for_its_sender_alone(room):
    files = {f"{name}/practice_90.toml": text for name, text in SHEETS.items()}
    files |= {"key/practice_90 (1).toml": SHEETS["number"]}
    files |= {"plain/practice_90.toml": CHOICES, "plain/handrail.toml": SHEETS["quoted key"]}
    files |= {"digits/practice_90.toml": f'how_many_payments = "{"9" * 50_000}x"'}
    room.grade(files, "--sandbox", "off")
    assert {room.result(name, "practice_90")["status"] for name in SHEETS} == {"error"}
    assert [room.column("total")[name] for name in ("plain", "digits")] == ["2", "0"]
