"""Markdown and source code as HTML.

Markdown comes from the course's authors, who are trusted: a page may hold raw HTML. Source code
may be a learner's, and is always escaped.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup, escape
from pygments import highlight
from pygments.formatters.html import HtmlFormatter
from pygments.lexers import get_lexer_by_name
from pygments.util import ClassNotFound

from handrail.course.markdown import Section, anchor, sections
from handrail.reporting import message_as_html

# Highlighting is slow on some inputs, so longer source is shown without colours.
MOST_HIGHLIGHTED = 60_000


@dataclass(frozen=True)
class Page:
    """A rendered Markdown file. `body` leaves out the title, which the template supplies."""

    body: Markup
    sections: Sequence[Section]


def render_page(text: str, relink: Callable[[str], str] = str) -> Page:
    """Render a lesson or a task. `relink` rewrites the address of each link and picture."""
    tokens = _parse(text)
    for child in (child for token in tokens for child in token.children or ()):
        for attribute in {"href", "src"} & set(child.attrs):
            child.attrs[attribute] = relink(str(child.attrs[attribute]))
    return Page(Markup(_PAGES.renderer.render(tokens, _PAGES.options, {})), sections(text))


def note(text: str) -> Markup:
    """Render a hint or a question: only code and lists, so that `__next__` is not made bold."""
    code_set_apart = re.sub(r"(?m)^(\S.*\n)(?= {4})", r"\1\n", text)
    return Markup(_NOTES.render(code_set_apart))


def phrase(text: str) -> Markup:
    """Render one line as `note` does, with no paragraph around it."""
    return Markup(_NOTES.renderInline(text))


def message(text: str) -> Markup:
    """Render one of Handrail's messages: what is in backticks is code, and its lines are kept."""
    return Markup(message_as_html(text))


def highlighted(source: str, language: str) -> Markup:
    """Source code as escaped HTML, coloured if Pygments knows the language."""
    if len(source) > MOST_HIGHLIGHTED:
        return escape(source)
    try:
        lexer = get_lexer_by_name(language, stripnl=False)
    except ClassNotFound:
        return escape(source)
    return Markup(highlight(source, lexer, HtmlFormatter(nowrap=True)))


def code_lines(source: str, language: str = "python") -> list[Markup]:
    """Highlighted lines, split where Python splits them so that a story's line numbers fit."""
    text = re.sub(r"\r\n?", "\n", source)
    return highlighted(text, language).removesuffix("\n").split("\n") if text else []


def _parse(text: str) -> list[Token]:
    """Parse a page: drop its title, give headings anchors, and make lone images figures."""
    tokens = _PAGES.parse(text)
    if tokens and tokens[0].tag == "h1":
        del tokens[:3]
    for index, token in enumerate(tokens):
        if token.type == "heading_open":
            token.attrs["id"] = anchor(tokens[index + 1].content)
        elif token.type == "inline" and [c.type for c in token.children or ()] == ["image"]:
            tokens[index - 1].hidden = tokens[index + 1].hidden = True
            (token.children or [])[0].meta["is_figure"] = True
            if tokens[index + 2 :] and tokens[index + 2].info == "text":
                tokens[index + 2].meta["label"] = "The diagram as text"
    return tokens


def _fence(_: Any, tokens: Sequence[Token], index: int, *__: Any) -> str:
    token = tokens[index]
    language = token.info.strip().partition(" ")[0]
    label = token.meta.get("label", "Output" if language == "output" else "")
    caption = Markup("<figcaption>{}</figcaption>").format(label) if label else ""
    frame = Markup('<figure class="listing {}">{}<pre tabindex="0"><code>{}</code></pre></figure>')
    source = highlighted(token.content, "text" if language == "output" else language)
    return str(frame.format("output" if label else "", caption, source))


def _image(_: Any, tokens: Sequence[Token], index: int, *__: Any) -> str:
    token = tokens[index]
    image = Markup('<img src="{}" alt="{}">').format(token.attrs["src"], token.content)
    frame = Markup(
        '<figure class="diagram"><div class="scrolls" tabindex="0">{}</div>'
        '<figcaption aria-hidden="true">{}</figcaption></figure>'
    )
    return str(frame.format(image, token.content) if token.meta.get("is_figure") else image)


def _aligned_by_class(renderer: Any, tokens: Sequence[Token], index: int, *rest: Any) -> str:
    """Align a table cell by class, as the content security policy forbids style attributes."""
    if style := tokens[index].attrs.pop("style", None):
        tokens[index].attrs["class"] = str(style).removeprefix("text-align:")
    return str(renderer.renderToken(tokens, index, *rest))


_NOTES = MarkdownIt("zero").enable(["backticks", "code", "fence", "list", "newline"])
_PAGES = MarkdownIt("commonmark").enable("table")
_PAGES.add_render_rule("fence", _fence)
_PAGES.add_render_rule("code_block", _fence)
_PAGES.add_render_rule("image", _image)
_PAGES.add_render_rule("th_open", _aligned_by_class)
_PAGES.add_render_rule("td_open", _aligned_by_class)
_PAGES.add_render_rule("table_open", lambda *_: '<div class="scrolls" tabindex="0"><table>')
_PAGES.add_render_rule("table_close", lambda *_: "</table></div>")
