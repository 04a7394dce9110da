"""The replay pages: a learner chooses an incident, shipped or their own, and tries a repair."""

import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from flask import Blueprint, abort, render_template, request
from flask.typing import ResponseReturnValue

from handrail.course.errors import UsageError
from handrail.labs.replay import (
    ASSISTANT,
    SHIPPED_INCIDENTS,
    ChangeSetting,
    ChangeStatus,
    Incident,
    Repair,
    ReplaceMemory,
    ReplayError,
    describe_incident,
    load,
    locate,
    replay_in_own_process,
    suggested_repair,
)
from handrail.labs.replay.finding import graph_files, incident_files
from handrail.labs.replay.incident import as_text, canonical
from handrail.runner.interpreter import Blocked
from handrail.web.learner.results import ResultPages

MOST_SECONDS = 120
MOST_CHARACTERS = 500


@dataclass(frozen=True)
class MemoryRow:
    """A memory as the page shows it. If it has no field "text", `text` is its value as JSON."""

    name: str
    text: str
    status: str
    is_json: bool


def pages(root: Path) -> Blueprint:
    """The pages for the shipped incidents, and for those in the workspace at `root`."""
    blueprint = Blueprint("replay", __name__, url_prefix="/replay")
    results = ResultPages()

    @blueprint.get("")
    def choose() -> str:
        shipped = {name: describe_incident(load(locate(name))) for name in SHIPPED_INCIDENTS}
        own, unreadable = {}, []
        for name in incident_files(root):
            try:
                own[name] = describe_incident(load(root / name))
            except ReplayError as error:
                unreadable.append(str(error))
        return render_template("incidents.html", shipped=shipped, own=own, unreadable=unreadable)

    @blueprint.route("/<name>", methods=["GET", "POST"])
    def replay(name: str) -> ResponseReturnValue:
        # `locate` would take any other name for a path.
        return page_for(name, locate(name)) if name in SHIPPED_INCIDENTS else abort(404)

    @blueprint.route("/file/<path:name>", methods=["GET", "POST"])
    def replay_own(name: str) -> ResponseReturnValue:
        return page_for(name, root / name) if name in incident_files(root) else abort(404)

    def page_for(name: str, path: Path) -> ResponseReturnValue:
        if kept := results.asked_for():
            return kept
        incident, report, problem = load(path), None, ""
        graphs = None if incident.graph == ASSISTANT.name else graph_files(root, incident.graph)
        if request.method == "POST":
            try:
                repair, expect = read_experiment(incident, request.form)
                graph = None if graphs is None else root / _chosen_graph(graphs, request.form)
                report = replay_in_own_process(path, repair, expect, graph, MOST_SECONDS)
            except (UsageError, Blocked) as error:
                problem = str(error)
        page = render_template(
            "replay.html",
            name=name,
            incident=describe_incident(incident),
            memories=_memory_rows(incident),
            settings={name: as_text(value) for name, value in incident.settings.items()},
            graphs=graphs,
            report=report,
            problem=problem,
        )
        return results.keep(page) if request.method == "POST" else page

    return blueprint


def read_experiment(incident: Incident, form: Mapping[str, str]) -> tuple[list[Repair], str]:
    """Read the repair and the expected evidence from the page's form. Raises UsageError."""
    expect = _plain(form.get("expect", "").strip())
    if not expect:
        raise UsageError("Enter the evidence: words that a right answer contains.")
    if form.get("repair") != "own" and incident.repair:
        return suggested_repair(incident), expect
    repair = list(_own_repair(incident, form))
    if not repair:
        raise UsageError("Your repair changes nothing. Edit a memory or a setting.")
    return repair, expect


def _chosen_graph(graphs: list[str], form: Mapping[str, str]) -> str:
    if form.get("graph") not in graphs:
        raise UsageError(
            "This incident is from a graph of your own. Put the Python file that defines its "
            "SUBJECT in the workspace, and choose it."
        )
    return form["graph"]


def _memory_rows(incident: Incident) -> list[MemoryRow]:
    keys, rows = [memory.key for memory in incident.store], []
    for memory in incident.store:
        name = memory.key if keys.count(memory.key) == 1 else memory.path
        text, status = memory.value.get("text"), memory.value.get("status")
        if isinstance(text, str):
            rows.append(MemoryRow(name, text, status if isinstance(status, str) else "", False))
        else:
            rows.append(MemoryRow(name, canonical(memory.value), "", True))
    return rows


def _own_repair(incident: Incident, form: Mapping[str, str]) -> Iterator[Repair]:
    def edited(field: str, old: str) -> str | None:
        new = form.get(field, old)
        # A browser drops the line ends from a field of one line, or makes spaces of them.
        if new.split() in (old.split(), re.sub("[\r\n]", "", old).split()):
            return None
        if not new.strip():
            raise UsageError("A memory or a setting was left empty. Give it a value.")
        return _plain(new.strip())

    for row in _memory_rows(incident):
        if text := edited(f"text.{row.name}", row.text):
            yield ReplaceMemory(row.name, _json_object(row.name, text) if row.is_json else text)
        if status := edited(f"status.{row.name}", row.status):
            yield ChangeStatus(row.name, status)
    for name, old in incident.settings.items():
        if new := edited(f"setting.{name}", as_text(old)):
            # The page shows text without quotes, so "5" typed over text is text too.
            is_text = isinstance(old, str)
            yield ChangeSetting(name, new) if is_text else ChangeSetting.from_text(name, new)


def _json_object(name: str, text: str) -> dict[str, object]:
    try:
        value = json.loads(text)
    except ValueError:
        value = None
    if not isinstance(value, dict):
        raise UsageError(f"The memory {name} must stay a JSON object. Check its quotes and braces.")
    return value


def _plain(text: str) -> str:
    if len(text) > MOST_CHARACTERS or "\0" in text:
        raise UsageError(
            f"Keep what you change to plain text of {MOST_CHARACTERS} characters or fewer. "
            "For more, use: handrail replay run"
        )
    return text
