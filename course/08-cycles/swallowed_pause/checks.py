"""A list of commands, any of which may fail, and an operator who may say no."""

import re
from typing import Any, NamedTuple

from langgraph.types import Command

from handrail.explore import (
    Code,
    Lane,
    Rule,
    Sizes,
    Table,
    World,
    awkward_texts,
    exceptions,
    lookalikes,
    near_twins,
    show,
)
from handrail.testing import Thread, ThreadState, repeatable_config

PAUSES = Rule(
    "pauses", "each risky command must be put to the operator", "A pause is an exception", 2
)
ONCE = Rule("runs-once", "a command must run once, and only if it may", "A pause is an exception")
RESULTS = Rule("results", "every command must get its result", "A pause is an exception")

RULES = (PAUSES, ONCE, RESULTS)
FAULTS = 2
DEFINES = ("build_graph",)

REFUSALS = {f"the operator answers {answer!r}": answer for answer in (False, "no")}
AGAIN = {"the same graph gets the same commands on a new thread, and the answer will be no": True}


class Step(NamedTuple):
    """A command, and how the server and the operator reply to it. An exception is raised."""

    command: str
    risky: bool | Exception = False
    output: str | Exception = "done"
    answer: object = True


class VendorError(Exception):
    """A kind that no list of exceptions would name."""


def plain_steps(world: World) -> list[Step]:
    troubles = {
        "none": ("3 disks", True, "wiped"),
        "running 'list disks' will fail": (OSError("no reply"), True, "wiped"),
        "running 'wipe cache' will fail": ("3 disks", True, VendorError("no reply")),
        "is_risky will fail for 'wipe cache'": ("3 disks", VendorError("no reply"), "wiped"),
    }
    disks, risky, wiped = world.choose("trouble", troubles)
    wipe = Step("wipe cache", risky, wiped)
    return [Step("list disks", output=disks), wipe, wipe, Step("show uptime", output="9 days")]


def unusual_steps() -> Table[list[Step]]:
    """Short lists with one awkward feature each, and last all of them in one list."""
    untidy = " " + " ".join(awkward_texts("Text")) + "\n"
    wipe = Step("wipe cache", True)
    errors = [*exceptions(), StopIteration("over"), OSError(2, "gone"), VendorError(untidy)]
    errors += [MemoryError("full")]
    answers = [*lookalikes(True), "True", "y", {"approve": True}, {"approved": True}]
    lists = {
        "a harmless command comes twice": [Step("date", output="Mon"), Step("date", output="Tue")],
        "a command is declined, and then approved": [wipe._replace(answer=False), wipe],
        "harmless commands only sound risky": [Step("rm -rf /tmp/x"), Step("sudo reboot")],
    }
    for answer in answers:
        if answer is not None:  # LangGraph cannot resume with None.
            lists[f"the answer will be {answer!r}"] = [wipe._replace(answer=answer)]
    for twin in near_twins(wipe.command)[:9]:
        lists[f"{twin!r} is harmless, unlike {wipe.command!r}"] = [Step(twin)]
    lists["a risky command follows a harmless twin"] = [Step("Halt "), Step("halt", True)]
    for risky, text in ((False, ""), (False, "# x"), (False, f"x{untidy}"), (True, untidy)):
        lists[f"a command is {show(text)}"] = [Step(text, risky)]
    for number, text in enumerate(("", "declined", "error: none", untidy)):
        shows = [Step(f"show {number}", output=text), Step(f"cut {number}", True, text)]
        lists[f"an output will be {show(text)}"] = shows
    for number, error in enumerate(errors):
        lists[f"run will raise {show(error)}"] = [Step(f"start {number}", output=error)]
        lists[f"is_risky will raise {show(error)}"] = [Step(f"stop {number}", error)]
    failing = [Step("mount", output=OSError("busy")), Step("fsck", OSError("busy"))]
    lists["commands that failed come again"] = [*failing, *failing]
    lists["a risky command will time out"] = [Step("sync", True, TimeoutError("slow"))]
    lists["a risky command will fail without a word"] = [Step("flush", True, VendorError())]
    # A step after each shows that the run goes on.
    table = {label: [*steps, wipe] for label, steps in lists.items()}
    everything = [*(step for steps in lists.values() for step in steps), wipe]
    return Table(table | {"many unusual commands come": everything}, combined=True)


