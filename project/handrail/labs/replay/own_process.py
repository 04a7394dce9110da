"""Captures or replays in a new process of the Python that has LangGraph.

The caller may lack LangGraph, or be a server: a replay blocks effects in every thread.
"""

import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from types import ModuleType
from typing import Any

from handrail.labs.replay.assistant import ASSISTANT, capture_conversation
from handrail.labs.replay.capture_and_replay import Subject, describe_error, replay
from handrail.labs.replay.incident import ReplayError, load, save
from handrail.labs.replay.repairs import Repair, repair_from_json, repair_to_json
from handrail.runner.interpreter import require_langgraph
from handrail.runner.json_call import NoReply, call_in_python


def capture_in_own_process(name: str, path: Path) -> None:
    """Capture a shipped incident anew, and save it at `path`."""
    _call(_capture, name, str(path))


def replay_in_own_process(
    path: Path,
    repair: Sequence[Repair],
    expect: str,
    graph: Path | None = None,
    seconds: float | None = None,
) -> dict[str, Any]:
    """Replay the incident at `path`, and return the report that `Comparison.to_json` builds.

    `graph` is a Python file that defines SUBJECT; without it, the assistant is replayed.
    Raises ReplayError, also after `seconds`, or Blocked if LangGraph is not installed.
    """
    changes = [repair_to_json(change) for change in repair]
    return _call(_replay, str(path), changes, expect, str(graph or ""), seconds=seconds)


def _call(
    function: Callable[..., object], *arguments: object, seconds: float | None = None
) -> dict[str, Any]:
    try:
        reply = call_in_python(require_langgraph(), function, *arguments, seconds=seconds)
    except NoReply as error:
        if error.code is None:
            raise ReplayError(f"the replay did not end within {seconds} s. Try again.") from error
        raise ReplayError(
            f"the graph's process ended with code {error.code} and no report. "
            "Look for a call that exits, or for an error above."
        ) from error
    if "error" in reply.value:
        raise ReplayError(reply.value["error"])
    return dict(reply.value)


# The functions below run in the new process.


def _capture(name: str, path: str) -> dict[str, Any]:
    try:
        save(capture_conversation(name), path)
    except ReplayError as error:
        return {"error": str(error)}
    return {}


def _replay(path: str, changes: list[object], expect: str, graph: str) -> dict[str, Any]:
    try:
        incident = load(path)
        if not graph and incident.graph != ASSISTANT.name:
            raise ReplayError(
                f"this incident is from the graph {incident.graph!r}. "
                "Name the Python file that defines its SUBJECT with --graph FILE."
            )
        subject = _load_subject(Path(graph)) if graph else ASSISTANT
        repair = [repair_from_json(change) for change in changes]
        return replay(subject, incident, repair, expect=expect).to_json()
    except ReplayError as error:
        return {"error": str(error)}


def _load_subject(path: Path) -> Subject:
    sys.path.insert(0, str(path.resolve().parent))
    # LangGraph looks a state's annotations up in its module, so that has to stay registered.
    module = sys.modules["replayed_graph"] = ModuleType("replayed_graph")
    module.__file__ = str(path.resolve())
    try:
        exec(compile(path.read_bytes(), module.__file__, "exec"), vars(module))
    except Exception as error:
        why = describe_error(error)
        raise ReplayError(f"{path} did not load ({why}). Mend that first.") from error
    subject = vars(module).get("SUBJECT")
    if not isinstance(subject, Subject):
        raise ReplayError(f"{path} has no subject. Add: SUBJECT = Subject(name, build, stages)")
    return subject
