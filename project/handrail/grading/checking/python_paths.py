"""Reports where a Python is installed. It runs in that Python, so it imports almost nothing."""

import site
import sys


def python_paths() -> tuple[str, str, list[str], list[str]]:
    """This Python's prefix, base prefix, folders of installed packages and import path."""
    sites = site.getsitepackages([sys.prefix, sys.base_prefix])
    return sys.prefix, sys.base_prefix, sites, sys.path