UNUSUAL = unusual_steps()
ALONE = {
    "the only command is harmless": [Step("date")],
    "the only command is empty, and risky": [Step("", True)],
    "the only command will be declined": [Step("halt", True, answer=False)],
}


class Server:
    def __init__(self, world: World, steps: list[Step]) -> None:
        self.world = world
        self.steps = steps
        self.ran: list[str] = []

    def is_risky(self, command: str) -> object:
        return self.reply(self.step(command).risky)

    def run(self, command: str) -> object:
        self.world.note("server", f"runs {show(command)}", Lane.OUTSIDE)
        step = self.step(command)
        self.ran.append(command)
        return self.reply(step.output)

    def step(self, command: str) -> Step:
        matches = [step for step in self.steps if step.command == command] or [Step(command)]
        return matches[min(self.ran.count(command), len(matches) - 1)]

    def reply(self, value: object) -> object:
        if isinstance(value, Exception):
            raise value.with_traceback(None)
        return value


def scenario(world: World, code: Code) -> None:
    steps = world.vary("the commands", None, UNUSUAL) or world.vary("the command", None, ALONE)
    sizes = Sizes(105).stretched(code.numbers, 260)
    if not steps and (count := world.vary("the number of commands", 0, sizes)):
        steps = [Step(f"job {left}", risky=left % 4 == 1) for left in range(count, 0, -1)]
    server = Server(world, steps or plain_steps(world))
    thread = Thread(world, lambda saver: code.load().build_graph(server, saver))
    world.require(PAUSES, thread.graph.checkpointer, "the graph has no checkpointer")
    if steps:
        del thread.config["recursion_limit"]
    follow(world, thread, server)
    if not steps and world.vary("threads", False, AGAIN):
        thread.config = repeatable_config("thread-2")
        server.steps = [step._replace(output="new", answer=False) for step in server.steps]
        server.ran = []
        follow(world, thread, server)


def follow(world: World, thread: Thread, server: Server) -> None:
    """Play the operator for one run, and compare each stage with what the task asks for."""

    def send(message: object) -> ThreadState:
        latest = thread.send(message, blame=RESULTS)
        results = _without_ids(ascii(latest.state.get("results")))[:400]
        pauses = [f"pauses with {show(pause.value)}" for pause in latest.pauses]
        world.note("graph", " and ".join(pauses) or f"ends with the results {results}")
        return latest

    latest = send({"commands": [step.command for step in server.steps]})
    runs, results = [], []
    for step in server.steps:
        answer = True
        if step.risky is True:
            shown, question = [pause.value for pause in latest.pauses], {"command": step.command}
            world.require(PAUSES, shown == [question], f"it should pause with {show(question)}")
            require_list(world, ONCE, "run", server.ran, runs)
            # An unusual run is tried once, so its restart is certain, and comes near its end.
            if world.varied and step is server.steps[-1]:
                world.note("", "the process restarts")
                thread.restart()
            if world.choose("restart", {"no": False, "the process restarts": True}):
                thread.restart()
            answer = world.choose("answer", {"as planned": step.answer} | REFUSALS)
            world.note("graph", f"is resumed with {answer!r}")
            latest = send(Command(resume=answer))
        if isinstance(step.risky, Exception):
            results.append(f"error: {step.risky}")
        elif answer is True:
            runs.append(step.command)
            failed = isinstance(step.output, Exception)
            results.append(f"error: {step.output}" if failed else step.output)
        else:
            results.append("declined")
    world.require(PAUSES, not latest.pauses, "there is nothing more to ask")
    require_list(world, ONCE, "run", server.ran, runs)
    got = latest.state.get("results")
    world.require(RESULTS, isinstance(got, list), f"the results should be {show(results)}")
    require_list(world, RESULTS, "result", got, results)


def require_list(world: World, rule: Rule, what: str, got: list[Any], due: list[Any]) -> None:
    """Name the first difference, since a long list is hard to compare by eye."""
    for number, (one, other) in enumerate(zip(got, due, strict=False), start=1):
        if one != other:
            world.fail(rule, f"{what} {number} is {show(one)}, and should be {show(other)}")
    extra = f"{what} {len(due) + 1} should not be there: {show(got[len(due) :])}"
    wrong = extra if len(got) > len(due) else f"{what}s are missing: {show(due[len(got) :])}"
    world.require(rule, len(got) == len(due), wrong)


def _without_ids(text: str) -> str:
    """A swallowed pause is printed with its id, which differs from run to run."""
    return re.sub(r", id='\w+'[^)]*", "", text)
