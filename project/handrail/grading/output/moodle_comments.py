"""Puts each learner's feedback into the comment column of Moodle's grading worksheet."""

import html
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from handrail.course.errors import UsageError
from handrail.grading.intake.names import joined
from handrail.grading.intake.roster import Learner
from handrail.shell import quote

# These let a later export replace its own part of a comment, and leave a marker's words alone.
_START, _END = "Feedback from Handrail", "End of the feedback from Handrail"
_OWN_PART = re.compile(f"{_START}.*{_END}", re.DOTALL)
# A spreadsheet holds 32,767 characters in a cell.
_LONGEST = 30_000


@dataclass(frozen=True)
class Comments:
    """Each learner's feedback as plain text. `column` names the column for it, if it is given."""

    texts: Mapping[Learner, str]
    column: str = ""

    def find_column(self, path: Path, header: list[str], grade_at: int) -> int:
        """Moodle translates the heading, so in other languages it has to be named."""
        wanted = joined(self.column or "Feedback comments")
        # The grade and its maximum, and all that comes before them, are never the comment.
        later = range(grade_at + 2, len(header))
        if found := [at for at in later if joined(header[at]) == wanted]:
            return found[0]
        raise UsageError(
            f"{path} has no column {self.column or 'Feedback comments'!r} after the grade. Turn "
            "on feedback comments for the assignment, and download the worksheet again. Or name "
            f"the column, which is usually the last: --comments {quote(header[-1])}"
        )

    def fill(self, learner: Learner, before: str) -> str:
        """What a learner's cell is to hold. Moodle shows it as HTML."""
        if learner not in self.texts:
            return before
        text = html.escape(self.texts[learner].strip()).replace("\n", "<br>\n")
        if len(text) > _LONGEST:
            text = text[:_LONGEST].rpartition("\n")[0] + " [cut short]"
        own = f"{_START}<br>\n{text}<br>\n{_END}".encode(errors="backslashreplace").decode()
        if _OWN_PART.search(before):
            return _OWN_PART.sub(lambda _: own, before)
        return f"{before}<br>\n{own}" if before.strip() else own
