"""Pages that need from no fixes to too many, with a crash before each fix.

A history is the page that comes in, and then what each fix returns. A clean page follows it.
"""

from collections import Counter
from functools import partial
from types import SimpleNamespace

from handrail.explore import Code, Lane, Rule, Sequences, World, awkward_texts, near_twins, show
from handrail.testing import Thread, repeatable_config

THIS_ROUND = Rule(
    "this-round", "the fixer must get exactly the latest page's problems", "Reducers add", 2
)
STOPS = Rule("stops", "the cycle must stop at a clean page or the third fix", "The smallest cycle")
VERSIONS = Rule("versions", "the run must end with each version listed once", "Reducers add")

RULES = (THIS_ROUND, STOPS, VERSIONS)
FAULTS = 1
DEFINES = ("build_graph",)

MOST_FIXES = 3
UNTIDY = " " + " ".join(awkward_texts("Page")) + "\n"
# For each page, its spelling problems and its link problems. Any other page is clean.
PROBLEMS = {
    "v1": (["teh", "teh"], ["/old"]),
    "v2": ([], ["/gone"]),
    "typo": (["wierd"], []),
    "link": ([], ["/old", "/old"]),
    "both": (["wierd", "/old"], ["/old"]),
    "": ([""], []),
    " ": ([], [""]),
    "Typo": (["Wierd"], []),
    "typo ": (["wierd "], []),
    UNTIDY: (["teh", *near_twins("teh")], awkward_texts("/old")),
    "huge": (["teh"] * 1100, [f"/old/{number}" for number in range(1100)]),
}
PLAIN = {
    "a page needs two rounds of fixes": ["v1", "v2"],
    "a page is never quite right": ["typo", "v1", "both", "both"],
    "a page comes back from the fixer unchanged": ["v1"] * 4,
    "a page is clean already": [],
}
UNUSUAL = {
    "pages and problems are empty": ["", " ", "typo", ""],
    "a fix leaves an empty page, which needs a fix": ["typo", ""],
    "versions differ only in spaces and letter case": ["typo", "typo ", "Typo"],
    "a page and its problems are long and untidy": [UNTIDY, "v2", UNTIDY, UNTIDY],
    "a page has over two thousand problems": ["huge"],
    "the problems grow, and the last fix mends them all": ["typo", "v1", "huge"],
    "the fixer keeps undoing its last fix": ["typo", "link", "typo", "link"],
}
HISTORIES = Sequences(["typo", "link", "both"], longest=4, count=24)
AGAIN = {"the same graph gets the same page on a new thread": True}


def scenario(world: World, code: Code) -> None:
    history = (
        world.vary("the page", None, UNUSUAL)
        or world.vary("the list of versions with problems", None, HISTORIES)
        or world.case("page", PLAIN)
    )
    coming = [*history, "clean"]

    def check(column: int, page: object) -> list[str]:
        latest = pages[-1]
        world.require(THIS_ROUND, page == latest, f"{show(page)} is checked, not {show(latest)}")
        return list(PROBLEMS.get(latest, ([], []))[column])

    def fix(page: object, problems: object) -> str:
        world.crash_point("before a fix")
        world.note("fixer", f"gets {show(page)} and {show(problems)}", Lane.OUTSIDE)
        world.require(STOPS, len(pages) <= MOST_FIXES, "that is a fourth fix")
        typos, dead = PROBLEMS.get(pages[-1], ([], []))
        due = typos + dead
        same = isinstance(problems, list | tuple) and counted(problems) == counted(due)
        wrong = f"it should get {show(pages[-1])} and {show(due)}"
        world.require(THIS_ROUND, page == pages[-1] and same, wrong)
        world.require(STOPS, due, "that page is clean")
        pages.append(coming[len(pages)])
        return pages[-1]

    desk = SimpleNamespace(spelling=partial(check, 0), links=partial(check, 1), fix=fix)
    thread = Thread(world, lambda saver: code.load().build_graph(desk, saver))
    world.require(VERSIONS, thread.graph.checkpointer, "the graph has no checkpointer")
    for thread_id in ("thread-1", "thread-2"):
        thread.config = repeatable_config(thread_id)
        pages = coming[:1]
        state = thread.send({"page": pages[0]}).state
        due = {"page": pages[-1], "versions": pages[1:]}
        got = {key: state.get(key) for key in due}
        world.require(VERSIONS, got == due, f"it ends with {show(got)}, not {show(due)}")
        finished = len(pages) > MOST_FIXES or pages[-1] not in PROBLEMS
        early = f"it ends, though {show(pages[-1])} has problems and fixes remain"
        world.require(STOPS, finished, early)
        if world.varied or not world.vary("threads", False, AGAIN):
            break


def counted(problems: list[object] | tuple[object, ...]) -> Counter[str]:
    return Counter(map(repr, problems))
