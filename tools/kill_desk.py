"""Kill the review desk with SIGKILL at every write boundary, and then at random moments."""

import argparse
import sys
from collections import Counter
from collections.abc import Iterable

from handrail.labs.desk.proof.campaigns import Kill, at_boundaries, at_random
from handrail.labs.desk.proof.situations import SITUATIONS
from handrail.runner.guard import block_sockets


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=200, help="how many at random (default: 200)")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    block_sockets()
    kills = [kill for name in SITUATIONS for kill in report(name, at_boundaries(name))]
    print(f"{len(kills)} kills at boundaries: {tally(kill.moment.split()[0] for kill in kills)}\n")
    chance = report(f"at random, seed {options.seed}", at_random(options.kills, options.seed))
    left = tally(kill.ending.left.phase if kill.ending.left else "no run" for kill in chance)
    print(f"They left: {left}")
    print(f"{sum('again' in kill.moment for kill in chance)} were killed again while recovering.")
    return 1 if any(kill.problems for kill in kills + chance) else 0


def report(title: str, campaign: Iterable[Kill]) -> list[Kill]:
    kills = list(campaign)
    failed = [kill for kill in kills if kill.problems]
    print(f"{title:<40}{len(kills):>4} kills, {len(failed)} failed", flush=True)
    for kill in failed:
        print(f"  {kill.situation}, killed {kill.moment}: {'; '.join(kill.problems)}")
    return kills


def tally(words: Iterable[str]) -> str:
    return ", ".join(f"{word} {count}" for word, count in Counter(words).most_common())


if __name__ == "__main__":
    sys.exit(main())
