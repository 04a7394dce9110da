"""Builds Gradescope's autograder zip, and grades one submission when Gradescope runs it."""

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
from handrail.formats import refuse_newer_format
from handrail.grading.checking.checker import CheckOptions, ClassChecker
from handrail.grading.checking.staging import uses_reference
from handrail.grading.folder import GradingFolder
from handrail.grading.intake.download import store_download
from handrail.grading.output.feedback import result_text
from handrail.grading.output.student_copy import (
    hidden_files,
    in_folder,
    module_files,
    program_files,
)
from handrail.grading.scoring.results import LearnerReport, WorkResult
from handrail.grading.scoring.scorer import MARKED_BY_HAND
from handrail.runner.interpreter import REFERENCE

FORMAT = 1
# Gradescope stops a run after ten minutes, and then gives 0 for everything.
SECONDS = 540
# It gives 768 MB and half a core, whatever number of cores it shows. So one check runs at a time,
# and its cap leaves room for the grader, the workers and the step by which a cap can be passed.
MEMORY_MB = 256

_SCRIPTS = ("setup.sh", "run_autograder")
_GRAPH_PACKAGES = "langgraph>=1.2.16,<2\nlanggraph-checkpoint-sqlite>=3.1.2\n"


def bundle(course: Course, assignment: Sequence[Work]) -> bytes:
    """The zip to upload: Handrail, the checks and the practice keys, but no solution.py."""
    settings = {"format": FORMAT, "assignment": [w.name for w in assignment], "seconds": SECONDS}
    files = {name: (Path(__file__).with_name("templates") / name).read_bytes() for name in _SCRIPTS}
    files["autograder.json"] = json.dumps(settings, indent=2).encode()
    files |= program_files()
    # Every module is there, so that a file for another assignment is not taken for a stray.
    for module in course.modules:
        files |= in_folder("course", module_files([module], keys=module.practice in assignment))
    for exercise in (work for work in assignment if isinstance(work, Exercise)):
        files |= in_folder("course", hidden_files(exercise))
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
        results = _grade(root)
    except (CourseError, UsageError) as problem:
        results = {"score": 0, "output": f"Nothing was graded: {problem}"}
    results |= {"output_format": "text", "test_output_format": "text"}
    write_atomically(root / "results" / "results.json", json.dumps(results, indent=2).encode())
    return 0


def _grade(root: Path) -> dict[str, object]:
    settings = json.loads(read_text(ROOT / "autograder.json"))
    refuse_newer_format("autograder.json", settings["format"], FORMAT, UsageError)
    deadline = time.monotonic() + settings["seconds"]
    options = CheckOptions(jobs=1, deadline=deadline, private=[root], memory_mb=MEMORY_MB)
    with tempfile.TemporaryDirectory() as out, GradingFolder(Path(out), create=True) as folder:
        folder.configure(only=settings["assignment"])
        store_download(folder.store, folder.course, root / "submission", folder.path, single=True)
        checker = ClassChecker(folder, options)
        print(*checker.warnings, *checker.run(), sep="\n")
        report = next(folder.reports())
        return {"output": "\n".join(report.notes), "tests": list(_tests(report))}


def _tests(report: LearnerReport) -> Iterator[dict[str, object]]:
    for result in report.results:
        most = _automatic_points(result)
        test = {"name": result.work.name, "output": result_text(result), "visibility": "visible"}
        if result.is_open and not result.answers:
            # Work that was not checked has no score, which is not the same as 0.
            yield {**test, "status": "failed"}
        else:
            status = "passed" if result.so_far >= most else "failed"
            yield {**test, "score": result.so_far, "max_score": most, "status": status}


def _automatic_points(result: WorkResult) -> int:
    """The points that need no marker. Written answers are marked in Gradescope itself."""
    questions = getattr(result.work, "questions", ())
    return result.max_score - sum(int(q.points) for q in questions if q.kind in MARKED_BY_HAND)
