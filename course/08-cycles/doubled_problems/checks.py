"""Pages that need from no fixes to too many, with a crash before each fix."""

from functools import partial
from types import SimpleNamespace

from handrail.explore import Code, Lane, Rule, World
from handrail.testing import Thread

THIS_ROUND = Rule(
    "this-round", "the fixer must get exactly the latest page's problems", "Reducers add", 2
)
STOPS = Rule("stops", "the cycle must stop at a clean page or the third fix", "The smallest cycle")
VERSIONS = Rule("versions", "the run must end with each version listed once", "Reducers add")

RULES = (THIS_ROUND, STOPS, VERSIONS)
FAULTS = 1
DEFINES = ("build_graph",)

# For each page: its spelling problems, its link problems, and the page that a fix makes of it.
PAGES = {
    "v1": (["teh", "teh"], ["/old"], "v2"),
    "v2": ([], ["/gone"], "v3"),
    "v3": ([], [], ""),
    "w1": (["wierd"], [], "w2"),
    "w2": (["recieve"], ["/old"], "w3"),
    "w3": (["wierd"], ["wierd"], "w3"),
    "x1": (["adress"], ["/gone"], "x1"),
}
CASES = {
    "a page needs two rounds of fixes": "v1",
    "a page is never quite right": "w1",
    "a page comes back from the fixer unchanged": "x1",
    "a page is clean already": "v3",
}


def scenario(world: World, code: Code) -> None:
    pages = [world.case("page", CASES)]

    def check(column: int, page: object) -> list[str]:
        world.require(THIS_ROUND, page == pages[-1], f"{page!r} is checked, not {pages[-1]!r}")
        return list(PAGES[pages[-1]][column])

    def fix(page: object, problems: object) -> str:
        world.crash_point("before a fix")
        world.note("fixer", f"gets {page!r} and {problems!r}", Lane.OUTSIDE)
        typos, dead, following = PAGES[pages[-1]]
        world.require(STOPS, len(pages) <= 3, "that is a fourth fix")
        listed = sorted(problems, key=str) if isinstance(problems, list | tuple) else None
        due = sorted(typos + dead)
        right = (page, listed) == (pages[-1], due)
        world.require(THIS_ROUND, right, f"it should get {pages[-1]!r} and {due}")
        world.require(STOPS, due, "that page is clean")
        pages.append(following)
        return following

    desk = SimpleNamespace(spelling=partial(check, 0), links=partial(check, 1), fix=fix)
    thread = Thread(world, lambda saver: code.load().build_graph(desk, saver))
    world.require(VERSIONS, thread.graph.checkpointer, "the graph has no checkpointer")
    state = thread.send({"page": pages[0]}).state
    due = {"page": pages[-1], "versions": pages[1:]}
    got = {key: state.get(key) for key in due}
    world.require(VERSIONS, got == due, f"it ends with {got}, and should end with {due}")
    finished = len(pages) == 4 or not any(PAGES[pages[-1]][:2])
    world.require(STOPS, finished, f"it ends, though {pages[-1]!r} has problems and fixes remain")
