"""What works on this machine, found by trying it, and what to install for the rest."""

import importlib.util
import platform
import shutil
import sys
from collections.abc import Iterator
from dataclasses import dataclass

from handrail.course.errors import CourseError, UsageError
from handrail.course.status import all_statuses
from handrail.course.workspace import NoWorkspace, find_workspace
from handrail.runner.command import Runner
from handrail.runner.tasks import Script
from handrail.runner.verdict import Status
from handrail.shell import pip_install

_LIBRARIES = {
    "rich": ("rich", "formatted lessons and progress bars"),
    "flask": ("flask", "`handrail serve`"),
    "markdown_it": ("markdown-it-py", "lessons in the browser"),
}
_SQLITE = "import sqlite3; sqlite3.connect('probe.db').close(); print(sqlite3.sqlite_version)"
_LANGGRAPH = (
    "import importlib.metadata as m, sys; print(m.version('langgraph'), 'in', sys.executable)"
)
_LANGCHAIN = "import langchain; print(langchain.__version__)"


@dataclass(frozen=True)
class Diagnosis:
    """One line of `handrail doctor`. With no status it is only a remark: nothing is wrong."""

    subject: str
    status: Status | None
    detail: str


def diagnose(runner: Runner) -> Iterator[Diagnosis]:
    runner.warm(needs_graph=True)
    yield Diagnosis("Python", Status.PASSED, f"{platform.python_version()} in {sys.executable}")
    yield _probe(runner, "checks", Script((_SQLITE,), "probe"), "run, with SQLite")
    graph = Script((_LANGGRAPH,), "probe", needs_graph=True)
    yield (langgraph := _probe(runner, "LangGraph", graph, "version"))
    if langgraph.status is Status.PASSED:
        agent = Script((_LANGCHAIN,), "probe", needs_graph=True, needs_langchain=True)
        yield _probe(runner, "langchain", agent, "for the prebuilt agent, version")
    for module, (package, use) in _LIBRARIES.items():
        if importlib.util.find_spec(module):
            yield Diagnosis(package, Status.PASSED, f"installed, for {use}")
        else:
            install = f"{pip_install(sys.executable)} {package}"
            yield Diagnosis(package, Status.BLOCKED, f"needed for {use}. Run:\n  {install}")
    if git := shutil.which("git"):
        yield Diagnosis("git", Status.PASSED, f"{git}, for the walls lab")
    else:
        yield Diagnosis(
            "git", None, "only the walls lab needs it. Install it before you get there."
        )
    yield _workspace()


def _probe(runner: Runner, subject: str, script: Script, lead: str) -> Diagnosis:
    verdict = runner.run(script)
    if verdict.passed:
        return Diagnosis(subject, Status.PASSED, f"{lead} {verdict.output[0].strip()}")
    if verdict.status is Status.BLOCKED:
        return Diagnosis(subject, Status.BLOCKED, verdict.message)
    advice = "Make a fresh environment with Python 3.11 or newer, and install again."
    return Diagnosis(subject, Status.FAILED, f"{verdict.message}\n{advice}")


def _workspace() -> Diagnosis:
    try:
        workspace = find_workspace()
        statuses = all_statuses(workspace)
    except NoWorkspace as error:
        return Diagnosis("workspace", None, str(error))
    except (UsageError, CourseError) as error:
        return Diagnosis("workspace", Status.FAILED, str(error))
    if missing := [work.path for work, status in statuses.items() if status is Status.MISSING]:
        more = f" and {len(missing) - 1} more" if missing[1:] else ""
        return Diagnosis(
            "workspace", Status.FAILED, f"lacks {missing[0]}{more}. Run: handrail start"
        )
    return Diagnosis("workspace", Status.PASSED, str(workspace.root))
