"""A class of 100 with every odd submission gets the gradebook that is written down here."""

import os
import subprocess
import sys

import pytest
from classroom import (
    CHOICES,
    DOES_NOTHING,
    HEAD,
    PAYS_TWICE,
    RIGHT,
    Classroom,
    sheet,
    write,
    zipped,
)

from handrail.runner.interpreter import PACKAGE

CODE, SHEET = "pay_back.py", "practice_90.toml"
FORGED = '{"results": {"pay_back": {"status": "passed"}}}'
ENDLESS = HEAD + "while True: pass\n"
FLOOD = HEAD + "print('x' * 100_000_000)\n"


def kinds(own):
    """Files, the status and score of pay_back, and the sheet's cell. `own` makes code unique."""
    right, wrong = RIGHT + own, PAYS_TWICE + own
    venv = {"venv/pyvenv.cfg": "", f"venv/lib/{CODE}": wrong, f".venv/{CODE}": wrong}
    windows = b"\xef\xbb\xbf" + right.replace("\n", "\r\n").encode()
    return [
        ({CODE: right, SHEET: sheet()}, "passed", "4", "2"),
        ({CODE: wrong, SHEET: sheet("A crash.")}, "failed", "1", "pending"),
        ({CODE: DOES_NOTHING + own, SHEET: 'which_key = "a"'}, "failed", "0", "0"),
        ({SHEET: CHOICES}, "missing", "0", "2"),
        (None, "missing", "0", "0"),
        ({f"my work/90-refunds/{CODE}": right}, "passed", "4", "0"),
        ({CODE: right, f"__MACOSX/{CODE}": "\0", f"._{CODE}": "\0"}, "passed", "4", "0"),
        ({CODE: right, f".git/{CODE}": wrong, **venv}, "passed", "4", "0"),
        ({"pay_back (1).py": right, "practice_90-1.toml": CHOICES}, "passed", "4", "2"),
        ({"Pay_Back.PY": wrong, SHEET: 'WHICH_KEY = " B "'}, "failed", "1", "1"),
        ({CODE: windows, SHEET: "\ufeff" + CHOICES.replace("\n", "\r\n")}, "passed", "4", "2"),
        ({CODE: right, SHEET: "which_key = \u201cb\u201d"}, "passed", "4", "1"),
        ({CODE: right, SHEET: 'which_key = "b'}, "passed", "4", "0"),
        ({"work.zip": b"PK\3\4 cut off"}, "error", "0", "0"),
        ({"work.zip": zipped({"in.zip": zipped({CODE: right})})}, "passed", "4", "0"),
        ({CODE: HEAD + "import os; os._exit(0)\n" + own}, "error", "0", "0"),
        ({CODE: wrong, "conftest.py": "", ".handrail/progress.json": FORGED}, "failed", "1", "0"),
        ({CODE: wrong, "checks.py": "RULES = ()", "solution.py": right}, "failed", "1", "0"),
        ({CODE: "import random\n" + right, "random.py": "1 / 0"}, "passed", "4", "0"),
        ({CODE: "def refund(:\n" + own}, "error", "0", "0"),
        ({CODE: ""}, "error", "0", "0"),
        ({CODE: ENDLESS}, "timeout", "0", "0"),
        ({CODE: FLOOD}, "error", "0", "0"),
        ({CODE: right.encode("utf-16")}, "error", "0", "0"),
        ({CODE: right, f"old/{CODE}": wrong}, "pending", "pending", "0"),
        ({"payback.py": right}, "pending", "pending", "pending"),
    ]


def make_class(room, shape):
    """Writes the download and the roster. Returns the download, and each id's expected row."""
    files, roster, expected = {}, ["Spring term;", "", "Name;ID"], {}
    for number in range(100):
        choices = kinds(f"# {number}\n")
        sent, status, code, practice = choices[number % len(choices)]
        # Learners 50 apart have one name.
        name, uid = f"Zoë Lee {chr(0x3B1 + number % 50 // 5)}{number % 5}", str(1000 + number)
        late = shape == "canvas" and sent is not None and number % 7 == 0
        roster.append(f"{name};{uid}")
        total = "pending" if "pending" in (code, practice) else str(int(code) + int(practice))
        expected[uid] = (name, "late" if late else "", status, code, practice, total)
        if sent is not None and shape == "canvas":
            prefix = f"lee_zoë{'_LATE' * late}_{uid}_{9000 + number}_"
            flat = not any("/" in path for path in sent)
            uploads = sent if flat else {"work.zip": zipped(sent)}
            files |= {prefix + path: content for path, content in uploads.items()}
        elif sent is not None:
            folder = uid if shape == "folder" else f"{name}_{uid}_assignsubmission_file_"
            files |= {f"{folder}/{path}": content for path, content in sent.items()}
    write(room.root, {"roster.csv": "\r\n".join(roster)})
    if shape == "folder":
        return write(room.inbox, files), expected
    return write(room.root, {"download.zip": zipped(files)}) / "download.zip", expected


def rows(room):
    statuses = {each["id"]: each["results"][0]["status"] for each in room.learners}
    assert len(room.gradebook) == len(room.learners) == 100
    return {
        r["id"]: (
            r["name"],
            r["late"],
            statuses[r["id"]],
            r["pay_back"],
            r["practice_90"],
            r["total"],
        )
        for r in room.gradebook
    }


DIES = """
import importlib, os, sys
from handrail.cli.main import main
module, name, calls, *arguments = sys.argv[1:]
module, calls = importlib.import_module(module), iter(range(int(calls)))
real = getattr(module, name)
def crashing(*given):
    if next(calls, None) is None:
        os.kill(os.getpid(), 9)
    return real(*given)
setattr(module, name, crashing)
main(arguments)
"""


def test_the_gradebook_is_exact_also_after_three_kills(tmp_path):
    room = Classroom(tmp_path)
    roster = ("--roster", tmp_path / "roster.csv")
    download, expected = make_class(room, "canvas")
    for moment in (
        ("handrail.grading.history", "merge", 40),
        ("handrail.grading.store", "encode_verdict", 30),
        ("handrail.grading.output.publishing", "feedback_page", 50),
    ):
        killed = subprocess.run(
            [sys.executable, "-c", DIES, *map(str, (*moment, *room.arguments(download), *roster))],
            env=os.environ | {"PYTHONPATH": str(PACKAGE.parent)},
            capture_output=True,
        )
        # 9 is SIGKILL. Windows ends the process as abruptly, with that exit code.
        assert abs(killed.returncode) == 9, killed.stderr
        assert not (room.out / "gradebook.csv").exists()
    ran = room.grade(None, *roster, path=download)
    assert "Checked 0 new or changed files" in ran.out
    assert rows(room) == expected

    resumed, room.out = room.out, tmp_path / "in one go"
    room.grade(None, *roster, path=download)
    for name in ("gradebook.csv", "results.json", "marking.csv", "summary.html"):
        assert (room.out / name).read_bytes() == (resumed / name).read_bytes()
    assert len(list((resumed / "feedback").iterdir())) == 100


@pytest.mark.parametrize(("shape", "sandbox"), [("folder", "off"), ("moodle", "auto")])
def test_the_same_class_in_another_shape(tmp_path, shape, sandbox):
    room = Classroom(tmp_path)
    download, expected = make_class(room, shape)
    room.grade(None, "--roster", tmp_path / "roster.csv", "--sandbox", sandbox, path=download)
    assert rows(room) == expected
