"""Source code as highlighted HTML. Pygments escapes it, so a learner's code stays text."""

import re

from markupsafe import Markup, escape
from pygments import highlight
from pygments.formatters.html import HtmlFormatter
from pygments.lexers import get_lexer_by_name
from pygments.util import ClassNotFound

# Highlighting is slow on some inputs, and nobody reads this much for its colours.
MOST_HIGHLIGHTED = 60_000


def highlighted(source: str, language: str) -> Markup:
    if len(source) > MOST_HIGHLIGHTED:
        return escape(source)
    try:
        lexer = get_lexer_by_name(language, stripnl=False)
    except ClassNotFound:
        return escape(source)
    return Markup(highlight(source, lexer, HtmlFormatter(nowrap=True)))


def lines(source: str, language: str = "python") -> list[Markup]:
    """Cut where Python cuts, so that a story's line numbers fit."""
    text = re.sub(r"\r\n?", "\n", source)
    return highlighted(text, language).removesuffix("\n").split("\n") if text else []
