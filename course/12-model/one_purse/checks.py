"""Budgets above, at and below the work, with a timeout at any request."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage
from langgraph.config import get_config

from handrail.explore import Code, Lane, Rule, Sizes, Table, World, awkward_texts, near_twins, show
from handrail.testing import Reply, ScriptedModel, Thread, cut_off, repeatable_config

SEE = "Charge for the batch before it starts"
BUDGET = Rule(
    "budget", "all the workers together must keep to one budget", "Many workers, one budget", 2
)
PREPAID = Rule("prepaid", "a request must be paid for in a checkpoint before it is made", SEE)
ROUNDS = Rule("rounds", "each round must ask, in parallel, for all that it can afford", SEE)
NOTICES = Rule("notices", "the result must hold the translations that arrived", SEE)

RULES = (BUDGET, PREPAID, ROUNDS, NOTICES)
FAULTS = 2
DEFINES = ("build_graph",)


class ReadTimeout(TimeoutError):
    """A client's own kind of timeout."""


@dataclass(frozen=True)
class Job:
    """An input, how often each language times out before it arrives, and any unusual notices."""

    languages: list[str]
    budget: int
    timeouts: dict[str, int] = field(default_factory=dict)
    notices: dict[str, AIMessage] = field(default_factory=dict)


THREE = ["Welsh", "Dutch", "French"]
JOBS = [Job(THREE, 7), Job(THREE, 4), Job(THREE, 2), Job(["Welsh"], 0), Job([], 2)]
NAMES = [*near_twins("Welsh"), "pt", "pt-BR", "pt_BR", "Welsh, Dutch", "notices", "__end__", ""]
TEXTS = ["", " ", "None", "Error: timeout", "Welsh", "Dim.", "Dim.", *awkward_texts("Dim trenau.")]
BLOCKS = [{"type": "text", "text": "Dim "}, {"type": "text", "text": "trenau."}]
UNUSUAL_JOBS = {
    "the budget is just enough": [Job(THREE, 3), Job(THREE, 1), Job([], 0)],
    "the budget is very large": [Job(THREE, 2**53 + 1, {"Dutch": 1})],
    "some languages never arrive": [Job(THREE, 8, {"Welsh": 9, "French": 9})],
    "nothing ever arrives": [Job(THREE, 7, dict.fromkeys(THREE, 9))],
    "whole rounds time out": [Job(THREE, 20, {"Welsh": 4, "Dutch": 3, "French": 3})],
    "one graph does three jobs": [
        Job(THREE, 5, {"Dutch": 9}),
        Job(THREE[::-1], 9, {"Welsh": 1}, {"French": cut_off("Pas de")}),
        Job(["Dutch"], 1),
    ],
}


def one_by_one_and_together(members: list[Any]) -> Table[list[Any]]:
    return Table([*([member] for member in members), members], combined=True)


def unusual_jobs(world: World, code: Code) -> list[Job]:
    if jobs := world.vary("jobs", [], UNUSUAL_JOBS):
        return jobs
    if names := world.vary("the list of other languages", [], one_by_one_and_together(NAMES)):
        languages = ["Welsh", *names]
        return [Job(languages, 99, {"Welsh": 1}), Job(languages, 99, dict.fromkeys(names, 1))]
    if texts := world.vary("the list of notices", [], one_by_one_and_together([*TEXTS, BLOCKS])):
        notices = {f"language {number}": AIMessage(text) for number, text in enumerate(texts, 1)}
        return [Job(["Welsh", *notices], 99, {"Welsh": 1}, notices)]
    if count := world.vary("the number of languages", 0, Sizes(130).stretched(code.numbers, 260)):
        languages = [f"language {number}" for number in range(count)]
        return [Job(languages, count + 2, dict.fromkeys(languages[::40], 1))]
    sizes = Sizes(105).stretched(code.numbers, 260)
    if count := world.vary("the number of times that Welsh times out", 0, sizes):
        return [Job(["Welsh"], count + 2, {"Welsh": count})]
    return []


