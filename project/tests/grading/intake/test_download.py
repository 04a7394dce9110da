"""Whose files are whose, and what is refused."""

import errno
import os
import stat
import zipfile

import pytest
from classroom import PAYS_TWICE, RIGHT, Classroom, write, zipped
from systems import needs_posix

from handrail.course.catalogue import load_course
from handrail.course.errors import UsageError
from handrail.grading.intake import archives, submission
from handrail.grading.intake.download import DownloadReader

CODE = "pay_back.py"
WORK = zipped({CODE: RIGHT})


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    return load_course([Classroom(tmp_path_factory.mktemp("room")).course])


@pytest.fixture
def read(course, tmp_path):
    def read(files, path="in"):
        write(tmp_path / "in", files)
        read.intake = DownloadReader(course, tmp_path / "in" / "out")
        return list(read.intake.read(tmp_path / path))

    return read


def sent(found):
    return [each for candidates in found.contents.files.values() for each in candidates]


@pytest.mark.parametrize(
    ("name", "learner", "uid", "late"),
    [
        ("lovelaceada_12_900_pay_back.py", "lovelaceada", "12", False),
        ("de_la_peñajosé_LATE_12_900_pay_back-2.py", "de_la_peñajosé", "12", True),
        ("LATE_anon_x7Gk2_900_pay_back.py", "anon_x7Gk2", "x7Gk2", True),
        ("anon_12345_900_pay_back.py", "anon_12345", "12345", False),
        ("Ada King_7_assignsubmission_file/pay_back.py", "Ada King", "7", None),
        ("Ada King_7_assignsubmission_file_/pay_back.py", "Ada King", "7", None),
        ("Ada King_7_assignsubmission_file_pay_back.py", "Ada King", "7", None),
        ("unpacked/Jose\u0301_7_assignsubmission_file/pay_back.py", "Jos\u00e9", "7", None),
    ],
)
def test_a_platform_s_file_names(read, name, learner, uid, late):
    (found,) = read({"all.zip": zipped({name: RIGHT})}, "in/all.zip")
    assert (found.name, found.label.id, found.label.late) == (learner, uid, late)
    assert [each.content for each in sent(found)] == [RIGHT.encode()]


@pytest.mark.parametrize(
    ("files", "path", "names"),
    [
        ({f"ada/{CODE}": RIGHT, "bob.zip": WORK, "cy/.keep": ""}, "in", ["ada", "bob", "cy"]),
        ({f"ada/{CODE}": RIGHT}, "in", ["ada"]),
        ({f"ada/work/{CODE}": RIGHT}, "in", ["ada"]),
        ({f"ada/{CODE}": RIGHT, "ada/notes_2024_10_draft.txt": ""}, "in/ada", ["ada"]),
        ({f"ada/{CODE}": RIGHT}, f"in/ada/{CODE}", ["ada"]),
        ({f"ada/90-refunds/{CODE}": RIGHT, "ada/more/x": ""}, "in/ada", ["ada"]),
        ({"ada.zip": zipped({f"workspace/{CODE}": RIGHT})}, "in/ada.zip", ["ada"]),
        ({"ada.zip": zipped({f"w\\90-refunds\\{CODE}": RIGHT})}, "in/ada.zip", ["ada"]),
        ({"a.zip": zipped({"w/ada.zip": WORK, "w/bob.zip": WORK})}, "in/a.zip", ["ada", "bob"]),
        ({f"ada/{CODE}": RIGHT, "out/gradebook.csv": ""}, "in", ["ada"]),
        ({"ada.zip": b"broken"}, "in", ["ada"]),
    ],
)
def test_a_class_is_told_from_one_submission(read, files, path, names):
    assert [found.name for found in read(files, path)] == names


def test_a_file_beside_the_learners_stands_in_for_nobody(read):
    ada, bob = read({CODE: RIGHT, f"ada/{CODE}": PAYS_TWICE, "bob/essay.docx": ""})
    assert [each.content for each in sent(ada)] == [PAYS_TWICE.encode()]
    assert sent(bob) == []
    assert "bob/essay.docx matches no exercise" in bob.contents.notes[0]
    assert read.intake.notices == [f"{CODE} is in no learner's folder or zip, and was not graded."]


@needs_posix("mkfifo")
def test_links_and_pipes_are_reported_and_never_opened(read, tmp_path):
    write(tmp_path, {f"private/{CODE}": RIGHT, "in/ada/x.txt": "", "in/bob/x.txt": ""})
    (tmp_path / "in/ada" / CODE).symlink_to(tmp_path / "private" / CODE)
    (tmp_path / "in/ada/more").symlink_to(tmp_path / "private")
    (tmp_path / "in/dee").symlink_to(tmp_path / "private")
    os.mkfifo(tmp_path / "in/bob" / CODE)
    link = zipfile.ZipInfo(CODE)
    link.external_attr = (stat.S_IFLNK | 0o777) << 16
    everyone = read({"cy.zip": zipped({link: str(tmp_path / "private" / CODE)})})
    assert [found.name for found in everyone] == ["ada", "bob", "cy"]
    for found in everyone:
        assert [(each.content, "link" in each.problem) for each in sent(found)] == [(b"", True)]
    assert read.intake.notices == ["dee is a link, and was not graded."]


