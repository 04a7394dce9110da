"""Works out which question is about which call, from what the question shows.

A question is taken to be about a call unless it shows that it is about something else. So a bare
"Go ahead?" covers whatever follows it, and "Refund order A?" does not cover order B.
"""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from handrail.testing.crash.effects import Target
from handrail.testing.crash.records import Call, Question
from handrail.testing.snapshots import RANDOM_ID, as_data


class Approvals:
    """`calls` and `questions` are all that are known of, from this run and from others."""

    def __init__(
        self, targets: dict[str, Target], calls: Sequence[Call], questions: Sequence[Question]
    ) -> None:
        self._targets = targets
        self._calls = calls
        self._questions = questions

    def is_about(self, question: Question, call: Call) -> bool:
        target = self._targets[call.effect]
        if target.effect.about is not None:
            return bool(target.effect.about(question.value, call.arguments))
        tools = tools_named(question)
        if tools and target.tool is not None and target.tool.name not in tools:
            return False
        if self._names_a_rival(question, call):
            return False
        # "Pay order B?" is not about A if "Pay order A?" is asked too, even if B is never paid.
        return names_any(question, call) or not any(
            self._reads_like(question, model, call) for model in self._questions
        )

    def _reads_like(self, question: Question, model: Question, call: Call) -> bool:
        """Whether the question is the model, with other values in place of the call's."""
        shown = _values_shown(model, call)
        # Numbers alone prove nothing: "Step 1" and "Step 2" are not about a quantity of 1.
        key_name = self._targets[call.effect].key_name
        if key_name not in shown and not any(isinstance(each, str) for each in shown.values()):
            return False
        pattern = repr(as_data(model.value))
        for value in shown.values():
            pattern = re.sub(_as_word(value), "\0", pattern)
        if model.node != question.node or "\0" not in pattern or not re.search(r"\w", pattern):
            return False
        wildcard = r"""[^'"]+""".join(map(re.escape, pattern.split("\0")))
        return re.fullmatch(wildcard, repr(as_data(question.value))) is not None

    def _names_a_rival(self, question: Question, call: Call) -> bool:
        """Whether it shows another call's value for an argument, and not this call's."""
        for name, value in _fields(call.arguments):
            if not _is_telling(value) or shows(question, value):
                continue
            # A number can stand in a text by chance. It counts if questions do show this one.
            counts = isinstance(value, str) or any(shows(each, value) for each in self._questions)
            rivals = (
                other_value
                for other in self._calls
                if other.effect == call.effect
                for other_name, other_value in _fields(other.arguments)
                if other_name == name and _is_telling(other_value)
            )
            if counts and any(shows(question, rival) for rival in rivals):
                return True
        return False

    def contradiction(self, question: Question, call: Call) -> tuple[str, Any] | None:
        """A field that has an argument's name and another value: a number, a UUID or the key."""
        target = self._targets[call.effect]
        if target.effect.about is not None:
            return None
        for name, value in _fields(call.arguments):
            if not _is_telling(value) or shows(question, value):
                continue
            for shown_name, shown in _fields(_shown(question)):
                if shown_name != name or not _is_telling(shown):
                    continue
                if isinstance(value, str) and isinstance(shown, str):
                    both_ids = RANDOM_ID.search(shown) and RANDOM_ID.search(value)
                    if (name == target.key_name or both_ids) and shown not in value:
                        return name, shown
                elif not isinstance(value, str) and not isinstance(shown, str):
                    return name, shown
        return None

    def is_unfulfilled(self, question: Question, made: Sequence[Call]) -> bool:
        """Whether the question plainly asks for a call that is not among those that were made."""
        declared = {
            target.tool.name: name
            for name, target in self._targets.items()
            if target.tool is not None and target.effect.needs_approval
        }
        if tools := tools_named(question):
            effects = {call.effect for call in made if self.is_about(question, call)}
            return any(declared[tool] not in effects for tool in tools if tool in declared)
        # Otherwise it must read like a question that did lead to a call, but for the values.
        for call in self._calls:
            effect = self._targets[call.effect].effect
            if not effect.needs_approval or effect.about is not None:
                continue
            for model in self._questions:
                if self._reads_like(question, model, call):
                    own = (each for each in made if each.effect == call.effect)
                    return not any(_shows_as_much(question, each, model, call) for each in own)
        return False


def names_any(question: Question, call: Call) -> bool:
    return bool(_values_shown(question, call))


def tools_named(question: Question) -> set[str]:
    return {name for name, _ in tool_calls_in(as_data(question.value))}


def tool_calls_in(data: Any) -> Iterator[tuple[str, dict[str, Any]]]:
    """The tool calls that a question shows, as one from LangChain's approval middleware does."""
    if isinstance(data, dict):
        name = data.get("name") or data.get("action") or data.get("tool")
        if isinstance(name, str) and isinstance(data.get("args"), dict):
            yield name, data["args"]
            return
        data = list(data.values())
    for item in data if isinstance(data, list) else ():
        yield from tool_calls_in(item)


def shows(question: Question, value: object) -> bool:
    """Whether the question, or an answer that edits it, holds this value as a word of its own."""
    word = _as_word(value)
    return any(
        each == value or (isinstance(each, str) and re.search(word, each))
        for _, each in _fields(_shown(question))
        if _is_telling(each)
    )


def _as_word(value: object) -> str:
    if isinstance(value, str):
        return rf"(?<!\w){re.escape(value)}(?!\w)"
    number = re.escape(str(value).removesuffix(".0"))
    zeros = "0*" if "." in number else r"(?:\.0+)?"
    return rf"(?<![\w.]){number}{zeros}(?!\w|\.\d)"


def _shown(question: Question) -> Any:
    return as_data([question.value, question.answer])


def _values_shown(question: Question, call: Call) -> dict[str, Any]:
    fields = _fields(call.arguments)
    return {name: value for name, value in fields if _is_telling(value) and shows(question, value)}


def _shows_as_much(question: Question, call: Call, model: Question, model_call: Call) -> bool:
    return _values_shown(question, call).keys() >= _values_shown(model, model_call).keys()


def _fields(data: Any, name: str = "") -> Iterator[tuple[str, Any]]:
    """Each single value in plain data, with the name of the field that holds it."""
    if isinstance(data, dict):
        for inner_name, value in data.items():
            yield from _fields(value, inner_name)
    elif isinstance(data, list):
        for value in data:
            yield from _fields(value, name)
    else:
        yield name, data


def _is_telling(value: object) -> bool:
    return value is not None and value != "" and not isinstance(value, bool)
