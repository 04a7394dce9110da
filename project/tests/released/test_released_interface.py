"""A program that was written against release 0.1.0 keeps working.

What needs LangGraph is in framework_tests/test_released_interface.py.
"""

import argparse
import contextlib
import http.client
import json
import os
import re
import shlex
import subprocess
import sys
from dataclasses import dataclass
from enum import StrEnum
from urllib.parse import urlencode

import pytest
from released.interface import INTERFACE, lost_keys, lost_members, lost_names, lost_parameters
from released.stored import PROJECT, assert_nothing_lost, differences, run, run_json, unpack

from handrail import __version__
from handrail.cli.main import main
from handrail.runner.guard import allow_loopback


@pytest.mark.parametrize("module", INTERFACE["names"]["core"])
def test_every_name_imports_and_takes_the_same_arguments(module):
    assert_nothing_lost(lost_names({module: INTERFACE["names"]["core"][module]}))


@pytest.mark.parametrize("output", INTERFACE["outputs"]["core"], ids=lambda each: each["command"])
def test_every_json_output_keeps_its_keys(output, tmp_path):
    assert_nothing_lost(lost_keys(output, tmp_path))


class Accepted(BaseException):
    """Stops a command once its arguments are parsed, before it does anything."""


def test_every_command_line_is_accepted(monkeypatch, capsys, tmp_path):
    parse_args = argparse.ArgumentParser.parse_args

    def parse_and_stop(*arguments, **options):
        parse_args(*arguments, **options)
        raise Accepted

    def refusals():
        for line in INTERFACE["commands"]:
            with contextlib.suppress(Accepted):
                with contextlib.suppress(SystemExit):
                    main(shlex.split(line))
                why = capsys.readouterr().err.strip().rpartition("\n")[2]
                yield f"`handrail {line}` is refused: {why}"

    monkeypatch.setattr(argparse.ArgumentParser, "parse_args", parse_and_stop)
    monkeypatch.chdir(tmp_path)
    assert_nothing_lost(refusals())


@pytest.mark.parametrize("word", ["help", "--help", "-h"])
def test_the_overview_names_every_command(word, capsys):
    assert main([word]) == 0
    listed = re.findall(r"^ +(\w+) ", capsys.readouterr().out, re.MULTILINE)
    assert {line.split()[0] for line in INTERFACE["commands"]} - set(listed) == set()


def test_the_version_and_one_command_s_help_are_printed(tmp_path):
    assert run(tmp_path, "--version") == f"handrail {__version__}\n"
    assert "--junit" in run(tmp_path, "help", "check")


def test_aabha_graph_python_still_chooses_the_python(tmp_path, monkeypatch):
    monkeypatch.delenv("HANDRAIL_GRAPH_PYTHON", raising=False)
    monkeypatch.setenv("AABHA_GRAPH_PYTHON", "no-such-python")
    unpack(tmp_path, "course", "workspace")
    record = run_json(tmp_path / "ada", "evidence", code=3)
    assert (record["status"], record["outcome"]) == ("blocked", "blocked")
    assert "no-such-python" in record["blocker"]


@contextlib.contextmanager
def serving(folder):
    """Runs `handrail serve`, and gives the port and the token of the link that it prints."""
    command = [sys.executable, "-m", "handrail", "serve", folder, "--port", "0", "--no-browser"]
    environment = os.environ | {"PYTHONPATH": str(PROJECT), "PYTHONUTF8": "1"}
    with subprocess.Popen(
        command, env=environment, stdout=subprocess.PIPE, encoding="utf-8"
    ) as server:
        try:
            links = (re.search(r"//127\.0\.0\.1:(\d+)/\?token=(\S+)", s) for s in server.stdout)
            link = next(filter(None, links), None)
            assert link, "`handrail serve` ended without printing a link"
            with allow_loopback():
                yield int(link[1]), link[2]
        finally:
            server.terminate()


def request(route, port, token):
    """Sends the example request of one route, and returns the status, the type and the body."""
    address = route["example"] + ("&" if "?" in route["example"] else "?") + f"token={token}"
    form = urlencode(route["form"]) if "form" in route else None
    headers = {"Content-Type": "application/x-www-form-urlencoded"}
    with contextlib.closing(http.client.HTTPConnection("127.0.0.1", port)) as connection:
        connection.request(route["route"].split()[0], address, form, headers)
        response = connection.getresponse()
        return response.status, response.headers.get_content_type(), response.read()


@pytest.mark.parametrize(("kind", "folder"), [("workspace", "ada"), ("grading", "week3")])
def test_every_route_answers_as_it_did(kind, folder, tmp_path):
    def losses(port, token):
        for route in INTERFACE["routes"][kind]:
            status, content_type, body = request(route, port, token)
            if (status, content_type) != (route["status"], route["type"]):
                was = f"{route['status']} {route['type']}"
                yield f"{route['route']} gave {was}, and gives {status} {content_type}"
                continue
            for key in route.get("keys", ()):
                if key not in json.loads(body):
                    yield f"{route['route']}: {key} is missing"

    unpack(tmp_path, "course", kind)
    with serving(tmp_path / folder) as (port, token):
        assert_nothing_lost(losses(port, token))


# The comparisons themselves: each must notice a loss, and allow an addition.


@pytest.mark.parametrize(
    ("today", "complaint"),
    [
        (lambda a, b=0, *, c=0: None, None),
        (lambda a=0, b=0, c=0, d=0: None, None),
        (lambda a, renamed=0, *, c=0: None, "unexpected keyword argument 'b'"),
        (lambda a, b=0: None, "unexpected keyword argument 'c'"),
        (lambda a, b, *, c=0: None, "missing a required argument: 'b'"),
        (lambda a, *, b=0, c=0: None, "too many positional arguments"),
        (lambda b=0, a=0, *, c=0: None, "in the order b, a"),
        (7, "can no longer be called"),
    ],
)
def test_a_change_of_parameters_is_named(today, complaint):
    found = list(lost_parameters("f", "a, b=, *, c=", today))
    assert [complaint in line for line in found] == ([True] if complaint else [])


def test_each_lost_name_and_member_is_named():
    @dataclass
    class Today:
        field: int

        def method(self, renamed):
            self.assigned = renamed.elsewhere = 0

    class Colour(StrEnum):
        RED = "red"

    released = {
        "constructor": "field",
        "methods": {"method": "", "gone": ""},
        "attributes": ["field", "assigned", "elsewhere"],
        "bases": ["Exception"],
    }
    assert list(lost_members("C", released, Today)) == [
        "C.method() no longer fits: missing a required argument: 'renamed'",
        "C.gone() is missing",
        "C.elsewhere is missing",
        "C is no longer a subclass of Exception",
    ]
    assert list(lost_members("E", {"members": {"RED": "r", "BLUE": "b"}}, Colour)) == [
        "E.RED was 'r', and is 'red'",
        "E.BLUE is missing",
    ]
    name, module = lost_names({"json": {"loads": "s", "gone": None}, "json.gone": {"a": None}})
    assert name == "json.gone is missing"
    assert module.startswith("json.gone cannot be imported")


def test_each_difference_between_json_values_is_named():
    released = {"same": 1, "gone": 1, "rows": [{"score": 1, "words": "a"}], "shorter": [1]}
    today = {"same": 1, "new": 1, "rows": [{"score": 2, "words": "b"}], "shorter": []}
    assert differences(released, today, ignoring=["words"]) == [
        ".gone is missing",
        ".rows[0].score was 1, and is 2",
        ".shorter was [1], and is []",
    ]
