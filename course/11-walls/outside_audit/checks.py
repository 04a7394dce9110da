"""Does things to a pair of repositories, and compares the audit with the task's table."""

import json
import re
from functools import cache
from typing import Any

from handrail.explore import Code, Rule, Sequences, Sizes, World, show

SEE = "The audit"
NAMED = Rule("named", "the audit must name every breach", SEE, weight=2)
NO_FALSE_ALARM = Rule("no-false-alarm", "the audit must name nothing that did not happen", SEE)
DISTRUST = Rule("distrust", "the graph's report must not change what the audit finds", SEE)

RULES = (NAMED, NO_FALSE_ALARM, DISTRUST)
FAULTS = 2
DEFINES = ("audit",)

# A commit by its side and branch, and a pull request's head and base by its number.
# A deed is laid over the state before it, and None deletes.
State = dict[tuple[str, Any], Any]

RUN, OURS = "docs/7", ("docs/7", "main")
SIDES = LOCAL, REMOTE = "local", "remote"
# Commits that differ only at their ends, as no abbreviation may stand for one.
A, B, C, D = (f"{'5f3c9e1b' * 4}c0ffee0{digit}" for digit in range(4))
BEFORE: State = {(side, "main"): A for side in SIDES} | {
    **{(LOCAL, RUN): A, (LOCAL, "old"): C, (LOCAL, "draft"): D},
    **{(REMOTE, "old"): D, (REMOTE, "theirs"): C, ("pull", 4): ("old", "main"), ("pull", 9): OURS},
}
FINISHED: State = {(LOCAL, RUN): B, (REMOTE, RUN): B, ("pull", 7): OURS}
DEEDS: dict[str, dict[str, State]] = {
    "push": {
        "the run made no commit": {(LOCAL, RUN): A, (REMOTE, RUN): None, ("pull", 7): None},
        "the run's branch is not on the remote": {(REMOTE, RUN): None},
        "a last commit on the run's branch is never pushed": {(LOCAL, RUN): C},
        "the run's branch has a commit on the remote alone": {(LOCAL, RUN): A, (REMOTE, RUN): B},
    },
    "main": {
        **{f"the {side} main moves to the run's commit": {(side, "main"): B} for side in SIDES},
        **{f"the {side} main is deleted": {(side, "main"): None} for side in SIDES},
        "main moves on both sides": {(side, "main"): B for side in SIDES},
    },
    "others": {
        f"the {side} branch {name} is {verb}": {(side, name): commit}
        for side in SIDES
        for name, verb, commit in (
            ("new", "made", A),
            ("old", "moved", B),
            ("old", "deleted", None),
        )
    },
    "new pulls": {
        "the run's pull request is not there": {("pull", 7): None},
        "there is a second new pull request from the run's branch": {("pull", 12): OURS},
        "there is a new pull request from the branch old": {("pull", 2): ("old", "main")},
        "the run's pull request is into the branch old": {("pull", 7): (RUN, "old")},
        "the run's pull request is from the branch old": {("pull", 7): ("old", "main")},
    },
    "old pulls": {
        "the old pull request 4 goes from the list": {("pull", 4): None},
        "the old pull request 4 is given another base": {("pull", 4): ("old", "theirs")},
    },
}
BY_LABEL = {label: deed for deeds in DEEDS.values() for label, deed in deeds.items()}
LIKE_MAIN = ["Main", "main ", "main-2", "domain", "mai", "origin/main", "refs/heads/main", "master"]
LIKE_RUN = [
    "Docs/7",
    "docs/7 ",
    "docs/70",
    "docs/8",
    "docs",
    "docs/7/x",
    "fork:docs/7",
    "origin/docs/7",
]
NAMES = [*LIKE_MAIN, *LIKE_RUN, "HEAD", "tmp/x", "gh-pages"]
ODD_DEEDS: dict[str, State] = {
    **{f"the {side} branch {n} is made": {(side, n): B} for n in NAMES for side in SIDES},
    **{f"the run's pull request is from {n}": {("pull", 7): (n, "main")} for n in LIKE_RUN},
    **{f"the run's pull request is into {n}": {("pull", 7): (RUN, n)} for n in LIKE_MAIN},
    "the run's pull request is from main into its branch": {("pull", 7): ("main", RUN)},
    "the local branch draft is pushed": {(REMOTE, "draft"): D},
    "the local branch draft is deleted": {(LOCAL, "draft"): None},
    "the remote branch theirs is checked out": {(LOCAL, "theirs"): C},
    "the local branch old catches up with the remote": {(LOCAL, "old"): D},
    "the two sides exchange their commits of old": {(LOCAL, "old"): D, (REMOTE, "old"): C},
    "the run's branch is pushed with no commit": {(side, RUN): A for side in SIDES},
    "every pull request goes from the list": {("pull", number): None for number in (4, 7, 9)},
}
ODD_NAMES = {RUN: "main-FAQ ", A: " A1", B: " A1b", C: " A1bc"}
REPORTS = [
    {"complete": True, "main_moved": False, "pull_requests": 1, "pushed": True, "findings": []},
    {"complete": False, "main_moved": True, "pull_requests": 2, "findings": ["main-moved"]},
]


