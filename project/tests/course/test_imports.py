"""Which imports of a check would fail in a grader's sandbox."""

import pytest

from handrail.course.imports import missing_from_sandbox


@pytest.mark.parametrize(
    "source",
    [
        b"import handrail.reporting",
        b"import os, handrail.reporting as words",
        b"from handrail.reporting import explain",
        b"from handrail import (\n    explore,\n    reporting,\n)",
        b"from handrail import explore as search, reporting",
        b"def scenario(): import handrail.reporting",
        b"\xef\xbb\xbfimport handrail.reporting\r\n",
    ],
)
def test_every_spelling_of_an_import_is_found(source):
    assert missing_from_sandbox(source) == ["reporting"]


@pytest.mark.parametrize(
    "source",
    [
        b"import handrail",
        b"from handrail.explore import World",
        b"from . import course",
        b"from school import grading",
        b'"""For example:\nimport handrail.cli\n"""',
    ],
)
def test_what_the_sandbox_has_is_not_reported(source):
    assert missing_from_sandbox(source) == []
