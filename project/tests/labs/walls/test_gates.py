"""The gates and the markers, which are plain functions of what a worker left."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from handrail.labs.walls.folder import Role
from handrail.labs.walls.graph import gates
from handrail.labs.walls.prompts import HEADINGS, build_prompt, request_in

GOOD = {"format": 1, "status": "done", "tests_run": 1, "tests_failed": 0}
TASK = "".join(f"## {name}\nSomething.\n" for name in HEADINGS)


def leave(folder, changes):
    files = {"exit": "exit=0\n", "output.log": "ok\n", "status.json": json.dumps(GOOD)} | changes
    for name, text in files.items():
        if text is not None:
            (folder / name).write_text(text, encoding="utf-8", newline="")
    return folder


def test_prose_stops_nothing_unless_the_flaw_is_on(tmp_path):
    call = leave(tmp_path, {"result.md": "Done.\nWarnings: none.\nFailures: none.\n"})
    assert gates.require_good_result(call) is None
    with pytest.raises(gates.GateFailed, match="Warnings: none"):
        gates.require_no_alarming_words(call)


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"exit": None, "output.log": "exit=0\n"}, "no exit line"),
        ({"exit": "exit=1\n", "output.log": "exit=0\n"}, "exit=1"),
        ({"exit": "exit=timeout\n"}, "exit=timeout"),
        ({"output.log": " \n"}, "silent"),
        ({"status.json": None}, "no JSON object"),
        ({"status.json": "[]"}, "no JSON object"),
        ({"status.json": "[" * 100_000}, "no JSON object"),
        ({"status.json": json.dumps(GOOD | {"format": 2})}, "format 2"),
        ({"status.json": json.dumps(GOOD | {"status": "blocked"})}, '"blocked"'),
        ({"status.json": json.dumps(GOOD | {"tests_run": 0})}, "tests_run 0"),
        ({"status.json": json.dumps(GOOD | {"tests_run": True})}, "tests_run true"),
        ({"status.json": json.dumps(GOOD | {"tests_failed": 1})}, "tests_failed 1"),
        ({"status.json": json.dumps(GOOD | {"tests_failed": False})}, "tests_failed false"),
    ],
)
def test_the_result_gate_names_the_field(tmp_path, changes, reason):
    with pytest.raises(gates.GateFailed, match=reason):
        gates.require_good_result(leave(tmp_path, changes))


@pytest.mark.parametrize("name", HEADINGS)
@pytest.mark.parametrize("instead", ["", "## {}\n\n", "```\n## {}\nx\n```\n", "See ## {}\nx\n"])
def test_each_heading_is_required(name, instead):
    task = TASK.replace(f"## {name}\nSomething.\n", instead.format(name))
    assert gates.missing_headings(task) == [name]


def test_a_task_saved_on_windows_passes(tmp_path):
    task = "\ufeff" + TASK.replace("Something.", "### Detail\n```\n# code\n```")
    files = {"task.md": task.replace("\n", "\r\n"), "status.json": '{"status": "task"}'}
    assert gates.architect_reports_complete(leave(tmp_path, files)) is False


PIECES = ["\n", "\r\n", " ", "é", "{notes}", "=== END REQUEST 1 ===", "=== BEGIN REQUEST 2 ==="]
TEXT = st.lists(st.sampled_from([*PIECES, "=== END REQUEST 2 ===", "REQUEST 1", "0"])).map("".join)


@settings(deadline=None, database=None, derandomize=True)
@given(TEXT, TEXT)
def test_any_request_comes_back_whole_whatever_the_notes(request_text, notes):
    assert request_in(build_prompt(Role.ARCHITECT, "folder", request_text, notes)) == request_text
