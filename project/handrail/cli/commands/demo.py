"""Run one museum job on the hand-written driver, and show every step of it."""

from argparse import ArgumentParser, Namespace
from pprint import pformat
from typing import Any

from handrail.cli.exits import Exit
from handrail.engine import QUESTION, Engine, ManualClock, decision_for, drive


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--reject", action="store_true", help="let the reviewer say no")


def run(options: Namespace) -> Exit:
    clock = ManualClock(5)
    engine = Engine(clock=clock)

    def decide(request: dict[str, Any]) -> dict[str, Any]:
        _show("paused", f"at tick {clock.now()}, in the phase {engine.load('demo').phase}")
        _show("payload", request)
        clock.advance(1)
        decision = decision_for(request, approve=not options.reject)
        _show("rejection" if options.reject else "approval", decision)
        return decision

    _show("question", engine.start("demo", QUESTION).question)
    job = drive(engine, "demo", decide)
    _show("phase", f"{job.phase}, after {job.tool_calls} tool call")
    _show("receipt", job.receipt)
    history = engine.history("demo")
    _show("history", "\n".join(f"tick {e.tick}  {e.phase:<10} {e.detail}" for e in history))
    print("This was a simulation: no framework ran, no model ran, and nothing was sent.")
    return Exit.OK


def _show(label: str, value: object) -> None:
    text = value if isinstance(value, str) else pformat(value, width=100, sort_dicts=False)
    print(f"{label:<10}" + text.replace("\n", "\n" + " " * 10))
