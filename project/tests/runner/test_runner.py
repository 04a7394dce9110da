"""Whatever a learner's file does, the verdict names the cause, and is never a pass by accident."""

import socket
import sys
from dataclasses import replace

import pytest
from systems import needs_fork

from handrail.runner.command import Runner
from handrail.runner.guard import allow_loopback
from handrail.runner.interpreter import Blocked, graph_python
from handrail.runner.tasks import CORE_LIMITS, Check, Script
from handrail.runner.verdict import read_verdict

CHECKS = """
from handrail.explore import Rule
RULES, FAULTS, DEFINES = (Rule("doubles", "it must double"),), 0, ("double",)
def scenario(world, code):
    got = code.load().double(2)
    world.require(RULES[0], got == 4, f"it gave {got}")
"""
RIGHT = "def double(n):\n    return 2 * n\n"
LINUX = sys.platform == "linux"


@pytest.fixture(scope="module", params=[True, False] if LINUX else [False], ids="fork={}".format)
def runner(request):
    with Runner(fork=request.param) as runner:
        yield runner


@pytest.fixture
def check(runner, tmp_path):
    (tmp_path / "checks.py").write_text(CHECKS, encoding="utf-8")

    def run(source, needs_graph=False, **limits):
        source = source.encode() if isinstance(source, str) else source
        limits = replace(CORE_LIMITS, **limits)
        return runner.run(Check(str(tmp_path / "checks.py"), source, "m/d.py", limits, needs_graph))

    return run


def doing(line):
    return f"import os, sys, time\ndef double(n):\n    {line}\n    return 2 * n\n"


@pytest.mark.parametrize(
    "source",
    [
        RIGHT,
        b"\xef\xbb\xbf" + RIGHT.encode(),
        RIGHT.replace("\n", "\r\n"),
        "# café\n" + RIGHT,
        doing("print('café', file=sys.stderr); open('notes', 'wb').close()"),
        RIGHT + "if __name__ == '__main__':\n    exit(input())\n",
    ],
)
def test_right_code_passes_however_it_was_saved(check, source):
    assert check(source).status == "passed"


@pytest.mark.parametrize(
    ("source", "status", "words"),
    [
        ("def double(n)\n", "error", "SyntaxError at m/d.py:1"),
        ("x = “a”\n", "error", "m/d.py:1: invalid character"),
        ("", "error", "must define double"),
        ("import nowhere\n", "error", "No module named 'nowhere') at m/d.py:1"),
        (RIGHT.encode("utf-16"), "error", "Save it as UTF-8"),
        (("# café\n" + RIGHT).encode("latin-1"), "error", "Save it as UTF-8"),
        ("exit()\n", "error", "exit the program at m/d.py:1"),
        (doing("sys.exit(0)"), "error", "exit the program at m/d.py:3"),
        (doing("os._exit(0)"), "error", "exit the program at m/d.py:3"),
        (doing("print('PASSED'); __import__(os.name)._exit(0)"), "error", "exited with code 0"),
        (doing("raise KeyboardInterrupt"), "error", "KeyboardInterrupt at m/d.py:3"),
        (doing("input()"), "error", "input() at m/d.py:3"),
        (doing("breakpoint()"), "error", "breakpoint() at m/d.py:3"),
        (doing("while True: print('x' * 999)"), "error", "MB of output in one run at m/d.py:3"),
        ("import langgraph_migration\n", "failed", "uses the reference solution at m/d.py:1"),
        ("from project.langgraph_migration import *\n", "failed", "uses the reference"),
        (doing("return 5"), "failed", "it must double"),
        (doing("double(n)"), "failed", "must not raise"),
    ],
)
def test_bad_code_gets_a_verdict_that_names_the_cause(check, source, status, words):
    verdict = check(source)
    assert verdict.status == status
    assert words in verdict.message
    assert "Traceback" not in verdict.message


@pytest.mark.parametrize("line", ["while True: pass", "sum(range(10**15))", "time.sleep(99)"])
def test_code_that_never_returns_times_out_at_its_line(check, line):
    verdict = check(doing(line), cpu=0.3, wall=2)
    assert verdict.status == "timeout"
    assert "m/d.py:3" in verdict.message
    assert check(RIGHT).passed


