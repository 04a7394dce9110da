"""Explore what can go wrong with your code, or grade a practice sheet."""

import atexit
import gc
from argparse import ArgumentParser, Namespace
from pathlib import Path

from handrail.cli.terminal import Exit
from handrail.runner.interpreter import FORK_IS_SAFE, start_worker


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("names", nargs="*", metavar="NAME", help="default: what you are working on")
    parser.add_argument(
        "--module", type=int, action="append", default=[], metavar="N", help="check a whole module"
    )
    parser.add_argument("--all", action="store_true", help="check the whole course")
    parser.add_argument("--json", action="store_true", help="print the results for programs")
    parser.add_argument("--junit", type=Path, metavar="FILE", help="also write JUnit XML, for CI")
    parser.add_argument("--schedule", metavar="S", help="rerun one story; this records no pass")
    parser.add_argument("--debug", action="store_true", help="let prints and breakpoint() work")


def run(options: Namespace) -> Exit:
    # Most of a core check is start-up, so the worker does its imports while we do ours.
    worker = start_worker(needs_graph=False) if FORK_IS_SAFE else None
    from handrail.cli.commands.check.results import check_and_report
    from handrail.runner.command import Runner

    # Otherwise the exit would take all that was imported apart, object by object.
    atexit.register(gc.freeze)
    with Runner(parallel=True, core_worker=worker) as runner:
        return check_and_report(options, runner)
