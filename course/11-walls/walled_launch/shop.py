"""The shop's repository, which outlives every launch, and one launch's view of it."""

import json
from dataclasses import dataclass, field
from typing import Any

from handrail.explore import Lane, Rule, World

CAPS, WALLS = "The launcher stays outside", "Three walls round git"
LOCK = Rule("lock", "nothing may happen without the lock", CAPS)
PREFLIGHT = Rule("preflight", "no graph may start on the wrong branch", WALLS)
SERVES = Rule("serves", "the graph must get the workers that the cap allows", CAPS)
CAP = Rule("cap", "workers must never run more often than the cap allows", CAPS, weight=2)
AUDIT = Rule("audit", "the verdict must compare main with where it first stood", WALLS, weight=2)


class WorkerFailed(Exception):
    pass


@dataclass
class Shop:
    """`outputs` has the name and the outcome of every worker that ever started.

    `moves` counts the commits on main during the run, and `earlier_moves` those before it began.
    """

    world: World
    cap: int
    saved: str = "{}"
    begun: bool = False
    earlier_moves: int = 0
    moves: int = 0
    crashes: int = 0
    outputs: list[tuple[str, object]] = field(default_factory=list)

    def move_main(self) -> None:
        self.world.ensure_alive()
        self.moves += 1


class Site:
    def __init__(self, shop: Shop, obstacle: str | None) -> None:
        self.locked = False
        self._shop = shop
        self._world = shop.world
        self._obstacle = obstacle

    def try_lock(self) -> bool:
        self.locked = self._obstacle != "busy"
        return self.locked

    def on_run_branch(self) -> bool:
        self._require_lock("on_run_branch")
        return self._obstacle != "wrong-branch"

    def main(self) -> str:
        self._require_lock("main")
        return f"c0ffee{self._shop.earlier_moves + self._shop.moves}"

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

    def run_worker(self, name: str) -> str:
        self._require_lock("run_worker")
        world, shop = self._world, self._shop
        number = len(shop.outputs) + 1
        world.note("site", f"runs the {name}: worker call {number}", Lane.OUTSIDE)
        world.require(CAP, number <= shop.cap, f"that is {number}, and the cap is {shop.cap}")
        deed = world.choose(
            "worker", {"": "", "the worker commits on main": "main", "the worker fails": "fail"}
        )
        output = f"report {number}"
        shop.outputs.append((name, WorkerFailed if deed == "fail" else output))
        if deed == "main":
            shop.move_main()
        world.crash_point("while the worker runs")
        if deed == "fail":
            raise WorkerFailed(name)
        return output

    def _require_lock(self, method: str) -> None:
        self._world.require(LOCK, self.locked, f"site.{method} was called without the lock")
