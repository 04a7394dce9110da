"""The lab's own records: JSON with a format number, replaced whole or not at all."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from handrail.files import write_atomically

FORMAT = 1


class LabError(Exception):
    """The lab will not or cannot do this. The message gives the cause and the next step."""


def write_record(path: Path, fields: Mapping[str, object]) -> None:
    text = json.dumps({"format": FORMAT, **fields}, indent=2)
    write_atomically(path, f"{text}\n".encode())


def read_record(path: Path) -> dict[str, Any]:
    try:
        fields = json.loads(path.read_bytes())
    except (ValueError, RecursionError) as error:
        raise damaged(path) from error
    if not isinstance(fields, dict):
        raise damaged(path)
    require_format(path, fields.pop("format", None))
    return fields


def require_format(path: Path, found: object) -> None:
    if type(found) is int and found > FORMAT:
        raise LabError(
            f"{path} has format {found}, and this Handrail reads format {FORMAT}. Upgrade Handrail."
        )
    if type(found) is not int or found != FORMAT:
        raise LabError(f"{path} has no usable format. Set its format to {FORMAT}, without quotes.")


def damaged(path: Path) -> LabError:
    return LabError(f"{path} is damaged. Restore it, or make a lab: handrail walls init --dir NEW")


def read_text(path: Path) -> str:
    """A file that a person wrote."""
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeError as error:
        raise LabError(f"{path} is not UTF-8 text. Save it as UTF-8.") from error
    except OSError as error:
        raise LabError(f"cannot read {path}: {error.strerror}. Check the path.") from error
