"""Incident files, repairs and verdicts: all of the replay lab that needs no LangGraph."""

import json
from dataclasses import replace

import pytest

from handrail.cli.commands.replay import report_text
from handrail.labs.replay import (
    ChangeSetting,
    ChangeStatus,
    Comparison,
    ReplaceMemory,
    ReplayError,
    load,
    locate,
    save,
)
from handrail.labs.replay.comparison import ReplayedRun, contains
from handrail.labs.replay.incident import MOST_BYTES

GOOD = locate("moved").read_text(encoding="utf-8")
MOVED = load(locate("moved"))
MEMORY = json.loads(GOOD)["store"][0]


def edited(**changes):
    return json.dumps(json.loads(GOOD) | changes).encode()


BAD_FILES = {
    "empty": (b"", "is not JSON"),
    "cut short": (GOOD[:300].encode(), "is not JSON"),
    "utf-16": (GOOD.encode("utf-16"), "not UTF-8"),
    "a list": (b"[]", "the file must be an object"),
    "no version": (b"{}", "format is missing"),
    "newer": (b'{"format": 2}', "has format 2, from a newer Handrail"),
    "older": (edited(format=0), "no format 0"),
    "boolean version": (edited(format=True), "format must be a whole number"),
    "oversized": (GOOD.encode() + b" " * MOST_BYTES, "larger than the limit of 10 MB"),
    "deep": (b"[" * 100_000, "nests too deeply"),
    "deep inside": (edited(settings=json.loads('{"a":' * 200 + "1" + "}" * 200)), "too deeply"),
    "nan": (edited(settings={"limit": float("nan")}), "not a valid incident"),
    "surrogate": (edited(question="\ud800"), "not UTF-8"),
    "repeated key": (b'{"format": 1, "format": 1}', "'format' twice"),
    "no stages": (edited(recorded=[]), "one or more stages"),
    "bare stage": (edited(recorded=[{"stage": "a", "values": "x"}]), "values must be a list"),
    "hollow checkpoint": (edited(checkpoint={}), "checkpoint.v is missing"),
    "memory twice": (edited(store=[MEMORY, MEMORY]), "same key twice"),
    "bad memory": (edited(store=[MEMORY | {"value": 3}]), r"store\[0\].value must be an object"),
    "bad namespace": (edited(store=[MEMORY | {"namespace": [[]]}]), "one or more texts"),
    "bad time": (edited(store=[MEMORY | {"created_at": "noon"}]), "noon"),
}


@pytest.mark.parametrize("kind", BAD_FILES)
def test_a_bad_file_is_refused_by_name(tmp_path, kind):
    data, message = BAD_FILES[kind]
    (tmp_path / "bad.json").write_bytes(data)
    with pytest.raises(ReplayError, match=f"bad.json .*{message}"):
        load(tmp_path / "bad.json")


def test_a_file_saved_on_windows_is_the_same_incident(tmp_path):
    (tmp_path / "a.json").write_bytes(GOOD.replace("\n", "\r\n").encode("utf-8-sig"))
    assert load(tmp_path / "a.json") == MOVED


def test_sorting_the_keys_does_not_reorder_the_stages(tmp_path):
    (tmp_path / "a.json").write_text(json.dumps(json.loads(GOOD), sort_keys=True), encoding="utf-8")
    assert [*load(tmp_path / "a.json").recorded] == ["retrieval", "selection", "context", "answer"]


def test_saving_round_trips_and_never_replaces(tmp_path):
    save(MOVED, tmp_path / "a.json")
    with pytest.raises(ReplayError, match="already exists"):
        save(replace(MOVED, name="other"), tmp_path / "a.json")
    assert load(tmp_path / "a.json") == MOVED


