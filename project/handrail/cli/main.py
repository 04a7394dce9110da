"""The entry point: runs a subcommand, and reports expected errors without a traceback.

A command is a module or package with a docstring, `arguments(parser)` and `run(options)`, which
returns an exit code, or None for OK. Only the command that was asked for is imported, so the start
is quick and needs no optional library.
"""

import argparse
import errno
import importlib
import io
import os
import sys
from collections.abc import Sequence
from pathlib import Path
from types import ModuleType

from handrail import __version__
from handrail.cli.terminal import Exit, complain, is_interactive
from handrail.course.errors import CourseError, UsageError, did_you_mean
from handrail.runner.interpreter import Blocked

# A command that is in no group is listed last, so a new one needs only its file.
GROUPS = {
    "For learners": (
        "start watch list track read search done check hint solution reset evidence submit doctor "
        "serve"
    ),
    "For instructors": "grade history export serve new verify",
    "Labs": "demo conform desk replay walls workers",
}
_DISK_ADVICE = {
    errno.ENOSPC: ". Free some space, and run the same command again.",
    errno.EROFS: ". Name a place that can be written to.",
}


def main(arguments: Sequence[str] | None = None) -> int:
    """Run the command line `arguments`, by default the program's own. Returns the exit code."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        code = _dispatch(list(sys.argv[1:] if arguments is None else arguments))
        sys.stdout.flush()
        return code
    except (UsageError, CourseError) as error:
        complain(str(error))
        return Exit.WRONG_USE
    except Blocked as blocked:
        complain(f"blocked. {blocked}")
        return Exit.BLOCKED
    except BrokenPipeError:
        # The reader, such as `head`, has seen enough. Python would try to flush once more.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return Exit.FAILED
    except OSError as error:
        what = f"cannot use {error.filename}: {error.strerror}" if error.filename else str(error)
        complain(what + _DISK_ADVICE.get(error.errno or 0, ""))
        return Exit.WRONG_USE
    except ModuleNotFoundError as error:
        complain(f"this command needs {error.name}. From Handrail's folder, run: pip install .")
        return Exit.BLOCKED
    except KeyboardInterrupt:
        return Exit.INTERRUPTED


def _dispatch(arguments: list[str]) -> int:
    name, *rest = arguments or [_default_command()]
    if name == "help" and rest:
        name, rest = rest[0], ["--help"]
    if name in ("-h", "--help", "help"):
        print(_overview())
        return Exit.OK
    if name == "--version":
        print(f"handrail {__version__}")
        return Exit.OK
    if name not in _command_names():
        advice = did_you_mean(name, _command_names()) or " See them all with: handrail --help"
        raise UsageError(f"there is no command {name!r}.{advice}")
    command = _import_command(name)
    parser = argparse.ArgumentParser(f"handrail {name}", description=command.__doc__)
    command.arguments(parser)
    return int(command.run(parser.parse_args(rest, argparse.Namespace(as_typed=rest))) or Exit.OK)


def _default_command() -> str:
    from handrail.course.workspace import NoWorkspace, find_workspace

    try:
        find_workspace()
    except NoWorkspace:
        return "help"
    # A script that ran `watch` by accident would wait for ever.
    return "watch" if is_interactive() else "list"


def _command_names() -> list[str]:
    folder = Path(__file__).with_name("commands")
    modules = [path.stem for path in folder.glob("[a-z]*.py")]
    packages = [path.parent.name for path in folder.glob("[a-z]*/__init__.py")]
    return sorted(modules + packages)


def _import_command(name: str) -> ModuleType:
    return importlib.import_module(f"handrail.cli.commands.{name}")


def _overview() -> str:
    names = _command_names()
    groups = {title: [n for n in group.split() if n in names] for title, group in GROUPS.items()}
    groups["More"] = [name for name in names if not any(name in each for each in groups.values())]
    lines = ["usage: handrail [COMMAND] [--help]", "In a workspace, `handrail` alone runs `watch`."]
    for title, group in groups.items():
        lines += ["", title] if group else []
        for name in group:
            lines.append(f"  {name:<10}{str(_import_command(name).__doc__).splitlines()[0]}")
    return "\n".join([*lines, "", "New here? Run: handrail start"])
