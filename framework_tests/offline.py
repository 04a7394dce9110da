"""Every framework test imports this first. It finds Handrail, and takes the network away.

`unittest discover -s` runs no __init__.py, and the Python may hold nothing but LangGraph.
"""

import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]

if "handrail" not in sys.modules:
    sys.path.insert(0, str(ROOT / "project"))

from handrail.runner.guard import block_sockets, tracing_off  # noqa: E402

block_sockets()
tracing_off()
