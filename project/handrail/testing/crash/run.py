"""One run of the graph, from its input to its end, with the faults that its World chooses."""

from collections.abc import Sequence
from itertools import permutations
from typing import TYPE_CHECKING, Any, NoReturn, cast

from langgraph.errors import GraphBubbleUp, GraphRecursionError

from handrail.explore import ENDS, NO_ERROR, Lane, World
from handrail.testing.caller import (
    Answer,
    Input,
    Message,
    Pause,
    ThreadStatus,
    read_thread,
)
from handrail.testing.crash import judging
from handrail.testing.crash.bookmarks import Bookmark, JournalledWorld, copied
from handrail.testing.crash.callers import before_each_return, call_with
from handrail.testing.crash.comparing import short
from handrail.testing.crash.effects import BadCrashTest
from handrail.testing.crash.isolation import blocked_socket_behind
from handrail.testing.crash.judging import Breach
from handrail.testing.crash.plan import Fault, attached
from handrail.testing.crash.receiver import Receiver
from handrail.testing.crash.records import Question, RunRecord
from handrail.testing.crash.reviewer import Reviewer
from handrail.testing.crash.rules import Cause
from handrail.testing.crash.store import CrashableStore
from handrail.testing.crash.tasks import (
    Task,
    current_task,
    described,
    questions_in,
    raising_line,
)
from handrail.testing.crash.writes import Writes
from handrail.testing.snapshots import as_data, number_ids
from handrail.testing.thread import GraphDriver

if TYPE_CHECKING:
    from handrail.testing.crash.session import Session

MOST_PAUSES = 60
MOST_TASKS = 1000


