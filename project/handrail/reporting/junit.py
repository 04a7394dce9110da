"""Results as JUnit XML, which every CI service can show."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from xml.etree import ElementTree

from handrail.runner.verdict import Status

# Blocked and pending work is reported as skipped. Work that was never done is a failure.
_TAGS = {
    Status.PASSED: None,
    Status.FAILED: "failure",
    Status.UNTOUCHED: "failure",
    Status.MISSING: "failure",
    Status.TIMEOUT: "failure",
    Status.ERROR: "error",
    Status.BLOCKED: "skipped",
    Status.PENDING: "skipped",
}
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


@dataclass(frozen=True)
class Case:
    """One result. `suite` groups the cases: by module for a learner, by learner for a class."""

    suite: str
    name: str
    status: Status
    message: str = ""


def junit_xml(cases: Iterable[Case]) -> bytes:
    """A whole XML document, in UTF-8, with a test suite for each `suite` of the cases."""
    root = ElementTree.Element("testsuites", name="handrail")
    suites: dict[str, ElementTree.Element] = {}
    for case in cases:
        if case.suite not in suites:
            suites[case.suite] = ElementTree.SubElement(
                root, "testsuite", name=_xml_safe(case.suite)
            )
        suites[case.suite].append(_element(case))
    for element in (root, *suites.values()):
        element.set("tests", str(len(element.findall(".//testcase"))))
        for total, tag in (("failures", "failure"), ("errors", "error"), ("skipped", "skipped")):
            element.set(total, str(len(element.findall(f".//{tag}"))))
    ElementTree.indent(root)
    xml: bytes = ElementTree.tostring(root, encoding="utf-8", xml_declaration=True)
    return xml + b"\n"


def _element(case: Case) -> ElementTree.Element:
    element = ElementTree.Element(
        "testcase", classname=_xml_safe(case.suite), name=_xml_safe(case.name)
    )
    if tag := _TAGS[case.status]:
        message = _xml_safe(case.message)
        headline = f"{case.status}: {message}".partition("\n")[0]
        ElementTree.SubElement(element, tag, message=headline).text = message
    return element


def _xml_safe(text: str) -> str:
    """Escape the characters that XML cannot hold. ElementTree would write them as they are."""
    return _NOT_XML.sub(lambda found: found[0].encode("unicode_escape").decode(), text)
