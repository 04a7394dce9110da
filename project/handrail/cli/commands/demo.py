"""Run one museum job on the hand-written driver, and show every step of it.

With --model, a real model plans, and the run ends where a person is needed.
"""

from argparse import ArgumentParser, Namespace
from pathlib import Path
from pprint import pformat
from typing import Any

from handrail.cli.exits import Exit
from handrail.cli.lab_commands import row
from handrail.cli.model_demo import RUN, run_live, run_recorded
from handrail.cli.terminal import inert
from handrail.course.errors import UsageError
from handrail.engine import QUESTION, Engine, ManualClock, Refused, decision_for, drive
from handrail.explore.report import counted


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--question", metavar="TEXT", help="what the visitor asks")
    how = parser.add_mutually_exclusive_group()
    how.add_argument("--reject", action="store_true", help="let the reviewer say no")
    how.add_argument("--model", metavar="NAME", help="PROVIDER:MODEL, or a name at --base-url")
    how.add_argument("--replay", type=Path, metavar="FILE", help="repeat a recording, offline")
    parser.add_argument("--base-url", metavar="URL", help="an OpenAI-compatible server")
    parser.add_argument("--record", type=Path, metavar="FILE", help="keep each request and reply")


def run(options: Namespace) -> Exit:
    if options.model is None and (options.base_url or options.record):
        raise UsageError("--base-url and --record go with --model NAME")
    try:
        if options.model is not None:
            engine = run_live(options.model, options.base_url, options.question, options.record)
            _show_question(engine)
            claim = f"The planner was the model {options.model}"
        elif options.replay is not None:
            engine, recording = run_recorded(options.replay, options.question)
            _show_question(engine)
            claim = f"The planner was a recording of {recording.model}: no model ran"
        else:
            engine = _run_fixtures(options.question, approve=not options.reject)
            claim = "This was a simulation: no framework ran, no model ran"
    except Refused as refusal:
        raise UsageError(refusal.detail) from refusal
    _show_outcome(engine)
    print(inert(f"{claim}, and nothing was sent to a visitor."))
    return Exit.OK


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

    engine.start(RUN, QUESTION if question is None else question)
    _show_question(engine)
    drive(engine, RUN, decide)
    return engine


def _show_question(engine: Engine) -> None:
    _show("question", engine.load(RUN).question)


def _show_outcome(engine: Engine) -> None:
    job = engine.load(RUN)
    spent = (
        f"{counted(job.planner_steps, 'planner step')} and {counted(job.tool_calls, 'tool call')}"
    )
    _show("phase", f"{job.phase}, after {spent}")
    for label, value in (
        ("draft", job.draft),
        ("reason", job.stop_reason),
        ("receipt", job.receipt),
    ):
        if value is not None:
            _show(label, value)
    history = engine.history(RUN)
    _show("history", "\n".join(f"tick {e.tick}  {e.phase:<10} {e.detail}" for e in history))


def _show(label: str, value: object) -> None:
    text = value if isinstance(value, str) else pformat(value, width=100, sort_dicts=False)
    print(row(label, text))
