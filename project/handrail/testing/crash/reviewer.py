"""The reviewer of one run: approves or rejects each new question, and an old one as before."""

from collections.abc import Sequence
from copy import deepcopy
from typing import Any, NamedTuple

from handrail.explore import Lane, World
from handrail.testing.caller import Answer, Pause
from handrail.testing.crash.comparing import Comparer, short
from handrail.testing.crash.effects import BadCrashTest
from handrail.testing.crash.plan import UNSET, Plan
from handrail.testing.crash.records import Question
from handrail.testing.crash.tasks import Task, answers_so_far, raising_line
from handrail.testing.snapshots import as_data


class Origin(NamedTuple):
    """Where a question was asked. It is the task's question number `position`, from 0."""

    node: str = ""
    place: str = ""
    position: int = 0
    where: str = ""


class Reviewer:
    """With `like`, it answers as those questions were answered, and approves any other."""

    def __init__(
        self, world: World, plan: Plan, comparer: Comparer, like: Sequence[Question] | None
    ) -> None:
        self.questions: list[Question] = []
        # The last answer to each question, which may be delivered again.
        self.answers: dict[int, Answer] = {}
        self.ran_out_of_rejections = False
        self._world = world
        self._plan = plan
        self._comparer = comparer
        self._like = None if like is None else list(like)
        self._raised: dict[str, Origin] = {}
        self._origins: dict[str, Origin] = {}
        self._numbers: dict[object, int] = {}

    def question_raised(self, task: Task, interrupt: Any, error: Exception) -> None:
        # The exception goes on through each enclosing task. The first is the one that asked.
        known = self._raised.get(interrupt.id)
        if known is None or not known.place.startswith(f"{task.place}/"):
            where = raising_line(error)
            self._raised[interrupt.id] = Origin(task.name, task.place, answers_so_far(task), where)

    def question_saved(self, interrupt: Any) -> None:
        """Until now the thread may have shown an earlier question with the same id."""
        if interrupt.id in self._raised:
            self._origins[interrupt.id] = self._raised[interrupt.id]

    def origin(self, pause: Pause, step_place: str) -> Origin:
        if pause.interrupt_id is None:
            return Origin(place=step_place)
        return self._origins.get(pause.interrupt_id, Origin(place=pause.interrupt_id))

    def answer(self, pause: Pause, origin: Origin) -> Answer:
        shown = self._comparer.steady(pause.question)
        identity = (origin.place, origin.position, repr(shown))
        number = self._numbers.setdefault(identity, len(self.questions))
        is_new = number == len(self.questions)
        is_static = pause.interrupt_id is None
        if is_new:
            approved = is_static or self._decide(pause.question, shown)
        else:
            approved = self.questions[number].approved
        value = None if is_static else self._value(pause.question, approved)
        if is_new:
            question = Question(pause.question, approved, value, *origin[:2], origin.where)
            self.questions.append(question)
        verb = "lets it go on" if is_static else "approves" if approved else "rejects"
        again = "" if is_new else ", as before"
        self._world.note("reviewer", f"{verb}{again}", Lane.OUTSIDE)
        self.answers[number] = Answer(pause.id, value)
        return self.answers[number]

    def _decide(self, question: Any, shown: Any) -> bool:
        plan = self._plan
        if plan.approve is UNSET:
            raise BadCrashTest(
                f"the graph pauses and asks {short(shown)}, but there is no answer to give. Pass "
                "approve=, and reject= too: a resume value, or a function of the question."
            )
        if self._like is not None:
            equal = [each for each in self._like if self._comparer.steady(each.value) == shown]
            # Another version of the graph may word the question differently.
            earlier = next(iter(equal or self._like), None)
            self._like = [each for each in self._like if each is not earlier]
            return earlier is None or earlier.approved
        if plan.reject is UNSET:
            return True
        if as_data(self._value(question, True)) == as_data(self._value(question, False)):
            return True
        # A graph may ask again after every rejection, so there has to be a last one.
        if sum(not each.approved for each in self.questions) >= plan.rejections:
            self.ran_out_of_rejections = True
            return True
        # Labels that are blank leave no line in the story.
        return self._world.case(f"answer {len(self.questions) + 1}", {"": True, " ": False})

    def _value(self, question: Any, approved: bool) -> Any:
        given = self._plan.approve if approved else self._plan.reject
        value = given(deepcopy(question)) if callable(given) else deepcopy(given)
        # LangChain's approval middleware wants one decision for each call that it shows.
        if isinstance(question, dict) and isinstance(value, dict) and not callable(given):
            decisions = value.get("decisions")
            if isinstance(decisions, list) and len(decisions) == 1:
                value["decisions"] = decisions * len(question.get("action_requests", [None]))
        return value
