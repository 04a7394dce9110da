"""What a sandbox is shown, and which checks get the reference graph."""

import pytest
from classroom import command, write

from handrail import released_imports
from handrail.course.catalogue import load_course
from handrail.course.imports import missing_from_sandbox
from handrail.grading.checking import staging

CALLERS = [
    "from handrail.conformance.callers import Reader",
    "from handrail.conformance import callers",
    "from handrail.conformance import (\n    callers as kit,\n)",
    "import os, handrail.conformance.callers as kit",
    "def scenario():\n    from handrail.conformance import callers",
    "try:\n    import langgraph_migration\nexcept ImportError:\n    pass",
    "x = 1; from langgraph_migration import build_graph",
    "from handrail.old.callers import Reader",
    "from handrail.old import callers",
]
GRAPH_CHECKS = [
    "from handrail.conformance.checks import scenario",
    "from handrail.conformance import callers, checks",
    "from handrail.conformance import check_graph",
    "from handrail import conformance",
    "import handrail.conformance",
    "def scenario():\n    import handrail.conformance.checks",
    "from handrail.old.checks import scenario",
]


def test_stray_copies_of_a_solution_reach_neither_learners_nor_the_sandbox(room):
    strays = ("solution.py~", "#solution.py#", "Solution_old.py", "old mistakes/one.py")
    write(room.exercise, dict.fromkeys(strays, "secret") | {"resolution.json": "data"})
    command("export", "student", "--course", room.course, "--out", room.root / "copy")
    staging.stage(room.root / "stage", [load_course([room.course]).exercise("pay_back")])
    for folder in (room.root / "copy", room.root / "stage/course"):
        contents = [path.read_bytes() for path in staging.files_in(folder)]
        assert b"data" in contents and b"secret" not in contents


def test_only_the_callers_of_the_reference_graph_are_shown_it():
    shown = {each.name for each in load_course().exercises if staging.uses_reference(each)}
    assert shown == {"signed_in_reviewer", "two_reviewers", "morning_sweep"}


def test_an_exercise_that_the_reference_graph_solves_is_never_shown_it(room):
    exercise = load_course([room.course]).exercise("pay_back")
    write(room.module, {"shared.py": "import langgraph_migration\n"})
    assert staging.uses_reference(exercise)
    write(
        room.exercise,
        {"checks.py": (load_course().exercise("migrate").folder / "checks.py").read_bytes()},
    )
    assert not staging.uses_reference(exercise)


@pytest.fixture
def is_shown(room, monkeypatch):
    """Whether an exercise with this file beside its checks is shown the reference graph."""
    for name in ("callers", "checks"):
        monkeypatch.setitem(released_imports.MOVED, f"old.{name}", ([f"conformance.{name}"], {}))

    def is_shown(source, name="shared.py"):
        write(room.exercise, {name: source})
        return staging.uses_reference(load_course([room.course]).exercise("pay_back"))

    return is_shown


@pytest.mark.parametrize("source", CALLERS)
def test_every_spelling_of_an_import_shows_the_reference_graph(is_shown, source):
    assert is_shown(source)


@pytest.mark.parametrize("source", GRAPH_CHECKS)
def test_every_spelling_of_the_graph_s_checks_hides_it(is_shown, source):
    assert not is_shown(f"import langgraph_migration\n{source}")


def test_what_only_looks_like_an_import_shows_nothing(is_shown):
    assert not is_shown('"""For example:\nimport langgraph_migration\n"""')
    assert not is_shown("import langgraph_migration\ndef (")
    assert not is_shown("import langgraph_migration", "notes.txt")


@pytest.mark.parametrize(
    ("name", "source"),
    [
        ("kit/first.py", "from . import second"),
        ("kit/first.py", "from .second import build_graph"),
        ("kit/first.py", "from ..kit import second"),
        ("kit/first/__init__.py", "from .. import second"),
    ],
)
def test_relative_imports_are_followed(is_shown, monkeypatch, tmp_path, name, source):
    package = write(
        tmp_path / "handrail", {name: source, "kit/second.py": "import langgraph_migration"}
    )
    write(tmp_path, {"langgraph_migration.py": ""})
    monkeypatch.setattr(staging, "PACKAGE", package)
    monkeypatch.setattr(staging, "REFERENCE", tmp_path / "langgraph_migration.py")
    assert is_shown("from handrail.kit import first")


def test_the_core_that_is_not_searched_imports_no_reference_graph():
    files = [path for folder in staging._CORE for path in folder.rglob("*.py")]
    imported = {file for path in files for file in staging._imported_files(path)}
    assert files
    assert {file.name for file in imported} <= {"files.py", "formats.py", "shell.py"}


def test_what_a_solution_may_import_needs_nothing_that_the_sandbox_lacks():
    parts = ("engine", "explore", "testing", "conformance")
    files = [path for part in parts for path in (staging.PACKAGE / part).rglob("*.py")]
    missing = {path: missing_from_sandbox(path.read_bytes()) for path in files}
    # Its `save` imports that when called, and no check saves a report.
    report = staging.PACKAGE / "testing/crash/report.py"
    assert {path: parts for path, parts in missing.items() if parts} == {report: ["reporting"]}
