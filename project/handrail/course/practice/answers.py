"""When two spellings are one answer. Letter case, spaces, quotes and order say nothing."""

import re
import unicodedata
from decimal import Decimal

from handrail.course.practice.questions import Key, Question

_TRUTH = {"true": True, "yes": True, "false": False, "no": False}
_NOISE = re.compile("[\\s\"'`\u2018\u2019\u201c\u201d]")
_NUMBER = re.compile(r"[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)(e[+-]?[0-9]{1,3})?")


def as_text(answer: object) -> str:
    if isinstance(answer, bool):
        return str(answer).lower()
    if isinstance(answer, list | tuple):
        return ", ".join(map(as_text, answer))
    return str(answer).strip()


def chosen(question: Question, answer: object) -> tuple[str, ...] | None:
    """The letters that an answer names, by letter or by text. None if it names something else."""
    letters: set[str] = set()
    for part in answer if isinstance(answer, list) else [answer]:
        named = _letters(question, as_text(part))
        if not named:
            return None
        letters |= named
    return tuple(sorted(letters))


def same_value(key: Key, answer: object) -> bool:
    wanted, given = _plain(as_text(key)), _plain(as_text(answer))
    if isinstance(answer, list) and wanted in (f"[{given}]", f"({given})"):
        return True
    if wanted in _TRUTH:
        return _TRUTH[wanted] is _TRUTH.get(given)
    if _NUMBER.fullmatch(wanted):
        # 1,000 is a thousand to some and one to others, so only a sure decimal comma is read.
        given = re.sub(r",(?=[0-9]{1,2}$)", ".", given)
        return bool(_NUMBER.fullmatch(given)) and Decimal(given) == Decimal(wanted)
    return wanted == given


def _letters(question: Question, typed: str) -> set[str]:
    options, plain = dict(question.options), _plain(typed)
    if plain in options:
        return {plain}
    for letter, text in options.items():
        if plain in (_plain(text), _plain(f"{letter}) {text}")):
            return {letter}
    words = [word for word in re.findall(r"\w+", typed.lower()) if word != "and"]
    letters = "".join(words)
    # "ac" is two letters where several are asked for; elsewhere "bad" is a word.
    apart = question.several or len(letters) == len(words)
    return set(letters) if apart and set(letters) <= set(options) else set()


def _plain(text: str) -> str:
    return _NOISE.sub("", unicodedata.normalize("NFKC", text).casefold())
