"""Gradescope's autograder: the zip that is uploaded once, and what it runs for each submission."""

import io
import json
import stat
import tempfile
import time
import zipfile
from collections.abc import Iterator, Sequence
from pathlib import Path

from handrail.course.catalogue import ROOT, Course, Exercise, Needs, Work
from handrail.course.errors import CourseError, UsageError
from handrail.files import read_text, write_atomically
from handrail.grading.checking import Checking, Options
from handrail.grading.collecting import collect, configure
from handrail.grading.export.plain import result_text
from handrail.grading.export.student import below, module_files, program_files
from handrail.grading.folder import GradingFolder
from handrail.grading.results import Report, Result
from handrail.grading.scoring import MARKED_BY_HAND
from handrail.grading.staging import uses_reference
from handrail.runner.interpreter import REFERENCE

FORMAT = 1
# Gradescope stops a run after ten minutes, and then gives 0 for everything.
SECONDS = 540

_SCRIPTS = ("setup.sh", "run_autograder")
_GRAPH_PACKAGES = "langgraph>=1.2.16,<2\nlanggraph-checkpoint-sqlite>=3.1.2\n"


def bundle(course: Course, assignment: Sequence[Work]) -> bytes:
    """Handrail, the checks and the practice keys. No solution.py goes in."""
    settings = {"format": FORMAT, "assignment": [w.name for w in assignment], "seconds": SECONDS}
    files = {name: Path(__file__).with_name(name).read_bytes() for name in _SCRIPTS}
    files["autograder.json"] = json.dumps(settings, indent=2).encode()
    files |= program_files()
    # Every module is there, so that a file for another assignment is not taken for a stray.
    for module in course.modules:
        files |= below("course", module_files([module], keys=module.practice in assignment))
    if any(isinstance(work, Exercise) and uses_reference(work) for work in assignment):
        files[f"project/{REFERENCE.name}"] = REFERENCE.read_bytes()
    if any(work.needs is Needs.GRAPH for work in assignment):
        pins = ROOT / "requirements-graph.txt"
        files[pins.name] = pins.read_bytes() if pins.exists() else _GRAPH_PACKAGES.encode()
        versions = ROOT / "constraints.txt"
        files[versions.name] = versions.read_bytes() if versions.exists() else b""
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, content in files.items():
            entry = zipfile.ZipInfo(name)
            entry.create_system = 3  # Unix, without which the permissions are ignored.
            entry.external_attr = (stat.S_IFREG | (0o755 if name in _SCRIPTS else 0o644)) << 16
            script = content.replace(b"\r\n", b"\n")
            archive.writestr(entry, script if name in _SCRIPTS else content, zipfile.ZIP_DEFLATED)
    return packed.getvalue()


def main(arguments: list[str]) -> int:
    """Grade `submission/` into `results/results.json`, both in the folder that is named."""
    root = Path(arguments[0])
    try:
        results = _graded(root)
    except (CourseError, UsageError) as problem:
        results = {"score": 0, "output": f"Nothing was graded: {problem}"}
    results |= {"output_format": "text", "test_output_format": "text"}
    write_atomically(root / "results" / "results.json", json.dumps(results, indent=2).encode())
    return 0


def _graded(root: Path) -> dict[str, object]:
    settings = json.loads(read_text(ROOT / "autograder.json"))
    if settings["format"] > FORMAT:
        raise UsageError("autograder.json is from a newer Handrail. Export the bundle again.")
    options = Options(deadline=time.monotonic() + settings["seconds"], private=[root])
    with tempfile.TemporaryDirectory() as out, GradingFolder(Path(out), create=True) as folder:
        configure(folder, only=settings["assignment"])
        collect(folder, root / "submission", single=True)
        checking = Checking(folder, options)
        print(*checking.warnings, *checking.run(), sep="\n")
        report = next(folder.reports())
        return {"output": "\n".join(report.notes), "tests": list(_tests(report))}


def _tests(report: Report) -> Iterator[dict[str, object]]:
    for result in report.results:
        most = _automatic_points(result)
        test = {"name": result.work.name, "output": result_text(result), "visibility": "visible"}
        if result.is_open and not result.answers:
            # Work that was not checked has no score, which is not the same as 0.
            yield {**test, "status": "failed"}
        else:
            status = "passed" if result.so_far >= most else "failed"
            yield {**test, "score": result.so_far, "max_score": most, "status": status}


def _automatic_points(result: Result) -> int:
    """Written answers are left to Gradescope's own manual grading."""
    questions = getattr(result.work, "questions", ())
    return result.max_score - sum(int(q.points) for q in questions if q.kind in MARKED_BY_HAND)