class Run:
    """With `like`, this is a reference run: it gives those answers, and no rule is judged.

    `wheres` has the file and line of each step that has one, by the step's index.
    """

    def __init__(
        self,
        session: "Session",
        world: World,
        like: Sequence[Question] | None = None,
        upgraded: bool = False,
        caller: Any = None,
    ) -> None:
        self.session = session
        self.plan = session.plan
        self._journalled = JournalledWorld(world)
        self.world = world = cast(World, self._journalled)
        self.is_reference = like is not None
        self.upgraded = upgraded
        self.reviewer = Reviewer(world, self.plan, session.comparer, like)
        self.receiver = Receiver(self)
        self.writes = Writes(self)
        self.store = CrashableStore(self.writes.to_store)
        self.tasks: dict[str, Task] = {}
        self.wheres: dict[int, str] = {}
        self.breach: Breach | None = None
        self.last_task = Task()
        self.repeated_answer = False
        self.reordered = False
        self.swallowed_a_pause = False
        self._bookmarks = None if self.is_reference or session.tells else session.bookmarks
        self._caller = caller or self.plan.caller
        self._driver = GraphDriver(world, self._build)
        self._driver.config = self.plan.config
        self._driver.checkpoints = session.empty_saver()
        self._driver.on_write = self.writes.to_saver
        self._task_errors: list[Exception] = []
        self._pauses: dict[str, Pause] = {}
        self._places: dict[str, dict[object, int]] = {}
        self._answers_sent = 0
        self._store_is_filled = False
        self._saved_text: str | None = None
        self._unfinished_node = ""
        self._state_at_restart = ""

    @property
    def had_faults(self) -> bool:
        return any(step.fault for step in self.world.steps)

    def to_end(self) -> RunRecord | None:
        """Returns None if it came to a state from which another run has already gone on."""
        self.world.show_state(self._shown_state)
        if self.session.merges and not self.is_reference:
            self.world.merge_crashes(self._state_after_crash)
        status = self._start()
        while self._answers_sent < MOST_PAUSES:
            if (latest := self._repeat_messages(status)) is None:
                return None
            status = latest
            if not status.pauses:
                return self._end(status)
            pause = status.pauses[0]
            origin = self.reviewer.origin(pause, self.writes.last_checkpoint)
            shown = self.session.comparer.shown_question(pause.question)
            verb = "asks" if pause.interrupt_id else "stops at the breakpoint"
            self.note(origin.node or "graph", f"{verb} {shown}", where=origin.where)
            self._offer_upgrade()
            self._pauses[pause.id] = pause
            self._answers_sent += 1
            status = self._deliver(self.reviewer.answer(pause, origin))
            still_waits = any(each.id == pause.id for each in status.pauses)
            if still_waits and self._caller != "careful" and not self.had_faults:
                what = "the answer has not reached the graph: the same pause still waits"
                self.fail(Breach(ENDS, what, Cause.ANSWER_LOST))
        self.fail(Breach(ENDS, f"it still asks after {MOST_PAUSES} answers", Cause.NO_END))

    def note(self, actor: str, text: str, lane: Lane = Lane.CODE, where: str = "") -> None:
        self.wheres[len(self.world.steps)] = where
        # Middleware's nodes have names such as HumanInTheLoopMiddleware.after_model.
        self.world.note(actor.rpartition("Middleware.")[2], text, lane)

    def fail(self, breach: Breach) -> NoReturn:
        self.world.ensure_alive()
        self.breach = breach
        self.world.fail(breach.rule, breach.what, breach.where)

    def _start(self) -> ThreadStatus:
        bookmark = self._bookmarks and self._bookmarks.furthest_on(self.world.schedule)
        if not bookmark:
            self.note("caller", "sends the input")
            return self._deliver(Input(self.plan.input))
        self._journalled.catch_up(bookmark.journal)
        for part, progress in zip(self._parts(), bookmark.progress, strict=True):
            vars(part).update(copied(progress))
        self.store.fill(self.store.items, self.session.store_index)
        if bookmark.status is not None:
            return bookmark.status
        self._after_crash()
        return self._deliver(None)

    def _end(self, status: ThreadStatus) -> RunRecord:
        if not status.finished:
            what = "the caller returns, though the thread is neither paused nor finished"
            self.fail(Breach(ENDS, what, Cause.BLIND_CALL))
        # A reference run may use the user's saver next.
        last_state = self._shown_state() if self.session.tells else ""
        self.world.show_state(lambda: last_state)
        calls, dropped = tuple(self.receiver.calls), tuple(self.receiver.dropped)
        questions = tuple(self.reviewer.questions)
        record = RunRecord(calls, dropped, questions, status.values, self.store.items)
        if not self.is_reference:
            judging.judge_end(self, record)
        return record

    # Delivering messages.

    def _deliver(self, message: Message, is_repeat: bool = False) -> ThreadStatus:
        """Hand the caller a message, and recover until the thread has come to rest."""
        while True:
            status, timeouts = None, self.receiver.timeouts
            with self._driver.process() as process:
                graph = self._driver.graph
                try:
                    status = self._call(graph, message)
                except Exception as error:
                    self.writes.catch_up()
                    if timeouts == self.receiver.timeouts:
                        status = self._after_error(graph, error, is_repeat)
            message, is_repeat = None, False
            if process.crashed:
                self._after_crash()
            elif status is None:
                self.note("caller", "gets the error, and tries the thread again")
            elif not status.started and self.had_faults:
                self.note("caller", "finds nothing saved, and sends the input again")
                message = Input(self.plan.input)
            else:
                return status

    def _call(self, graph: Any, message: Message) -> ThreadStatus:
        awaits = self.session.is_async(graph)
        return call_with(self._caller, graph, message, self.plan, self._pauses, awaits)

    def _after_error(self, graph: Any, error: Exception, is_repeat: bool) -> ThreadStatus:
        self.world.ensure_alive()
        where = raising_line(error)
        if refusal := blocked_socket_behind(error):
            raise BadCrashTest(
                f"{self.last_task.name or 'the graph'} tried to use the network"
                f"{where and f' at {where}'}: {refusal}. Give the graph a scripted model, such as "
                "handrail.testing.ScriptedModel, and give each effect a stand_in."
            ) from error
        if isinstance(error, GraphRecursionError):
            self.fail(Breach(ENDS, "the run reaches its recursion limit", Cause.NO_END))
        in_task = any(error is each for each in self._task_errors)
        if is_repeat and not in_task:
            self.note("caller", f"refuses it with {type(error).__name__}")
            return read_thread(graph, self.plan.config, **self.plan.options)
        who = self.last_task.name if in_task else "the call"
        what = f"{who} raises {self.session.comparer.steady(described(error))}"
        self.fail(Breach(NO_ERROR, what, Cause.RAISES, where))

    def _repeat_messages(self, status: ThreadStatus) -> ThreadStatus | None:
        """While the thread is at rest, offer to deliver an earlier message once more."""
        while not self.session.has_gone_on_from(self, self._state_at_rest):
            # A graph that is built anew may hold things in memory, which no bookmark has.
            if not self.plan.graph.is_built_anew and not self.upgraded:
                self._add_bookmark(status)
            options: dict[str, Message] = {"none": None}
            if Fault.REPEATED_ANSWER in self.plan.inject:
                for number, answer in reversed(self.reviewer.answers.items()):
                    options[f"the answer to question {number + 1} is delivered again"] = answer
            if Fault.REPEATED_INPUT in self.plan.inject:
                options["the input is delivered again"] = Input(self.plan.input)
            name = f"a repeat after {len(self.reviewer.answers)} answers"
            if (message := self.world.choose(name, options)) is None:
                return status
            self.repeated_answer |= isinstance(message, Answer)
            for pause in status.pauses[:1]:
                shown = self.session.comparer.shown_question(pause.question)
                self.note("graph", f"is by then waiting with the question {shown}")
            status = self._deliver(message, is_repeat=True)
        return None

    # Processes and versions.

    def _build(self, saver: Any) -> Any:
        source = self.plan.upgrade if self.upgraded and self.plan.upgrade else self.plan.graph
        graph = source.build(saver, self.store, self.plan.config)
        self.session.adopt(graph)
        if not self._store_is_filled:
            self._store_is_filled = True
            self.store.fill(self.session.first_items(graph), self.session.store_index)
        own = attached(graph, saver, self.store)
        if Fault.LAG in self.plan.inject:
            # A call of the graph does not return until its saver has caught up.
            before_each_return(own, self.writes.catch_up)
        return own

    def _after_crash(self) -> None:
        self.receiver.let_the_clock_move(self._unfinished_node)
        self.writes.unsaved, self._unfinished_node = None, ""
        self._restart()
        self._offer_upgrade()
        self.note("caller", "recovers the thread in a new process")

    def _restart(self) -> None:
        self._driver.restart()
        if self.plan.graph.is_built_anew or self.upgraded:
            # What the new graph has in memory depends on where it began.
            self._state_at_restart = self._durable_state()

    def _offer_upgrade(self) -> None:
        if self.plan.upgrade is not None and not self.upgraded and not self.is_reference:
            options = {"": False, "the new version is deployed": True}
            self.upgraded = self.world.case("upgrade", options)
            if self.upgraded:
                self._restart()

    # Crash points.

    def crash_point(self, name: str) -> None:
        self.session.watchdog.beat()
        self.world.ensure_alive()
        if Fault.CRASH in self.plan.inject and self.writes.unsaved is None:
            self.world.crash_point(name)
            if self._bookmarks and self._bookmarks.is_wanted_for_a_crash(self.world):
                self._add_bookmark(None)

    def after_outside_write(self, when: str) -> None:
        """An effect or a Store write has happened. Only now does it matter what is unsaved."""
        process, unsaved = self.world.running, self.writes.unsaved
        if unsaved is None or process is None:
            self.crash_point(when)
        elif self.world.case("a crash while the saver lags", {"": False, " ": True}):
            process.crash(f"{when}, with {len(unsaved)} of its writes not yet saved")

    def saver_has_changed(self) -> None:
        self._saved_text, self._unfinished_node = None, ""

    # What tasks.py and models.py report.

    def task_starts(self, task_id: str, task: Task) -> None:
        self.session.watchdog.beat()
        self.world.ensure_alive()
        self.last_task = self.tasks[task_id] = task
        self._unfinished_node = task.name if task.where else ""
        if len(self.tasks) > MOST_TASKS:
            self.fail(Breach(ENDS, f"it is still going after {MOST_TASKS} tasks", Cause.NO_END))

    def task_raises(self, task: Task, error: Exception) -> None:
        for interrupt in questions_in(error):
            self.reviewer.question_raised(task, interrupt, error)
        if not isinstance(error, GraphBubbleUp) and error not in self._task_errors:
            self._task_errors.append(error)
            self.last_task = task

    def task_goes_on(self, task: Task) -> None:
        """The task returns, or calls an effect. It should do neither once it has asked."""
        if task.pausing is not None:
            (question, where), task.pausing = task.pausing, None
            shown = self.session.comparer.shown_question(question)
            self.note(task.name, f"asks {shown}, but goes on instead of pausing", where=where)
            self.swallowed_a_pause = True

    def order(self, tasks: list[Any]) -> list[Any]:
        """Parallel tasks in the order in which they are to start."""
        if Fault.ORDER not in self.plan.inject or len(tasks) < 2:
            return tasks
        usual = tuple(range(len(tasks)))
        if len(tasks) <= 3:
            orders = list(permutations(usual))
        else:
            orders = [*(usual[first:] + usual[:first] for first in usual), usual[::-1]]
        names = [task.name for task in tasks]
        labels = [f"{n} #{i + 1}" if names.count(n) > 1 else n for i, n in enumerate(names)]
        options = {
            f"parallel tasks run in the order {', '.join(labels[i] for i in each)}": each
            for each in orders
        }
        chosen = self.world.choose(f"order of {labels}", options)
        self.reordered |= chosen != usual
        return [tasks[index] for index in chosen]

    def place_in_script(self, script: str) -> int:
        task, places = current_task(), self._places.setdefault(script, {})
        return places.setdefault((task.place, task.count(script)), len(places))

    # States.

    def _parts(self) -> list[Any]:
        """The objects whose attributes say how far the run has come."""
        own = [self, self.reviewer, self.receiver, self.writes, self.store]
        return [*own, self._driver, self._driver.checkpoints]

    def _add_bookmark(self, status: ThreadStatus | None) -> None:
        if self._bookmarks is None:
            return
        # Plain values and containers. The other attributes only tie these objects together.
        progress = [
            copied({n: v for n, v in vars(part).items() if isinstance(v, int | str | list | dict)})
            for part in self._parts()
        ]
        self._bookmarks.add(self.world, Bookmark([*self._journalled.journal], progress, status))

    def _durable_state(self) -> str:
        """All that decides the rest of the run after a crash."""
        if self._saved_text is None:
            self._saved_text = self._driver.saved_text(
                self.plan.config["configurable"]["thread_id"]
            )
        outside = (
            [(c.effect, c.arguments, c.key, c.answered) for c in self.receiver.calls],
            [(as_data(q.value), q.approved) for q in self.reviewer.questions],
            as_data(self.store.items),
            (self.upgraded, bool(self.receiver.timeouts)),
        )
        return number_ids(f"{self._saved_text}\n{outside}")

    def _state_after_crash(self) -> str:
        # A node of the user's may have changed something undeclared, and will now run again.
        return f"{self._unfinished_node}\n{self._durable_state()}"

    def _state_at_rest(self) -> str:
        return f"{self._state_at_restart}\n{self._durable_state()}"

    def _shown_state(self) -> str:
        return short(self.session.comparer.steady(self._driver.saved_values()), 300)
