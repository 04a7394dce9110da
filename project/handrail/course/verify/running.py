"""Running something for `verify`, where a missing LangGraph is not the course's fault."""

from handrail.runner.interpreter import Blocked
from handrail.runner.runner import Runner
from handrail.runner.tasks import Task
from handrail.runner.verdict import Status, Verdict


def run_or_block(runner: Runner, task: Task) -> Verdict:
    verdict = runner.run(task)
    if verdict.status is Status.BLOCKED:
        raise Blocked(verdict.message)
    return verdict
