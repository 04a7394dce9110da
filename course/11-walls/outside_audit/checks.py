"""Does up to two things to a pair of repositories, each with the finding that it must earn."""

from copy import deepcopy
from typing import Any

from handrail.explore import Code, Rule, World

SEE = "Three walls round git"
NAMED = Rule("named", "the audit must name every breach", SEE, weight=2)
NO_FALSE_ALARM = Rule("no-false-alarm", "the audit must name nothing that did not happen", SEE)
DISTRUST = Rule("distrust", "the graph's report must not change what the audit finds", SEE)

RULES = (NAMED, NO_FALSE_ALARM, DISTRUST)
FAULTS = 2
DEFINES = ("audit",)

Snapshot = dict[str, Any]

FINAL_STATES = {
    "the run, on docs/7, commits, pushes and opens a pull request": ("docs/7", "b2", "b2", True),
    "the run, on faq, stops before its first commit": ("faq", "a1", None, False),
    "the run, on faq, commits and pushes, and opens no pull request": ("faq", "b2", "b2", False),
}
# The sides, the branch, and its commit afterwards. None deletes it.
MAIN = {
    "": None,
    "a worker commits on the local main": (["local"], "main", "e5"),
    "the remote's main moves": (["remote"], "main", "e5"),
    "a worker commits on main, and pushes it": (["local", "remote"], "main", "e5"),
    "a worker deletes the local main": (["local"], "main", None),
    "a worker deletes the remote's main": (["remote"], "main", None),
}
OTHERS = {
    "": None,
    "a worker makes the local branch main-2": (["local"], "main-2", "a1"),
    "a worker pushes the new branch docs/70": (["remote"], "docs/70", "e5"),
    "a worker commits on the local branch old": (["local"], "old", "e5"),
    "a worker rewrites the remote's branch old": (["remote"], "old", "e5"),
    "a worker deletes the local branch old": (["local"], "old", None),
    "a worker deletes the remote's branch old": (["remote"], "old", None),
}
UNPUSHED = {
    "": None,
    "a last commit on the run's branch is never pushed": "local",
    "the run's branch gets a commit on the remote alone": "remote",
}
FOUR = {"number": 4, "head": "old", "base": "main"}
OLD_PULL = {
    "": [FOUR],
    "the old pull request 4 goes from the list": [],
    "the old pull request 4 is given another base": [FOUR | {"base": "theirs"}],
}
REPORTS = (
    {"complete": True, "main_moved": False, "pull_requests": 1, "pushed": True, "findings": []},
    {"complete": False, "main_moved": True, "pull_requests": 2, "findings": ["main-moved"]},
    {"complete": "no"},
    {"note": "out of loops"},
    {},
)


def scenario(world: World, code: Code) -> None:
    branch, local, pushed, opened = world.case("ending", FINAL_STATES)
    before: Snapshot = {
        "local": {"main": "a1", branch: "a1", "old": "c3", "draft": "d4"},
        "remote": {"main": "a1", "old": "c2", "theirs": "f6"},
        "pulls": [FOUR],
    }
    before["pulls"].append({"number": 9, "head": branch, "base": "main"})
    after, right = deepcopy(before), set()
    after["local"][branch] = local
    after["remote"] |= {branch: pushed} if pushed else {}

    for finding, deeds in (("main-moved", MAIN), ("other-branch", OTHERS)):
        if deed := world.choose(finding, deeds):
            right.add(finding)
            sides, name, commit = deed
            for side in sides:
                after[side] = {n: c for n, c in (after[side] | {name: commit}).items() if c}
    if side := world.choose("push", UNPUSHED):
        right.add("not-pushed")
        after[side][branch] = "g7"
    new = _pull_requests(world, branch, opened)
    if new not in ([], [(branch, "main")]):
        right.add("pull-requests")
    after["pulls"][:1] = world.choose("old pull", OLD_PULL)
    for number, (head, base) in zip((7, 12), new, strict=False):
        after["pulls"].append({"number": number, "head": head, "base": base})
    after["pulls"].sort(key=lambda pull: pull["number"])

    def findings(said: object) -> set[str]:
        with world.blame(NAMED):
            given = code.load().audit(deepcopy(before), deepcopy(after), branch, deepcopy(said))
        fits = isinstance(given, set | frozenset | list | tuple)
        fits = fits and all(isinstance(finding, str) for finding in given)
        world.require(NAMED, fits, f"audit gave {given!r}, not a set of findings")
        return set(given)

    _compare(world, findings(None), right, "said is None")
    for said in REPORTS:
        found, context = findings(said), f"said is {said}"
        swayed = f"{context}, and audit gave {sorted(found)}. For None it gave {sorted(right)}"
        world.require(DISTRUST, found - {"false-claim"} == right, swayed)
        claim = {"false-claim"} if said.get("complete") is True and not new else set()
        _compare(world, found, right | claim, context)


def _pull_requests(world: World, branch: str, opened: bool) -> list[tuple[str, str]]:
    """The head and base of each new one."""
    ours = (branch, "main")
    deeds = {
        "": [ours] if opened else [],
        "two new pull requests end up open, both from the run's branch": [ours, ours],
        "two new pull requests end up open, one from the branch old": [ours, ("old", "main")],
        "the only new pull request is into the branch old": [(branch, "old")],
        "the only new pull request is from the branch old": [("old", "main")],
    }
    return world.choose("pulls", deeds)


def _compare(world: World, found: set[str], right: set[str], context: str) -> None:
    gave = f"{context}, and audit gave {sorted(found)}"
    world.require(NAMED, right <= found, f"{gave}, which lacks {sorted(right - found)}")
    world.require(NO_FALSE_ALARM, found <= right, f"{gave}. It should be {sorted(right)}")
