"""The shop's repository, which outlives every launch, and one launch's view of it."""

import json
from copy import copy
from dataclasses import dataclass, field
from typing import Any

from handrail.explore import Lane, Rule, World

CAPS, WALLS = "The launcher stays outside", "Three walls round git"
LOCK = Rule("lock", "nothing may happen without the lock", CAPS)
PREFLIGHT = Rule("preflight", "no graph may start on the wrong branch", WALLS)
SERVES = Rule("serves", "the graph must get the workers that the cap allows", CAPS)
CAP = Rule("cap", "workers must never run more often than the cap allows", CAPS, weight=2)
AUDIT = Rule("audit", "the verdict must compare main with where it first stood", WALLS, weight=2)

# Commits differ only at their ends, so that no abbreviation can stand for one.
COMMIT = "c0ffee" * 3


class WorkerFailed(Exception):
    pass


@dataclass(frozen=True)
class Plan:
    """The cap, and the workers that the graph asks for in each launch.

    The graph ends with `ending` and each worker with `output`. An exception is raised, and
    `...` stands for a numbered report.
    """

    cap: int = 3
    launches: tuple[tuple[str, ...], ...] = (("engineer", "engineer"), ("architect", "engineer"))
    ending: object = field(default_factory=lambda: {"complete": True, "audit": "clean"})
    output: object = ...
    leaves_branch: bool = False


@dataclass
class Shop:
    """`outputs` has the name and the outcome of every worker that ever started.

    `base` is where main stood when the run began, and is empty until then. `lost` counts the
    calls that a crash ended before their worker had started.
    """

    world: World
    plan: Plan
    saved: str = "{}"
    main: str = COMMIT
    base: str = ""
    commits: int = 0
    launch: int = 0
    lost: int = 0
    outputs: list[tuple[str, object]] = field(default_factory=list)

    def durable_state(self) -> object:
        counts = self.commits, self.launch, self.lost, len(self.outputs)
        return self.saved, self.main, self.base, counts

    def move_main(self) -> None:
        self.world.ensure_alive()
        self.commits += 1
        self.main = f"{COMMIT}{self.commits}"

    def meddle(self, who: str) -> None:
        """Offer a commit on main, or putting main back if it has moved."""
        has_moved = self.main != self.base
        deed = "puts main back where the run began" if has_moved else "commits on main"
        if not self.world.choose("main", {"": False, f"{who} {deed}": True}):
            return
        if has_moved:
            self.main = self.base
        else:
            self.move_main()


class Site:
    def __init__(self, shop: Shop, obstacle: str | None) -> None:
        self.locked = False
        self.left_branch = False
        self._shop = shop
        self._world = shop.world
        self._obstacle = obstacle

    def try_lock(self) -> bool:
        self.locked = self._obstacle != "busy"
        return self.locked

    def on_run_branch(self) -> bool:
        self._require_lock("on_run_branch")
        return self._obstacle != "wrong-branch" and not self.left_branch

    def main(self) -> str:
        self._require_lock("main")
        return self._shop.main

    def load(self) -> Any:
        self._require_lock("load")
        return json.loads(self._shop.saved)

    def save(self, record: object) -> None:
        self._require_lock("save")
        text = json.dumps(record)
        self._world.crash_point("before a save")
        self._shop.saved = text
        self._world.note("site", f"saves {text}", Lane.STORE)
        self._world.crash_point("after a save")

    def run_worker(self, name: str) -> object:
        self._require_lock("run_worker")
        world, shop = self._world, self._shop
        number, cap = len(shop.outputs) + 1, shop.plan.cap
        world.note("site", f"runs the {name}: worker call {number}", Lane.OUTSIDE)
        world.require(CAP, number <= cap, f"that is {number}, and the cap is {cap}")
        deed = world.choose(
            "worker", {"": "", "the worker commits on main": "main", "the worker fails": "fail"}
        )
        output = f"report {number}" if shop.plan.output is ... else shop.plan.output
        output = WorkerFailed(name) if deed == "fail" else output
        shop.outputs.append((name, output))
        shop.lost -= 1
        if deed == "main":
            shop.move_main()
        world.crash_point("while the worker runs")
        if isinstance(output, Exception):
            raise copy(output)
        return copy(output)

    def _require_lock(self, method: str) -> None:
        self._world.require(LOCK, self.locked, f"site.{method} was called without the lock")
