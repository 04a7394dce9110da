"""An instructor looks at the class, and marks a question by key."""

import pytest
from classroom import read_csv
from playwright.sync_api import expect
from web.graded_class import QUESTION, make_class, scores
from web.visiting import MARKUP

from .driving import browser_fixture, fits_a_phone, page_fixture, serving  # noqa: F401


@pytest.fixture
def folder(tmp_path):
    return make_class(tmp_path)


def test_from_the_grid_to_the_gradebook(page, folder):
    with serving(folder) as link:
        page.goto(link)
        expect(page.locator(".troubles").first).to_contain_text("twice the number")
        assert fits_a_phone(page)
        page.get_by_role("row", name="bea").get_by_role("link").first.click()
        expect(page.locator(".fault")).to_contain_text("a negative number")
        expect(page.locator(".source")).to_contain_text("abs(2 * n)")
        assert page.locator(".source").bounding_box()["x"] > page.viewport_size["width"] / 2
        assert fits_a_phone(page)

        page.get_by_role("link", name="Marking").click()
        page.get_by_role("link", name="Hide names").click()
        page.get_by_role("link", name="Why is a double even?").click()
        piles, loads = page.locator(".pile"), []
        expect(piles.first).to_be_focused()
        expect(piles.locator("header p")).to_have_text(["2 learners", "1 learner"])
        expect(piles.locator("blockquote").last).to_have_text(MARKUP)
        page.wait_for_load_state()
        page.on("load", lambda _: loads.append(page.url))
        page.keyboard.type("f\n")
        expect(piles.last).to_be_focused()
        page.keyboard.type("121cSee 1 again.\n\n")
        expect(piles.locator(".badge")).to_have_text(["saved: 2 of 2", "saved: 1 of 2"])
        expect(page.locator("#onward")).to_be_focused()
        assert loads == []
        assert fits_a_phone(page)
    marks = [(row["mark"], row["comment"]) for row in read_csv(folder / "marking.csv")]
    assert marks == [("2", ""), ("2", ""), ("1", "See 1 again.")]
    assert scores(folder) == ["2", "2", "1"]


def test_a_mark_that_was_not_saved_says_so(page, folder):
    with serving(folder) as link:
        page.goto(link.replace("/?", f"/marking/{QUESTION}?"))
        pile = page.locator(".pile").first
        expect(pile).to_be_focused()
        page.keyboard.type("p9\n")
        expect(pile.locator(".notice")).to_contain_text("from 0 to 2")
        page.keyboard.type("p1.5\n")
        expect(pile.locator(".badge")).to_have_text("saved: 1.5 of 2")
        page.keyboard.type("x")
        expect(pile.locator(".badge")).to_have_text("unmarked")
    page.keyboard.type("f")
    expect(pile.locator(".badge")).to_have_text("not saved")
    assert [row["mark"] for row in read_csv(folder / "marking.csv")] == ["", "", ""]
