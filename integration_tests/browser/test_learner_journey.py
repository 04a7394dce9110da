"""A learner reads, fails, mends, practises and replays."""

import json
from urllib.parse import urljoin, urlsplit

from playwright.sync_api import expect
from small_course import SOLUTION, program
from web.visiting import MARKUP

from handrail.course.practice import parse_sheet

from .driving import (  # noqa: F401
    browser_fixture,
    fits_a_phone,
    link_fixture,
    page_fixture,
    serving,
    visit,
    workspace_fixture,
)


def test_reading_by_keyboard(page, link, workspace):
    page.goto(link)
    expect(page).to_have_url(urljoin(link, "/"))
    assert fits_a_phone(page)
    page.keyboard.press("/")
    page.keyboard.type("doubling\n")
    page.get_by_role("link", name="Doubling", exact=True).press("Enter")
    page.get_by_role("button", name="Mark complete").press("Enter")
    expect(page.get_by_text("You have read this lesson")).to_be_visible()
    assert workspace.progress.lesson_done(90)
    page.locator("[rel=next]").press("Enter")
    expect(page.get_by_role("heading", level=1)).to_have_text("Double it")


def test_a_wide_diagram_scrolls_in_its_frame_in_both_themes(page, link):
    page.set_viewport_size({"width": 360, "height": 740})
    visit(page, link, "/lesson/1")
    assert fits_a_phone(page)
    assert page.locator(".diagram .scrolls").evaluate("e => e.scrollWidth > e.clientWidth")
    expect(page.locator(".diagram + .listing")).to_contain_text("RESERVED")
    expect(page.locator("body")).to_have_css("background-color", "rgb(253, 252, 249)")
    page.emulate_media(color_scheme="dark")
    expect(page.locator("body")).to_have_css("background-color", "rgb(21, 24, 28)")


def test_the_verdict_follows_each_save(page, link, workspace):
    file, verdict = workspace.root / "90-numbers/double_it.py", page.locator("#verdict")
    visit(page, link, "/exercise/double_it")
    page.get_by_role("button", name="Show hint 1").click()
    expect(page.get_by_text("Think of sums.")).to_be_visible()
    expect(verdict).to_contain_text("not started")
    file.write_text(program(f"2 * n if n > 0 else int({MARKUP!r})"), encoding="utf-8")
    expect(verdict.locator(".fault")).to_contain_text("a negative number")
    expect(verdict.locator(".broken")).to_contain_text(MARKUP)
    expect(verdict.locator(".last")).to_contain_text("return 2 * n if")
    assert fits_a_phone(page)
    file.write_text(SOLUTION, encoding="utf-8")
    expect(verdict).to_contain_text("Doubling is adding.")
    expect(page.locator(".side [aria-current] .dot")).to_have_accessible_name("passed")


def test_a_sheet_merges_with_an_edit_made_meanwhile(page, link, workspace):
    file = workspace.root / "90-numbers/practice_90.toml"
    blank = file.read_text(encoding="utf-8")
    awkward = f"half_of_six = {json.dumps('3' + chr(10) + '0')}"
    opened = blank.replace('half_of_six = ""', awkward)
    file.write_text(opened, encoding="utf-8")
    visit(page, link, "/practice/practice_90")
    meanwhile = opened.replace('which_are_even = ""', 'which_are_even = "a, c"')
    file.write_text(meanwhile, encoding="utf-8")
    page.get_by_label("n + n").check()
    page.get_by_role("textbox", name="Why is a double even?").fill(f"Two\n{MARKUP}")
    page.get_by_role("button", name="Save and check").click()
    expect(page.get_by_role("status")).to_contain_text("2 right")
    expect(page.locator("textarea")).to_have_value(f"Two\n{MARKUP}")
    answers = parse_sheet(file.read_bytes())
    assert (answers["which_doubles"], answers["half_of_six"]) == ("b", "3\n0")
    assert fits_a_phone(page)


def test_replaying_an_incident(page, link):
    visit(page, link, "/replay")
    page.get_by_role("link", name="San Francisco").click()
    page.get_by_label("Expected evidence").fill("Oakland")
    page.get_by_role("button", name="Run the repair").click()
    expect(page.locator("#result")).to_contain_text("repaired")
    expect(page.locator(".earliest th")).to_contain_text("selection")
    expect(page.locator(".stages tbody tr").last.locator("td")).to_have_text(
        ["San Francisco", "Oakland"]
    )
    page.get_by_label("A repair of my own").check()
    page.get_by_label("Text of m1").fill("{sic} I live in Paris.")
    page.get_by_role("button", name="Run the repair").click()
    expect(page.locator("#result")).to_contain_text("failed repair")
    expect(page.locator(".earliest th")).to_contain_text("context")
    assert fits_a_phone(page)


def test_a_port_in_use_gets_another_and_a_token_of_its_own(page, link, workspace):
    with serving(workspace.root, urlsplit(link).port) as second:
        assert urlsplit(second).port != urlsplit(link).port
        assert page.goto(link).status == 200
        assert page.goto(urljoin(second, "/")).status == 403
        visit(page, second, "/exercise/refund_table")
        expect(page.locator("#verdict")).to_contain_text("not started")
    expect(page.locator("#activity")).to_contain_text("the server has stopped")
    assert page.goto(urljoin(link, "/")).status == 200
