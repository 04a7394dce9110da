"""Marking keeps what two tabs gave, and the marker's place. The class's pages fit their width."""

import signal
from urllib.parse import urljoin

import pytest
from classroom import read_csv
from playwright.sync_api import expect
from web.graded_class import QUESTION, folder_fixture, graded_fixture, resubmit, scores  # noqa: F401

from handrail.grading import GradingFolder

from .driving import browser_fixture, fits_a_phone, page_fixture, serving  # noqa: F401


def first_card(page, link):
    page.goto(link.replace("/?", f"/marking/{QUESTION}?"))
    expect(page.locator(".pile:focus")).to_have_count(1)
    return page.locator(".pile").first


def test_two_tabs_keep_both_marks_until_one_is_chosen(page, browser, folder):
    other = browser.new_page()
    with serving(folder) as link:
        stale, card = first_card(page, link), first_card(other, link)
        other.keyboard.type("fcGood.\n")
        expect(card.locator(".badge")).to_have_text("saved: 2 of 2")
        for key in "01":
            stale.press(key)
            expect(stale.locator(".badge")).to_have_text("conflict")
        expect(stale.locator(".differences b")).to_have_text(["2 of 2", "1 of 2"])
        expect(stale.get_by_label("Comment")).to_have_value("Good.")
        card.press("u")
        expect(card.locator(".notice")).to_contain_text("nothing was undone")
        stale.get_by_role("button", name="Keep this mark").first.press("Enter")
        expect(stale.locator(".badge")).to_have_text("saved: 2 of 2")
        expect(stale.locator(":checked")).to_have_count(2)
    other.close()
    first = read_csv(folder / "marking.csv")[0]
    assert (first["mark"], first["comment"]) == ("2", "Good.")


def test_no_comment_is_typed_over_unseen(page, folder):
    with serving(folder) as link:
        card = first_card(page, link)
        with GradingFolder(folder) as opened:
            opened.mark("ada", QUESTION, 2, "Neat.")
        page.keyboard.type("fcRight.\n")
        expect(card.get_by_label("Comment")).to_have_value("Right.")
        expect(card.locator(".differences .verbatim")).to_have_text("Neat.")
        expect(card.locator(".badge")).to_have_text("saved: 2 of 2")
        card.get_by_role("button", name="Use for all").click()
        expect(card.get_by_label("Comment")).to_have_value("Neat.\nRight.")
        expect(card.locator(".differences li")).to_have_count(0)
        with GradingFolder(folder) as opened:
            for key in ("ada", "bea"):
                opened.mark(key, QUESTION, 2, "Theirs.")
        card.get_by_label("Comment").fill("Mine.")
        page.keyboard.press("Enter")
        expect(card.get_by_label("Comment")).to_have_value("Theirs.\nMine.")
        expect(card.locator(".notice")).to_contain_text("Both are kept")


def test_undo_goes_back_one_change_at_a_time_across_answers(page, folder):
    with serving(folder) as link:
        card, badges = first_card(page, link), page.locator(".pile .badge")
        page.keyboard.type("1cOne.\n2\n0\n")
        expect(badges).to_have_text(["saved: 2 of 2", "saved: 0 of 2"])
        page.keyboard.type("uu")
        expect(badges).to_have_text(["saved: 1 of 2", "unmarked"])
        expect(card).to_be_focused()
        expect(card.locator(":checked")).to_have_count(1)
        page.keyboard.type("u")
        expect(card.get_by_label("Comment")).to_have_value("")
        page.keyboard.type("xu")
        expect(badges.first).to_have_text("saved: 1 of 2")
        page.keyboard.type("uu")
        expect(card.locator(".notice")).to_contain_text("nothing to undo")
    assert [row["mark"] for row in read_csv(folder / "marking.csv")] == ["", "", ""]


