"""`handrail demo` and the model lab's recordings, as far as they need no LangChain."""

import json

import pytest

from handrail.labs.model import Exchange, NotRecorded, Recording, Replayer


def test_the_demo_runs_on_a_bare_python(handrail):
    done = handrail("demo", flags=["-S"])
    assert done.returncode == 0
    for expected in ("at tick 5", "'revision': 1", "'tick': 6", "FINALIZED", "simulation=True"):
        assert expected in done.stdout


def test_a_rejection_leaves_no_receipt(handrail):
    printed = handrail("demo", "--reject").stdout
    assert "REJECTED" in printed
    assert "Receipt" not in printed


def test_a_model_without_its_extra_is_blocked(handrail):
    done = handrail("demo", "--model", "any", flags=["-S"])
    assert (done.returncode, '-e ".[model]"' in done.stderr) == (3, True)


EMPTY = {"format": 1, "model": "m", "sampling": {}, "question": "Why?", "exchanges": []}
MISSPELT = {"request": [], "outcome": "Reply", "text": ""}


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("{", "damaged"),
        ("[]", "damaged"),
        (json.dumps(EMPTY | {"question": 3}), "damaged"),
        (json.dumps(EMPTY | {"format": 2}), "has format 2, from a newer Handrail"),
        (json.dumps(EMPTY | {"format": "1"}), "no format '1'"),
        (json.dumps(EMPTY | {"exchanges": [MISSPELT]}), "outcome 'Reply'"),
        (json.dumps(EMPTY), "was not recorded"),
    ],
)
def test_a_recording_that_cannot_be_replayed_is_an_error(handrail, tmp_path, content, words):
    (tmp_path / "run.json").write_text(content, encoding="utf-8")
    done = handrail("demo", "--replay", "run.json")
    assert (done.returncode, words in done.stderr) == (2, True)


def test_a_replay_never_steps_over_an_exchange():
    first, second = (Exchange([["user", text]], "reply", text.upper()) for text in "ab")
    recording = Recording("m", {}, "Why?", [first, second])
    in_order = Replayer(recording)
    assert [in_order([("user", text)]) for text in "ab"] == ["A", "B"]
    with pytest.raises(NotRecorded):
        Replayer(recording)([("user", "b")])
