"""Grades a class. Nothing that a learner sent is trusted, and one bad file affects one result.

`grade_class` in pipeline.py runs four stages, which share their data through store.py:

    intake/     finds out whose files are whose, and stores them
    checking/   runs the checks on those files, in a sandbox
    scoring/    turns verdicts, marks and adjustments into scores
    output/     writes the gradebook, feedback pages, marking sheet and exports

`GradingFolder` in folder.py reads the results and saves marks, and marking.py marks equal answers
together. history.py records each download, and undo.py takes one back.
"""

import importlib
from typing import TYPE_CHECKING

__all__ = [
    "ClassSummary",
    "GradedAnswer",
    "GradingFolder",
    "GradingOutcome",
    "Learner",
    "LearnerReport",
    "WorkResult",
    "grade_class",
]

if TYPE_CHECKING:
    from handrail.grading.folder import GradingFolder
    from handrail.grading.intake.roster import Learner
    from handrail.grading.pipeline import GradingOutcome, grade_class
    from handrail.grading.scoring.results import (
        ClassSummary,
        GradedAnswer,
        LearnerReport,
        WorkResult,
    )
else:

    def __getattr__(name: str) -> object:
        # Loaded on first use, because `submit` and the sandbox's setup need only one module of
        # this package, and the Gradescope bundle runs without Jinja, which the pipeline imports.
        if name in __all__:
            for home in ("scoring.results", "folder", "pipeline"):
                if found := getattr(importlib.import_module(f"{__name__}.{home}"), name, None):
                    return found
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
