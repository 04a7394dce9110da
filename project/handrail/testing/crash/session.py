"""What the runs of one crash test share: the patches, the reference runs and the states seen."""

import hashlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from contextvars import ContextVar
from typing import Any

from langgraph.checkpoint.memory import InMemorySaver
from langgraph.store.base import BaseStore
from langgraph.store.memory import InMemoryStore
from langsmith import tracing_context

from handrail.explore import World
from handrail.explore.patching import patched
from handrail.explore.schedule import Schedule
from handrail.explore.world import Halt
from handrail.testing.crash.bookmarks import Bookmarks
from handrail.testing.crash.comparing import Comparer
from handrail.testing.crash.effects import CODE, BadCrashTest, Target
from handrail.testing.crash.isolation import network_blocked, retries_at_once
from handrail.testing.crash.models import repeating_models
from handrail.testing.crash.plan import Fault, Plan
from handrail.testing.crash.records import Question, RunRecord
from handrail.testing.crash.rerouting import rerouted
from handrail.testing.crash.run import Run
from handrail.testing.crash.store import CrashableStore, Items, items_of
from handrail.testing.crash.tasks import running_line, watching_tasks
from handrail.testing.crash.watchdog import Watchdog
from handrail.testing.inline import finished, running_inline
from handrail.testing.saver import Saver, call_saver
from handrail.testing.thread import is_async

_session: ContextVar["Session | None"] = ContextVar("session", default=None)


