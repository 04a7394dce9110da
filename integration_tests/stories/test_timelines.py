"""The timeline of every shipped mistake is true: its red line, and its column of saved state.

The red line is compared with a second run of the story, in which every line is traced.
"""

import importlib
import multiprocessing
import re
import sys
from concurrent.futures import ProcessPoolExecutor
from itertools import pairwise
from traceback import walk_stack
from types import ModuleType

import pytest

from handrail.authoring import read_mistakes
from handrail.conformance.rules import NODES
from handrail.course.catalogue import load_course
from handrail.explore import Code, World, explore, replay
from handrail.reporting import build_timeline
from handrail.runner.child.limits import RECURSION_LIMIT
from handrail.runner.interpreter import offer_reference

EXERCISES = {each.name: each for each in load_course().exercises}
# The Engine counts these two writes, and a story tells of them only when a crash follows.
CRASH_AFTER_A_COUNT = re.compile("crashes after (paying for a planner step|marking the call)")


@pytest.fixture(scope="module")
def problems(request):
    """For each exercise that was selected, a future of what is untrue in its timelines."""
    selected = (item for item in request.session.items if "problems" in item.fixturenames)
    names = [item.callspec.params["name"] for item in selected]
    with ProcessPoolExecutor(mp_context=multiprocessing.get_context("fork")) as pool:
        yield {name: pool.submit(problems_of, name) for name in names}


@pytest.mark.parametrize("name", EXERCISES)
def test_the_timeline_of_each_mistake_is_true(problems, name):
    assert "\n".join(problems[name].result()) == ""


def problems_of(name):
    exercise, found, lines = EXERCISES[name], [], 0
    checks = load_checks(exercise)
    for mistake in read_mistakes(exercise):
        code = Code(mistake.source.encode(), exercise.path)

        def scenario(world, code=code):
            checks.scenario(world, code)

        story = explore(scenario, checks.FAULTS, source=exercise.path).story
        drawn = build_timeline(story.steps, exercise.path)
        lines += bool(drawn.last_line)
        untrue = [*wrong_line(scenario, story, drawn, exercise.path), *late_states(story)]
        found += [f"{mistake.name}: {each}" for each in untrue]
    return found if lines else ["no story has a red line"]


def load_checks(exercise):
    sys.setrecursionlimit(RECURSION_LIMIT)
    sys.dont_write_bytecode = True
    offer_reference()
    for name in [name for name in sys.modules if name.startswith("exercise.")]:
        del sys.modules[name]
    package = sys.modules["exercise"] = ModuleType("exercise")
    package.__path__ = [str(exercise.folder)]
    return importlib.import_module("exercise.checks")


def wrong_line(scenario, story, drawn, path):
    # An exception's line comes from its traceback.
    last = story.steps[-1]
    if not drawn.last_line or last.where:
        return
    ran = lines_run(scenario, story, path)
    function, line = ran[-1]
    # A failure of one of the contract's nodes leaves out the router that ran after it.
    about_a_node = last.text.startswith((*NODES, "the graph goes on"))
    of_node = [line for function, line in ran if function in NODES and about_a_node][-1:]
    if drawn.last_line not in (line, *of_node):
        yield f"the red line is {drawn.last_line}, but {line} ran last, in {function}: {last.text}"


def lines_run(scenario, story, path):
    """Each function and line of the file that ran or was returned to, until the rule broke."""
    ran = []

    def traced(world: World):
        def on_line(frame, event, value):
            if frame.f_code.co_filename != path:
                return None
            if world.story is None:
                callers = walk_stack(frame.f_back) if event == "return" else ()
                frame = next((f for f, _ in callers if f.f_code.co_filename == path), frame)
                ran.append((frame.f_code.co_name, frame.f_lineno))
            return on_line

        before = sys.gettrace()
        sys.settrace(on_line)
        try:
            scenario(world)
        finally:
            sys.settrace(before)

    replay(traced, story.schedule, source=path)
    return ran


def late_states(story):
    """A write that is shown a row late stands beside a step that cannot have made it."""
    for before, step in pairwise(story.steps):
        changed = before.state and step.state and before.state != step.state
        if changed and (step is story.steps[-1] or writes_nothing(step)):
            yield f"the state changes beside {step.text!r}, after {before.text!r}"


def writes_nothing(step):
    if step.actor == "sqlite":
        return not re.search(r"^(COMMIT|END|RELEASE)|\(commits by itself\)", step.text)
    if step.text.startswith("the process crashes"):
        return not CRASH_AFTER_A_COUNT.search(step.text)
    return step.text.startswith(("pauses", "a new process starts"))