class Railway:
    """Plays the model for one graph, and judges the jobs that it is given."""

    def __init__(self, world: World, code: Code) -> None:
        self.world = world
        model = ScriptedModel(script=self.reply)
        self.thread = Thread(world, lambda saver: code.load().build_graph(model, saver))

    def judge(self, job: Job, thread_id: str) -> None:
        world, self.job, self.thread_id = self.world, job, thread_id
        self.asked: Counter[str] = Counter()
        self.arrived: dict[str, str] = {}
        self.due: list[str] = []
        self.step: object = None
        self.tasks: set[str] = set()
        self.thread.config = repeatable_config(thread_id)
        if job.timeouts:
            # A long job gets the graph's own limit on steps, which must not cut it short.
            del self.thread.config["recursion_limit"]
        state = self.thread.send({"languages": [*job.languages], "calls_left": job.budget}).state
        world.note("graph", "ends")
        undone = self.affordable()
        world.require(ROUNDS, not undone, f"there was still budget to ask for {show(undone)}")
        left, notices = state.get("calls_left"), state.get("notices")
        world.require(BUDGET, left == self.left(), f"calls_left is {left!r}, not {self.left()}")
        wrong = f"notices is {show(notices)}, not {show(self.arrived)}"
        world.require(NOTICES, notices == self.arrived, wrong)

    def left(self) -> int:
        return self.job.budget - self.asked.total()

    def affordable(self) -> list[str]:
        return [each for each in self.job.languages if each not in self.arrived][: self.left()]

    def reply(self, messages: list[BaseMessage]) -> Reply:
        world, language, task = self.world, messages[-1].text, get_config()["metadata"]
        world.note(f"step {task['langgraph_step']}", f"asks for {show(language)}", Lane.OUTSIDE)
        world.require(BUDGET, self.left(), f"that is request {self.job.budget + 1}")
        self.judge_round(language, task)
        self.asked[language] += 1
        left = self.saved.get("calls_left")
        paid = isinstance(left, int) and left <= self.left()
        world.require(PREPAID, paid, f"the last checkpoint still has calls_left={left!r}")
        if self.asked[language] <= self.job.timeouts.get(language, 0):
            world.note("model", "times out", Lane.OUTSIDE)
            return TimeoutError() if self.asked[language] % 2 else ReadTimeout("no reply")
        if world.choose("reply", {"arrives": False, "it times out": True}):
            return TimeoutError()
        if notice := self.job.notices.get(language):
            world.note("model", f"replies {show(notice.content)}", Lane.OUTSIDE)
        notice = notice or AIMessage(f"No trains, in {language}.")
        self.arrived[language] = str(notice.text)
        return notice

    def judge_round(self, language: str, task: dict[str, Any]) -> None:
        world, checkpoints = self.world, self.thread.checkpoints
        # A worker may be a subgraph, whose steps are counted from 0 in every round.
        step = max(checkpoints.storage[self.thread_id][""], default=""), task["langgraph_step"]
        if step != self.step:
            world.require(ROUNDS, not self.due, f"the step before did not ask for {show(self.due)}")
            self.step, self.due = step, self.affordable()
            checkpoint = checkpoints.get(self.thread.config)
            self.saved = checkpoint["channel_values"] if checkpoint else {}
        name = task["langgraph_checkpoint_ns"]
        world.require(ROUNDS, name not in self.tasks, "one task makes a second request")
        due = f"this round has only {show(self.due)} left to ask"
        world.require(ROUNDS, language in self.due, due)
        # A Send's task has a number in its path. One around a subgraph is seen in the checkpoint.
        by_send = isinstance(task["langgraph_path"][1], int) or self.saved.get("__pregel_tasks")
        world.require(ROUNDS, by_send or not self.saved, "that task was not made with Send")
        self.tasks.add(name)
        self.due.remove(language)


def told(job: Job) -> str:
    return f"the languages are {show(job.languages)}, with a budget of {job.budget}"


def scenario(world: World, code: Code) -> None:
    railway = Railway(world, code)
    jobs = unusual_jobs(world, code)
    for number, job in enumerate(jobs):
        world.note("", told(job), Lane.OUTSIDE)
        railway.judge(job, f"job-{number}")
    if not jobs:
        railway.judge(world.case("job", {told(job): job for job in JOBS}), "job")
