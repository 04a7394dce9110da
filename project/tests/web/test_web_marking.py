"""The instructor's pages read the grading folder, and mark into the same store as marking.csv."""

import pytest
from classroom import read_csv, write_csv
from web.graded_class import (  # noqa: F401
    COMMON,
    PAGE,
    QUESTION,
    client_fixture,
    folder_fixture,
    graded_fixture,
    scores,
)
from web.visiting import ACCESS, MARKUP, found, visitor, words

from handrail.course.errors import UsageError
from handrail.grading import GradingFolder
from handrail.web.instructor import instructor_app


def stored(folder):
    with GradingFolder(folder) as opened:
        return {who.name: answer.mark.points for who, answer in opened.answers(QUESTION)}


def mark_in_sheet(folder, name, mark):
    sheet = folder / "marking.csv"
    rows = [row | {"mark": mark} if row["name"] == name else row for row in read_csv(sheet)]
    write_csv(sheet, rows, encoding="utf-8")


def test_the_grid_leads_to_each_learners_work_as_text(client):
    grid = client.get("/")
    assert "The answer must be twice the number".lower() in words(grid)
    pages = [client.get(address) for address in found(r'href="(/learner/.*?)"', grid)]
    assert [page.status_code for page in pages] == [200] * 6
    assert "Injected fault a negative number" in words(pages[2])
    assert "return abs(2 * n)" in words(pages[2])
    for page in (pages[4], pages[5], client.get(PAGE)):
        assert MARKUP in words(page)
        assert MARKUP not in page.text


def test_hidden_names_are_not_sent_at_all(client):
    assert found("<bdi>(.*?)</bdi>", client.get(PAGE)) == ["ada", "bea", "cyd"]
    assert not found(r"\b(ada|bea|cyd)\b", client.get(f"{PAGE}?names=hidden"))


def test_equal_answers_are_marked_once_and_reach_every_file(folder):
    with instructor_app(folder, ACCESS) as app:
        client = visitor(app)
        assert client.post(PAGE, data={"answer": COMMON, "ticked": "1"}).json["points"] == "1"
        assert stored(folder) == {"ada": 1, "bea": 1, "cyd": None}
        client.post(PAGE, data={"answer": COMMON, "comment": "Say which."})
        assert found(r'value="(\d)" data-points="1"\s+checked', client.get(PAGE)) == ["1"]
    marks = [(row["mark"], row["comment"]) for row in read_csv(folder / "marking.csv")]
    assert marks == [("1", "Say which."), ("1", "Say which."), ("", "")]
    assert scores(folder) == ["1", "1", "pending"]


def test_no_ticks_is_zero_and_no_points_is_unmarked(client, folder):
    client.post(PAGE, data={"answer": COMMON, "ticked": ""})
    assert stored(folder)["ada"] == 0
    client.post(PAGE, data={"answer": COMMON, "points": "1,5"})
    assert stored(folder)["ada"] == 1.5
    client.post(PAGE, data={"answer": COMMON, "points": ""})
    assert stored(folder)["ada"] is None


@pytest.mark.parametrize(
    "given",
    [{"points": "3"}, {"points": "nan"}, {"ticked": "2"}, {"answer": "gone", "points": "1"}],
)
def test_an_unusable_mark_is_refused(client, folder, given):
    assert client.post(PAGE, data={"answer": COMMON} | given).status_code == 409
    assert set(stored(folder).values()) == {None}


def test_a_mark_from_the_sheet_is_shown_and_a_comment_leaves_it(client, folder):
    mark_in_sheet(folder, "ada", "2")
    assert "do not all have the same mark" in client.get(PAGE).text
    client.post(PAGE, data={"answer": COMMON, "comment": "Good."})
    assert stored(folder) == {"ada": 2, "bea": None, "cyd": None}


def test_a_comment_does_not_settle_a_conflict(client, folder):
    with GradingFolder(folder) as opened:
        opened.mark(next(iter(opened.learners)), QUESTION, 1)
    mark_in_sheet(folder, "ada", "2")
    assert "the marks conflict" in client.get(PAGE).text
    assert client.post(PAGE, data={"answer": COMMON, "comment": "Hm."}).status_code == 409
    assert client.post(PAGE, data={"answer": COMMON, "points": "2"}).json["settled"]


def test_a_slip_in_the_sheet_is_reported_and_never_written_over(folder):
    mark_in_sheet(folder, "cyd", "lots")
    with pytest.raises(UsageError, match="marks are saved"), instructor_app(folder, ACCESS) as app:
        client = visitor(app)
        assert "marking.csv was not taken in" in client.get("/").text
        client.post(PAGE, data={"answer": COMMON, "points": "2"})
    assert stored(folder)["ada"] == 2
    assert read_csv(folder / "marking.csv")[2]["mark"] == "lots"
