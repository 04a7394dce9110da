"""Compares values from different runs, without the parts that differ in every run."""

import re
from collections.abc import Iterable, Iterator
from itertools import zip_longest
from typing import Any

from handrail.testing.crash.approvals import tool_calls_in
from handrail.testing.crash.fresh import DrawnIds, Times
from handrail.testing.crash.records import Call, RunRecord
from handrail.testing.snapshots import RANDOM_ID, as_data

_MESSAGE_FIELDS = ("type", "content", "name", "tool_calls", "invalid_tool_calls", "status")
_ABSENT = "<absent>"


class Comparer:
    """Masks fresh ids, the present time, the ids of messages, and the fields in `may_differ`.

    It learns from two runs without faults which UUIDs are fixed, and which effects get a fresh
    key in each run. A receiver never uses it: keys are compared exactly.
    """

    def __init__(self, may_differ: frozenset[str]) -> None:
        self._may_differ = may_differ
        self.drawn_ids = DrawnIds()
        self.times = Times()
        self._fixed_ids: set[str] = set()
        self._fresh_keys: set[str] = set()
        self._effects_with_fresh_keys: set[str] = set()

    def learn(self, first: RunRecord, second: RunRecord) -> bool:
        """Returns whether it found another effect with fresh keys."""
        texts = [repr(as_data(record)) for record in (first, second)]
        self._fixed_ids |= set(RANDOM_ID.findall(texts[0])) & set(RANDOM_ID.findall(texts[1]))
        self.times.learn(*texts)
        fresh = {
            one.effect
            for one, other in zip(first.calls, second.calls, strict=False)
            if one.effect == other.effect and one.key != other.key
        }
        is_news = not fresh <= self._effects_with_fresh_keys
        self._effects_with_fresh_keys |= fresh
        for call in (*first.calls, *second.calls):
            self.see(call)
        return is_news

    def see(self, call: Call) -> None:
        """Take note of a fresh key, so that it is masked in the state and the Store too."""
        key = call.key if self.has_fresh_key(call) and isinstance(call.key, str) else ""
        # A short key could stand in any text by chance. A UUID is masked anyway.
        if len(key) >= 6 and not RANDOM_ID.search(key):
            self._fresh_keys.add(key)

    def has_fresh_key(self, call: Call) -> bool:
        return call.effect in self._effects_with_fresh_keys

    def steady(self, value: object) -> Any:
        """The value as plain data that is equal in equal runs."""
        return self._mask(as_data(value))

    def steady_call(self, call: Call) -> str:
        """The call as text, such as refund(order='A')."""
        key = call.key if self.has_fresh_key(call) else None
        arguments = self._mask(_replaced(call.arguments, key, "<key>"))
        return _as_call(call.effect, arguments)

    def shown_question(self, question: object) -> str:
        """A question as a story shows it."""
        data = self.steady(question)
        calls = [_as_call(*each) for each in tool_calls_in(data)]
        return f"about {' and '.join(calls)}" if calls else short(data)

    def exact_call(self, call: Call) -> object:
        """The call with its ids, and without its times and the fields that may differ."""
        return call.effect, call.key, self._mask(call.arguments, keep_ids=True)

    def steady_store(self, record: RunRecord) -> list[str]:
        items = (
            f"{self.steady('/'.join((*namespace, key)))} = {_sorted(self.steady(value))!r}"
            for (namespace, key), value in record.store.items()
            if self._may_differ.isdisjoint((*namespace, key))
        )
        return sorted(items)

    def _mask(self, data: Any, keep_ids: bool = False) -> Any:
        if isinstance(data, dict):
            if "additional_kwargs" in data and "content" in data:
                data = _message_without_ids(data)
            is_tool_call = "name" in data and "args" in data
            return {
                self._mask(name, keep_ids): self._mask(value, keep_ids)
                for name, value in data.items()
                if name not in self._may_differ
                if keep_ids or not (name == "tool_call_id" or (name == "id" and is_tool_call))
            }
        if isinstance(data, list):
            return [self._mask(item, keep_ids) for item in data]
        if isinstance(data, str):
            if not keep_ids:
                for key in self._fresh_keys:
                    data = data.replace(key, "<key>")
                data = self.drawn_ids.mask(RANDOM_ID.sub(self._mask_id, data))
            return self.times.mask(data)
        if isinstance(data, int | float) and data > 1e9:
            masked = self.times.mask(str(data))
            return data if masked == str(data) else masked
        return data

    def _mask_id(self, found: re.Match[str]) -> str:
        return found[0] if found[0] in self._fixed_ids else "<id>"


def _message_without_ids(message: dict[str, Any]) -> dict[str, Any]:
    kept = {name: message[name] for name in _MESSAGE_FIELDS if message.get(name)}
    # LangChain's reply to a rejected call quotes the call's id.
    if (call_id := message.get("tool_call_id")) and isinstance(kept.get("content"), str):
        kept["content"] = kept["content"].replace(f"id {call_id}", "id <id>")
    return kept


def _as_call(name: str, arguments: dict[str, Any]) -> str:
    return f"{name}({', '.join(f'{each}={value!r}' for each, value in arguments.items())})"


def _replaced(data: Any, old: object, new: object) -> Any:
    if old is None:
        return data
    if isinstance(data, dict):
        return {name: _replaced(value, old, new) for name, value in data.items()}
    return new if data == old else data


def _sorted(data: Any) -> Any:
    if isinstance(data, dict):
        return {name: _sorted(data[name]) for name in sorted(data)}
    return [_sorted(item) for item in data] if isinstance(data, list) else data


def differences(got: Any, expected: Any, path: str = "") -> Iterator[tuple[str, Any, Any]]:
    """Each place where two pieces of plain data differ: its path, and the two values there."""
    if isinstance(got, dict) and isinstance(expected, dict):
        for name in got | expected:
            inner = f"{path}.{name}" if path else name
            yield from differences(got.get(name, _ABSENT), expected.get(name, _ABSENT), inner)
    elif isinstance(got, list) and isinstance(expected, list):
        for index, pair in enumerate(zip_longest(got, expected, fillvalue=_ABSENT)):
            yield from differences(*pair, f"{path}[{index}]")
    elif got != expected and repr(got) != repr(expected):
        yield path, got, expected


def without(items: Iterable[str], others: Iterable[str]) -> list[str]:
    """The items that are left when each of the others has taken one equal item away."""
    left = list(items)
    for other in others:
        if other in left:
            left.remove(other)
    return left


def short(value: object, width: int = 120) -> str:
    text = repr(value)
    return text if len(text) <= width else f"{text[: width - 3]}..."
