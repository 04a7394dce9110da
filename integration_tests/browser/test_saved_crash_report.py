"""A crash test's report, saved as one file, shows the timeline that the pages draw."""

from crash_graphs import PAY, chain, pay, pay_without_key
from playwright.sync_api import expect

from handrail.testing import crash_test

from .driving import browser_fixture  # noqa: F401


def saved_page(browser, folder, node):
    report = crash_test(chain(node), {"order": "<b>A</b>"}, effects=[PAY])
    page = browser.new_page()
    page.goto(report.save(folder / "story.html").as_uri())
    return page


def test_a_failure_has_its_timeline_its_cure_and_its_source(browser, tmp_path):
    page = saved_page(browser, tmp_path, pay_without_key)
    expect(page.locator("h1")).to_have_text("An effect must happen at most once")
    expect(page.locator("tr.fault")).to_contain_text("the process crashes after pay")
    expect(page.locator("tr.broken")).to_contain_text("order='<b>A</b>'")
    expect(page.locator(".timeline table")).to_have_css("table-layout", "fixed")
    expect(page.locator(".source tr.last")).to_contain_text("bank.pay(")
    expect(page.get_by_text("The graph is at fault.")).to_be_visible()


def test_a_pass_says_what_was_tried(browser, tmp_path):
    page = saved_page(browser, tmp_path, pay)
    expect(page.locator("main")).to_contain_text("Tried: crash, repeated answer")
    expect(page.locator(".timeline")).to_have_count(0)