def test_a_regrade_shows_on_the_card_and_a_long_answer_says_so(page, folder, tmp_path):
    with serving(folder) as link:
        card = first_card(page, link)
        resubmit(folder, tmp_path, "bea", f'why_double = "{"and so on " * 400}"')
        page.keyboard.type("f\nf")
        expect(card.get_by_text("A regrade has changed who gave")).to_be_visible()
        expect(page.locator("#tally")).to_have_text("2 of 3 marked")
        page.locator("#new-answers a").click()
        long = page.locator(".pile:focus")
        expect(long.get_by_role("button", name="1200 words")).to_be_visible()
        expect(page.locator(".more:visible")).to_have_count(1)
        page.keyboard.press("m")
        expect(page.locator(".more:visible")).to_have_count(0)
        assert long.locator("blockquote").evaluate("e => e.scrollHeight <= e.clientHeight")


def test_a_learners_page_leads_to_their_card_and_names_stay_hidden(page, folder):
    with serving(folder) as link:
        first_card(page, link)
        page.get_by_role("link", name="Hide names").click()
        page.get_by_role("link", name="Class", exact=True).click()
        page.get_by_role("row", name="cyd").get_by_role("link").last.click()
        page.get_by_role("link", name="Mark this question").click()
        expect(page.locator(".pile").last).to_be_focused()
        expect(page.locator(".pile bdi")).to_have_count(0)
        page.get_by_role("link", name="Show names").click()
        expect(page.locator(".pile bdi")).to_have_count(3)


def test_closing_the_terminal_writes_the_last_mark(page, folder):
    with serving(folder, stop=signal.SIGHUP) as link:
        card = first_card(page, link)
        page.keyboard.type("f")
        expect(card.locator(".badge")).to_have_text("saved: 2 of 2")
    assert scores(folder) == ["2", "2", "pending"]


def test_the_grid_sorts_keeps_its_total_and_leads_from_a_rule_to_its_learners(page, folder):
    with (folder / "adjustments.csv").open("a", encoding="utf-8") as file:
        file.write("bea,practice_90,1,Said it aloud\n")
    with serving(folder) as link:
        page.goto(link)
        names = page.locator(".grid bdi")
        expect(page.locator("td.is-partial")).to_have_count(1)
        page.get_by_role("button", name="Total").click()
        expect(names).to_have_text(["cyd", "bea", "ada"])
        page.reload()
        expect(names).to_have_text(["cyd", "bea", "ada"])
        page.get_by_role("button", name="Total").click()
        expect(names).to_have_text(["ada", "bea", "cyd"])
        page.set_viewport_size({"width": 390, "height": 740})
        total = page.locator(".grid td:last-child").first.bounding_box()
        assert total["x"] + total["width"] <= 390
        page.goto(urljoin(link, "/"))
        page.locator(".troubles li", has_text="twice the number").get_by_text("Show who").click()
        expect(names).to_have_text(["bea"])
        page.locator(".grid td a").first.click()
        expect(page.locator("details[open]")).to_contain_text("twice the number")


BROKEN_WORDS = """() => {
  const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT), broken = [];
  while (walker.nextNode()) for (const word of walker.currentNode.data.matchAll(/\\w+/g)) {
    const range = new Range();
    range.setStart(walker.currentNode, word.index);
    range.setEnd(walker.currentNode, word.index + word[0].length);
    const boxes = range.getClientRects();
    if (boxes.length > 1 || boxes[0]?.right > innerWidth) broken.push(word[0]);
  }
  return broken;
}"""


@pytest.mark.parametrize("name", ["summary.html", "feedback/bea-*", "feedback/cyd-*"])
def test_a_written_page_shows_every_word_whole_on_a_phone(browser, graded, name):
    page = browser.new_page()
    page.set_viewport_size({"width": 390, "height": 740})
    page.goto(next(graded.glob(name)).as_uri())
    assert page.evaluate(BROKEN_WORDS) == []
    assert fits_a_phone(page)
    page.close()
