"""Decides whether an answer is the key, however it was typed.

Letter case, spaces, quotes and a closing full stop say nothing. The form in which Python prints a
value always counts. An answer that offers two values never does.
"""

import re
import unicodedata
from decimal import Decimal

from handrail.course.questions import Key, Question

_TRUTH = {"true": True, "yes": True, "false": False, "no": False}
_QUOTES = re.compile("[\"'`\u2018\u2019\u201c\u201d\u200b\ufeff]")
_NUMBER = r"[+-]?(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:e[+-]?[0-9]{1,3})?"
_COUNTING = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen
    fifteen sixteen seventeen eighteen nineteen twenty"""
_NUMBER_WORDS = {word: number for number, word in enumerate(_COUNTING.split())}
_NUMBER_WORDS |= {"once": 1, "twice": 2}
# Words after a number that make it a range or another number, even if the question has them.
_NOT_UNITS = {"or", "and", "to", "at", "if", "not", "more", "less", "fewer", "each", "per", "plus"}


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


def same_value(key: Key, answer: object, asked: str = "") -> bool:
    """Whether an answer is the key. A number may have a unit that the text `asked` uses."""
    wanted, given = _tidy(as_text(key)), _tidy(as_text(answer))
    if not wanted.endswith((".", "!")):
        given = re.sub(r"\s*[.!]$", "", given)
    if wanted in _TRUTH:
        return _TRUTH[wanted] is _TRUTH.get(given)
    if re.fullmatch(_NUMBER, wanted):
        return _number(given, asked) == Decimal(wanted)
    if wanted.isidentifier():
        return wanted in (_name(given), _plain(given), given.replace(" ", "_"))
    wanted, given = _plain(wanted), _plain(given)
    listed = (f"[{given}]", f"({given})", f"({given},)") if isinstance(answer, list) else ()
    return wanted in (given, *listed)


def _number(given: str, asked: str) -> Decimal | None:
    """The one number in "3", "3,0", "three" or "3 calls"."""
    first, *unit = given.replace("\u2212", "-").split() or [""]
    units = {word.removesuffix("s") for word in re.findall("[a-z]+", f"{asked} times".lower())}
    for word in unit:
        if word.removesuffix("s") not in units or word in _NOT_UNITS or word in _NUMBER_WORDS:
            return None
    if first in _NUMBER_WORDS:
        return Decimal(_NUMBER_WORDS[first])
    # 1,000 is a thousand to some and one to others, so only a sure decimal comma is read.
    first = re.sub(r",(?=[0-9]{1,2}$)", ".", first)
    return Decimal(first) if re.fullmatch(_NUMBER, first) else None


def _name(given: str) -> str:
    """The one name in "review", "('review',)", "Phase.REVIEW" or "<Phase.REVIEW: 'REVIEW'>"."""
    alone = re.fullmatch(r"[(\[{](.*?),? ?[)\]}]", given)
    given = (alone[1] if alone else given).strip()
    member = re.fullmatch(r"<?\w+\.(\w+)(?:: ?(?:\1|[0-9]+)>)?", given)
    return member[1] if member else given


def _letters(question: Question, typed: str) -> set[str]:
    options, plain = dict(question.options), _plain(typed).removesuffix(".")
    if plain in options:
        return {plain}
    for letter, text in options.items():
        if plain in (_plain(each).removesuffix(".") for each in (text, f"{letter}) {text}")):
            return {letter}
    words = [word for word in re.findall(r"\w+", typed.lower()) if word != "and"]
    letters = "".join(words)
    # "ac" is two letters where several are asked for; elsewhere "bad" is a word.
    apart = question.several or len(letters) == len(words)
    return set(letters) if apart and set(letters) <= set(options) else set()


def _tidy(text: str) -> str:
    """The text in small letters, without quotes, and with single spaces."""
    return " ".join(_QUOTES.sub("", unicodedata.normalize("NFKC", text).casefold()).split())


def _plain(text: str) -> str:
    return _tidy(text).replace(" ", "")
