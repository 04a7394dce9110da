"""Replay. It runs as the command does, in another process: it blocks effects in every thread."""

import json
import subprocess
import sys
from collections.abc import Iterator, Mapping
from functools import cache
from typing import Any

from flask import Blueprint, abort, render_template, request

from handrail.course.errors import UsageError
from handrail.runner.interpreter import boot_command

MOST_SECONDS = 120
MOST_CHARACTERS = 500


def pages() -> Blueprint:
    blueprint = Blueprint("replay", __name__, url_prefix="/replay")

    @blueprint.get("")
    def choose() -> str:
        return render_template("incidents.html", incidents=_incidents())

    @blueprint.route("/<name>", methods=["GET", "POST"])
    def replay(name: str) -> str:
        incident = next((i for i in _incidents() if i["name"] == name), None) or abort(404)
        report, problem = None, ""
        if request.method == "POST":
            try:
                report = _replay("run", name, *options(incident, request.form))
            except UsageError as error:
                problem = str(error)
        return render_template("replay.html", incident=incident, report=report, problem=problem)

    return blueprint


def options(incident: Mapping[str, Any], form: Mapping[str, str]) -> list[str]:
    """Each is one argument, joined with =, so that no text can pass for an option."""
    if any(len(text) > MOST_CHARACTERS or "\0" in text for text in form.values()):
        raise UsageError(f"Keep each field to plain text of {MOST_CHARACTERS} characters or fewer.")
    expect = form.get("expect", "").strip()
    if not expect:
        raise UsageError("Enter the evidence: words that a right answer contains.")
    own = form.get("repair") == "own"
    changes = list(_changes(incident, form)) if own else []
    if own and not changes:
        raise UsageError("Your repair changes nothing. Edit a memory or a setting.")
    return [f"--expect={expect}", *changes]


def _changes(incident: Mapping[str, Any], form: Mapping[str, str]) -> Iterator[str]:
    def edit(name: str, old: str) -> str | None:
        new = form.get(name, old).strip()
        if not new:
            raise UsageError("A memory or a setting was left empty. Give it a value.")
        return None if new == old else new

    for memory in incident["memories"]:
        key, value = memory["key"], memory["value"]
        if text := edit(f"text.{key}", value["text"]):
            # The command would read text that starts with a brace as JSON.
            given = json.dumps(value | {"text": text}) if text.startswith("{") else text
            yield f"--replace={key}={given}"
        if status := edit(f"status.{key}", value["status"]):
            yield f"--status={key}={status}"
    for name, value in incident["settings"].items():
        if setting := edit(f"setting.{name}", str(value)):
            yield f"--set={name}={setting}"


@cache
def _incidents() -> list[dict[str, Any]]:
    return list(_replay("list")["incidents"])


def _replay(*arguments: str) -> dict[str, Any]:
    command = [*boot_command(sys.executable, "handrail.cli.main"), "replay", *arguments, "--json"]
    try:
        done = subprocess.run(
            command,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=MOST_SECONDS,
            check=False,
        )
    except subprocess.TimeoutExpired as error:
        raise UsageError(f"The replay did not end within {MOST_SECONDS} s. Try again.") from error
    if not done.stdout:
        why = done.stderr.decode(errors="replace").strip().removeprefix("handrail: ")
        raise UsageError(why or "The replay was ended before it answered. Try again.")
    return dict(json.loads(done.stdout))
