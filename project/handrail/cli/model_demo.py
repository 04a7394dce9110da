"""`handrail demo` with a model as the planner, live or from a recording."""

from collections.abc import Callable
from pathlib import Path

from handrail.course.errors import UsageError
from handrail.engine import QUESTION, Engine, Job, Phase
from handrail.labs.model import BadRecording, ModelPlanner, Recorder, Recording, Replayer
from handrail.runner.interpreter import Blocked

RUN = "demo"


def run_live(name: str, base_url: str | None, question: str | None, record: Path | None) -> Engine:
    try:
        from handrail.labs.model.connect import SAMPLING, CannotConnect, connect
    except ImportError as error:
        advice = "From Handrail's folder, run: python -m pip install '.[model]'"
        raise Blocked(f"--model needs the extra `model`. {advice}") from error
    try:
        chat = connect(name, base_url)
    except CannotConnect as error:
        raise UsageError(str(error)) from None
    recording = Recording(name, dict(SAMPLING), QUESTION if question is None else question)
    engine = Engine(planner=ModelPlanner(Recorder(chat, recording)))
    engine.start(RUN, recording.question)
    if record is None:
        return until_a_person_is_needed(engine)
    # Opened first, so that no call is paid for whose recording could not be kept.
    with record.open("x", encoding="utf-8") as file:
        try:
            return until_a_person_is_needed(engine)
        finally:
            file.write(recording.to_json())


def run_recorded(path: Path, question: str | None) -> tuple[Engine, Recording]:
    try:
        recording = Recording.from_json(path.read_bytes())
    except BadRecording as error:
        raise UsageError(f"cannot replay {path}: {error}. Record the run again.") from error
    replayer = Replayer(recording)
    engine = Engine(planner=ModelPlanner(replayer, wait=lambda seconds: None))
    engine.start(RUN, recording.question if question is None else question)
    until_a_person_is_needed(engine)
    if replayer.missed is not None:
        raise UsageError(f"{replayer.missed}. No model was called. Record the run again.")
    return engine, recording


def until_a_person_is_needed(engine: Engine) -> Engine:
    """A model's draft is never approved by a fixture, so the run ends in REVIEW or STOPPED."""
    moves: dict[Phase, Callable[[str], Job]] = {
        Phase.ACTIVE: engine.plan,
        Phase.RESERVED: engine.invoke,
    }
    while move := moves.get(engine.load(RUN).phase):
        move(RUN)
    return engine
