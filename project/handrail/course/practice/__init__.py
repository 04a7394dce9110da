"""Practice sheets: the file that a learner fills in, and its grade.

    sheet.py            reads and writes a sheet, and says why one cannot be read
    answers.py          decides whether an answer is the key, however it was typed
    grades.py           grades a sheet, as a pure function of its bytes
    evidence.py         the record that `handrail evidence` leaves in a sheet
    contract_tests.py   runs the tests that this record reports

The questions come from the course: see `module.practice` in catalogue.py.
"""

from handrail.course.catalogue import Practice
from handrail.course.practice.evidence import Blocker, ContractRun
from handrail.course.practice.grades import QuestionResult, SheetResult, grade
from handrail.course.practice.sheet import (
    SheetError,
    parse_sheet,
    render_sheet,
    set_answers,
    straightened,
    without_keys,
)
from handrail.course.questions import Kind, Question, RubricItem

__all__ = [
    "Blocker",
    "ContractRun",
    "Kind",
    "Practice",
    "Question",
    "QuestionResult",
    "RubricItem",
    "SheetError",
    "SheetResult",
    "grade",
    "parse_sheet",
    "render_sheet",
    "set_answers",
    "straightened",
    "without_keys",
]
