"""A list of commands, any of which may fail, and an operator who may say no."""

import re
from types import SimpleNamespace

from langgraph.types import Command

from handrail.explore import Code, Lane, Rule, World
from handrail.testing import Thread, ThreadState

PAUSES = Rule(
    "pauses", "each risky command must be put to the operator", "A pause is an exception", 2
)
ONCE = Rule("runs-once", "a command must run once, and only if it may", "A pause is an exception")
RESULTS = Rule("results", "every command must get its result", "A pause is an exception")

RULES = (PAUSES, ONCE, RESULTS)
FAULTS = 2
DEFINES = ("build_graph",)

COMMANDS = ("list disks", "wipe cache", "wipe cache", "show uptime")
RISKY = "wipe cache"
ANSWERS = {f"the operator answers {answer!r}": answer for answer in (True, False, "no", 1)}


class VendorError(Exception):
    """A kind that no list of exceptions would name."""


TROUBLES = {
    "none": ("", "", VendorError),
    "running 'list disks' will fail": ("run", "list disks", OSError),
    "running 'wipe cache' will fail": ("run", RISKY, VendorError),
    "is_risky will fail for 'wipe cache'": ("is_risky", RISKY, VendorError),
}


def scenario(world: World, code: Code) -> None:
    method, victim, error = world.choose("trouble", TROUBLES)
    ran: list[str] = []

    def fail_if_due(called: str, command: str) -> None:
        if (called, command) == (method, victim):
            raise error("no reply")

    def is_risky(command: str) -> bool:
        fail_if_due("is_risky", command)
        return command == RISKY

    def run(command: str) -> str:
        world.note("server", f"runs {command!r}", Lane.OUTSIDE)
        ran.append(command)
        fail_if_due("run", command)
        return f"did {command}"

    server = SimpleNamespace(is_risky=is_risky, run=run)
    thread = Thread(world, lambda saver: code.load().build_graph(server, saver))

    def send(message: object) -> ThreadState:
        latest = thread.send(message, blame=RESULTS)
        shown = [pause.value for pause in latest.pauses]
        end = f"ends with the results {latest.state.get('results')!r}"
        world.note("graph", f"pauses with {shown[0]!r}" if shown else _without_ids(end))
        return latest

    world.require(PAUSES, thread.graph.checkpointer, "the graph has no checkpointer")
    latest = send({"commands": list(COMMANDS)})
    due_runs, due_results = [], []
    for command in COMMANDS:
        answer: object = True
        if command == RISKY and method != "is_risky":
            shown = [pause.value for pause in latest.pauses]
            question = {"command": command}
            world.require(PAUSES, shown == [question], f"it should pause with {question}")
            world.require(ONCE, ran == due_runs, f"by now exactly {due_runs} should have run")
            if world.choose("restart", {"no": False, "the process restarts": True}):
                thread.restart()
            answer = world.choose("answer", ANSWERS)
            world.note("graph", f"is resumed with {answer!r}")
            latest = send(Command(resume=answer))
        if answer is not True:
            due_results.append("declined")
            continue
        if (method, victim) != ("is_risky", command):
            due_runs.append(command)
        due_results.append("error: no reply" if command == victim else f"did {command}")
    world.require(PAUSES, not latest.pauses, "there is nothing more to ask")
    world.require(ONCE, ran == due_runs, f"exactly {due_runs} should have run")
    results = latest.state.get("results")
    world.require(RESULTS, results == due_results, f"the results should be {due_results}")


def _without_ids(text: str) -> str:
    """A swallowed pause is printed with its id, which differs from run to run."""
    return re.sub(r", id='\w+'[^)]*", "", text)
