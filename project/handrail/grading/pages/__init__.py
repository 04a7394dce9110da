"""The feedback page and the class summary. Each is one file with no script, safe to mail.

A feedback page is rendered from one learner's report and nothing else. Its template names no key,
explanation or model answer, because those may be set again next term.
"""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

import jinja2

from handrail import __version__
from handrail.course.catalogue import Work
from handrail.explore.story import format_steps
from handrail.grading.learners import Learner
from handrail.grading.marking_sheet import token
from handrail.grading.records import PARTS
from handrail.grading.results import Report
from handrail.grading.summary import Summary
from handrail.grading.tables import folded, to_cell


def page_name(learner: Learner) -> str:
    """Safe on any file system, and different for namesakes."""
    words = "-".join(folded(f"{learner.name} {learner.id or ''}"))[:50]
    return f"{words or 'learner'}-{token(learner.key)[:8]}.html"


def feedback_page(report: Report) -> str:
    return _templates().get_template("feedback.html").render(report=report)


def summary_page(summary: Summary, assignment: Sequence[Work], notices: Sequence[str]) -> str:
    template = _templates().get_template("summary.html")
    return template.render(summary=summary, assignment=assignment, notices=notices)


@cache
def _templates() -> jinja2.Environment:
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        auto_reload=False,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
    )
    templates.filters |= {"points": to_cell, "tell": format_steps}
    templates.globals |= {"version": __version__, "parts": PARTS}
    return templates
