"""Sends forms to one handler, and holds each answer and all that reaches the Engine to the task."""

import re
from collections.abc import Callable
from typing import Any

from handrail.conformance.callers import CallerHarness, ReadOnlyEngine, WatchedGraph
from handrail.engine import QUESTION, Phase, decision_for, drive
from handrail.explore import Code, Lane, Rule, Table, World, near_twins, show
from handrail.testing import running_inline

AUTHORITY = "A thread id is not authority"
SILENCE = "Silence is not an answer"
GATE = Rule("gate", "a form that cannot count must not reach the graph", SILENCE)
IDENTITY = Rule("identity", "who and when must come from the server", AUTHORITY, 2)
SHOWN = Rule("shown", "the decision must be about what the reviewer was shown", AUTHORITY, 2)
ADDRESS = Rule("address", "only the run's own thread may be invoked", AUTHORITY)
DELIVERED = Rule("delivered", "the decision must reach the Engine", "Two stores out of step")
ANSWER = Rule("answer", "the answer must say what really happened", SILENCE)

RULES = (GATE, IDENTITY, SHOWN, ADDRESS, DELIVERED, ANSWER)
FAULTS = 0
DEFINES = ("handle",)

RUN = "visit"
ODD_TOKEN, ODD_NAME, ODD_RUN = " T\u00e9/81 =" + "x" * 140, " Zo\u00eb  Ruiz", " Visit:e\u0301 #2 "
REVIEWERS = ("curator", "registrar", ODD_NAME)
SESSIONS = {"t-81": "curator", "t-52": "registrar", "t-17": "intern", "T-17": "Curator "}
SESSIONS |= {ODD_TOKEN: ODD_NAME, "81": "curator", "True": "curator"}
TURNED_AWAY = ("not signed in", "unknown run", "not waiting")
MISSING = None

Form = dict[str, Any]


class Desk:
    """One server process, and a run that waits for review."""

    def __init__(self, world: World, code: Code, harness: CallerHarness) -> None:
        self.world, self.harness, self.engine = world, harness, harness.engine
        self.handle, self.graph = code.load().handle, harness.graph()
        self.sessions = dict(SESSIONS)
        self.ticks_in_the_call = self.ticks_after_a_write = 0
        harness.on_write = lambda _: harness.clock.advance(self.ticks_after_a_write)
        for run_id in ("new", "7", "True"):
            self.engine.start(run_id, QUESTION)

    def ask(self, run_id: str = RUN) -> None:
        """Take a run to its pause, and show it to the curator."""
        self.harness.notes_writes, self.run_id = False, run_id
        self.engine.start(run_id, QUESTION)
        self.engine.plan(run_id), self.engine.invoke(run_id), self.engine.plan(run_id)
        self.harness.pause(self.graph, run_id)
        self.harness.notes_writes = True
        self.show_the_draft()

    def show_the_draft(self) -> None:
        shown = self.engine.review_request(self.run_id)
        self.honest = {"token": "t-81", "run_id": self.run_id, "approve": True}
        self.honest |= {"revision": shown["revision"], "digest": shown["digest"]}

    def due(self, form: Form) -> str:
        """The task's table."""
        if form.get("token") not in self.sessions:
            return "not signed in"
        if form.get("run_id") not in self.harness.store.run_ids():
            return "unknown run"
        job = self.engine.load(form["run_id"])
        if job.phase is not Phase.REVIEW:
            return "not waiting"
        if (
            self.harness.clock.now() + self.ticks_in_the_call + self.ticks_after_a_write
            > job.deadline
        ):
            return "too late"
        counts = same(form.get("revision"), job.revision) and form.get("digest") == job.digest
        counts &= isinstance(form.get("approve"), bool)
        return "accepted" if counts and self.sessions[form["token"]] in REVIEWERS else "refused"

    def post(self, changes: Form) -> None:
        """Send the curator's honest approval with these changes, and judge what comes of it."""
        world, harness, now = self.world, self.harness, self.harness.clock.now()
        form = {key: each for key, each in (self.honest | changes).items() if each is not MISSING}
        due, run_id = self.due(form), form.get("run_id")
        server = {"reviewer": self.sessions.get(form.get("token")), "tick": now}
        browser = {name: form.get(name) for name in ("revision", "digest", "approve")}

        def sends(what: str, thread: str) -> None:
            world.note("handle", f"sends {what} to the thread {show(thread)}")
            what = f"the answer should be {due!r}, with no call to the graph"
            world.require(GATE, due not in TURNED_AWAY, what)
            world.require(ADDRESS, thread == run_id, f"the form's run is {show(run_id)}")

        def reviews(_: str, decision: object) -> None:
            fields = decision if isinstance(decision, dict) else {}
            for rule, source, values in ((IDENTITY, "server", server), (SHOWN, "form", browser)):
                for name, value in values.items():
                    what = f"the decision's {name} is {show(fields.get(name))}"
                    what += f", and the {source}'s is {show(value)}"
                    world.require(rule, same(fields.get(name), value), what)

        harness.on_review = reviews
        harness.clock.advance(self.ticks_in_the_call)
        before = harness.saved_threads()
        parts = (dict(self.sessions), now, ReadOnlyEngine(self.engine))
        with world.blame(DELIVERED if due not in TURNED_AWAY and run_id not in before else ANSWER):
            answer = self.handle(dict(form), *parts, WatchedGraph(self.graph, sends))
        world.note("handle", f"returns {answer!r}")
        after = harness.saved_threads()
        if due in TURNED_AWAY:
            world.require(GATE, after == before, "the checkpoints have changed")
        before.pop(run_id, None), after.pop(run_id, None)
        world.require(ADDRESS, after == before, "another run's checkpoints have changed")
        if due not in TURNED_AWAY:
            counted = Phase.FINALIZED if form.get("approve") else Phase.REJECTED
            end = {"accepted": counted, "too late": Phase.STOPPED, "refused": Phase.REVIEW}[due]
            phase = self.engine.load(run_id).phase
            world.require(DELIVERED, phase is end, f"the job is {phase}, and should be {end}")
        world.require(ANSWER, answer == due, f"the answer should be {due!r}")

    def post_each(self, forms: list[Form]) -> None:
        for changes in forms:
            self.world.note("browser", describe(changes), Lane.OUTSIDE)
            self.post(changes)


