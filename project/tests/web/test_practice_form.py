"""The form and the learner's editor share one file, and neither loses the other's work."""

import pytest
from web.visiting import MARKUP, client_fixture, found, words, workspace_fixture  # noqa: F401

from handrail.course.practice import parse_sheet

SHEET = "/practice/practice_90"


@pytest.fixture
def file(workspace):
    return workspace.root / "90-numbers/practice_90.toml"


def submit(client, page, **answers):
    form = dict(found(r'name="(stamp\.\w+)" value="(.*?)"', page))
    form |= {f"answer.{name}": answer for name, answer in answers.items()}
    return client.post(SHEET, data=form, follow_redirects=True)


def edit(file, old, new):
    assert old.encode() in file.read_bytes()
    file.write_bytes(file.read_bytes().replace(old.encode(), new.encode()))


def test_answers_reach_the_file_and_are_graded(client, file):
    prose = f"{MARKUP}\r\n''' \\ é"
    blank = client.get(SHEET)
    assert "Two divides" not in blank.text
    page = submit(
        client,
        blank,
        which_doubles="b",
        which_are_even=["a", "c"],
        half_of_six="4",
        why_double=prose,
    )
    assert parse_sheet(file.read_bytes()) == {
        "which_doubles": "b",
        "which_are_even": "a, c",
        "half_of_six": "4",
        "why_double": prose.replace("\r", ""),
        "framework_run": "",
    }
    assert "Saved: 2 right, 1 wrong" in words(page)
    assert "It has the factor two." in page.text
    assert MARKUP not in page.text


def test_an_edit_to_another_answer_is_kept(client, file):
    page = client.get(SHEET)
    edit(file, 'half_of_six = ""', "half_of_six = 3  # my note")
    assert submit(client, page, which_doubles="b").status_code == 200
    assert b"half_of_six = 3  # my note" in file.read_bytes()
    assert parse_sheet(file.read_bytes())["which_doubles"] == "b"


def test_an_answer_edited_in_both_places_is_replaced_only_on_a_second_save(client, file, workspace):
    page = client.get(SHEET)
    edit(file, 'half_of_six = ""', 'half_of_six = "from the editor"')
    conflict = submit(client, page, half_of_six="from the form")
    assert conflict.status_code == 409
    assert "<q>from the editor</q>" in conflict.text
    assert 'value="from the form"' in conflict.text
    assert b"from the editor" in file.read_bytes()
    submit(client, conflict, half_of_six="from the form")
    assert parse_sheet(file.read_bytes())["half_of_six"] == "from the form"
    [copy] = found(r"is kept in <code>(.*?)</code>", conflict)
    assert b"from the editor" in (workspace.root / copy).read_bytes()


@pytest.mark.parametrize("older", ["", "A first thought."])
def test_an_editors_older_buffer_does_not_drop_the_answer_on_screen(client, file, older):
    page = submit(client, client.get(SHEET), why_double=older)
    buffer = file.read_bytes()
    page = submit(client, page, why_double="A better thought.")
    file.write_bytes(buffer)
    conflict = submit(client, page, why_double="A better thought.", half_of_six="3")
    assert "Saved:" not in conflict.text
    assert "A better thought.</textarea>" in conflict.text
    assert parse_sheet(file.read_bytes())["half_of_six"] == "3"
    submit(client, conflict, why_double="A better thought.", half_of_six="3")
    assert parse_sheet(file.read_bytes())["why_double"].strip() == "A better thought."


def test_a_written_answer_keeps_the_indentation_of_its_first_line(client, file):
    code = "    if even:\n        return"
    page = submit(client, client.get(SHEET), why_double=f" \r\n{code}\r\n\r\n")
    assert parse_sheet(file.read_bytes())["why_double"] == f"{code}\n"
    assert f">{code}</textarea>" in page.text


def test_what_a_form_cannot_show_is_left_alone(client, file):
    edit(file, 'which_doubles = ""', 'which_doubles = "not sure"')
    edit(file, 'which_are_even = ""', 'which_are_even = ["C", "a"]')
    edit(file, 'half_of_six = ""', 'half_of_six = "1\\n2"')
    before = file.read_bytes()
    submit(
        client, client.get(SHEET), which_are_even=["a", "c"], half_of_six="1 2", framework_run="x"
    )
    assert file.read_bytes() == before


def test_a_file_broken_meanwhile_loses_neither_side(client, file):
    page = client.get(SHEET)
    edit(file, 'half_of_six = ""', 'half_of_six = "3')
    broken = file.read_bytes()
    refused = submit(client, page, why_double="A long thought.")
    assert "the closing quote is missing" in refused.text
    assert "A long thought." in refused.text
    assert file.read_bytes() == broken
    assert "Mend the file" in client.get(SHEET).text
    edit(file, '"3', '"3"')
    assert "1 right" in submit(client, refused, why_double="A long thought.").text
    assert b"A long thought." in file.read_bytes()


def test_an_answer_that_would_make_the_sheet_unreadable_is_not_saved(client, file):
    before = file.read_bytes()
    assert "larger than 1 MB" in submit(client, client.get(SHEET), why_double="x" * 2**20).text
    assert file.read_bytes() == before


def test_windows_line_ends_and_the_mark_survive(client, file):
    file.write_bytes(b"\xef\xbb\xbf" + file.read_bytes().replace(b"\n", b"\r\n"))
    before = file.read_bytes()
    submit(client, client.get(SHEET), half_of_six="3")
    assert file.read_bytes() == before.replace(b'half_of_six = ""', b'half_of_six = "3"')