class Session:
    """`run` is the run that is going on, or the last one."""

    def __init__(self, plan: Plan, watchdog: Watchdog, merges: bool) -> None:
        self.plan = plan
        self.watchdog = watchdog
        self.merges = merges
        self.comparer = Comparer(plan.may_differ)
        self.reset = plan.reset
        self.run: Run | None = None
        self.awaits: bool | None = None
        # True while a story is rerun to be told. Such a run goes to its end.
        self.tells = False
        # The names of the effects that were called, had a key, were awaited, or asked a question.
        self.reached: set[str] = set()
        self.keyed: set[str] = set()
        self.awaited: set[str] = set()
        self.ask_inside: set[str] = set()
        # Each effect and node whose key holds the time, and has been seen to outlast a second.
        self.lasting_keys: set[tuple[str, str]] = set()
        self.results: dict[tuple[str, int], Any] = {}
        self.network_attempt = ""
        self.ran_out_of_rejections = False
        self.bookmarks: Bookmarks | None = None
        self.may_use_bookmarks = merges and plan.saver is None and Fault.LAG not in plan.inject
        self.store_index: Any = None
        self._references: dict[object, RunRecord | None] = {}
        self._first_at: dict[bytes, Schedule] = {}
        self._first_items: Items | None = None
        self._adopted: Any = None
        self._own_stores: dict[int, BaseStore] = {}
        self._redirected: set[type] = set()
        # Holding each owner keeps its id in use.
        self._wrapped: dict[tuple[int, str], object] = {}
        self._patches = ExitStack()

    @contextmanager
    def opened(self) -> Iterator[None]:
        """Put every patch in place. They are all undone when the block ends, however it ends."""
        with self._patches as stack:
            self._borrow_saver()
            stack.callback(_session.reset, _session.set(self))
            stack.enter_context(running_inline())
            stack.enter_context(tracing_context(enabled=False))
            stack.enter_context(retries_at_once())
            stack.enter_context(self.comparer.drawn_ids.watching())
            stack.enter_context(watching_tasks(self._own_run))
            stack.enter_context(repeating_models(self._place_in_script, self.comparer.steady))
            for target in self.plan.targets.values():
                for owner, name in target.slots:
                    self._wrap(target, owner, name)
            stack.enter_context(network_blocked(self._note_network_attempt))
            yield

    def play(self, run: Run) -> RunRecord | None:
        """Take a run to its end. A reference run may be played while another is being judged."""
        outer, self.run = self.run, run
        self.watchdog.beat()
        if self.reset is not None:
            finished(self.reset())
        record = run.to_end()
        self.ran_out_of_rejections |= run.reviewer.ran_out_of_rejections
        self.run = outer if run.is_reference and outer else run
        return record

    def fresh_reference(self, like: Sequence[Question], upgraded: bool = False) -> RunRecord | None:
        """A run without faults and with these answers, or None if it does not come to an end."""
        outer = self.run
        with suppress(Halt):
            return self.play(Run(self, World(), like, upgraded))
        self.run = outer or self.run
        return None

    def reference(self, like: Sequence[Question], upgraded: bool = False) -> RunRecord | None:
        """The same, but each is run only once."""
        name = self._reference_name(like, upgraded)
        if name not in self._references:
            self._references[name] = self.fresh_reference(like, upgraded)
        return self._references[name]

    def remember(self, record: RunRecord) -> None:
        """Keep a run that had no faults as the reference for its answers."""
        self._references.setdefault(self._reference_name(record.questions, False), record)

    def forget(self) -> None:
        """Start again, because runs are compared or made in another way from here on."""
        self._references.clear()
        self._first_at.clear()
        self.results.clear()
        self.bookmarks = Bookmarks() if self.may_use_bookmarks and self.reset is None else None

    def has_gone_on_from(self, run: Run, state: Callable[[], str]) -> bool:
        """Whether an earlier run was at rest in this state. It had no more faults than this one."""
        world = run.world
        on_schedule = len(world.choices) < len(world.schedule)
        if not self.merges or self.tells or run.is_reference or on_schedule:
            return False
        digest = hashlib.sha256(state().encode(errors="backslashreplace")).digest()
        return (
            self._first_at.setdefault(digest, world.schedule) != world.schedule and run.had_faults
        )

    def is_async(self, graph: Any) -> bool:
        return self.awaits or (self.awaits is None and is_async(graph))

    def empty_saver(self) -> Saver:
        if self.plan.saver is None:
            return InMemorySaver()
        self._empty_the_thread()
        return self.plan.saver

    def first_items(self, graph: Any) -> Items:
        """What the Store holds when a run begins."""
        if self._first_items is None:
            store = self.plan.store
            if store is None and isinstance(graph.store, InMemoryStore):
                store = graph.store
            token = _session.set(None)
            try:
                items = {} if store is None else items_of(store)
            finally:
                _session.reset(token)
            self._first_items, self.store_index = items, getattr(store, "index_config", None)
        return self._first_items

    def adopt(self, graph: Any) -> None:
        """Catch the calls that a newly built graph would make past the patches so far."""
        if graph is self._adopted:
            return
        self._adopted = graph
        for target in self.plan.targets.values():
            for owner, name in list(target.slots_in(graph)):
                self._wrap(target, owner, name)
        for store in (graph.store, self.plan.store):
            if store is not None and not isinstance(store, CrashableStore):
                self._own_stores[id(store)] = store
                self._redirect(type(store))

    def _redirect(self, kind: Any) -> None:
        """A node may hold the user's Store itself. Its calls go to the run's Store all the same."""
        if kind in self._redirected:
            return
        self._redirected.add(kind)

        def redirecting(name: str, original: Any) -> Any:
            def call(store: Any, ops: Any) -> Any:
                run = self._own_run() if id(store) in self._own_stores else None
                return getattr(run.store, name)(ops) if run else original(store, ops)

            return call

        for name in ("batch", "abatch"):
            self._patches.enter_context(patched(kind, name, redirecting(name, getattr(kind, name))))

    def _wrap(self, target: Target, owner: object, name: str) -> None:
        if (id(owner), name) in self._wrapped:
            return
        self._wrapped[id(owner), name] = owner
        try:
            wrapper = target.wrapper(owner, name, self._receive)
            patch = rerouted(owner, wrapper) if name == CODE else patched(owner, name, wrapper)
            self._patches.enter_context(patch)
        except (AttributeError, TypeError) as error:
            raise BadCrashTest(
                f"the effect {target.name} cannot be replaced ({error}). Name the method on its "
                "class, or a function of your own that calls it."
            ) from None

    def _receive(self, target: Target, arguments: dict[str, Any], act: Callable[[], Any]) -> Any:
        # Not `_own_run`: a node may call its effect on a thread of its own.
        return act() if self.run is None else self.run.receiver.receive(target, arguments, act)

    def _own_run(self) -> Run | None:
        """The run, unless the code that asks belongs to some other thread of the program."""
        return self.run if _session.get() is self else None

    def _place_in_script(self, script: str) -> int | None:
        run = self._own_run()
        return None if run is None else run.place_in_script(script)

    def _note_network_attempt(self, address: str) -> None:
        where = running_line()
        self.network_attempt = self.network_attempt or f"{address}{where and f' at {where}'}"

    def _reference_name(self, like: Sequence[Question], upgraded: bool) -> object:
        if all(each.approved for each in like):
            return upgraded
        return upgraded, repr([(self.comparer.steady(q.value), q.approved) for q in like])

    def _borrow_saver(self) -> None:
        saver, thread_id = self.plan.saver, self.plan.config["configurable"]["thread_id"]
        if saver is None:
            return
        if call_saver(saver, "get_tuple", {"configurable": {"thread_id": thread_id}}):
            raise BadCrashTest(
                f"the saver already holds the thread {thread_id!r}, and each run would delete it. "
                "Leave thread_id out of the config."
            )
        try:
            self._empty_the_thread()
        except NotImplementedError:
            raise BadCrashTest(
                f"{type(saver).__name__} has no delete_thread, which is needed between two runs. "
                "Add that method."
            ) from None
        self._patches.callback(self._empty_the_thread)

    def _empty_the_thread(self) -> None:
        assert self.plan.saver is not None
        call_saver(self.plan.saver, "delete_thread", self.plan.config["configurable"]["thread_id"])
