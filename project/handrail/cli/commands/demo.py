"""Run one museum job on the hand-written driver, and show every step of it.

With --graph, LangGraph runs the job, by way of langgraph_migration.py.
With --model, a real model plans, and the run ends where a person is needed.
"""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path
from pprint import pformat
from typing import Any

from handrail.cli.terminal import inert, row
from handrail.course.errors import UsageError
from handrail.course.reference_graph import run_reference_graph
from handrail.engine import QUESTION, Engine, ManualClock, Refused, decision_for, drive
from handrail.explore.report import counted
from handrail.labs.model import (
    SAMPLING,
    BadRecording,
    ModelPlanner,
    Recorder,
    Recording,
    Replayer,
    connect,
    run_until_review,
)
from handrail.runner.interpreter import Blocked
from handrail.shell import pip_install

RUN = "demo"


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--question", metavar="TEXT", help="what the visitor asks")
    how = parser.add_mutually_exclusive_group()
    how.add_argument("--reject", action="store_true", help="let the reviewer say no")
    how.add_argument("--graph", action="store_true", help="run langgraph_migration.py")
    how.add_argument("--model", metavar="NAME", help="PROVIDER:MODEL, or a name at --base-url")
    how.add_argument("--replay", type=Path, metavar="FILE", help="repeat a recording, offline")
    parser.add_argument("--base-url", metavar="URL", help="an OpenAI-compatible server")
    parser.add_argument("--record", type=Path, metavar="FILE", help="keep each request and reply")


def run(options: Namespace) -> None:
    if options.model is None and (options.base_url or options.record):
        raise UsageError("--base-url and --record go with --model NAME")
    if options.graph:
        if options.question is not None:
            raise UsageError("the graph's demo asks its own question. Leave out --question.")
        print(run_reference_graph())
        return
    try:
        if options.model is not None:
            engine = _run_live(options.model, options.base_url, options.question, options.record)
            claim = f"The planner was the model {options.model}"
        elif options.replay is not None:
            engine, recording = _run_recorded(options.replay, options.question)
            claim = f"The planner was a recording of {recording.model}: no model ran"
        else:
            engine = _run_fixtures(options.question, approve=not options.reject)
            claim = "This was a simulation: no framework ran, no model ran"
    except Refused as refusal:
        raise UsageError(refusal.detail) from refusal
    if options.model is not None or options.replay is not None:
        _show("question", engine.load(RUN).question)
    _show_outcome(engine)
    print(inert(f"{claim}, and nothing was sent to a visitor."))


def _run_fixtures(question: str | None, approve: bool) -> Engine:
    clock = ManualClock(5)
    engine = Engine(clock=clock)

    def decide(request: dict[str, Any]) -> dict[str, Any]:
        _show("paused", f"at tick {clock.now()}, in the phase {engine.load(RUN).phase}")
        _show("payload", request)
        clock.advance(1)
        decision = decision_for(request, approve)
        _show("approval" if approve else "rejection", decision)
        return decision

    _show("question", engine.start(RUN, QUESTION if question is None else question).question)
    drive(engine, RUN, decide)
    return engine


def _run_live(name: str, base_url: str | None, question: str | None, record: Path | None) -> Engine:
    try:
        chat = connect(name, base_url)
    except ImportError as error:
        advice = f'From Handrail\'s folder, run: {pip_install(sys.executable)} -e ".[model]"'
        raise Blocked(f"--model needs the extra `model`. {advice}") from error
    recording = Recording(name, dict(SAMPLING), QUESTION if question is None else question)
    engine = Engine(planner=ModelPlanner(Recorder(chat, recording)))
    engine.start(RUN, recording.question)
    if record is None:
        run_until_review(engine, RUN)
        return engine
    # Opened first, so that no call is paid for whose recording could not be kept.
    with record.open("x", encoding="utf-8") as file:
        try:
            run_until_review(engine, RUN)
        finally:
            file.write(recording.to_json())
    return engine


def _run_recorded(path: Path, question: str | None) -> tuple[Engine, Recording]:
    try:
        recording = Recording.from_json(path.read_bytes())
    except BadRecording as error:
        raise UsageError(f"cannot replay {path}: {error}") from error
    replayer = Replayer(recording)
    engine = Engine(planner=ModelPlanner(replayer, wait=lambda seconds: None))
    engine.start(RUN, recording.question if question is None else question)
    run_until_review(engine, RUN)
    if replayer.missed is not None:
        raise UsageError(f"{replayer.missed}. No model was called. Record the run again.")
    return engine, recording


def _show_outcome(engine: Engine) -> None:
    job = engine.load(RUN)
    steps, calls = counted(job.planner_steps, "planner step"), counted(job.tool_calls, "tool call")
    _show("phase", f"{job.phase}, after {steps} and {calls}")
    results = {"draft": job.draft, "reason": job.stop_reason, "receipt": job.receipt}
    for label, value in results.items():
        if value is not None:
            _show(label, value)
    history = engine.history(RUN)
    _show("history", "\n".join(f"tick {e.tick}  {e.phase:<10} {e.detail}" for e in history))


def _show(label: str, value: object) -> None:
    text = value if isinstance(value, str) else pformat(value, width=100, sort_dicts=False)
    print(row(label, text))
