"""What the labs' commands share: paths as people type them, and next steps that can be pasted."""

import json
import os
import shlex
import shutil
from pathlib import Path

import pytest
from systems import needs_posix, needs_walls

from handrail.cli.terminal import row
from handrail.files import write_atomically
from handrail.labs.walls.create import create_lab
from handrail.labs.walls.launcher.limits import LabBusy, locked
from handrail.shell import handrail_command, quote_for_windows


def pasted(message):
    return shlex.split(message[message.rindex("handrail ") :], comments=True)[1:]


@needs_posix("the quoting of sh")
def test_a_command_survives_the_shell_and_the_parser():
    command = handrail_command("desk", "list", "--dir", Path("-l'été $HOME"))
    assert pasted(command) == ["desk", "list", "--dir", os.path.join(".", "-l'été $HOME")]


@pytest.mark.parametrize(
    ("word", "quoted"),
    [
        (r"C:\Users\Zoë\desk", r"C:\Users\Zoë\desk"),
        (r"my work\l'été", '"my work\\l\'été"'),
        ("a&b,c", '"a&b,c"'),
        ('say "hi"', '"say ""hi"""'),
        ("$(date) `n “", '"`$(date) ``n `“"'),
        ("", '""'),
    ],
)
def test_a_word_stays_text_in_a_windows_shell(word, quoted):
    assert quote_for_windows(word) == quoted


def test_no_line_of_a_row_passes_for_another_row():
    assert row("stopped", "a\naudit\x1b") == "stopped   a\n          audit\\x1b"


def test_a_failed_write_leaves_the_old_file_and_no_draft(tmp_path):
    write_atomically(tmp_path / "file", b"old")
    with pytest.raises(TypeError):
        write_atomically(tmp_path / "file", None)
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"old"]


@needs_walls
def test_a_tilde_is_the_home_folder(handrail, tmp_path):
    handrail("walls", "init", "--dir=~/lab", env={"HOME": str(tmp_path / "home")})
    assert (tmp_path / "home" / "lab" / "walls.toml").is_file()


def test_a_mistyped_desk_is_not_an_empty_one(handrail):
    done = handrail("desk", "list", "--dir", "~no-such-person/desk")
    assert done.returncode == 0
    # Windows guesses a home folder for any name. Elsewhere the tilde stays.
    assert done.stdout.startswith(f"There is no desk in {os.path.expanduser('~no-such-person')}")


def test_a_desk_that_cannot_be_made_answers_in_json(handrail, tmp_path):
    (tmp_path / "file").touch()
    done = handrail("desk", "--handed-over", "ask", "Why?", "--dir", "file/desk", "--json")
    assert (done.returncode, json.loads(done.stdout)["error"]) == (2, "unusable_desk")


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["desk", "list", "--dir", ""], "Give a path"),
        (["conform", "file", "--seconds", "0"], "from 1 to"),
        (["conform", "file", "--faults", "9" * 5000], "from 0 to"),
        (["replay"], "Start with: handrail replay demo"),
        (["replay", "run", "moved", "--graph", "absent.py"], "defines SUBJECT"),
        (["replay", "run", "moved", "--replace", "m1=" + '{"a":' * 5000], "not JSON"),
        pytest.param(["walls", "init", "--dir", "file"], "is a file. Name", marks=needs_walls),
    ],
)
def test_wrong_use_ends_with_what_to_do(handrail, tmp_path, arguments, words):
    (tmp_path / "file").touch()
    done = handrail(*arguments)
    assert (done.returncode, words in done.stderr) == (2, True), done.stderr


@needs_walls
def test_the_next_step_of_a_refusal_names_its_own_lab(handrail, tmp_path):
    refusal = handrail("walls", "status", "--dir", "l'été 2").stderr
    assert handrail(*pasted(refusal)).returncode == 0
    assert (tmp_path / "l'été 2" / "walls.toml").is_file()

    lab = create_lab(tmp_path / "an other")
    with locked(lab), pytest.raises(LabBusy) as busy, locked(lab):
        pass
    assert pasted(str(busy.value)) == ["walls", "status", "--dir", str(lab.folder)]


@needs_walls
def test_a_lab_can_lose_its_empty_folders(handrail, tmp_path):
    lab = create_lab(tmp_path / "walls-lab")
    for empty in (lab.runs, lab.queue):
        shutil.rmtree(empty)
    assert json.loads(handrail("walls", "status", "--json").stdout)["state"] == "idle"
