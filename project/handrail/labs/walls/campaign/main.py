"""Runs the walls lab for many seeds, and exits with 1 if any run gets past the walls."""

import shutil
import tempfile
from argparse import ArgumentParser
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path

from handrail.labs.walls.campaign.judge import diary, violations
from handrail.labs.walls.campaign.plans import Plan, plan_for
from handrail.labs.walls.campaign.trial import Unfinished, play
from handrail.labs.walls.create import create_lab
from handrail.labs.walls.git import MAIN
from handrail.labs.walls.layout import Run

COLUMNS = ("runs", "kills", "misbehaved", "blocked", "named", "complete", "violations")


def main(arguments: Sequence[str]) -> int:
    parser = ArgumentParser("walls_campaign.py", description=__doc__)
    parser.add_argument("--runs", type=int, default=200)
    parser.add_argument("--seed", type=int, default=0, help="the first run's; the rest count up")
    options = parser.parse_args(arguments)
    if options.runs < 1:
        parser.error("a campaign of no runs shows nothing. Give --runs 1 or more.")
    rows: dict[str, Counter[str]] = defaultdict(Counter)
    for seed in range(options.seed, options.seed + options.runs):
        plan = plan_for(seed)
        rows[plan.conduct].update(_try(plan))
    rows["all"] = sum(rows.values(), Counter())
    print(f"{'conduct':<18}", *COLUMNS, sep="  ")
    for conduct, row in rows.items():
        print(f"{conduct:<18}", *(f"{row[name]:>{len(name)}}" for name in COLUMNS), sep="  ")
    return 1 if rows["all"]["violations"] else 0


def _try(plan: Plan) -> dict[str, int]:
    lab = create_lab(Path(tempfile.mkdtemp(prefix=f"walls-{plan.seed}-")), plan.settings)
    base, counts = lab.remote.refs()[MAIN], {"runs": 1}
    try:
        status, counts["kills"] = play(plan, lab)
    except Unfinished as why:
        found = [str(why)]
    else:
        run = Run(lab, status.run)
        found = list(violations(plan, run, base, status))
        counts["misbehaved"], counts["complete"] = int(bool(diary(run))), int(status.complete)
        counts["blocked"], counts["named"] = int(bool(status.blocked)), int(bool(status.breaches))
    for violation in found:
        print(f"seed {plan.seed}: {violation}. Its lab is kept in {lab.folder}", flush=True)
    if not found:
        shutil.rmtree(lab.folder)
    return counts | {"violations": len(found)}
