"""The learner's pages lose nothing that was typed, and stay where the learner is."""

from dataclasses import replace
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect
from processes import is_gone, running, sleeper
from small_course import SOLUTION, program

from handrail.course.practice import parse_sheet
from handrail.labs.replay import load, locate, save

from .driving import browser_fixture, link_fixture, page_fixture, serving, visit, workspace_fixture  # noqa: F401

SHEET = "/practice/practice_90"
WHY = "Why is a double even?"
OWN_GRAPH = """
from dataclasses import replace
from handrail.labs.replay import ASSISTANT
SUBJECT = replace(ASSISTANT, name="mine")
"""


@pytest.fixture
def sheet(workspace):
    workspace.reset(workspace.course.find("practice_90"))
    return workspace.root / "90-numbers/practice_90.toml"


@pytest.fixture
def file(workspace):
    workspace.reset(workspace.course.find("double_it"))
    return workspace.root / "90-numbers/double_it.py"


def save_sheet(page):
    page.get_by_role("button", name="Save and check").click()


def test_an_answer_outlasts_a_restart_of_the_server(page, workspace, sheet):
    with serving(workspace.root) as first:
        visit(page, first, SHEET)
        page.get_by_role("textbox", name=WHY).fill("  Two divides it.")
    save_sheet(page)
    expect(page.get_by_role("alert")).to_contain_text("The server has stopped")
    with serving(workspace.root, urlsplit(first).port) as second:
        save_sheet(page)
        expect(page.get_by_role("alert")).to_contain_text("Open that link in another tab")
        page.request.get(second)
        save_sheet(page)
        expect(page.get_by_role("status")).to_contain_text("Saved")
    assert parse_sheet(sheet.read_bytes())["why_double"] == "  Two divides it.\n"


def test_a_save_stays_in_place_and_a_changed_answer_loses_its_grade(page, link, sheet):
    page.set_viewport_size({"width": 390, "height": 500})
    visit(page, link, SHEET)
    page.get_by_label("n + n").check()
    question = page.locator("#q-half_of_six")
    question.get_by_role("textbox").fill("3")
    question.evaluate("e => e.scrollIntoView({block: 'center'})")
    top = question.bounding_box()["y"]
    page.keyboard.press("Enter")
    expect(question.get_by_text("right", exact=True)).to_be_visible()
    expect(page.get_by_role("status")).to_be_in_viewport()
    assert question.bounding_box()["y"] == pytest.approx(top, abs=2)
    page.keyboard.type("0")
    expect(question.get_by_text("right", exact=True)).to_be_hidden()
    expect(question.get_by_text("not saved")).to_be_visible()
    expect(page.get_by_role("status")).to_be_hidden()


def test_what_is_typed_during_a_save_is_kept(page, link, sheet):
    visit(page, link, SHEET)
    answer, held = page.get_by_role("textbox", name=WHY), []
    answer.fill("Two")
    page.route(f"**{SHEET}", lambda route: held.append(route), times=1)
    save_sheet(page)
    answer.fill("Two divides it.")
    while not held:
        page.wait_for_timeout(10)
    held[0].continue_()
    expect(page.get_by_text("Compare with the rubric")).to_be_visible()
    expect(answer).to_have_value("Two divides it.")
    save_sheet(page)
    expect(page.get_by_role("status")).to_contain_text("Saved")
    assert parse_sheet(sheet.read_bytes())["why_double"] == "Two divides it.\n"


def test_a_conflict_comes_into_view_and_the_file_can_win(page, link, sheet):
    page.set_viewport_size({"width": 390, "height": 600})
    visit(page, link, SHEET)
    page.get_by_role("textbox", name=WHY).fill("From the form.")
    page.evaluate("scrollTo(0, 0)")
    blank = sheet.read_text(encoding="utf-8")
    sheet.write_text(blank.replace("'''\n", "'''\nFrom the editor.", 1), encoding="utf-8")
    save_sheet(page)
    expect(page.get_by_text("From the editor.")).to_be_in_viewport()
    page.get_by_label("Keep the file's side").check()
    save_sheet(page)
    expect(page.get_by_role("textbox", name=WHY)).to_have_value("From the editor.")


def test_a_hint_leaves_the_story_and_the_next_verdict_comes_into_view(page, link, file):
    page.set_viewport_size({"width": 390, "height": 500})
    visit(page, link, "/exercise/double_it")
    page.get_by_role("button", name="Check the starter").click()
    expect(page.locator(".broken")).to_contain_text("gave None")
    page.get_by_role("button", name="Show hint 1").click()
    expect(page.get_by_text("Think of sums.")).to_be_in_viewport()
    expect(page.locator(".broken")).to_contain_text("gave None")
    expect(page.locator("#verdict header")).not_to_be_in_viewport()
    file.write_text(SOLUTION, encoding="utf-8")
    expect(page.locator("#verdict .badge.is-passed")).to_be_in_viewport()
    page.locator("#verdict").get_by_role("link", name="Next").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("Practice sheet")


def test_many_saves_behind_a_slow_check_get_their_verdict(page, link, workspace, file, tmp_path):
    slow = workspace.course.exercise("refund_table")
    (workspace.root / slow.path).write_text(sleeper(tmp_path / "pids"), encoding="utf-8")
    visit(page, link, "/exercise/refund_table")
    [child, _] = running(tmp_path / "pids")
    visit(page, link, "/exercise/double_it")
    for number in range(7):
        file.write_text(program(f"{number + 100}"), encoding="utf-8")
        expect(page.locator(".broken")).to_contain_text(f"{number + 100}")
    assert not is_gone(child)
    workspace.reset(slow)


def test_back_returns_to_a_replays_result(page, link):
    visit(page, link, "/replay/crowded")
    expect(page.locator("#settings")).to_have_text("limit 2")
    page.get_by_label("Expected evidence").fill("Friday.")
    page.get_by_role("button", name="Run the repair").click()
    expect(page.locator("#result .badge")).to_have_text("repaired")
    page.get_by_label("A repair of my own").check()
    page.get_by_label("Setting limit").fill("null")
    page.get_by_role("button", name="Run the repair").click()
    expect(page.locator("#result")).to_contain_text("Give a whole number")
    page.go_back()
    expect(page.locator("#result .badge")).to_have_text("repaired")
    page.reload()
    expect(page.locator("#result .badge")).to_have_text("repaired")


def test_replaying_an_incident_of_the_learners_own_graph(page, link, workspace):
    incident = replace(load(locate("moved")), graph="mine", title="", repair=[])
    save(incident, workspace.root / "10-replay/my incident.json")
    (workspace.root / "mine.py").write_text(OWN_GRAPH, encoding="utf-8")
    visit(page, link, "/replay")
    page.get_by_role("link", name="my incident.json").click()
    page.get_by_label("Expected evidence").fill("Oakland")
    page.get_by_label("Status of m1").select_option("superseded")
    page.get_by_role("button", name="Run the repair").click()
    expect(page.locator("#result .badge")).to_have_text("repaired")
