"""Both suites run with sockets blocked and tracing off. The framework suite is optional."""

import gc
import os
from importlib.util import find_spec

from handrail.runner.guard import block_sockets, tracing_off

block_sockets()
tracing_off()
# Many containers set this. Every command that a test starts would then compile Handrail anew.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)

collect_ignore_glob = [] if find_spec("langgraph") else ["framework_tests/*"]


def pytest_collection_finish():
    """Spare the garbage collector the tests and their imports, which stay until the end."""
    gc.freeze()
