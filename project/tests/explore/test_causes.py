"""The likely causes of plain Python's errors, and the places where a cause is shown."""

import json
import threading
from dataclasses import dataclass

import pytest
from learner import learner_fixture  # noqa: F401
from small_course import program
from web.visiting import client_fixture, words, workspace_fixture  # noqa: F401

from handrail.course import markdown
from handrail.course.advice import CAUSES, passage_about
from handrail.engine import QUESTION, Engine
from handrail.explore import explore
from handrail.explore.causes import likely_cause
from handrail.explore.story import CauseKind
from handrail.files import read_text, read_toml
from handrail.runner.verdict import Status, Verdict, decode_verdict, encode_verdict

ENGINE = Engine()
JOB = ENGINE.start("run", QUESTION)
JOB_AS_DICT = "from handrail.engine import Engine\n" + program('Engine().start("r", "q")["phase"]')


@dataclass
class Parcel:
    weight: int = 1


@dataclass
class Shelf:
    size: int = 1

    def __getitem__(self, key):
        return {}[key]


class Touchy(dict):
    def __contains__(self, key):
        raise ZeroDivisionError


def cause_of(call):
    with pytest.raises(Exception) as raised:
        call()
    return likely_cause(raised.value)


@pytest.mark.parametrize(
    ("call", "kind", "says"),
    [
        (lambda: [e["kind"] for e in ENGINE.history("run")], CauseKind.ENGINE_RECORD, "`tick`"),
        (lambda: ENGINE.load("run")["phase"], CauseKind.ENGINE_RECORD, "`Job` is not a dict"),
        (lambda: JOB.get("phase"), CauseKind.ENGINE_RECORD, "`Job` is not a dict"),
        (lambda: setattr(JOB, "phase", "DONE"), CauseKind.ENGINE_RECORD, "dataclasses.replace"),
        (lambda: Parcel()["weight"], CauseKind.RECORD_AS_DICT, "`weight`"),
        (lambda: {"digest": "a"}.digest, CauseKind.DICT_AS_RECORD, "['digest']"),
    ],
)
def test_a_record_and_a_dict_are_told_apart(call, kind, says):
    cause = cause_of(call)
    assert cause.kind is kind and says in cause.text


@pytest.mark.parametrize(
    "call",
    [
        lambda: {}["phase"],
        lambda: {}.append,
        lambda: JOB.draft["text"],
        lambda: JOB.phaze,
        lambda: {}[Parcel()],
        lambda shelf=Shelf(): shelf[[]],  # noqa: B008
        lambda event=threading.Event(): event["kind"],  # noqa: B008
        lambda: Touchy().digest,
        lambda: __import__("no_such_package"),
    ],
)
def test_where_the_evidence_fits_nothing_there_is_no_cause(call):
    assert cause_of(call) is None


def test_a_report_tells_the_cause():
    assert "Likely cause: `Job` is not a dict" in str(explore(lambda world: JOB["phase"]))


def test_each_cause_points_to_a_heading_that_is_there():
    for name in read_toml(CAUSES, ValueError):
        passage = passage_about(CauseKind(name))
        assert passage.heading in ("", *markdown.headings(read_text(passage.page.file))), name


@pytest.mark.parametrize(
    "source", ["import pytest\n" + program("2 * n"), "def double(n):\n    import pytest\n"]
)
def test_an_installed_package_in_a_core_exercise(learner, source):
    learner.write(source)
    (result,) = json.loads(learner.run("check", "double_it", "--json", code=1))["results"]
    told = " ".join(result["message"].split())
    assert "No module named 'pytest'" in told and "only the standard library" in told


def test_the_browser_links_to_what_to_read(client, workspace):
    (workspace.root / "90-numbers/double_it.py").write_text(JOB_AS_DICT, encoding="utf-8")
    page = client.post("/exercise/double_it/verdict")
    assert "Likely cause. Job is not a dict" in words(page) and "/reference/engine" in page.text


def test_feedback_tells_the_cause_of_a_story_and_of_an_error(learner, tmp_path):
    for name, source in {"ada": JOB_AS_DICT, "bea": "import pytest\n"}.items():
        (tmp_path / "sent" / name).mkdir(parents=True)
        (tmp_path / "sent" / name / "double_it.py").write_text(source, encoding="utf-8")
    options = ["--course", learner.module.parent, "--only", "double_it", "--sandbox", "off"]
    learner.run("grade", tmp_path / "sent", "--out", tmp_path / "graded", *options, code=1)
    pages = " ".join(map(read_text, (tmp_path / "graded/feedback").glob("*.html")))
    pages = " ".join(pages.split())
    assert "handrail read engine" in pages and "only the standard library" in pages


def test_a_verdict_is_stored_with_its_cause_and_loads_without_one():
    story = explore(lambda world: JOB["phase"]).story
    verdict = Verdict(Status.FAILED, "", stories=(story,), cause=story.cause)
    assert decode_verdict(encode_verdict(verdict)) == verdict
    released = json.loads(encode_verdict(verdict))
    del released["cause"], released["stories"][0]["cause"]
    assert decode_verdict(json.dumps(released)).story.cause is None
