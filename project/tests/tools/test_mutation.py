"""The mutation tool: each mutant is wrong in the way that it says, and survivors are reported."""

import sys

import mutate
import pytest
from habit_mutants import habit_mutants_of
from mutants import mutants_of

SOURCE = '''
"""A docstring stays."""
def greet(name: str, ask, form: dict, items: list):
    if form.get("tick") is None or form["who"] != name:
        return "no one is here"
    try:
        answers = [ask(item) for item in items]
    except Exception:
        return "failed"
    return name, answers, (name, 1) == (name, form["tick"]), form.get("limit", 5)
'''


def run(source, name="Ann", ask=str, items=(1,), **form):
    names = {}
    exec(source, names)
    try:
        return names["greet"](name, ask, {"tick": 1, "who": name, "limit": 2} | form, list(items))
    except Exception as error:
        return type(error)


@pytest.fixture
def habits(monkeypatch):
    monkeypatch.setattr(sys, "probed_types", set(), raising=False)
    return {each.name: each.source for each in habit_mutants_of(SOURCE, run)}


def counter():
    calls = []
    return lambda item: calls.append(item) or len(calls)


WITNESSES = {
    "strip name in greet": lambda: {"name": "Ann "},
    "module: lower ['who']": lambda: {"name": "ann", "who": "ANN"},
    "-> not form.get('tick')": lambda: {"tick": 0},
    "-> form.get('limit') or 5": lambda: {"limit": 0},
    "cap items at 10": lambda: {"items": range(11)},
    "cap items at 100": lambda: {"items": range(101)},
    "cache ask(item)": lambda: {"items": [1, 1], "ask": counter()},
    "except Exception -> (ValueError": lambda: {"ask": lambda item: 1 / 0},
    "drop form['who'] != name": lambda: {"who": "Bob"},
    "_starts(form['who'], name)": lambda: {"who": "Anna"},
    "_but_last((name, 1))": lambda: {"tick": 2},
}


@pytest.mark.parametrize("words", WITNESSES)
def test_a_habit_is_right_for_plain_input_and_wrong_for_its_own(habits, words):
    source = next(source for name, source in habits.items() if words in name)
    assert run(source, name="ann") == run(SOURCE, name="ann")
    assert run(source, **WITNESSES[words]()) != run(SOURCE, **WITNESSES[words]())


def test_only_texts_are_tidied(habits):
    tidied = {name.rpartition("strip ")[2] for name in habits if "strip " in name}
    assert tidied == {"name in greet", "['who']"}


def test_slips_are_distinct_programs_that_leave_messages_alone():
    mutants = mutants_of(SOURCE)
    assert len({each.source for each in mutants}) == len({each.name for each in mutants}) > 15
    assert "greet: form['who'] != name -> form['who'] == name" in {each.name for each in mutants}
    for each in mutants:
        compile(each.source, "mutant", "exec")
        assert "A docstring stays." in each.source
        assert "no one is here_x" not in each.source


CHECKS = """
from handrail.explore import Rule
RULES, FAULTS, DEFINES = (Rule("same", "it must give the text back"),), 0, ("echo",)
def scenario(world, code):
    world.require(RULES[0], code.load().echo({text!r}) == {expected!r}, "it does not")
"""
LISTED = '[equivalent]\n"habit module: strip text in echo" = "Texts have no spaces."\n'


@pytest.mark.parametrize(
    ("text", "expected", "listing", "code", "words"),
    [
        (" Hi", " Hi", "", 0, "habits: 2 of 2"),
        ("Hi", "Hi", "", 1, 'survives, from line 1: "habit module: strip'),
        ("Hi", "Hi", LISTED, 0, "habits: 1 of 2"),
        (" Hi", " Hi", LISTED, 1, "listed, but no survivor"),
        ("Hi", "Ho", "", 1, "the solution itself is failed"),
    ],
)
def test_the_run_counts_and_names_survivors(tmp_path, capsys, text, expected, listing, code, words):
    folder = tmp_path / "20-own" / "echo"
    folder.mkdir(parents=True)
    files = {
        "../module.toml": "",
        "exercise.toml": 'needs = "core"',
        "solution.py": "def echo(text):\n    return text\n",
        "checks.py": CHECKS.format(text=text, expected=expected),
        "mistakes.toml": listing,
    }
    for name, content in files.items():
        (folder / name).write_text(content, encoding="utf-8")
    assert mutate.main(["echo", "--course", str(tmp_path)]) == code
    assert words in capsys.readouterr().out


def test_probing_leaves_a_docstring_where_a_decorator_finds_it():
    source = 'def book(address):\n    """Book a parcel."""\n    return address\n'
    found = []

    def run_check(probed):
        exec(probed, names := {})
        found.append(names["book"].__doc__)

    habit_mutants_of(source, run_check)
    assert found == ["Book a parcel."]
