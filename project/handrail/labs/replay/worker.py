"""Captures or replays in a process of its own, in the Python that has LangGraph.

A request goes in on stdin and a reply comes out on stdout, both as JSON.
"""

import json
import os
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from types import ModuleType
from typing import Any

from handrail.labs.replay.errors import ReplayError, describe
from handrail.labs.replay.incident import load, save
from handrail.labs.replay.interventions import Intervention, from_json, to_json
from handrail.labs.replay.runs import replay
from handrail.labs.replay.subject import Subject
from handrail.runner.guard import tracing_off
from handrail.runner.interpreter import boot_command, require_langgraph


def capture_apart(story: str, path: Path) -> None:
    _ask({"story": story, "path": str(path)})


def replay_apart(
    path: Path, repair: Sequence[Intervention], expect: str, graph: Path | None = None
) -> dict[str, Any]:
    """The report, as `Comparison.to_json` gives it. `graph` is a file that defines SUBJECT."""
    request = {"path": str(path), "repair": [*map(to_json, repair)], "expect": expect}
    return _ask(request | {"graph": str(graph or "")})


def _ask(request: dict[str, Any]) -> dict[str, Any]:
    command = boot_command(require_langgraph(), __name__)
    done = subprocess.run(
        command, input=json.dumps(request).encode(), stdout=subprocess.PIPE, check=False
    )
    if not done.stdout:
        raise ReplayError(
            f"the graph's process ended with code {done.returncode} and no report. "
            "Look for a call that exits, or for an error above."
        )
    reply: dict[str, Any] = json.loads(done.stdout)
    if "error" in reply:
        raise ReplayError(reply["error"])
    return reply


def main(arguments: Sequence[str]) -> int:
    tracing_off()
    with open(os.dup(1), "w", encoding="utf-8") as replies:
        # Whatever a node prints must not land in the reply.
        os.dup2(2, 1)
        try:
            reply = _serve(json.load(sys.stdin))
        except ReplayError as error:
            reply = {"error": str(error)}
        except KeyboardInterrupt:
            return 130
        json.dump(reply, replies)
    return 0


def _serve(request: dict[str, Any]) -> dict[str, Any]:
    from handrail.labs.replay.assistant import ASSISTANT
    from handrail.labs.replay.stories import capture_story

    if "story" in request:
        save(capture_story(request["story"]), request["path"])
        return {}
    incident = load(request["path"])
    if not request["graph"] and incident.graph != ASSISTANT.name:
        raise ReplayError(
            f"this incident is from the graph {incident.graph!r}. "
            "Name the Python file that defines its SUBJECT with --graph FILE."
        )
    subject = _subject_in(Path(request["graph"])) if request["graph"] else ASSISTANT
    repair = [from_json(change) for change in request["repair"]]
    return replay(subject, incident, repair, expect=request["expect"]).to_json()


def _subject_in(path: Path) -> Subject:
    sys.path.insert(0, str(path.resolve().parent))
    # LangGraph looks a state's annotations up in its module, so that has to stay registered.
    module = sys.modules["replayed_graph"] = ModuleType("replayed_graph")
    module.__file__ = str(path.resolve())
    try:
        exec(compile(path.read_bytes(), module.__file__, "exec"), vars(module))
    except Exception as error:
        raise ReplayError(f"{path} did not load ({describe(error)}). Mend that first.") from error
    subject = vars(module).get("SUBJECT")
    if not isinstance(subject, Subject):
        raise ReplayError(f"{path} has no subject. Add: SUBJECT = Subject(name, build, stages)")
    return subject
