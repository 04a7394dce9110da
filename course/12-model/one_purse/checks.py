"""Budgets above, at and below the work, with a timeout at any request."""

from langchain_core.messages import BaseMessage
from langgraph.config import get_config

from handrail.explore import Code, Lane, Rule, World
from handrail.testing import Reply, ScriptedModel, Thread

SEE = "Many workers, one budget"
BUDGET = Rule("budget", "all the workers together must keep to one budget", SEE, 2)
PREPAID = Rule("prepaid", "a request must be paid for in a checkpoint before it is made", SEE)
ROUNDS = Rule("rounds", "each round must ask, in parallel, for all that it can afford", SEE)
NOTICES = Rule("notices", "the result must hold the translations that arrived", SEE)

RULES = (BUDGET, PREPAID, ROUNDS, NOTICES)
FAULTS = 2
DEFINES = ("build_graph",)

TEXTS = {"Welsh": "Dim trenau.", "Dutch": "Geen treinen.", "French": "Pas de trains."}
JOBS = {
    "Welsh, Dutch and French, with a budget of 7": (list(TEXTS), 7),
    "Welsh, Dutch and French, with a budget of 4": (list(TEXTS), 4),
    "Welsh, Dutch and French, with a budget of 2": (list(TEXTS), 2),
    "Welsh, with a budget of 0": (["Welsh"], 0),
    "no languages, with a budget of 2": ([], 2),
}


class Railway:
    def __init__(self, world: World, code: Code) -> None:
        self.world = world
        self.languages, self.budget = world.case("job", JOBS)
        self.made = 0
        self.arrived: dict[str, str] = {}
        self.hopeless: set[str] = set()
        self.due: list[str] = []
        self.step: object = None
        self.tasks: set[str] = set()
        model = ScriptedModel(script=self.reply)
        self.thread = Thread(world, lambda saver: code.load().build_graph(model, saver))

    def affordable(self) -> list[str]:
        missing = [language for language in self.languages if language not in self.arrived]
        return missing[: self.budget - self.made]

    def reply(self, messages: list[BaseMessage]) -> Reply:
        world, language = self.world, messages[-1].text
        metadata = get_config()["metadata"]
        world.note(f"step {metadata['langgraph_step']}", f"asks for {language}", Lane.OUTSIDE)
        world.require(BUDGET, self.made < self.budget, f"that is request {self.made + 1}")
        self.judge_round(language, metadata["langgraph_step"], metadata["langgraph_checkpoint_ns"])
        self.made += 1
        saved = self.thread.checkpoints.get({"configurable": self.thread.config["configurable"]})
        left = saved["channel_values"].get("calls_left") if saved else None
        paid = isinstance(left, int) and left <= self.budget - self.made
        world.require(PREPAID, paid, f"the last checkpoint still has calls_left={left!r}")
        if language in self.hopeless:
            return TimeoutError()
        fates = {"arrives": "", "it times out": "once", f"{language} always times out": "always"}
        fate = world.choose("reply", fates)
        if fate == "always":
            self.hopeless.add(language)
        if fate:
            return TimeoutError()
        self.arrived[language] = TEXTS[language]
        return TEXTS[language]

    def judge_round(self, language: str, step: int, task: str) -> None:
        world = self.world
        if step != self.step:
            world.require(ROUNDS, not self.due, f"the step before did not ask for {self.due}")
            self.step, self.due = step, self.affordable()
        world.require(ROUNDS, task not in self.tasks, "one task makes a second request")
        world.require(ROUNDS, language in self.due, f"this round has only {self.due} left to ask")
        self.tasks.add(task)
        self.due.remove(language)


def scenario(world: World, code: Code) -> None:
    railway = Railway(world, code)
    job = {"languages": list(railway.languages), "calls_left": railway.budget}
    state = railway.thread.send(job).state
    world.note("graph", "ends")
    undone = railway.affordable()
    world.require(ROUNDS, not undone, f"there was still budget to ask for {undone}")
    left, wanted = state.get("calls_left"), railway.budget - railway.made
    world.require(BUDGET, left == wanted, f"calls_left is {left!r}, not {wanted}")
    notices = state.get("notices")
    world.require(
        NOTICES, notices == railway.arrived, f"notices is {notices!r}, not {railway.arrived}"
    )
