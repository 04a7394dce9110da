"""The project that `handrail new service` writes does what its README says. It needs no server."""

import os
import subprocess
import sys

import pytest
from service_edits import NEXT_VERSION, Edit

from handrail.cli.main import main

RANDOM_KEY = Edit("agent.py", "enqueue(key_of(state)", "enqueue(str(__import__('uuid').uuid4())")
RENAMED_NODE = [
    Edit("agent.py", '"review": review', '"approve": review'),
    Edit("agent.py", 'return "review" if', 'return "approve" if'),
]


@pytest.fixture(name="folder")
def folder_fixture(tmp_path):
    assert main(["new", "service", str(tmp_path / "my service")]) == 0
    return tmp_path / "my service"


def python(folder, *arguments, environment=None):
    command = [sys.executable, *arguments]
    return subprocess.run(
        command, cwd=folder, env=environment, capture_output=True, encoding="utf-8"
    )


def test_its_own_tests_pass(folder):
    ran = python(folder, "-m", "pytest", "-q")
    assert ran.returncode == 0, ran.stdout


@pytest.mark.parametrize(
    ("edits", "test", "says"),
    [
        (NEXT_VERSION, "deploy", "1 passed"),
        (RENAMED_NODE, "deploy", "1 failed"),
        ([RANDOM_KEY], "approved and one", "has happened twice"),
    ],
    ids=["a new version", "a renamed node", "a random key"],
)
def test_its_crash_tests_tell_a_good_change_from_a_bad_one(folder, edits, test, says):
    for edit in edits:
        edit.apply(folder)
    assert says in python(folder, "-m", "pytest", "-q", "test_agent.py", "-k", test).stdout


def test_a_bad_setting_is_named_and_its_value_is_not_shown(folder):
    with (folder / ".env").open("a", encoding="utf-8", newline="\r\n") as file:
        file.write("BUDGET=many\nDATABASE_URL=mysql://me:hunter2@db\n")
    ran = python(folder, "main.py", environment={"PATH": os.environ["PATH"]})
    assert ran.returncode == 2
    assert "BUDGET: " in ran.stderr and "DATABASE_URL: " in ran.stderr
    assert "hunter2" not in ran.stderr and "Traceback" not in ran.stderr
