"""A reviewer's visit to the page of `handrail new service`."""

from playwright.sync_api import expect
from service_process import REVIEWER, running_service

from .driving import browser_fixture, fits_a_phone, page_fixture  # noqa: F401

MARKUP = "Refund A1 <img src=x onerror=alert(1)> & " + "w" * 200


def test_a_reviewer_approves_edits_rejects_and_is_told_of_a_loss(page, tmp_path):
    with running_service(tmp_path) as service:
        for name in ("approve", "edit", "reject", "late"):
            service.submit(name, MARKUP)
            service.once(name, "waiting")
        page.goto(str(service.base_url))
        for token, says in (("wrong", "no reviewer's token"), (f" {REVIEWER} ", "4 waiting")):
            page.get_by_label("token").fill(token)
            page.keyboard.press("Enter")
            expect(page.locator("#summary")).to_contain_text(says)
        approve, edit, reject, late = page.locator("article").all()
        expect(approve.locator("blockquote")).to_have_text(MARKUP)
        assert fits_a_phone(page)

        approve.get_by_role("button", name="Approve").click()
        for cents, says in (("7,50", "cents: Input should be a valid integer"), ("750", "stands")):
            edit.get_by_label("cents").fill(cents)
            edit.get_by_role("button", name="Approve with my changes").click()
            expect(edit.get_by_role("status")).to_contain_text(says)
        reject.get_by_label("Feedback").fill("It was delivered.")
        reject.get_by_role("button", name="Reject").click()
        service.decide(service.once("late", "waiting"), action="reject")
        late.get_by_role("button", name="Approve").click()
        expect(late.get_by_role("status")).to_contain_text("me had already chosen to reject")

        paid = {
            name: [effect["arguments"]["cents"] for effect in service.once(name, "done")["effects"]]
            for name in ("approve", "edit", "reject", "late")
        }
        assert paid == {"approve": [2500], "edit": [750], "reject": [], "late": []}
        assert service.once("reject", "done")["answer"].endswith("It was delivered.")
