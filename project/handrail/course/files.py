"""Reading text that a person saved, and writing so that a crash leaves the old file or the new."""

import json
import tomllib
from pathlib import Path
from typing import Any

from handrail.disk import write_atomically as write_atomically


def read_text(path: Path) -> str:
    return path.read_text(encoding="utf-8-sig")


def read_toml(path: Path, blame: type[Exception]) -> dict[str, Any]:
    try:
        return tomllib.loads(read_text(path))
    except OSError as error:
        raise blame(f"cannot read {path}: {error.strerror}") from error
    except UnicodeError as error:
        raise blame(f"{path} is not UTF-8 text. Save it as UTF-8.") from error
    except tomllib.TOMLDecodeError as error:
        raise blame(f"{path} is not valid TOML: {error}. Mend that line.") from error


def toml_value(value: object) -> str:
    """The standard library reads TOML and does not write it. JSON's spelling is nearly TOML's."""
    if isinstance(value, dict):
        return "{ " + ", ".join(f"{key} = {toml_value(each)}" for key, each in value.items()) + " }"
    text = json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")
    return text.encode(errors="replace").decode()
