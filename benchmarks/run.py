"""Measures Handrail beside its peers, and prints the table of docs/benchmarks.md.

It exits with 0 if every target is met, 1 if one is not, and 2 if some work came out wrong.
"""

import argparse
import os
import platform
import shutil
import sqlite3
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import crash_test_speed
import grading_speed
import museum_job
import one_check
import save_to_verdict
import service_speed
from measuring import Bound, Figure, Settings, WrongResult, duration, note, timed

from handrail.grading.checking.checker import core_count
from handrail.runner.interpreter import Blocked, graph_python

BENCHMARKS: dict[str, Callable[[Settings, Path], Iterator[Figure]]] = {
    "check": one_check.measure,
    "watch": save_to_verdict.measure,
    "hundred": grading_speed.hundred,
    "course": grading_speed.whole_course,
    "thousand": grading_speed.thousand,
    "engine": museum_job.measure,
    "crash": crash_test_speed.measure,
    "service": service_speed.throughput,
    "waiting": service_speed.listing,
}

_VERSION = "import sys, importlib.metadata as m; print(m.version(sys.argv[1]))"


def main() -> int:
    names, settings = _parse_arguments()
    print(_machine(settings))
    print("\n| work | Handrail | beside it | ratio | target | result |\n|---|---|---|---|---|---|")
    code = 0
    for name in names:
        started = time.perf_counter()
        try:
            with tempfile.TemporaryDirectory(prefix="handrail-benchmark-") as scratch:
                for figure in BENCHMARKS[name](settings, Path(scratch)):
                    print(_row(figure, settings), flush=True)
                    code = max(code, int(not figure.met and not settings.quick))
        except (WrongResult, Blocked) as problem:
            note(f"{name} gives no figure: {problem}\nMend that, then run this again with: {name}")
            code = 2
        note(f"  {name} took {duration(time.perf_counter() - started)}")
    return code


def _parse_arguments() -> tuple[list[str], Settings]:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"any of {', '.join(BENCHMARKS)}")
    parser.add_argument("--otter", metavar="PYTHON", help="a Python that has otter-grader")
    parser.add_argument("--quick", action="store_true", help="tiny sizes, to see that it all runs")
    options = parser.parse_args()
    if sys.platform != "linux":
        parser.error("the sandbox needs Linux. Run the benchmarks there.")
    if unknown := [name for name in options.names if name not in BENCHMARKS]:
        parser.error(f"there is no benchmark {unknown[0]!r}. Choose from: {', '.join(BENCHMARKS)}")
    otter = None
    if options.otter is not None:
        found = shutil.which(options.otter)
        # Not resolved: a virtual environment's python is a link, and following it leaves the place.
        otter = Path(found).absolute() if found else None
        if otter is None or _version(otter, "otter-grader") is None:
            parser.error(
                f"{options.otter} is not a Python that has otter-grader. Make an environment, and "
                "in it run: pip install otter-grader ipykernel"
            )
    return options.names or list(BENCHMARKS), Settings(otter, options.quick)


def _machine(settings: Settings) -> str:
    lines = Path("/proc/cpuinfo").read_text(encoding="utf-8").splitlines()
    models = (line.partition(": ")[2] for line in lines if line.startswith("model name"))
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 2**30
    pythons = {
        "pytest": sys.executable,
        "langgraph": graph_python(),
        "otter-grader": settings.otter,
    }
    versions = {name: _version(python, name) for name, python in pythons.items() if python}
    return (
        f"{next(models, platform.machine())}, {core_count()} cores, {memory:.0f} GB, Linux; "
        f"load {os.getloadavg()[0]:.1f} at the start.\n"
        f"Python {platform.python_version()}, SQLite {sqlite3.sqlite_version}, "
        + ", ".join(f"{name} {version}" for name, version in versions.items() if version)
        + "."
    )


def _version(python: str | Path, package: str) -> str | None:
    try:
        return timed([python, "-c", _VERSION, package], Path.cwd()).output.strip()
    except (WrongResult, OSError):
        return None


def _row(figure: Figure, settings: Settings) -> str:
    unit = "x faster" if figure.bound is Bound.AT_LEAST and figure.target >= 1 else "x"
    if figure.ratio is None:
        ratio, result = "", "not measured"
    else:
        ratio, result = f"{figure.ratio:.2f}{unit}", "met" if figure.met else "MISSED"
    target = f"{figure.bound} {figure.target:g}x"
    result = "too small to judge" if settings.quick else result
    return f"| {' | '.join((figure.work, figure.ours, figure.peer, ratio, target, result))} |"


if __name__ == "__main__":
    try:
        sys.exit(main())
    except Blocked as blocked:
        note(str(blocked))
        sys.exit(2)
