"""The walls lab's seeded campaign: python tools/walls_campaign.py [--runs 200] [--seed 0]"""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "project"))

from handrail.runner.interpreter import Blocked, run_with_langgraph

try:
    sys.exit(run_with_langgraph("handrail.labs.walls.campaign.main", sys.argv[1:]))
except Blocked as blocked:
    sys.exit(str(blocked))