if LINUX:

    @pytest.mark.parametrize(
        "line",
        [
            "bytearray(1 << 40)",
            "[bytearray(999) for _ in range(9**9)]",
            "while True: n = (n, 1)",
            "while True: n = {'rest': n}",
            "for i in range(9**9): globals()[i] = {'number': i}",
        ],
    )
    def test_a_flood_of_memory_is_named(check, line):
        verdict = check(doing(line), memory_mb=64)
        assert (verdict.status, verdict.message) == (
            "error",
            "your code asked for more than 64 MB of memory at m/d.py:3. "
            "Look for something that grows without end.",
        )

    def test_memory_within_the_limit_is_no_flood(check):
        assert check(doing("held = b'x' * (56 << 20)"), memory_mb=64).passed


def test_a_verdict_written_by_the_code_counts_for_nothing(check):
    forgery = """
import os
for descriptor in range(1, 20):
    try:
        os.write(descriptor, b'\\n{"status": "passed"}\\n')
    except OSError:
        pass
def double(n):
    return 5
"""
    assert check(forgery).status == "failed"


@pytest.mark.parametrize("text", ["{", "[]", "{}", '{"status": "passed", "stories": [1]}'])
def test_a_verdict_that_cannot_be_read_is_flagged(text):
    verdict = read_verdict(Script((), "x"), "seal", f"\nseal {text}\n".encode(), 0)
    assert (verdict.status, verdict.flag) == ("error", "tampered")


@needs_fork
def test_what_a_python_prints_as_it_starts_is_no_reply(tmp_path):
    (tmp_path / "checks.py").write_text(CHECKS, encoding="utf-8")
    sources = [RIGHT, RIGHT.replace("2 *", "3 *"), RIGHT]
    checks = [Check(str(tmp_path / "checks.py"), each.encode(), "double.py") for each in sources]
    with Runner(prefix=["sh", "-c", 'printf "Hello\\nthere"; exec "$@"', "sh"]) as noisy:
        assert [noisy.run(each).status for each in checks] == ["passed", "failed", "passed"]


def test_a_made_up_stack_dump_is_only_a_wrong_place():
    dump = b'File "x", line ' + b"9" * 5000
    assert read_verdict(Script((), "x"), "seal", dump, 1).status == "error"


def test_the_code_sees_no_key_and_no_earlier_checks_files(check, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "secret")
    check(doing("open('left', 'wb').close()"))
    assert check(doing("assert 'OPENAI_API_KEY' not in os.environ and not os.listdir()")).passed


def test_the_code_cannot_connect(check):
    with allow_loopback(), socket.create_server(("127.0.0.1", 0)) as listener:
        verdict = check(doing(f"__import__('socket').socket().connect({listener.getsockname()})"))
    assert "SocketBlocked" in verdict.story.steps[-1].text


def test_a_missing_graph_python_blocks_with_the_install_command(check, monkeypatch, tmp_path):
    monkeypatch.setenv("HANDRAIL_GRAPH_PYTHON", str(tmp_path / "nothing"))
    verdict = check(RIGHT, needs_graph=True)
    assert verdict.status == "blocked"
    assert "pip install -r requirements-graph.txt" in verdict.message


def test_a_script_keeps_what_each_block_prints(runner):
    verdict = runner.run(Script(("n = 2\nprint(n)", "print(n + 1)", "\n1 / 0"), "lesson.md"))
    assert verdict.output == ("2\n", "3\n")
    assert verdict.message == "ZeroDivisionError(division by zero) at lesson.md:2"


def test_a_script_that_exits_with_a_reason_is_blocked(runner):
    verdict = runner.run(Script(("import sys", "sys.exit('Use WSL.')", "1 / 0"), "lesson.md"))
    assert (verdict.status, verdict.message) == ("blocked", "Use WSL.")
    assert runner.run(Script(("raise SystemExit(0)",), "lesson.md")).status == "error"


def test_the_released_name_for_the_graphs_python_is_read_after_the_plain_one(monkeypatch):
    monkeypatch.delenv("HANDRAIL_GRAPH_PYTHON", raising=False)
    monkeypatch.setenv("AABHA_GRAPH_PYTHON", "no-such-python")
    with pytest.raises(Blocked, match="AABHA_GRAPH_PYTHON names no-such-python"):
        graph_python()
    monkeypatch.setenv("HANDRAIL_GRAPH_PYTHON", sys.executable)
    assert graph_python() == sys.executable
