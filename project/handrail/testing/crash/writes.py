"""The writes of one run, to its saver and its Store. Each has a crash point on either side."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from langgraph.store.base import PutOp

from handrail.explore import Lane
from handrail.testing.crash.plan import Fault
from handrail.testing.crash.tasks import Task, current_task, running_line
from handrail.testing.saver import NO_TASK, SaverWrite

if TYPE_CHECKING:
    from handrail.testing.crash.run import Run


class Writes:
    """`unsaved` is None unless the saver lags. Then it has the writes that are still to be made."""

    def __init__(self, run: "Run") -> None:
        self.unsaved: list[SaverWrite] | None = None
        self.lagged = False
        self.last_checkpoint = ""
        self.last_store_line = ""
        self._run = run

    def to_saver(self, write: SaverWrite) -> None:
        run, what = self._run, self._describe(write)
        if write.metadata is not None and run.plan.options["durability"] == "sync":
            self.catch_up()  # Even "sync" waits only for checkpoints, not for a task's writes.
        elif Fault.LAG in run.plan.inject and self.unsaved is None:
            lag = f"the saver falls behind, and has yet to save {what}"
            if run.world.choose(f"lag at {what}", {"none": False, lag: True}):
                self.unsaved, self.lagged = [], True
        run.crash_point(f"before saving {what}")
        if self.unsaved is not None:
            self.unsaved.append(write)
            return
        self._save(write)
        task = run.tasks.get(write.task_id)
        is_result = not any(name in ("__interrupt__", "__error__") for name, _ in write.values)
        if task and not task.name.startswith("__") and is_result:
            run.note("saver", f"saves {what}", Lane.STORE, task.where)
        run.crash_point(f"after saving {what}")

    def to_store(self, op: PutOp, write: Callable[[], object]) -> None:
        run, node = self._run, current_task().name
        item = run.session.comparer.steady("/".join((*op.namespace, op.key)))
        run.crash_point(f"in {node}, before it writes to the Store")
        write()
        self.last_store_line = running_line()
        text = f"deletes {item} from" if op.value is None else f"writes {item} to"
        run.note(node, f"{text} the Store", Lane.STORE, self.last_store_line)
        run.after_outside_write(f"after the Store write, before the result of {node} is saved")

    def catch_up(self) -> None:
        self._run.world.ensure_alive()
        unsaved, self.unsaved = self.unsaved, None
        for write in unsaved or ():
            self._save(write)

    def _save(self, write: SaverWrite) -> None:
        write.save()
        self._run.saver_has_changed()
        for interrupt in dict(write.values).get("__interrupt__", ()):
            self._run.reviewer.question_saved(interrupt)
        if write.metadata is not None:
            self.last_checkpoint = self._describe(write)

    def _describe(self, write: SaverWrite) -> str:
        if write.metadata is not None:
            path = write.config["configurable"].get("checkpoint_ns", "").split("|")
            inner = "/".join(part.partition(":")[0] for part in path)
            step = write.metadata.get("step", 0)
            name = "the first checkpoint" if step < 0 else f"the checkpoint of step {step}"
            return f"{name} in {inner}" if inner else name
        if write.task_id == NO_TASK:
            return "the answer"
        name = self._run.tasks.get(write.task_id, Task("a task")).name
        channels = {channel for channel, _ in write.values}
        if "__interrupt__" in channels:
            return f"the question of {name}"
        return f"the error of {name}" if "__error__" in channels else f"the result of {name}"
