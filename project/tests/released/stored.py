"""Unpacks the samples that release 0.1.0 wrote, and runs today's command on them.

The framework suite imports this too, so it uses only the standard library.
"""

import csv
import json
import os
import sqlite3
import subprocess
import sys
import tarfile
from contextlib import closing
from pathlib import Path

SAMPLES = Path(__file__).with_name("samples")
PROJECT = Path(__file__).resolve().parents[2]
WRITTEN_IN = "/tmp/handrail-sample"


def unpack(folder, *samples):
    """Put the samples side by side in a folder, as if they had been written there."""
    for sample in samples:
        with tarfile.open(SAMPLES / f"{sample}.tar.gz") as archive:
            # Python has had this filter since 3.11.4, and since 3.12 it warns if none is set.
            archive.extraction_filter = getattr(tarfile, "data_filter", None)
            archive.extractall(folder)
    here = folder.resolve().as_posix()
    if "workspace" in samples:
        settings = folder / "ada/handrail.toml"
        settings.write_bytes(settings.read_bytes().replace(WRITTEN_IN.encode(), here.encode()))
    if "grading" in samples:
        with closing(sqlite3.connect(folder / "week3/.handrail/grading.sqlite")) as store, store:
            store.execute("UPDATE settings SET value = replace(value, ?, ?)", (WRITTEN_IN, here))


def python(folder, *arguments, code=0, env=None):
    """Run Python in a folder with today's Handrail. Checks the exit code, and returns stdout."""
    done = subprocess.run(
        [sys.executable, *map(str, arguments)],
        cwd=folder,
        env=os.environ | {"PYTHONPATH": str(PROJECT), "PYTHONUTF8": "1"} | (env or {}),
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        check=False,
    )
    report = f"{arguments} exited with {done.returncode}:\n{done.stdout}{done.stderr}"
    assert done.returncode == code, report
    assert "Traceback" not in done.stderr, report
    return done.stdout


def run(folder, *arguments, **options):
    """Run `handrail` with these arguments."""
    return python(folder, "-m", "handrail", *arguments, **options)


def run_json(folder, *arguments, **options):
    return json.loads(run(folder, *arguments, "--json", **options))


def read_json(path):
    return json.loads(path.read_bytes())


def read_csv(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def differences(released, today, ignoring=(), path=""):
    """Each place where today's JSON value lacks or changes something. It may have more keys."""
    if isinstance(released, dict) and isinstance(today, dict):
        found = []
        for key, value in released.items():
            if key not in today:
                found.append(f"{path}.{key} is missing")
            elif key not in ignoring:
                found += differences(value, today[key], ignoring, f"{path}.{key}")
        return found
    if isinstance(released, list) and isinstance(today, list) and len(released) == len(today):
        return [
            difference
            for index, pair in enumerate(zip(released, today, strict=True))
            for difference in differences(*pair, ignoring, f"{path}[{index}]")
        ]
    return [] if released == today else [f"{path} was {released!r}, and is {today!r}"]


def assert_nothing_lost(problems):
    """Fail with every problem on a line of its own, so that one run shows all there is to mend."""
    if problems := list(problems):
        raise AssertionError("\n".join(["Release 0.1.0 differs from today's code:", *problems]))
