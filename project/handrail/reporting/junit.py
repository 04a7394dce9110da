"""Results as JUnit XML, which every CI service can show."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from xml.etree import ElementTree

from handrail.runner.verdict import Status

# Work that could not run or awaits a person has not failed. Work that was never done has.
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
    """`suite` groups the cases: a module for a learner, a learner for an instructor."""

    suite: str
    name: str
    status: Status
    message: str = ""


def junit_xml(cases: Iterable[Case]) -> bytes:
    root = ElementTree.Element("testsuites", name="handrail")
    suites: dict[str, ElementTree.Element] = {}
    for case in cases:
        if case.suite not in suites:
            suites[case.suite] = ElementTree.SubElement(root, "testsuite", name=_legal(case.suite))
        suites[case.suite].append(_element(case))
    for element in (root, *suites.values()):
        element.set("tests", str(len(element.findall(".//testcase"))))
        for total, tag in (("failures", "failure"), ("errors", "error"), ("skipped", "skipped")):
            element.set(total, str(len(element.findall(f".//{tag}"))))
    ElementTree.indent(root)
    xml: bytes = ElementTree.tostring(root, encoding="utf-8", xml_declaration=True)
    return xml + b"\n"


def _element(case: Case) -> ElementTree.Element:
    element = ElementTree.Element("testcase", classname=_legal(case.suite), name=_legal(case.name))
    if tag := _TAGS[case.status]:
        message = _legal(case.message)
        headline = f"{case.status}: {message}".partition("\n")[0]
        ElementTree.SubElement(element, tag, message=headline).text = message
    return element


def _legal(text: str) -> str:
    """XML has no way to write these characters, and ElementTree lets them through."""
    return _NOT_XML.sub(lambda found: found[0].encode("unicode_escape").decode(), text)
