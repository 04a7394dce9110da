"""The outside world of one run. It takes each call of an effect, and drops repeated keys."""

import inspect
import time
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from copy import deepcopy
from typing import TYPE_CHECKING, Any

from langgraph.errors import GraphInterrupt, ParentCommand

from handrail.explore import Lane
from handrail.testing.crash import judging
from handrail.testing.crash.effects import Target
from handrail.testing.crash.plan import Fault
from handrail.testing.crash.records import Call
from handrail.testing.crash.tasks import current_task, running_line
from handrail.testing.snapshots import as_data

if TYPE_CHECKING:
    from handrail.testing.crash.run import Run

# The effects whose code is running. A tool's async form may call its sync form: that is one call.
_inside: ContextVar[tuple[Target, ...]] = ContextVar("inside", default=())


class EffectTimedOut(TimeoutError):
    """The effect has happened, and its caller does not get to know."""


class Receiver:
    """`calls` took effect. `dropped` came with a key that had been used."""

    def __init__(self, run: "Run") -> None:
        self.calls: list[Call] = []
        self.dropped: list[Call] = []
        self.timeouts = 0
        self._run = run
        self._session = run.session
        self._by_key: dict[tuple[str, str], tuple[Call, Any]] = {}
        self._waited_for: Call | None = None

    def receive(self, target: Target, arguments: dict[str, Any], act: Callable[[], Any]) -> Any:
        """Take one call. The result is awaitable if that of `act` is."""
        if target in _inside.get():
            return act()
        run, task = self._run, current_task()
        call = Call(
            target.name,
            as_data(target.own_arguments(arguments)),
            as_data(target.key_of(arguments)),
            task.name,
            len(run.reviewer.questions),
            task.place,
            task.count(target),
            running_line() or target.where,
        )
        run.task_goes_on(task)
        self._session.comparer.see(call)
        self._session.reached.add(target.name)
        run.crash_point(f"in {task.name or 'the caller'}, before it calls {target.name}")
        if self._is_repeat(call):
            return self._drop(target, call)
        with self._acting(target, call):
            result = act()
        if inspect.isawaitable(result):
            return self._await(target, call, result)
        return self._accept(target, call, result)

    def let_the_clock_move(self, crashed_node: str) -> None:
        """A real restart takes time. Without any, a key such as int(time.time()) would repeat."""
        if not self.calls or (call := self.calls[-1]).node != crashed_node:
            return
        is_known = (call.effect, call.node) in self._session.lasting_keys
        if not is_known and self._session.comparer.times.has_this_second(str(call.key)):
            time.sleep(1.01 - time.time() % 1)
            self._session.watchdog.beat()
            self._waited_for = call

    async def _await(self, target: Target, call: Call, result: Awaitable[Any]) -> Any:
        self._session.awaited.add(target.name)
        with self._acting(target, call):
            value = await result
        return self._accept(target, call, value)

    @contextmanager
    def _acting(self, target: Target, call: Call) -> Iterator[None]:
        token = _inside.set((*_inside.get(), target))
        try:
            yield
        except GraphInterrupt:
            self._session.ask_inside.add(target.name)
            raise
        except ParentCommand:
            self._accept(target, call, None)
            raise
        finally:
            _inside.reset(token)

    def _is_repeat(self, call: Call) -> bool:
        return call.key is not None and (call.effect, repr(call.key)) in self._by_key

    def _drop(self, target: Target, call: Call) -> Any:
        first, result = self._by_key[call.effect, repr(call.key)]
        if first is self._waited_for:
            self._session.lasting_keys.add((call.effect, call.node))
        self.dropped.append(call)
        self._tell(call, ", which the receiver drops for its key")
        judging.judge_dropped(self._run, call, first)
        self._after(call)
        return _ready(_copy(result)) if target.name in self._session.awaited else _copy(result)

    def _accept(self, target: Target, call: Call, result: Any) -> Any:
        if self._is_repeat(call):
            # Its twin in a parallel task was still on its way when this call began.
            self.dropped.append(call)
            return result
        if self._was_declined(target, call, result):
            return result
        result = self._steady_result(call, result)
        self.calls.append(call)
        if call.key is not None:
            self._session.keyed.add(call.effect)
            self._by_key[call.effect, repr(call.key)] = (call, _copy(result))
        self._tell(call)
        judging.judge_call(self._run, call)
        self._after(call)
        return result

    def _was_declined(self, target: Target, call: Call, result: Any) -> bool:
        """For a target that asks by itself: it was rejected, and did not reply as when approved."""
        if target.name not in self._session.ask_inside:
            return False
        own = [each for each in self._run.reviewer.questions if each.place == call.place]
        if not own or own[-1].approved:
            return False
        steady = self._session.comparer.steady
        approved = self._session.results.get(self._result_name(call))
        return approved is None or steady(approved) != steady(result)

    def _result_name(self, call: Call) -> tuple[str, int]:
        text = self._session.comparer.steady_call
        return text(call), sum(text(each) == text(call) for each in self.calls)

    def _steady_result(self, call: Call, result: Any) -> Any:
        """What this call returned in the first run, since a receipt's number would not repeat."""
        session = self._session
        first = session.results.setdefault(self._result_name(call), _copy(result))
        if session.plan.reset or session.comparer.steady(first) == session.comparer.steady(result):
            return result
        return _copy(first)

    def _tell(self, call: Call, ending: str = "") -> None:
        comparer = self._session.comparer
        text = comparer.steady_call(call)
        if comparer.has_fresh_key(call):
            keys = dict.fromkeys(repr(each.key) for each in self.calls)
            text = text.replace("'<key>'", f"<key {list(keys).index(repr(call.key)) + 1}>")
        self._run.note(call.node, f"calls {text}{ending}", Lane.OUTSIDE, call.where)

    def _after(self, call: Call) -> None:
        run = self._run
        unsaved = f"before the result of {call.node} is saved" if call.node else "in the caller"
        run.after_outside_write(f"after {call.effect}, {unsaved}")
        if Fault.TIMEOUT in run.plan.inject:
            late = f"{call.effect} has acted, but its reply times out"
            if run.world.choose(f"the reply of {call.effect}", {"arrives": False, late: True}):
                self.timeouts += 1
                raise EffectTimedOut(f"{call.effect} timed out")


async def _ready(value: Any) -> Any:
    return value


def _copy(value: Any) -> Any:
    try:
        return deepcopy(value)
    except Exception:
        return value  # It holds a lock or a connection.
