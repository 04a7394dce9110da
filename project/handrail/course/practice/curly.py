"""Undoes an editor's curly quotes, for a sheet whose author is no longer there to retype them.

Only quotes that stand where TOML wants its own are changed. An answer's words stay as they are.
"""

import json
import re

from handrail.course.practice.parsing import CURLY, SheetError, parse_sheet, sheet_text

_QUOTE = f"[\"'{CURLY}]"
_ANSWER = re.compile(
    rf"""^(?P<start>[ \t]*[\w-]+[ \t]*=[ \t]*)
    (?P<value>
        {_QUOTE}{{3}} (?P<long>(?s:.*?)) {_QUOTE}{{3}}
      | {_QUOTE} (?P<short>.*) {_QUOTE}
      | \[ .* \]
    )[ \t]*$""",
    re.MULTILINE | re.VERBOSE,
)


def straightened(sheet: bytes) -> bytes | None:
    """The sheet with straight quotes, if it cannot be read as it is and can be read that way."""
    if _is_readable(sheet):
        return None
    try:
        mended = _ANSWER.sub(_straight, sheet_text(sheet)).encode()
    except SheetError:
        return None
    return mended if _is_readable(mended) else None


def _straight(answer: re.Match[str]) -> str:
    value = answer["value"]
    if value.startswith("["):
        return answer["start"] + re.sub(f"[{CURLY}]", '"', value)
    width = 1 if answer["long"] is None else 3
    if not set(value[:width] + value[-width:]) & set(CURLY):
        return answer[0]
    return answer["start"] + json.dumps(value[width:-width].removeprefix("\n"), ensure_ascii=False)


def _is_readable(sheet: bytes) -> bool:
    try:
        parse_sheet(sheet)
    except SheetError:
        return False
    return True
