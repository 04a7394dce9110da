"""Marks for the tests that cannot run on every system. Each skip gives its reason."""

import sys

import pytest

WINDOWS = sys.platform == "win32"


def needs_posix(what):
    return pytest.mark.skipif(WINDOWS, reason=f"needs {what}, which Windows lacks")


needs_walls = needs_posix("the walls lab's sh, flock and process groups")
needs_fork = pytest.mark.skipif(sys.platform != "linux", reason="checks are forked only on Linux")
