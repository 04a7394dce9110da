"""The glossary and the card of the Engine's API: complete, runnable and easy to reach."""

from contextlib import closing
from dataclasses import fields

import pytest
from learner import NO_LANGGRAPH, learner_fixture  # noqa: F401
from web.visiting import client_fixture, words, workspace_fixture  # noqa: F401

from handrail.authoring.verification import reference_problems
from handrail.cli.terminal import render_markdown
from handrail.course import markdown
from handrail.course.catalogue import load_course
from handrail.engine import TRANSITIONS, Engine, Event, Job, Reason
from handrail.files import read_text
from handrail.grading.output.student_copy import whole_copy
from handrail.runner.command import Runner
from handrail.runner.interpreter import REFERENCE
from handrail.runner.verdict import Status

REFERENCES = load_course().references
CARD = read_text(REFERENCES["engine"].file)


def first_column(heading):
    rows = markdown.section(CARD, heading).splitlines()
    return " ".join(row.split("|")[1] for row in rows if row.startswith("|"))


def test_the_card_has_a_row_for_every_method_and_attribute():
    methods = [name for name in vars(Engine) if not name.startswith("_")]
    assert [name for name in methods if f"`{name}(" not in first_column("methods")] == []
    assert [name for name in vars(Engine()) if f"`{name}`" not in first_column("engine")] == []


@pytest.mark.parametrize("record", [Job, Event])
def test_the_card_has_a_row_for_every_field(record):
    rows = first_column(record.__name__.lower())
    assert [field.name for field in fields(record) if f"`{field.name}`" not in rows] == []


def test_the_card_names_every_move_and_every_reason():
    names = [*(kind for moves in TRANSITIONS.values() for kind in moves), *Reason]
    assert [name for name in names if f"`{name}`" not in CARD] == []


@pytest.mark.parametrize("name", REFERENCES)
def test_the_links_lead_somewhere_and_the_code_prints_what_is_shown(name):
    with closing(Runner()) as runner:
        assert list(reference_problems(REFERENCES[name], runner)) == []


def test_the_glossary_has_each_term_once_in_alphabetical_order():
    terms = markdown.headings(read_text(REFERENCES["glossary"].file))[1:]
    assert terms == sorted(set(terms), key=str.lower)


def test_the_terminal_shows_a_page_or_one_entry(learner):
    assert "`review_request(run_id)`" in learner.run("read", "engine")
    entry = learner.run("read", "glossary", "Idempotency", "key")
    assert entry.startswith("## Idempotency key") and entry.count("## ") == 1
    assert "Did you mean reducer?" in learner.run("read", "glossary", "reducers", code=2)


def test_a_narrow_terminal_cuts_no_name_out_of_a_table(monkeypatch):
    monkeypatch.setattr("sys.stdout.isatty", lambda: True)
    monkeypatch.setattr("handrail.cli.terminal.wants_colour", lambda: False)
    shown = render_markdown(CARD, 60)
    assert "|---|" not in shown and "…" not in shown


def test_the_browser_shows_and_finds_them(client):
    assert "one line of a run's history" in words(client.get("/reference/engine"))
    assert "/reference/glossary#reducer" in client.get("/search?q=reducer").text
    assert client.get("/reference/secrets").status_code == 404


def test_a_workspace_and_the_student_copy_have_them(workspace):
    copy = dict(whole_copy([]))
    for name in ("engine.md", "glossary.md"):
        assert (workspace.root / "reference" / name).is_file() and f"course/{name}" in copy


def test_a_search_in_the_terminal_gives_commands_that_show_what_it_found(learner):
    first = learner.run("search", "idempotency", "key").splitlines()[0]
    assert first == "Idempotency key: handrail read glossary idempotency-key"
    hits = learner.run("search", "print(2", "doubling")
    assert "Doubling: handrail read 90 doubling" in hits
    assert "print(2 * 4)" in learner.run("read", "90", "doubling")
    assert "Try fewer" in learner.run("search", "[zzz", code=1)


def test_the_reference_graph_is_shown_as_a_solution_is(learner):
    assert "def build_graph" not in learner.run("read", "migration", code=1)
    assert "def build_graph" in learner.run("read", "langgraph_migration.py", input="y\n")
    assert learner.run("read", "migration", "--yes") == read_text(REFERENCE)
    (learner.root / "07-langgraph/migrate.py").write_bytes(b"# mine\n")
    learner.workspace.progress.record("migrate", b"# mine\n", Status.PASSED)
    assert learner.run("read", "migration") == read_text(REFERENCE)


def test_without_langgraph_the_reference_graph_is_blocked(learner, client, monkeypatch):
    assert "no-such-python" in learner.run("demo", "--graph", env=NO_LANGGRAPH, code=3)
    monkeypatch.setenv(*next(iter(NO_LANGGRAPH.items())))
    page = words(client.post("/reference/migration"))
    assert "no-such-python" in page and "You have not passed migrate yet" in page
