"""The checkpoint saver that a graph under test is given. It passes each call on to a real one."""

from collections.abc import AsyncIterator, Callable, Iterator, Sequence
from contextvars import ContextVar
from copy import copy
from dataclasses import dataclass
from functools import cache, partial
from inspect import signature
from typing import Any, Self, cast

from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.base import BaseCheckpointSaver, CheckpointTuple
from langgraph.checkpoint.memory import InMemorySaver

from handrail.explore import World
from handrail.testing.inline import finished

Saver = BaseCheckpointSaver[Any]

# LangGraph saves a resume value under this task id.
NO_TASK = "00000000-0000-0000-0000-000000000000"

# True during a call of the real saver, which may have to reach its database.
inside_saver = ContextVar("inside a saver", default=False)


@dataclass(frozen=True)
class SaverWrite:
    """A write that the graph asks for: a checkpoint, or else the `values` that one task wrote.

    Nothing is stored until `save` is called.
    """

    config: RunnableConfig
    save: Callable[[], object]
    metadata: Any = None
    task_id: str = ""
    task_path: str = ""
    values: Sequence[tuple[str, Any]] = ()


def save_at_once(write: SaverWrite) -> None:
    write.save()


def call_saver(saver: Saver, method: str, *arguments: Any, **named: Any) -> Any:
    """Call a saver's method by its sync name, whether the saver is sync or async."""
    # An async saver's sync methods would wait for the loop that made it, which is not running.
    is_async = hasattr(saver, "loop") or type(saver).get_tuple is BaseCheckpointSaver.get_tuple
    token = inside_saver.set(True)
    try:
        if not is_async:
            result = getattr(saver, method)(*arguments, **named)
            return list(result) if method == "list" else result
        result = getattr(saver, f"a{method}")(*arguments, **named)
        return finished(_collect(result) if method == "list" else result)
    finally:
        inside_saver.reset(token)


async def _collect(items: AsyncIterator[Any]) -> Any:
    return [item async for item in items]


def _passed_on(method: str) -> tuple[Any, Any]:
    """The sync and the async form of a method that only calls the real saver."""

    def call(self: "CrashableSaver", *arguments: Any, **named: Any) -> Any:
        return self._call(method, *arguments, **named)

    async def acall(self: "CrashableSaver", *arguments: Any, **named: Any) -> Any:
        return self._call(method, *arguments, **named)

    return call, acall


class CrashableSaver(InMemorySaver):
    """One process's connection to `checkpoints`. Once the process has crashed, it saves nothing.

    `checkpoints` is any saver, sync or async, and either kind serves both kinds of graph. Its
    attributes, such as `storage`, can be read here too. `on_write` is handed each write to save.
    """

    def __init__(
        self,
        world: World,
        checkpoints: Saver,
        on_write: Callable[[SaverWrite], object] = save_at_once,
    ) -> None:
        self.serde = checkpoints.serde
        self._checkpoints = checkpoints
        self._world = world
        self._on_write = on_write

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return getattr(self._checkpoints, name)

    def put(
        self, config: RunnableConfig, checkpoint: Any, metadata: Any, new_versions: Any
    ) -> RunnableConfig:
        if not self._world.crashed:
            save = partial(self._call, "put", config, checkpoint, metadata, new_versions)
            self._on_write(SaverWrite(config, save, metadata))
        place = {key: config["configurable"].get(key, "") for key in ("thread_id", "checkpoint_ns")}
        return {"configurable": place | {"checkpoint_id": checkpoint["id"]}}

    def put_writes(
        self,
        config: RunnableConfig,
        writes: Sequence[tuple[str, Any]],
        task_id: str,
        task_path: str = "",
    ) -> None:
        # On a thread pool, LangGraph saves a resume value in a race with the node that gets it.
        # That write was ordered before the crash, so it always wins here and schedules repeat.
        if task_id == NO_TASK or not self._world.crashed:
            path = [task_path] if _takes_task_path(cast(Any, type(self._checkpoints))) else []
            save = partial(self._call, "put_writes", config, writes, task_id, *path)
            self._on_write(SaverWrite(config, save, None, task_id, task_path, writes))

    async def aput(
        self, config: RunnableConfig, checkpoint: Any, metadata: Any, new_versions: Any
    ) -> RunnableConfig:
        return self.put(config, checkpoint, metadata, new_versions)

    async def aput_writes(
        self,
        config: RunnableConfig,
        writes: Sequence[tuple[str, Any]],
        task_id: str,
        task_path: str = "",
    ) -> None:
        self.put_writes(config, writes, task_id, task_path)

    def list(self, config: RunnableConfig | None, **options: Any) -> Iterator[CheckpointTuple]:
        yield from self._call("list", config, **options)

    async def alist(
        self, config: RunnableConfig | None, **options: Any
    ) -> AsyncIterator[CheckpointTuple]:
        for saved in self.list(config, **options):
            yield saved

    get_tuple, aget_tuple = _passed_on("get_tuple")
    get_transcript, aget_transcript = _passed_on("get_transcript")
    get_delta_channel_history, aget_delta_channel_history = _passed_on("get_delta_channel_history")
    delete_thread, adelete_thread = _passed_on("delete_thread")
    delete_for_runs, adelete_for_runs = _passed_on("delete_for_runs")
    copy_thread, acopy_thread = _passed_on("copy_thread")
    prune, aprune = _passed_on("prune")

    def get_next_version(self, current: Any, channel: None) -> Any:
        return self._checkpoints.get_next_version(current, channel)

    def with_allowlist(self, extra_allowlist: Any) -> Self:
        clone = copy(self)
        clone._checkpoints = self._checkpoints.with_allowlist(extra_allowlist)
        clone.serde = clone._checkpoints.serde
        return clone

    def _call(self, method: str, *arguments: Any, **named: Any) -> Any:
        return call_saver(self._checkpoints, method, *arguments, **named)


@cache
def _takes_task_path(kind: type[Any]) -> bool:
    """False for a saver that was written before LangGraph added this argument."""
    return "task_path" in signature(kind.put_writes).parameters
