"""Withdrawing a download and removing a learner, and taking either back."""

import itertools

import pytest
from classroom import PAYS_TWICE, RIGHT, Classroom, command, read_csv, sheet, write, zipped

from handrail.grading.folder import GradingFolder
from handrail.grading.intake.download import store_download
from handrail.grading.undo import set_withdrawn

FIRST = {"ada_1_10_practice_90.toml": sheet("First."), "bob_2_11_practice_90.toml": sheet()}
WRONG = {
    "ada_LATE_1_50_practice_90.toml": sheet("Wrong week."),
    "bob_2_51_practice_90.toml": sheet("Wrong week too."),
    "eve_9_52_practice_90.toml": sheet("Another class."),
}


@pytest.fixture
def room(tmp_path):
    """A class that is graded without a sandbox, since it sends hardly any code."""
    room = Classroom(tmp_path)
    arguments = room.arguments
    room.arguments = lambda path=None: [*arguments(path), "--sandbox", "off"]
    return room


def regrade(room, *options):
    return command("grade", "--out", room.out, "--sandbox", "off", *options)


def files(room):
    return {name: (room.out / name).read_bytes() for name in ("gradebook.csv", "results.json")}


def test_the_wrong_download_is_taken_back_with_its_marks_and_can_come_again(room):
    room.download(FIRST)
    room.fill({"ada": {"mark": "1.5", "comment": "Nearly."}})
    regrade(room)
    right = files(room)
    room.download(WRONG)
    # These are typed in, and not yet taken in when the download is withdrawn.
    room.fill({"ada": {"mark": "0", "comment": "Off topic."}, "bob": "2", "eve": "1"})
    write(room.out, {"adjustments.csv": "learner,exercise,score,reason\neve,pay_back,3,Appeal"})

    assert "Withdrew download 2, with 3 submissions" in regrade(room, "--withdraw", 2).out
    assert files(room) == right
    assert len(list((room.out / "feedback").iterdir())) == 2
    assert "withdrawn already" in regrade(room, "--withdraw", 2).out

    marked = {"ada": "2", "bob": "4", "eve": "6"}
    regrade(room, "--restore", 2)
    assert room.column("total") == marked
    assert not any(row["flag"] for row in read_csv(room.out / "marking.csv"))
    regrade(room, "--withdraw", 2)
    assert files(room) == right
    room.download(WRONG)
    assert room.column("total") == marked


DOWNLOADS = [
    ({"ada_1_10_pay_back.py": PAYS_TWICE, "ada_1_11_practice_90.toml": sheet()}, None),
    ({"ada_LATE_1_50_pay_back.py": "# another week", "eve_9_51_pay_back.py": RIGHT}, None),
    ({"ada_1_20_pay_back.py": RIGHT}, None),
    ({"cy/pay_back.py": RIGHT, "di/pay_back.py": RIGHT}, None),
    ({"cy/pay_back.py": RIGHT, "di/pay_back.py": PAYS_TWICE}, True),
]


def test_withdrawing_any_two_leaves_what_never_grading_them_would(room):
    def stored(name, numbers, withdrawn=()):
        with GradingFolder(room.root / name, create=True) as folder:
            folder.configure(courses=[room.course], modules=[90])
            for number in numbers:
                sent, late = DOWNLOADS[number - 1]
                path = write(room.root, {f"{number}.zip": zipped(sent)}) / f"{number}.zip"
                store_download(folder.store, folder.course, path, folder.path, late=late)
            for number in withdrawn:
                set_withdrawn(folder.path, number, True)
            return [(each, folder.store.files(each.key)) for each in folder.store.senders()]

    every = range(1, len(DOWNLOADS) + 1)
    for pair in itertools.combinations(every, 2):
        rest = [number for number in every if number not in pair]
        assert stored(f"undone{pair}", every, pair) == stored(f"never{pair}", rest)


def test_the_options_that_came_with_a_download_go_with_it(room):
    room.download(FIRST)
    right = files(room)
    write(room.root, {"other.csv": "name,id\nEve,9\nFay,8", "other.zip": zipped(WRONG)})
    regrade(room, room.root / "other.zip", "--module", 1, "--roster", room.root / "other.csv")
    assert "The roster is again as it was before it." in regrade(room, "--withdraw", 2).out
    assert files(room) == right


def test_the_only_download_can_be_withdrawn(room):
    room.download(WRONG)
    ran = regrade(room, "--withdraw", 1)
    assert (ran.code, room.gradebook) == (0, [])
    room.download(FIRST)
    assert room.column("late") == {"ada": "", "bob": ""}


def test_history_lists_each_download_once_and_what_a_learner_sent(room):
    for sent in (FIRST, FIRST, WRONG):
        room.download(sent)
    regrade(room, "--withdraw", 2)
    first, second = command("history", room.out).out.splitlines()[:2]
    assert first.endswith("submissions.zip: 2 submissions")
    assert second.endswith("(withdrawn): 3 submissions")
    sent = command("history", room.out, "ada").out.splitlines()
    assert [line.partition(".toml ")[2] for line in sent[2::2]] == ["(counts)", "(late)"]
    assert "(withdrawn)" in command("history", room.out, "eve").out
    for ran in (command("history", room.out, "zed"), regrade(room, "--remove", "zed")):
        assert ran.code == 2 and "no learner 'zed'" in ran.err
    assert "no download 7" in regrade(room, "--withdraw", 7).err


@pytest.mark.parametrize("roster", ["name,id\nAda,1\nBob,2\nCy,3", "name\nAda\nBob\nCy"])
def test_a_removed_learner_stays_out_until_readmitted(room, roster):
    write(room.root, {"roster.csv": roster})
    room.download(FIRST, "--roster", room.root / "roster.csv")
    room.fill({"Ada": "2"})
    regrade(room)
    whole = files(room)
    assistants = room.fill({}, into="assistant.csv")
    regrade(room, "--remove", "Ada", "--remove", "cy")
    assert room.download(FIRST, "--marks", assistants).code != 2
    assert list(room.column("total")) == ["Bob"]
    assert "Removed from the class: Ada" in command("history", room.out).out
    regrade(room, "--readmit", "ada", "--readmit", "Cy")
    assert files(room) == whole


def test_a_score_that_goes_with_a_download_is_listed_as_changed(room):
    write(room.root, {"roster.csv": "name,id\nAda,1\nBob,2\nCy,3"})
    room.download(FIRST, "--roster", room.root / "roster.csv")
    room.download({"cy_3_60_practice_90.toml": sheet()})
    assert "Cy (3), practice_90: 2 -> 0" in regrade(room, "--withdraw", 2).out
    assert "Cy (3), practice_90: 0 -> 2" in regrade(room, "--restore", 2).out
