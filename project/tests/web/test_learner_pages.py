"""The map, lessons, search, exercises and replay, as a learner's browser asks for them."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest
from processes import running, sleeper, until
from small_course import LESSON, SOLUTION, program
from web.visiting import (  # noqa: F401
    ACCESS,
    MARKUP,
    client_fixture,
    found,
    make_workspace,
    visitor,
    words,
    workspace_fixture,
)

from handrail.authoring import read_mistakes
from handrail.course.errors import UsageError
from handrail.labs.replay import ChangeSetting, ChangeStatus, ReplaceMemory, load, locate
from handrail.runner.verdict import Status
from handrail.web import markup
from handrail.web.learner import learner_app
from handrail.web.learner.replay_pages import read_experiment

VERDICT = "/exercise/double_it/verdict"
INCIDENT = load(locate("moved"))


def save(workspace, source):
    (workspace.root / "90-numbers/double_it.py").write_text(source, encoding="utf-8")


def next_step(client):
    return found(r'class="button primary" href="(.*?)"', client.get("/"))[0]


def test_every_page_of_the_course_opens_with_its_diagrams(client):
    pictures = []
    for address in set(found(r'href="(/(?:lesson|exercise|practice)/.*?)"', client.get("/"))):
        page = client.get(address)
        assert page.status_code == 200, address
        pictures += found(r'<img src="(/picture.*?)"', page)
        assert page.text.count('<img src="/picture') == page.text.count("The diagram as text")
    assert len(pictures) >= 13
    for address in pictures:
        with client.get(address) as picture:
            assert picture.mimetype == "image/svg+xml"


def test_the_next_step_follows_the_learner(client, workspace):
    assert next_step(client) == "/lesson/1"
    client.post("/lesson/1", data={"done": "yes"})
    assert workspace.progress.lesson_done(1)
    assert next_step(client) == f"/exercise/{workspace.course.exercises[0].name}"
    save(workspace, SOLUTION)
    assert next_step(client) == "/exercise/double_it"
    client.post(VERDICT)
    assert next_step(client) == "/practice/practice_90"
    client.post("/lesson/1", data={"done": "no"})
    assert not workspace.progress.lesson_done(1)


def test_links_in_an_instructors_lesson_lead_to_pages(tmp_path):
    lesson = LESSON + "[a](double_it/README.md#top) [b](lesson.md) ![c](my%20plot.png) <kbd>x</kbd>"
    with learner_app(make_workspace(tmp_path, {"lesson.md": lesson}), ACCESS) as app:
        page = visitor(app).get("/lesson/90").text
    assert '<a href="/exercise/double_it#top">a</a> <a href="/lesson/90">b</a>' in page
    assert '<img src="/picture/90/my%20plot.png" alt="c"> <kbd>x</kbd>' in page


def test_search_leads_to_the_section_and_takes_any_text(client):
    assert "/lesson/90#doubling" in client.get("/search?q=DOUBLING+print(2").text
    for query in (MARKUP, "[unclosed \\ zzz"):
        page = client.get("/search", query_string={"q": query})
        assert "0 results" in page.text
        assert MARKUP not in page.text


def test_hints_come_one_at_a_time_even_for_a_double_click(client, workspace):
    assert "Think of sums" not in client.get("/exercise/double_it").text
    for number in (1, 1, 3):
        page = client.post(
            "/exercise/double_it/hint", data={"number": number}, follow_redirects=True
        )
    assert "Think of sums" in page.text
    assert "Add something" not in page.text
    assert workspace.progress.hints_shown("double_it") == 1


def test_a_verdict_follows_the_file(client, workspace):
    assert 'data-status="untouched"' in client.post(VERDICT).text
    assert "gave None" in client.post(f"{VERDICT}?anyway").text
    stamp = client.get("/exercise/double_it/stamp").text
    save(workspace, program("abs(2 * n)"))
    assert client.get("/exercise/double_it/stamp").text != stamp
    failed = client.post(VERDICT)
    assert "Injected fault a negative number" in words(failed)
    assert "/lesson/90#doubling" in failed.text
    assert "reference solution" not in failed.text
    save(workspace, SOLUTION)
    assert "Doubling is adding." in client.post(VERDICT).text
    assert workspace.progress.status("double_it", SOLUTION.encode()) == "passed"
    save(workspace, f"def {MARKUP}")
    assert 'data-status="error"' in client.post(VERDICT).text
    (workspace.root / "90-numbers/double_it.py").unlink()
    assert "puts it back" in client.post(VERDICT).text


def test_a_learners_error_is_text_and_points_at_their_line(client, workspace):
    save(workspace, f"\n\x0c\ndef double(n):\n    raise ValueError({MARKUP!r} + '\\ud800')\n")
    page = client.post(VERDICT)
    assert MARKUP not in page.text + client.get("/").text
    assert MARKUP in words(page)
    [(number, line)] = found(r'id="line-(\d+)"\s+class="last">(.*?)</tr>', page)
    assert (number, "ValueError" in line) == ("4", True)


def test_a_step_names_the_line_that_took_it(client, workspace):
    exercise = workspace.course.exercise("parcel_scan")
    [source] = [each.source for each in read_mistakes(exercise) if each.name == "never_commits"]
    (workspace.root / exercise.path).write_text(source, encoding="utf-8")
    page = client.post("/exercise/parcel_scan/verdict")
    [number, *_] = found(r'<span>UPDATE[^<]*</span>\s*<a href="#line-(\d+)"', page)
    assert "execute" in source.splitlines()[int(number) - 1]
    assert "Saved state" in page.text


def test_a_new_save_ends_the_check_of_a_file_that_hangs(client, workspace, tmp_path):
    save(workspace, sleeper(tmp_path / "pids"))
    with ThreadPoolExecutor() as pool:
        first = pool.submit(visitor(client.application).post, VERDICT)
        running(tmp_path / "pids")
        save(workspace, SOLUTION)
        assert 'data-status="passed"' in client.post(VERDICT).text
        assert first.result().status_code == 204


def test_a_recorded_pass_is_shown_without_a_check_and_leads_on(client, workspace):
    source = program("n")
    save(workspace, source)
    workspace.progress.record("double_it", source.encode(), Status.PASSED)
    page = client.post(VERDICT)
    assert "passed when it was last checked" in page.text
    assert found(r'class="button primary" href="(.*?)"', page) == ["/practice/practice_90"]
    assert 'data-status="failed"' in client.post(f"{VERDICT}?anyway").text
    assert workspace.progress.status("double_it", source.encode()) is Status.FAILED


def test_a_slow_check_holds_up_no_request_and_no_other_exercise(client, workspace, tmp_path):
    save(workspace, sleeper(tmp_path / "pids"))
    assert client.post(f"{VERDICT}?poll").status_code == 202
    before = running(tmp_path / "pids")
    assert 'data-status="failed"' in client.post("/exercise/refund_table/verdict?anyway").text
    assert client.post(f"{VERDICT}?poll").status_code == 202
    assert running(tmp_path / "pids") == before


def test_a_pass_is_recorded_though_its_page_was_closed(client, workspace, tmp_path):
    gate = tmp_path / "gate"
    source = f"import os, time\nwhile not os.path.exists({str(gate)!r}): time.sleep(0.01)\n"
    save(workspace, source + SOLUTION)
    assert client.post(f"{VERDICT}?poll").status_code == 202
    gate.touch()
    saved = workspace.source(workspace.course.exercise("double_it"))
    assert until(lambda: workspace.progress.status("double_it", saved)) is Status.PASSED


def test_a_question_keeps_its_underscores_and_its_code():
    assert markup.note("__next__ <b>?\n    a * b * c") == (
        "<p>__next__ &lt;b&gt;?</p>\n<pre><code>a * b * c\n</code></pre>\n"
    )


def test_a_message_shows_its_code_as_code_and_quotes_the_rest_as_it_is():
    text = markup.message("the caller's `<once>` got '`ls`' and ```x```\n\n    y = `y`")
    assert text.count("<code>") == 1
    assert "<code>&lt;once&gt;</code>" in text
    assert text.unescape().endswith(" got '`ls`' and ```x```\n\n    y = `y`")


def test_no_page_shows_the_backticks_of_a_title_or_a_story(tmp_path):
    workspace = make_workspace(tmp_path, {"module.toml": 'title = "`int`"\nsummary = "`abs`"'})
    exercise = workspace.course.exercise("catch_broken_shippers")
    [source] = [each.source for each in read_mistakes(exercise) if each.name == "expects_one_call"]
    (workspace.root / exercise.path).write_text(source, encoding="utf-8")
    with learner_app(workspace, ACCESS) as app:
        client = visitor(app)
        for address in ("/", "/lesson/90", "/exercise/double_it", "/search?q=doubling"):
            assert "`int`" not in client.get(address).text
        assert (
            "under <code>contract</code>" in client.post(f"/exercise/{exercise.name}/verdict").text
        )


def test_damaged_progress_is_a_message(client, workspace):
    (workspace.root / ".handrail").mkdir(exist_ok=True)
    (workspace.root / ".handrail/progress.json").write_text("{", encoding="utf-8")
    assert "is damaged" in client.get("/").text


def test_replay_without_langgraph_says_so_and_keeps_the_form(client, monkeypatch):
    monkeypatch.setenv("HANDRAIL_GRAPH_PYTHON", "no-such-python")
    assert "San Francisco" in client.get("/replay").text
    page = client.post("/replay/moved", data={"expect": "Oakland"})
    assert "requirements-graph.txt" in page.text
    assert 'value="Oakland"' in page.text


def test_a_repair_holds_only_what_was_changed():
    form = {"expect": "--graph=x", "repair": "own", "setting.limit": "5"}
    form["text.m1"] = INCIDENT.store[0].value["text"]
    assert read_experiment(INCIDENT, form) == ([ChangeSetting("limit", 5)], "--graph=x")
    suggested, _ = read_experiment(INCIDENT, form | {"repair": "suggested"})
    assert suggested == [ChangeStatus("m1", "superseded")]


def test_a_memory_that_looks_like_json_stays_text():
    form = {"expect": "x", "repair": "own", "text.m2": '{"a": 1}'}
    assert read_experiment(INCIDENT, form) == ([ReplaceMemory("m2", '{"a": 1}')], "x")


def test_an_incident_outside_the_workspace_has_no_page(client, tmp_path, monkeypatch):
    (tmp_path / "mine.json").write_bytes(locate("moved").read_bytes())
    monkeypatch.chdir(tmp_path)
    for address in ("mine.json", "file/mine.json", "file/../mine.json", "file/handrail.toml"):
        assert client.get(f"/replay/{address}").status_code == 404


def test_the_workspaces_incidents_are_listed_and_a_damaged_one_says_why(client, workspace):
    whole = locate("crowded").read_bytes()
    (workspace.root / "10-replay/my #1.json").write_bytes(whole)
    (workspace.root / "cut.json").write_bytes(whole[:-20])
    (workspace.root / "langgraph.json").write_text("{}", encoding="utf-8")
    page = client.get("/replay")
    [address] = found(r'href="(/replay/file/.*?)"', page)
    assert "cut.json is not JSON" in page.text
    assert "langgraph.json" not in page.text
    assert "Its settings limit 2" in words(client.get(address))


def test_any_memory_and_setting_can_be_left_alone_or_changed():
    lines = replace(INCIDENT.store[0], value={"text": "a\nb" * 400})
    other = replace(lines, namespace=["other"], value={"price": 1})
    incident = replace(INCIDENT, store=[lines, other], settings={"zip": "1", "on": True}, repair=[])
    form = {"expect": "x", "text.visitor/memories/m1": "ab" * 400, "setting.on": "true"}
    form |= {"text.other/m1": '{"price": 2}', "setting.zip": "2"}
    repair, _ = read_experiment(incident, form)
    assert repair == [ReplaceMemory("other/m1", {"price": 2}), ChangeSetting("zip", "2")]


@pytest.mark.parametrize(
    "change",
    [{"expect": " "}, {"expect": "a\0"}, {"repair": "own"}, {"repair": "own", "text.m1": ""}],
)
def test_an_unusable_experiment_is_refused(change):
    with pytest.raises(UsageError):
        read_experiment(INCIDENT, {"expect": "x"} | change)
