"""Which Python runs what needs LangGraph, and how Handrail's code is started in it."""

import os
import shutil
import subprocess
import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec
from importlib.util import spec_from_file_location
from pathlib import Path

from handrail.shell import pip_install

# The second is the name that release 0.1.0 used.
GRAPH_PYTHON_VARIABLES = ("HANDRAIL_GRAPH_PYTHON", "AABHA_GRAPH_PYTHON")
PACKAGE = Path(__file__).resolve().parents[1]
REFERENCE = PACKAGE.parent / "langgraph_migration.py"
# Elsewhere fork is missing or unsafe, so there are no workers, and each task is a new program.
FORK_IS_SAFE = sys.platform == "linux"

_FIND = (
    "import importlib.util as u, sys; "
    "sys.exit(not (u.find_spec('langgraph.graph') and u.find_spec('langgraph.checkpoint.sqlite')))"
)
# The prebuilt agent's approval middleware is taught as it is from this version on.
OLDEST_LANGCHAIN = (1, 5)
FIND_LANGCHAIN = (
    "from langchain import __version__ as v\n"
    f"if tuple(map(int, v.split('.')[:2])) < {OLDEST_LANGCHAIN}: raise ImportError(v)"
)
# The parts of the package that no check needs. A grader's sandbox is without them.
NOT_RUNTIME = ("_bundled", "authoring", "reporting.py", "cli", "course", "grading", "web")
# Only these, so that a learner's code never sees an API key.
_PASSED_ON = ("PATH", "SYSTEMROOT", "TMPDIR", "TEMP", "TMP", "LD_LIBRARY_PATH", "TERM")


class Blocked(Exception):
    """LangGraph is needed and is not there. The message says how to install it."""


class NoLangChain(Blocked):
    """LangGraph is there, but the package `langchain` is missing or too old."""

    def __init__(self, python: str) -> None:
        version = ".".join(map(str, OLDEST_LANGCHAIN))
        super().__init__(f"langchain {version} or newer {_not_installed(python)}")


def graph_python() -> str:
    """The Python that HANDRAIL_GRAPH_PYTHON names, or else this one. Raises Blocked."""
    variable = next(filter(os.environ.get, GRAPH_PYTHON_VARIABLES), None)
    if variable is None:
        return sys.executable
    named = os.environ[variable]
    found = shutil.which(os.path.expanduser(named))
    if found is None:
        raise Blocked(
            f"{variable} names {named}, which is not a program. Unset it, or point it at "
            "the Python of an environment made with: python -m pip install -r "
            "requirements-graph.txt"
        )
    # Not resolved: a virtual environment's python is a link, and following it leaves the place.
    return os.path.abspath(found)


def no_langgraph(python: str) -> Blocked:
    return Blocked(f"LangGraph {_not_installed(python)}")


def _not_installed(python: str) -> str:
    return (
        f"is not installed for {python}. From Handrail's folder, run:\n"
        f"  {pip_install(python)} -r requirements-graph.txt"
    )


def require_langgraph() -> str:
    """The graph's Python, after a quick look that LangGraph is installed for it."""
    python = graph_python()
    if not _succeeds(python, _FIND):
        raise no_langgraph(python)
    return python


def require_langchain() -> None:
    """Take a quick look for `langchain`. Raises NoLangChain, or Blocked if LangGraph is missing."""
    if not _succeeds(graph_python(), FIND_LANGCHAIN):
        raise NoLangChain(require_langgraph())


def _succeeds(python: str, code: str) -> bool:
    try:
        subprocess.run([python, "-I", "-c", code], capture_output=True, check=True)
    except (OSError, subprocess.CalledProcessError):
        return False
    return True


def boot_command(python: str, module: str, *, bare: bool = False) -> list[str]:
    """The command that runs `module.main(arguments)`. A bare Python has no installed packages."""
    flags = ["-I", "-X", "utf8", *(["-S"] if bare else [])]
    return [python, *flags, str(PACKAGE / "runner" / "boot.py"), module]


def runner_command(module: str, needs_graph: bool) -> list[str]:
    """The command for a worker or a child. Only the one for graphs sees installed packages."""
    python = graph_python() if needs_graph else sys.executable
    return boot_command(python, module, bare=not needs_graph)


def start_worker(
    needs_graph: bool, prefix: Sequence[str] = (), sandboxed: bool = False
) -> subprocess.Popen[bytes]:
    """Start a worker for a `Runner`, whose docstring explains the last two arguments."""
    module = "handrail.runner.sandbox_worker" if sandboxed else "handrail.runner.worker"
    return subprocess.Popen(
        [*prefix, *runner_command(module, needs_graph), "graph" if needs_graph else "core"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env=clean_environment(),
        # Ctrl-C is the command's to handle. The worker ends when its input does.
        start_new_session=True,
    )


def run_with_langgraph(module: str, arguments: Sequence[str]) -> int:
    """Hand this command over to `module.main(arguments)` in the graph's Python."""
    command = [*boot_command(require_langgraph(), module), *arguments]
    if os.name == "posix":
        # Becoming that program leaves one process, so a signal meant for it reaches it.
        sys.stdout.flush()
        os.execv(command[0], command)
    return subprocess.call(command)


def clean_environment() -> dict[str, str]:
    """The few environment variables that a learner's code is given."""
    return {name: os.environ[name] for name in _PASSED_ON if name in os.environ}


class _ReferenceFinder:
    def find_spec(self, name: str, *_: object) -> ModuleSpec | None:
        return spec_from_file_location(name, REFERENCE) if name == REFERENCE.stem else None


_FINDER = _ReferenceFinder()


def offer_reference() -> None:
    """Make langgraph_migration importable, in a Python where Handrail may not be installed.

    Its folder is not put on the path, because that may hold another environment's packages.
    """
    if _FINDER not in sys.meta_path:
        sys.meta_path.insert(0, _FINDER)
