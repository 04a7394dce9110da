"""A guest who is refused up to three times, with restarts and idle calls at each pause."""

from types import SimpleNamespace

from langgraph.types import Command

from handrail.explore import Code, Lane, Rule, World
from handrail.testing import Thread, ThreadState, repeatable_config

QUESTION = Rule("question", "each pause must show the latest problem", "Asking again")
HEARD_ONCE = Rule("heard-once", "each answer must reach the diary exactly once", "Asking again", 2)
ENDING = Rule("ending", "the run must end at a booking or the third refusal", "Asking again")

RULES = (QUESTION, HEARD_ONCE, ENDING)
FAULTS = 2
DEFINES = ("build_graph",)

# Each answer, with the diary's reason for refusing it.
GUESTS = {
    "a guest will be lucky the second time": [("19:00", "19:00 is full"), ("20:00", None)],
    "a guest will be lucky at once": [("18:00", None)],
    "a guest will insist, and be lucky the third time": [
        ("19:00", "19:00 is full"),
        ("", "that is no time"),
        ("19:00", None),
    ],
    "a guest will be refused three times": [(" 7 ", ""), (7, "say it in words"), (7, "closed")],
}
WHILE_PAUSED = {
    "nothing": "",
    "the process restarts": "restart",
    "someone calls invoke(None)": "idle",
}


def scenario(world: World, code: Code) -> None:
    answers = world.case("guest", GUESTS)
    unheard: list[tuple[object, str | None]] = []

    def reserve(answer: object) -> str:
        world.note("diary", f"is asked for {answer!r}", Lane.OUTSIDE)
        world.require(HEARD_ONCE, unheard, "the guest has given no new answer")
        said, reason = unheard.pop()
        world.require(HEARD_ONCE, answer == said, f"the guest's new answer is {said!r}")
        if reason is not None:
            raise ValueError(reason)
        return f"table 4 at {said}"

    diary = SimpleNamespace(reserve=reserve)
    thread = Thread(world, lambda saver: code.load().build_graph(diary, saver))

    def expect_question(result: ThreadState, problem: str | None) -> None:
        shown = [pause.value for pause in result.pauses]
        due = {"question": "What time?", "problem": problem}
        world.note("graph", f"pauses with {shown[0]!r}" if shown else "ends")
        world.require(QUESTION, shown == [due], f"it should pause with {due}")

    world.require(QUESTION, thread.graph.checkpointer, "the graph has no checkpointer")
    if world.choose("before", {"nobody": False, "on another thread, a guest is refused": True}):
        thread.send({"guest": "Ivo"})
        unheard.append(("noon", "we open at six"))
        thread.send(Command(resume="noon"))
        thread.config = repeatable_config("thread-2")
        world.note("", "the same graph gets the next guest, on a new thread", Lane.OUTSIDE)
    result, problem = thread.send({"guest": "Noor"}), None
    for answer, reason in answers:
        expect_question(result, problem)
        event = world.choose("while paused", WHILE_PAUSED)
        if event == "restart":
            thread.restart()
        elif event == "idle":
            expect_question(thread.send(None), problem)
        world.note("guest", f"answers {answer!r}", Lane.OUTSIDE)
        unheard.append((answer, reason))
        result, problem = thread.send(Command(resume=answer)), reason
        world.require(HEARD_ONCE, not unheard, "the diary never hears that answer")
    world.require(ENDING, not result.pauses, "the graph asks again")
    due = {"booking": f"table 4 at {answer}" if problem is None else None}
    got = {key: result.state[key] for key in due if key in result.state}
    world.require(ENDING, got == due, f"it ends with {got}, and should end with {due}")
