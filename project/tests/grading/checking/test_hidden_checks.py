"""Checks that grade a class, and stay out of the handout and the feedback."""

import zipfile

import pytest
from classroom import HEAD, PAYS_TWICE, RIGHT, command, write

HIDDEN = """
from handrail.explore import Rule

from .checks import DEFINES, PAID, SECTION, Bank
from .hidden_orders import ORDER, AMOUNT

KEYED = Rule("keyed", "the key must be the order", see=SECTION, weight=4)
RULES = (PAID, KEYED)
FAULTS = 0


def scenario(world, code):
    bank = Bank(world)
    code.load().refund(ORDER, AMOUNT, bank)
    world.require(PAID, AMOUNT in bank.paid.values(), f"{ORDER} was never paid")
    world.require(KEYED, ORDER in bank.paid, f"{ORDER} is no key")
"""
ONLY_THE_EXAMPLES = HEAD + "if amount in (40, 25):\n        bank.pay(order, amount)\n"
OTHER_KEY = HEAD + "bank.pay(order.upper(), amount)\n"


@pytest.fixture
def room(room):
    orders = 'ORDER, AMOUNT = "secret-order", 7\n'
    write(room.exercise, {"hidden_checks.py": HIDDEN, "hidden_orders.py": orders})
    return room


def test_they_count_and_feedback_names_only_the_rule_until_they_are_released(room):
    sent = {"ada": RIGHT, "bob": ONLY_THE_EXAMPLES, "cy": OTHER_KEY, "di": PAYS_TWICE}
    room.grade({f"{name}/pay_back.py": source for name, source in sent.items()})
    # Of 4 points: `paid` weighs 1, `once` 3 and `keyed` 4.
    assert room.column("pay_back") == {"ada": "4", "bob": "1.5", "cy": "2", "di": "0.5"}
    assert "the key must be the order" in room.feedback("cy")
    assert "--schedule" not in room.feedback("cy")
    assert room.feedback("di").count("--schedule") == 1
    command("export", "junit", room.out)
    published = [room.out / "junit.xml", room.out / "results.json", *room.out.glob("feedback/*")]
    assert not [path for path in published if b"secret-order" in path.read_bytes()]
    room.grade(None, "--release", "hidden")
    assert "secret-order was never paid" in room.feedback("bob")


def test_gradescope_gets_them_and_learners_do_not(room, handrail):
    copy, bundle = room.root / "handout", room.root / "autograder.zip"
    ran = command("export", "student", "--course", room.course, "--out", copy)
    assert "Left out the hidden checks of pay_back." in ran.out
    assert not list(copy.rglob("hidden*"))
    handrail("start", room.root / "w", "--course", copy)
    write(room.root / "w", {"90-refunds/pay_back.py": ONLY_THE_EXAMPLES})
    assert handrail("check", "pay_back", cwd=room.root / "w").returncode == 0
    for assigned, count in (("pay_back", 2), ("practice_90", 0)):
        options = ("--course", room.course, "--only", assigned, "--out", bundle)
        command("export", "gradescope", *options)
        with zipfile.ZipFile(bundle) as archive:
            assert sum("pay_back/hidden" in name for name in archive.namelist()) == count


def test_no_handout_is_made_whose_checks_need_a_hidden_file(room):
    room.edit(room.exercise / "checks.py", "SECTION =", "from . import hidden_orders\nSECTION =")
    ran = command("export", "student", "--course", room.course, "--out", room.root / "handout")
    assert ran.code == 2 and "imports a hidden file" in ran.err
    assert not (room.root / "handout").exists()


def test_verify_holds_them_to_the_task_and_the_solution(room):
    room.edit(room.exercise / "hidden_checks.py", "ORDER in bank.paid,", "False,")
    problems = command("verify", "pay_back", "--course", room.course).out
    assert "does not state the rule `keyed`" in problems
    assert "solution.py must pass" in problems
