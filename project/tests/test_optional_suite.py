"""The one test that may skip. It stands for the whole framework suite."""

import os
from importlib.util import find_spec

import pytest


def test_the_framework_suite_is_collected(pytestconfig):
    if find_spec("langgraph") is None:
        if os.environ.get("HANDRAIL_REQUIRE_GRAPH"):
            pytest.fail("HANDRAIL_REQUIRE_GRAPH is set, and LangGraph is not installed")
        pytest.skip(
            "optional framework suite: LangGraph is not installed; this is no framework pass"
        )
    assert "framework_tests" in pytestconfig.getini("testpaths")
    assert list((pytestconfig.rootpath / "framework_tests").glob("test_*.py"))