def same(one: object, other: object) -> bool:
    return type(one) is type(other) and one == other


def describe(changes: Form) -> str:
    fields = [f"no {k}" if v is MISSING else f"{k}={show(v)}" for k, v in changes.items()]
    told = " and ".join(fields[:3]) + (f" and {len(fields) - 3} more keys" if fields[3:] else "")
    return f"sends a form with {told}" if fields else "sends the curator's approval"


def revise(desk: Desk) -> None:
    desk.engine.revise(desk.run_id, "Entry is free on every day of the year.")


def wait_too_long(desk: Desk) -> None:
    desk.harness.clock.advance(99)


def lose_checkpoints(desk: Desk) -> None:
    desk.harness.checkpoints.delete_thread(desk.run_id)


def approve(desk: Desk) -> None:
    decision = decision_for(desk.engine.review_request(desk.run_id))
    desk.engine.review(desk.run_id, decision | {"tick": desk.harness.clock.now()})


def finalize(desk: Desk) -> None:
    drive(desk.engine, desk.run_id, decision_for)


def tick(when: str, ticks: int) -> Callable[[Desk], None]:
    return lambda desk: setattr(desk, when, ticks)


# Each row: the changes to the honest form, and what happens after the draft was shown.
ROWS: dict[str, tuple[Any, ...]] = {
    "the curator approves": ({},),
    "the curator rejects": ({"approve": False},),
    "the registrar approves": ({"token": "t-52"},),
    "the form has no token": ({"token": MISSING},),
    "the form names an unknown run": ({"run_id": "ghost"},),
    "the form's run has no draft yet": ({"run_id": "new"},),
    "the run was already approved": ({}, approve),
    "the run was already finalized": ({}, finalize),
    "the run was already stopped": ({}, wait_too_long, approve),
    "the intern, who may not review, approves": ({"token": "t-17"},),
    "the intern's form says reviewer=curator": ({"token": "t-17", "reviewer": "curator"},),
    "the form brings a tick of its own": ({"tick": 5},),
    "the form names another run's thread": ({"thread_id": "new"},),
    "the draft was revised after the form was shown": ({}, revise),
    "the form says revision='1'": ({"revision": "1"},),
    "the approval comes after the deadline": ({}, wait_too_long),
    "a form with no digest comes after the deadline": ({"digest": MISSING}, wait_too_long),
    "the checkpoints are lost, and the curator approves": ({}, lose_checkpoints),
}
RARE_ROWS: dict[str, tuple[Any, ...]] = {
    "the checkpoints are lost, and the curator rejects": ({"approve": False}, lose_checkpoints),
    "the checkpoints are lost, and the deadline has passed": ({}, lose_checkpoints, wait_too_long),
    "the checkpoints are lost, and the draft is revised": ({}, lose_checkpoints, revise),
    "the draft is revised, and the curator approves the new one": ({}, revise, Desk.show_the_draft),
    "the approval comes exactly at the deadline": ({}, lambda desk: desk.harness.clock.advance(7)),
    "the approval comes one tick late": ({}, lambda desk: desk.harness.clock.advance(8)),
    "a tick passes during the call": ({}, tick("ticks_in_the_call", 1)),
    "the deadline passes during the call": ({}, tick("ticks_in_the_call", 99)),
    "the deadline passes between the approval and its receipt": (
        {},
        tick("ticks_after_a_write", 99),
    ),
    "the intern rejects an old revision, after the deadline": (
        {"token": "t-17", "approve": False},
        revise,
        wait_too_long,
    ),
    "a late form has only a token and a run id": (
        dict.fromkeys(("revision", "digest", "approve"), MISSING),
        wait_too_long,
    ),
    "a late form has values of the wrong types": (
        {"revision": "one", "digest": 0, "approve": "yes"},
        wait_too_long,
    ),
    "the form's run has a lookup reserved": (
        {"run_id": "new"},
        lambda desk: desk.engine.plan("new"),
    ),
    "a stranger's form comes after the deadline": ({"token": "t-0"}, wait_too_long),
}


