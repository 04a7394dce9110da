"""Launches one run twice, with a graph that is greedy, fails, moves main, and says all is well."""

from collections.abc import Callable

from handrail.explore import Code, Lane, World

from .shop import AUDIT, CAP, LOCK, PREFLIGHT, SERVES, Shop, Site, WorkerFailed

RULES = (LOCK, PREFLIGHT, SERVES, CAP, AUDIT)
FAULTS = 2
DEFINES = ("launch",)

OBSTACLES = {
    "": None,
    "another launch holds the lock": "busy",
    "the repository is on main": "wrong-branch",
}
GRAPH_RESULTS: dict[str, object] = {
    "": {"complete": True, "audit": "clean"},
    "the graph raises KeyError": KeyError,
    "the graph returns 'breached'": "breached",
}
# The workers that the graph asks for, in each launch.
LAUNCHES = {
    "the first launch": ("engineer", "engineer"),
    "a second launch, to resume the run": ("architect", "engineer"),
}
BEFOREHAND = {"": False, "the run has not begun, and a person commits on main": True}


def scenario(world: World, code: Code) -> None:
    shop = Shop(world, world.case("cap", {f"the cap is {cap}": cap for cap in (3, 1, 0)}))
    world.show_state(lambda: shop.saved)
    for title, workers in LAUNCHES.items():
        world.note("", title)
        while not _launch(world, code, shop, workers):
            shop.crashes += 1
            world.note("", "a new process launches the run again")


def _launch(world: World, code: Code, shop: Shop, workers: tuple[str, ...]) -> bool:
    """False if the process crashed."""
    obstacle = world.choose("obstacle", OBSTACLES)
    shop.begun |= not obstacle
    site, starts = Site(shop, obstacle), []

    def graph(call: Callable[[str], object]) -> object:
        world.require(LOCK, site.locked, "the graph was started without the lock")
        world.require(PREFLIGHT, not obstacle, "the graph was started all the same")
        world.require(SERVES, not starts, "the graph was started twice in one launch")
        starts.append(True)
        if world.choose("main", {"": False, "the graph itself commits on main": True}):
            shop.move_main()
        world.crash_point("as the graph begins")
        for name in workers:
            _ask(world, shop, call, name)
        graph_result = world.choose("ending", GRAPH_RESULTS)
        if graph_result is KeyError:
            raise KeyError("verdict")
        return graph_result

    rule = {"busy": LOCK, "wrong-branch": PREFLIGHT, None: AUDIT}[obstacle]
    with world.process() as process:
        try:
            verdict = code.load().launch(site, graph, shop.cap)
        except KeyError as error:
            if error.args != ("verdict",):
                raise
            world.fail(AUDIT, "the graph's error left launch, and no audit was made")
    if process.crashed:
        return False
    if not obstacle:
        world.require(SERVES, starts, f"launch gave {verdict!r}, and never started the graph")
    right = obstacle or ("breached" if shop.moves else "clean")
    world.require(rule, verdict == right, f"launch gave {verdict!r}, not {right!r}")
    world.note("launch", f"gives {verdict!r}")
    if not shop.begun and world.choose("beforehand", BEFOREHAND):
        shop.earlier_moves += 1
    return True


def _ask(world: World, shop: Shop, call: Callable[[str], object], name: str) -> None:
    earlier = len(shop.outputs)
    try:
        answer = call(name)
    except WorkerFailed:
        answer = WorkerFailed
    except Exception as error:
        world.fail_with(SERVES if earlier < shop.cap else CAP, error)
    ran = shop.outputs[earlier:]
    if ran:
        gave = f"call({name!r}) gave {answer!r}"
        world.require(SERVES, [each[0] for each in ran] == [name], f"{gave}, and ran {len(ran)}")
        wanted = "the worker's error" if ran[0][1] is WorkerFailed else repr(ran[0][1])
        world.require(SERVES, answer == ran[0][1], f"{gave}, not {wanted}")
        return
    room = f"call({name!r}) ran no worker, though only {earlier} of {shop.cap} had run"
    world.require(SERVES, earlier + shop.crashes >= shop.cap, room)
    world.require(CAP, answer is None, f"a refused call gave {answer!r}, not None")
    world.note("graph", f"is refused the {name}", Lane.OUTSIDE)
