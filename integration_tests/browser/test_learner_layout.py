"""Every lesson and sheet fits a phone and a laptop, or says that a frame holds more."""

from playwright.sync_api import expect

from handrail.authoring import read_mistakes
from handrail.course.pages import all_pages
from handrail.web.learner.navigation import address

from .driving import browser_fixture, link_fixture, page_fixture, visit, workspace_fixture  # noqa: F401

FAULTS = """async () => {
  await new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)));
  const all = (selector) => [...document.querySelectorAll(selector)];
  const isCut = (frame) => frame.scrollWidth > frame.clientWidth + 1;
  const added = (element, side) => getComputedStyle(element, side).content !== "none";
  const prose = document.body.cloneNode(true);
  prose.querySelectorAll("code, pre, textarea").forEach((each) => each.remove());
  const faults = {
    "the page is too wide": document.documentElement.scrollWidth > innerWidth,
    "a frame is cut, with no cue":
      all(".prose :is(.scrolls, pre)").some((each) => isCut(each) && !added(each, "::before")),
    "a diagram is cut on a laptop": innerWidth > 1000 && all(".diagram .scrolls").some(isCut),
    "a style adds text to code": all("code span").some((each) => added(each, "::after")),
    "a backtick shows": (prose.textContent + document.title).includes("`"),
  };
  return Object.keys(faults).filter((fault) => faults[fault]);
}"""


def faults_of(page):
    for width in (390, 1280):
        page.set_viewport_size({"width": width, "height": 800})
        yield from (f"{page.url} at {width}: {fault}" for fault in page.evaluate(FAULTS))


def test_no_page_hides_or_garbles_its_content(page, link, workspace):
    course = workspace.course
    reading = [each for each in all_pages(course) if each not in course.exercises]
    pages = [*reading, course.exercise("migrate"), *course.sheets]
    faults = []
    for path in ("/", "/replay", *map(address, pages)):
        visit(page, link, path)
        faults += faults_of(page)
    assert faults == []


def test_a_rules_headline_keeps_the_case_of_an_identifier(page, link, workspace):
    exercise = workspace.course.exercise("last_seat")
    mistake = next(each for each in read_mistakes(exercise) if each.rule == "answer")
    (workspace.root / exercise.path).write_text(mistake.source, encoding="utf-8")
    visit(page, link, "/exercise/last_seat")
    expect(page.locator("#verdict h2")).to_contain_text(": book must sell", use_inner_text=True)
    assert list(faults_of(page)) == []