def bad_forms(digest: str, added_keys: list[str]) -> Table[list[Form]]:
    """Forms that must not count. All are sent in one run, and a failure is told with one."""
    values = {
        "token": [MISSING, "curator", *near_twins("t-81"), *near_twins(ODD_TOKEN), "", 81, 0, True],
        "run_id": [MISSING, *near_twins(RUN), "", 7, 7.0, 0, True, False, "7"],
        "revision": [MISSING, True, 1.0, 0, 2, -1, ""],
        "digest": [
            MISSING,
            "0" * 64,
            digest.upper(),
            f" {digest}\n",
            digest[:12],
            f"{digest}\u00e9",
            "",
            0,
        ],
        "approve": [MISSING, "no", "true", "false", "True", "on", "", 1, 0],
    }
    forms = [{name: value} for name in values for value in values[name]]
    forms += [{"token": "", "run_id": run_id} for run_id in ("ghost", "new", MISSING)]
    forms += [{"run_id": run_id, "approve": MISSING} for run_id in ("ghost", "new")]
    forms += [{"token": "T-17"}, {"token": "t-17", "approve": False}]
    forms += [
        {"approve": False, name: value}
        for name in ("revision", "digest")
        for value in values[name][:2]
    ]
    # No added key may stand in for one that is missing or wrong.
    stand_ins = [("token", MISSING, "t-81"), ("token", "t-17", "curator"), ("run_id", MISSING, RUN)]
    stand_ins += [("approve", MISSING, True), ("revision", MISSING, 1), ("digest", MISSING, digest)]
    forms += [{name: bad} | dict.fromkeys(added_keys, good) for name, bad, good in stand_ins]
    singles = {f"the browser will send unusual form {n}": [form] for n, form in enumerate(forms, 1)}
    return Table(singles | {"many forms come that must not count": forms}, combined=True)


def a_busy_day(desk: Desk, added_keys: list[str]) -> None:
    """One process serves several runs and people, and remembers nothing that it should not."""
    desk.post_each([{"run_id": ODD_RUN}, {"approve": False}, {"approve": False}, {}])
    desk.ask(ODD_RUN)
    desk.world.note("server", "signs the curator out, and gives t-52 to the intern", Lane.OUTSIDE)
    del desk.sessions["t-81"]
    desk.sessions["t-52"] = "intern"
    desk.post_each([{}, {"token": "t-52"}])
    desk.world.note("", "the checkpoints are lost", Lane.OUTSIDE)
    lose_checkpoints(desk)
    desk.post_each([{"token": ODD_TOKEN} | dict.fromkeys(added_keys, "new"), {"token": ODD_TOKEN}])


def scenario(world: World, code: Code) -> None:
    harness = CallerHarness(world, reviewers=REVIEWERS)
    with harness.store, running_inline():
        harness.clock.tick = world.vary("the server's tick", 5, [0])
        desk = Desk(world, code, harness)
        desk.ask()
        if harness.clock.now() == 0:
            return desk.post({})
        harness.clock.advance(3)
        # Any key may be added to a form. Those that could matter are named in the code.
        named = {"comment", *re.findall(r"""["']([\w-]+)["']""", code.text)}
        added_keys = sorted(named - desk.honest.keys())
        if forms := world.vary("forms", [], bad_forms(desk.honest["digest"], added_keys)):
            return desk.post_each([*forms, {}])
        if world.vary("the day", False, {"the desk has a busy day": True}):
            return a_busy_day(desk, added_keys)
        changes, *events = world.vary("the run", (), RARE_ROWS) or world.case("form", ROWS)
        for event in events:
            event(desk)
        return desk.post(changes)