def test_no_entry_is_written_anywhere(read, tmp_path):
    entries = {"../../escaped.py": "x", str(tmp_path / "absolute.py"): "x", CODE: RIGHT}
    (found,) = read({"ada.zip": zipped(entries)})
    assert [path.name for path in tmp_path.rglob("*")] == ["in", "ada.zip"]
    assert len(sent(found)) == 1
    assert "../../escaped.py is a link or points outside" in found.contents.notes[0]


def claiming(size):
    """A small zip whose index says that it unpacks to this size."""
    content = bytearray(WORK)
    at = content.index(b"PK\1\2") + 24
    content[at : at + 4] = size.to_bytes(4, "little")
    return bytes(content)


def nested(times):
    return zipped({"more.zip": nested(times - 1)}) if times > 1 else WORK


@pytest.mark.parametrize(
    ("archive", "refusal"),
    [
        (claiming(3 << 30), "unpacks to more than 2 GB"),
        (nested(4), "nested more than 3 zips"),
        (zipped({"a/" * 2000 + CODE: RIGHT}), "40 folders deep"),
        (WORK[:40], "is damaged"),
        (b"", "is damaged"),
    ],
    ids=["size", "zips", "folders", "cut", "empty"],
)
def test_an_archive_past_a_limit_costs_only_its_sender(read, archive, refusal):
    ada, bob = read({"ada.zip": archive, "bob.zip": nested(3)})
    assert refusal in ada.contents.unreadable[0]
    assert (len(sent(ada)), len(sent(bob))) == (0, 1)


def test_too_many_files_are_refused_by_count_and_by_index(read, monkeypatch):
    files = {"ada.zip": zipped({f"{n}.txt": "" for n in range(51)}), "bob.zip": WORK}
    with monkeypatch.context() as patch:
        patch.setattr(submission, "SUBMISSION_LIMITS", archives.ZipLimits(files=50, gigabytes=1))
        assert "more than 50 files" in read(files)[0].contents.unreadable[0]
    monkeypatch.setattr(archives, "MOST_INDEX_BYTES", 1000)
    assert "more than 100,000 files" in read(files)[0].contents.unreadable[0]


def test_a_workspace_with_its_environment_is_within_the_limits(read):
    environment = {f"w/.venv/lib/{n // 100}/{n}.py": "" for n in range(25_000)}
    (found,) = read({"ada.zip": zipped({f"w/{CODE}": RIGHT, **environment})})
    assert (len(sent(found)), found.contents.notes, found.contents.unreadable) == (1, [], [])


def test_a_file_that_is_too_large_or_lies_about_its_size(read):
    ada, bob = read({f"ada/{CODE}": "#" * (2 << 20), "bob.zip": claiming(5)})
    assert "larger than 1 MB" in sent(ada)[0].problem
    assert "damaged" in sent(bob)[0].problem


def test_any_damage_to_a_zip_is_a_message(read):
    for at in range(len(WORK)):
        damaged = WORK[:at] + bytes([WORK[at] ^ 0xFF]) + WORK[at + 1 :]
        (found,) = read({"ada.zip": damaged})
        assert all(each.problem or each.content == RIGHT.encode() for each in sent(found))


def test_a_download_that_is_broken_stops_the_command(read):
    with pytest.raises(UsageError, match=r"all\.zip is damaged"):
        read({"all.zip": b"no zip"}, "in/all.zip")


UUID = "3f2a9c1e-7b4d-4e8a-9c55-0d1e2f3a4b5c"


@pytest.mark.parametrize(
    "files",
    [
        {f"pay_back-{UUID}.py": RIGHT},
        {"Copy of Copy of pay_back (2).py": RIGHT, "pay_back_notes.py": PAYS_TWICE},
        {"Ada - Pay Back FINAL.py": RIGHT, "test_pay_back.py": PAYS_TWICE},
        {"pay_back2.py.txt": RIGHT, "pay_back.md": "", "pay_back_or_migrate.py": PAYS_TWICE},
        {CODE: RIGHT, "run_pay_back.py": PAYS_TWICE},
        {CODE: RIGHT, "pyvenv.cfg": "", f"Lib/{CODE}": PAYS_TWICE, f"bin/{CODE}": PAYS_TWICE},
        {f"90-refunds/{CODE}": RIGHT, "pyvenv.cfg": ""},
    ],
)
def test_work_is_found_under_other_names_and_beside_an_environment(read, files):
    ada, _ = read({f"ada/{name}": text for name, text in files.items()} | {"bob.zip": WORK})
    assert [each.content for each in sent(ada)] == [RIGHT.encode()]


def test_a_renamed_copy_counts_when_the_file_itself_is_the_starter(read, course):
    starter = course.find("pay_back").starter.read_bytes()
    (ada,) = read({f"ada/{CODE}": starter, "ada/my_pay_back.py": RIGHT})
    assert [each.filename for each in sent(ada)] == ["ada/my_pay_back.py"]


def test_a_full_disk_is_not_the_learner_s_fault(read, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(archives.shutil, "copyfileobj", full)
    with pytest.raises(OSError, match="No space"):
        read({"ada.zip": nested(2), "bob.zip": WORK})