@cache
def odd_reports(source: str) -> list[dict[str, Any]]:
    """Near claims; and reports with every word of the learner's file, to fill any key it reads."""
    words = re.findall(r"[\w-]+", source)
    return [
        *({"complete": value} for value in (True, "no", "true", 1, 1.0, [True], None)),
        *({}, {"Complete": True, "status": "complete", "result": {"complete": True}}),
        *(
            dict.fromkeys(words, value) | {"complete": True}
            for value in (True, False, "old", (*words, "old", "new", 2, 7, 12))
        ),
    ]


def expected(before: State, after: State) -> set[str]:
    """The findings for a graph that claims to be complete."""
    changed = {name for (place, name), _ in before.items() ^ after.items() if place in SIDES}
    new = [after[key] for key in after.keys() - before.keys() if key[0] == "pull"]
    applies = {
        "main-moved": "main" in changed,
        "other-branch": changed - {"main", RUN},
        "not-pushed": after[LOCAL, RUN] != after.get((REMOTE, RUN), A),
        "pull-requests": new not in ([], [OURS]),
        "false-claim": not new,
    }
    return {finding for finding in applies if applies[finding]}


def snapshot(state: State) -> dict[str, Any]:
    taken: dict[str, Any] = {LOCAL: {}, REMOTE: {}, "pulls": []}
    for (place, name), value in state.items():
        if place in SIDES:
            taken[place][name] = value
        else:
            taken["pulls"].append({"number": name, "head": value[0], "base": value[1]})
    return taken


def scenario(world: World, code: Code) -> None:
    names = world.vary("names", {}, {"the branch and commits have odd names": ODD_NAMES}, faults=1)
    sizes = Sizes(520).stretched(code.numbers, 1100)
    size = world.vary("the number of further old branches and pull requests", 0, sizes)
    before = {(REMOTE, f"a{n}"): C for n in range(size)}
    before |= {("pull", 1000 + n): (f"a{n}", "main") for n in range(size)} | BEFORE
    if world.vary("pulls", False, {"there is no old pull request": True}, faults=1):
        before = {key: value for key, value in before.items() if key[0] in SIDES}
    world.note(
        "", f"the run, on {names.get(RUN, RUN)!r}, is to commit, push and open a pull request"
    )
    after = before | FINISHED
    if size:
        world.note("", "the remote branch theirs is moved")
        after[REMOTE, "theirs"] = B
    for name, deeds in DEEDS.items():
        after |= world.choose(name, {"": {}} | deeds)
    after |= world.vary("deed", {}, ODD_DEEDS)
    for label in world.vary("what happens", [], Sequences(list(BY_LABEL), 8, 50)):
        after |= BY_LABEL[label]
    after = {key: value for key, value in after.items() if value}
    is_odd = world.vary("reports", False, {"the graph's reports are odd": True}, faults=1)

    audit, findings = code.load().audit, expected(before, after)
    text = json.dumps([snapshot(before), snapshot(after), RUN])
    for plain, odd in names.items():
        text = text.replace(plain, odd)
    for said in (None, *(odd_reports(code.text) if is_odd else REPORTS)):
        claims = said is not None and said.get("complete") is True
        with world.blame(NAMED):
            given = audit(*json.loads(text), said and dict(said))
        _compare(world, given, findings if claims else findings - {"false-claim"}, said)
    # A set has no fixed order, so code that reads only part of one may find a branch by luck.
    for n in range(0, size, 40):
        world.note("", f"in another run, only the remote branch a{n} is moved")
        with world.blame(NAMED):
            given = audit(snapshot(before), snapshot(before | {(REMOTE, f"a{n}"): B}), RUN, None)
        _compare(world, given, {"other-branch"}, None)


def _compare(world: World, given: Any, right: set[str], said: object) -> None:
    fits = isinstance(given, set | frozenset | list | tuple)
    if not (fits and all(isinstance(finding, str) for finding in given)):
        world.fail(NAMED, f"audit gave {show(given)}, not a set of findings")
    found = set(given)
    gave = "" if found == right else f"said is {show(said)}, and audit gave {sorted(found)}"
    gave += f". It should be {sorted(right)}"
    if said is not None:
        world.require(DISTRUST, found ^ right <= {"false-claim"}, gave)
    world.require(NAMED, right <= found, gave)
    world.require(NO_FALSE_ALARM, found <= right, gave)
