"""The course's Markdown as HTML. Its authors are trusted; no learner's text comes through here."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup

from handrail.course.markdown import anchor
from handrail.web.code import highlighted


@dataclass(frozen=True)
class Section:
    """`text` is all that stands under the heading, without markup. The first has no `anchor`."""

    heading: str
    anchor: str
    text: str


@dataclass(frozen=True)
class Page:
    """`body` leaves out the title, which each template sets in its own way."""

    body: Markup
    sections: Sequence[Section]


def page(text: str, relink: Callable[[str], str] = str) -> Page:
    tokens = _parse(text)
    for child in (child for token in tokens for child in token.children or ()):
        for attribute in {"href", "src"} & set(child.attrs):
            child.attrs[attribute] = relink(str(child.attrs[attribute]))
    return Page(Markup(_PAGES.renderer.render(tokens, _PAGES.options, {})), _sections(tokens))


def sections(text: str) -> list[Section]:
    return _sections(_parse(text))


def note(text: str) -> Markup:
    """A hint or a question, which is written for a terminal: `__next__` is not bold there."""
    code_set_apart = re.sub(r"(?m)^(\S.*\n)(?= {4})", r"\1\n", text)
    return Markup(_NOTES.render(code_set_apart))


def phrase(text: str) -> Markup:
    return Markup(_NOTES.renderInline(text))


def _parse(text: str) -> list[Token]:
    tokens = _PAGES.parse(text)
    if tokens and tokens[0].tag == "h1":
        del tokens[:3]
    for at, token in enumerate(tokens):
        if token.type == "heading_open":
            token.attrs["id"] = anchor(tokens[at + 1].content)
        elif token.type == "inline" and [c.type for c in token.children or ()] == ["image"]:
            tokens[at - 1].hidden = tokens[at + 1].hidden = True
            (token.children or [])[0].meta["alone"] = True
            if tokens[at + 2 :] and tokens[at + 2].info == "text":
                tokens[at + 2].meta["label"] = "The diagram as text"
    return tokens


def _sections(tokens: Sequence[Token]) -> list[Section]:
    found: list[tuple[str, str, list[str]]] = [("", "", [])]
    for at, token in enumerate(tokens):
        words = "".join(c.content or " " * ("break" in c.type) for c in token.children or [token])
        if at and tokens[at - 1].type == "heading_open":
            found.append((words, str(tokens[at - 1].attrs["id"]), []))
        else:
            found[-1][2].append(words)
    return [Section(head, at, " ".join(" ".join(parts).split())) for head, at, parts in found]


def _fence(_: Any, tokens: Sequence[Token], at: int, *__: Any) -> str:
    token = tokens[at]
    language = token.info.strip().partition(" ")[0]
    label = token.meta.get("label", "Output" if language == "output" else "")
    caption = Markup("<figcaption>{}</figcaption>").format(label) if label else ""
    frame = Markup('<figure class="listing {}">{}<pre tabindex="0"><code>{}</code></pre></figure>')
    source = highlighted(token.content, "text" if language == "output" else language)
    return str(frame.format("output" if label else "", caption, source))


def _image(_: Any, tokens: Sequence[Token], at: int, *__: Any) -> str:
    token = tokens[at]
    image = Markup('<img src="{}" alt="{}">').format(token.attrs["src"], token.content)
    frame = Markup(
        '<figure class="diagram"><div class="scrolls" tabindex="0">{}</div>'
        '<figcaption aria-hidden="true">{}</figcaption></figure>'
    )
    return str(frame.format(image, token.content) if token.meta.get("alone") else image)


def _aligned_by_class(renderer: Any, tokens: Sequence[Token], at: int, *rest: Any) -> str:
    """The content security policy allows no style attribute."""
    if style := tokens[at].attrs.pop("style", None):
        tokens[at].attrs["class"] = str(style).removeprefix("text-align:")
    return str(renderer.renderToken(tokens, at, *rest))


_NOTES = MarkdownIt("zero").enable(["backticks", "code", "fence", "list", "newline"])
_PAGES = MarkdownIt("commonmark").enable("table")
_PAGES.add_render_rule("fence", _fence)
_PAGES.add_render_rule("code_block", _fence)
_PAGES.add_render_rule("image", _image)
_PAGES.add_render_rule("th_open", _aligned_by_class)
_PAGES.add_render_rule("td_open", _aligned_by_class)
_PAGES.add_render_rule("table_open", lambda *_: '<div class="scrolls" tabindex="0"><table>')
_PAGES.add_render_rule("table_close", lambda *_: "</table></div>")
