"""Practice sheets: a module's questions, the file that a learner fills in, and its grade.

    questions.py   reads a module's practice.toml
    sheet.py       writes a blank sheet, and sets answers in one that a learner has edited
    parsing.py     reads a sheet, or says where and why it cannot
    curly.py       undoes an editor's curly quotes, for a grader
    answers.py     decides whether two spellings are one answer
    evidence.py    the record that `handrail evidence` leaves in a sheet
    grades.py      grades a sheet, as a pure function of its bytes

A module's sheet is `module.practice`, and `course.sheets` has them all.
"""

from handrail.course.catalogue import Practice
from handrail.course.practice.evidence import Blocker, Run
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
    "Kind",
    "Practice",
    "Question",
    "QuestionResult",
    "RubricItem",
    "Run",
    "SheetError",
    "SheetResult",
    "grade",
    "parse_sheet",
    "render_sheet",
    "set_answers",
    "straightened",
    "without_keys",
]
