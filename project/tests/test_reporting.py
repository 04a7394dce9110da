"""Results as JUnit XML, and stories as timelines."""

from xml.etree import ElementTree

from handrail.explore import Lane, Step
from handrail.reporting import Case, build_timeline, junit_xml
from handrail.runner.verdict import Status


def test_junit_counts_every_status_and_keeps_any_text_well_formed():
    cases = [Case("<Zoë>\x00", each, each, 'a & "b"\x1b\ud800\nmore') for each in Status]
    suite = ElementTree.fromstring(junit_xml(cases)).find("testsuite")
    counts = [suite.get(name) for name in ("tests", "failures", "errors", "skipped")]
    assert (suite.get("name"), counts) == ("<Zoë>\\x00", ["8", "4", "1", "2"])
    assert suite.find("testcase[@name='blocked']/skipped").text == 'a & "b"\\x1b\\ud800\nmore'
    assert len(suite.find("testcase[@name='passed']")) == 0


def test_a_long_story_loses_its_middle_but_no_fault():
    steps = [Step("", "step", Lane.STORE, fault=number == 500) for number in range(1, 2001)]
    drawn = build_timeline(steps, "file.py")
    assert [(row.number, row.skipped) for row in drawn.rows if row.skipped] == [
        (500, 479),
        (1961, 1460),
    ]
