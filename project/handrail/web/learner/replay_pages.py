"""The replay pages: a learner chooses a shipped incident, and tries a repair on it."""

from collections.abc import Iterator, Mapping

from flask import Blueprint, abort, render_template, request

from handrail.course.errors import UsageError
from handrail.labs.replay import (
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
from handrail.runner.interpreter import Blocked

MOST_SECONDS = 120
MOST_CHARACTERS = 500


def pages() -> Blueprint:
    blueprint = Blueprint("replay", __name__, url_prefix="/replay")

    @blueprint.get("")
    def choose() -> str:
        incidents = [describe_incident(load(locate(name))) for name in SHIPPED_INCIDENTS]
        return render_template("incidents.html", incidents=incidents)

    @blueprint.route("/<name>", methods=["GET", "POST"])
    def replay(name: str) -> str:
        # `locate` would take any other name for a path.
        if name not in SHIPPED_INCIDENTS:
            abort(404)
        incident, report, problem = load(locate(name)), None, ""
        if request.method == "POST":
            try:
                repair, expect = read_experiment(incident, request.form)
                report = replay_in_own_process(locate(name), repair, expect, seconds=MOST_SECONDS)
            except (UsageError, ReplayError, Blocked) as error:
                problem = str(error)
        described = describe_incident(incident)
        return render_template("replay.html", incident=described, report=report, problem=problem)

    return blueprint


def read_experiment(incident: Incident, form: Mapping[str, str]) -> tuple[list[Repair], str]:
    """Read the repair and the expected evidence from the page's form. Raises UsageError."""
    if any(len(text) > MOST_CHARACTERS or "\0" in text for text in form.values()):
        raise UsageError(f"Keep each field to plain text of {MOST_CHARACTERS} characters or fewer.")
    expect = form.get("expect", "").strip()
    if not expect:
        raise UsageError("Enter the evidence: words that a right answer contains.")
    if form.get("repair") != "own":
        return suggested_repair(incident), expect
    repair = list(_own_repair(incident, form))
    if not repair:
        raise UsageError("Your repair changes nothing. Edit a memory or a setting.")
    return repair, expect


def _own_repair(incident: Incident, form: Mapping[str, str]) -> Iterator[Repair]:
    def edited(field: str, old: str) -> str | None:
        new = form.get(field, old).strip()
        if not new:
            raise UsageError("A memory or a setting was left empty. Give it a value.")
        return None if new == old else new

    for memory in incident.store:
        if text := edited(f"text.{memory.key}", memory.value["text"]):
            yield ReplaceMemory(memory.key, text)
        if status := edited(f"status.{memory.key}", memory.value["status"]):
            yield ChangeStatus(memory.key, status)
    for name, value in incident.settings.items():
        if setting := edited(f"setting.{name}", str(value)):
            yield ChangeSetting.from_text(name, setting)
