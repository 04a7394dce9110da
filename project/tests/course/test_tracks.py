"""Tracks: that they are safe to follow, and that the commands and the map follow the chosen one."""

import json
import re

import pytest
from learner import learner_fixture  # noqa: F401
from web.visiting import client_fixture, found, words, workspace_fixture  # noqa: F401

from handrail.cli.commands.watch import WatchSession
from handrail.cli.commands.watch.console import Screen
from handrail.course.catalogue import ROOT, load_course
from handrail.course.errors import CourseError
from handrail.course.status import current_work
from handrail.course.tracks import TRACKS, by_course_part, read_tracks, track_named, track_problems
from handrail.files import read_text
from handrail.runner.background import BackgroundRunner
from handrail.runner.verdict import Status

COURSE = load_course()
LANGGRAPH = track_named("langgraph")


def names(learner, *options):
    return [entry["name"] for entry in json.loads(learner.run("list", "--json", *options))]


def edit(workspace, name, status):
    """Change an exercise's file, and record a result for it."""
    exercise = workspace.course.exercise(name)
    (workspace.root / exercise.path).write_bytes(b"# mine\n")
    workspace.progress.record(name, b"# mine\n", status)


def test_every_track_has_what_its_modules_build_on():
    assert list(track_problems(COURSE)) == []


def test_the_langgraph_track_practises_charging_first_idempotency_keys_and_design():
    for name in ("sms_counter", "prepaid_translation", "delay_compensation", "spare_part"):
        assert LANGGRAPH.has_work(COURSE.exercise(name))


def test_the_plain_python_track_needs_no_framework():
    assert {work.needs for work in COURSE.work if track_named("python").has_work(work)} == {"core"}


@pytest.mark.parametrize(
    ("old", "new", "problem"),
    [
        ("5, 6, 7, 8, 9, 12", "5, 7, 8, 9, 12", "module 9, which builds on [6]"),
        ("9, 12, 13", "9, 12, 77, 13", "has module 77. Write it"),
        ('"sms_counter"', '"sms"', "`only.3`"),
    ],
)
def test_an_unsafe_track_is_named(tmp_path, old, new, problem):
    (tmp_path / "t.toml").write_text(read_text(TRACKS).replace(old, new), encoding="utf-8")
    assert problem in "\n".join(track_problems(COURSE, tmp_path / "t.toml"))


def test_a_track_without_a_title_is_the_authors_to_mend(tmp_path):
    (tmp_path / "t.toml").write_text("[track.short]\nmodules = [1]\n", encoding="utf-8")
    with pytest.raises(CourseError, match="short"):
        read_tracks(tmp_path / "t.toml")


def test_list_follows_the_track_and_the_rest_stays_reachable(learner):
    everything = [work.name for work in learner.workspace.course.work]
    assert names(learner) == everything and "Your track" not in learner.run("list")
    assert "deploy_driver.py" in learner.run("start", "--track", "langgraph")
    listed = names(learner)
    assert listed[:2] == ["deploy_driver", "helpdesk_tools"] and "fork_a_thread" not in listed
    assert "double_it" in listed, "an instructor's module is on every track"
    assert f"0 of {len(listed)} passed" in learner.run("list")
    assert names(learner, "--all") == everything
    assert "fork_a_thread" in names(learner, "--module", "10")
    learner.run("start")
    assert "langgraph: LangGraph  (yours)" in learner.run("track")
    learner.run("track", "all")
    assert names(learner) == everything


def test_an_unknown_track_changes_nothing(handrail, tmp_path):
    done = handrail("start", "desk", "--track", "quick")
    assert done.returncode == 2 and "all|python|langgraph" in done.stderr
    assert not (tmp_path / "desk").exists()


def test_a_track_that_is_gone_can_be_replaced(learner):
    learner.run("track", "python")
    progress = learner.root / ".handrail/progress.json"
    progress.write_text(read_text(progress).replace("python", "gone"), encoding="utf-8")
    assert "no track 'gone'" in learner.run("list", code=2)
    assert "python: Plain Python" in learner.run("track")
    learner.run("track", "python")
    learner.run("list")