def test_a_repair_changes_one_thing_in_a_copy():
    treated = ChangeStatus("visitor/memories/m1", "superseded").apply(MOVED)
    assert [memory.value["status"] for memory in treated.store] == ["superseded", *["active"] * 2]
    assert ReplaceMemory("m2", {"a": 1}).apply(MOVED).store[1].value == {"a": 1}
    assert ChangeSetting("limit", 9).apply(MOVED).settings == {"limit": 9}
    assert load(locate("moved")) == MOVED


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (ChangeStatus("m9", "x"), "no memory called 'm9'. Name one of: visitor/memories/m1"),
        (ChangeStatus("m1", "x"), "more than one memory"),
        (ReplaceMemory("other/m1", "x"), "no field 'text'"),
        (ChangeSetting("limt", 3), "Name one of: limit"),
        (ChangeSetting("limit", "3"), "same type"),
        (ChangeSetting("limit", True), "same type"),
        (ChangeSetting("limit", 2.5), "same type"),
    ],
)
def test_a_repair_that_does_not_fit_is_refused(change, message):
    same_key = replace(MOVED.store[0], namespace=["other"], value={})
    with pytest.raises(ReplayError, match=message):
        change.apply(replace(MOVED, store=[*MOVED.store, same_key]))


def compared(baseline, treatment, expect="Oakland", stopped=""):
    baseline = ReplayedRun("b", MOVED.recorded | baseline)
    treatment = ReplayedRun("t", MOVED.recorded | treatment, (), stopped)
    return Comparison(MOVED, ("a repair",), expect, baseline, treatment)


RIGHT = {"selection": [["m2"]], "answer": ["Oakland"]}


@pytest.mark.parametrize(
    ("result", "verdict", "earliest"),
    [
        (compared({}, RIGHT), "repaired", "selection"),
        (compared({}, {}), "failed repair", None),
        (compared({}, {"answer": ["Berkeley"]}), "failed repair", "answer"),
        (compared({}, RIGHT, expect="San Francisco"), "failed repair", "selection"),
        (compared({"context": ["other"]}, RIGHT), "not reproduced", "selection"),
        (compared({"context": ["other"]}, {"answer": []}), "not reproduced", "context"),
        (compared({}, RIGHT | {"context": []}), "indeterminate", "selection"),
        (compared({"retrieval": []}, RIGHT | {"retrieval": []}), "indeterminate", None),
        (compared({}, RIGHT, stopped="ValueError: x"), "indeterminate", "selection"),
        (compared({}, {}, expect="francisco"), "indeterminate", None),
    ],
)
def test_verdicts(result, verdict, earliest):
    report = result.to_json()
    assert (report["verdict"], report["earliest_divergence"]) == (verdict, earliest)
    assert report["repaired"] is (verdict == "repaired")


@pytest.mark.parametrize("typed", ["{}.", "{}!", '"{}".', "\u201c{}\u201d", "`{}` ?"])
def test_evidence_may_be_typed_as_a_sentence_or_a_quotation(typed):
    comparison = compared({}, {"answer": ["Oakland"]})
    assert replace(comparison, expect=typed.format("Oakland")).repaired
    assert not replace(comparison, expect=typed.format("Oak")).repaired


def test_evidence_is_whole_words_in_any_case():
    assert contains("It is in SAN\nFrancisco.", " san francisco ")
    assert contains("That is $15.", "$15")
    assert not any(contains(answer, "15") for answer in ("150", "15.50", "9:15", "a15"))
    assert not contains("Oakland", "Oak.*")


def test_the_report_shows_a_mismatch_and_cannot_steer_the_terminal():
    text = report_text(compared({"context": ["\x1b[2J"]}, {"answer": []}).to_json())
    assert "\x1b" not in text
    assert all(part in text for part in ("\\x1b[2J", "recorded", "(not observed)", "> context"))


def test_listing_runs_on_a_bare_python(handrail):
    listed = json.loads(handrail("replay", "list", "--json", flags=["-S"]).stdout)["incidents"]
    assert [each["answer"] for each in listed] == ["San Francisco", "I do not know", "9:50"]
    assert listed[0]["question"] == "Where do I live?"


@pytest.mark.parametrize(
    ("arguments", "code", "message"),
    [
        (["run", "movd"], 2, "Did you mean moved?"),
        (["run", "."], 2, "cannot read"),
        (["run", "moved", "--status", "m1"], 2, "needs a name, then =, then a value"),
        (["demo"], 3, "HANDRAIL_GRAPH_PYTHON"),
    ],
)
def test_the_command_explains_what_it_cannot_do(handrail, arguments, code, message):
    done = handrail("replay", *arguments, env={"HANDRAIL_GRAPH_PYTHON": "no-such-python"})
    assert (done.returncode, done.stdout) == (code, "")
    assert message in done.stderr