def test_the_next_step_is_on_the_track_but_work_outside_it_is_met(workspace):
    workspace.progress.choose_track(LANGGRAPH)
    edit(workspace, "fork_a_thread", Status.FAILED)
    assert current_work(workspace).name == "fork_a_thread"
    edit(workspace, "fork_a_thread", Status.PASSED)
    assert current_work(workspace) == COURSE.module(12).work[0]


def test_a_pass_leads_on_along_the_track(learner):
    learner.run("track", "langgraph")
    exercise = COURSE.exercise("deploy_driver")
    (learner.root / exercise.path).write_bytes(exercise.solution.read_bytes())
    assert "That completes module 1. Next: handrail read 2" in learner.run("check", exercise.name)
    assert "Next: handrail watch helpdesk_tools" in learner.run("done", "2")


def test_watch_lists_counts_and_steps_along_the_track(workspace):
    workspace.progress.choose_track(LANGGRAPH)
    total = sum(map(LANGGRAPH.has_work, workspace.course.work))
    runner = BackgroundRunner()
    try:
        session = WatchSession(workspace, COURSE.exercise("refund_table"), Screen(), runner)
        session.on_key("l")
        frame = session.frame()
        assert "refund_table" in frame.body and "newsletter_step" not in frame.body
        assert f"0 of {total} passed" in frame.foot
        session.on_key("n")
        session.on_key("n")
        assert session.work.name == "helpdesk_tools"
    finally:
        runner.close()


def test_the_map_follows_the_track(client, workspace):
    assert "Outside your track" not in words(client.get("/"))
    client.post("/track", data={"track": "langgraph"})
    assert workspace.progress.track == LANGGRAPH
    on, _, off = client.get("/").text.partition("Outside your track")
    assert "/exercise/fork_a_thread" in off and "/exercise/fork_a_thread" not in on
    assert found(r'rel="next" href="(.*?)"', client.get("/practice/practice_09")) == ["/lesson/12"]
    assert client.get("/exercise/fork_a_thread").status_code == 200
    assert client.post("/track", data={"track": "quick"}).status_code == 404


def test_the_list_the_tracks_and_the_map_show_the_parts_of_the_course(learner, client):
    parts = by_course_part(learner.workspace.course.modules)
    assert [modules[-1].number for _, modules in parts] == [6, 13, 17, 90]
    assert parts[-1][0] == "From your instructor"
    built_in = by_course_part(COURSE.modules)
    in_order = [text for title, modules in built_in for text in (title, modules[0].title)]
    for shown in (learner.run("list"), client.get("/").text):
        assert re.search(".*?".join(map(re.escape, in_order)), shown, re.DOTALL)
    assert "Part II: The contract on LangGraph (7, 8, 9, 12, 13)" in learner.run("track")
    learner.run("track", "python")
    assert "Part I:" in learner.run("list") and "Part II" not in learner.run("list")


@pytest.mark.parametrize("page", ["README.md", "docs/syllabus.md"])
def test_the_tables_of_modules_have_each_module_under_its_part(page):
    rows = [
        row
        for title, modules in by_course_part(COURSE.modules)
        for row in (f"**{title}**", *(f"| {module.number} | " for module in modules))
    ]
    assert re.search(".*?".join(map(re.escape, rows)), read_text(ROOT / page), re.DOTALL)


def test_the_syllabus_assigns_work_that_exists():
    syllabus = read_text(ROOT / "docs/syllabus.md")
    assigned = " ".join(re.findall(r"--only ([a-z_0-9 ]+)", syllabus)).split()
    assert len(assigned) > 10 and all(COURSE.find(name) for name in assigned)
    numbers = " ".join(re.findall(r"--module ([0-9 ]+)", syllabus)).split()
    assert {int(number) for number in numbers} >= {module.number for module in COURSE.modules}
