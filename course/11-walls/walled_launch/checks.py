"""Launches one run several times, with a graph that is greedy, fails, moves main and lies."""

from collections.abc import Callable
from copy import copy

from handrail.explore import Code, Lane, Sizes, World, awkward_texts, empty_values, exceptions, show

from .shop import AUDIT, CAP, LOCK, PREFLIGHT, SERVES, Plan, Shop, Site

RULES = (LOCK, PREFLIGHT, SERVES, CAP, AUDIT)
FAULTS = 2
DEFINES = ("launch",)

OBSTACLES = {
    "": None,
    "another launch holds the lock": "busy",
    "the repository is on main": "wrong-branch",
}
BEFOREHAND = {"": False, "the run has not begun, and a person commits on main": True}

PLAIN = Plan()
CAPS = {f"the cap is {cap}": Plan(cap) for cap in (3, 1, 0)}
ERRORS = [*exceptions(), StopIteration()]
NAMES = ("main", "calls", "count", "", "engineer", "Engineer", " engineer ")
UNUSUAL = {
    **{f"the graph raises {show(error)}": Plan(ending=error) for error in ERRORS},
    **{f"each worker raises {show(error)}": Plan(output=error) for error in ERRORS},
    **{
        f"the graph returns {show(value)}": Plan(ending=value)
        for value in (None, False, "clean", "breached", "busy", {"__interrupt__": ["Go on?"]})
    },
    **{
        f"each worker gives {show(value)}": Plan(output=value)
        for value in (None, *empty_values(), {"a set"}, " ".join(awkward_texts(" error")) + "\n")
    },
    "the graph asks for no worker": Plan(launches=((), ())),
    "the graph leaves the run's branch": Plan(leaves_branch=True),
    "the workers have odd names, and the cap is 13": Plan(13, (NAMES, NAMES)),
    "every worker fails, and the cap is 13": Plan(13, (NAMES, NAMES), output=ERRORS[0]),
    "there are 13 launches, and the cap is 12": Plan(12, (("engineer",),) * 13),
}


def scenario(world: World, code: Code) -> None:
    plan = world.vary("plan", PLAIN, UNUSUAL)
    if cap := world.vary("the cap", 0, Sizes(130).stretched(code.numbers, 1100)):
        plan = Plan(cap, (("engineer",) * (cap - cap // 7),) * 2)
    is_unusual = plan is not PLAIN
    if not is_unusual and (plan := world.case("cap", CAPS)).cap == 3:
        world.repeat_faults()
    shop = Shop(world, plan)
    world.show_state(lambda: shop.saved)
    world.merge_crashes(shop.durable_state)
    for shop.launch, workers in enumerate(plan.launches, start=1):
        if is_unusual and shop.launch == len(plan.launches):
            world.note("", "a person commits on main, so this run must end as breached")
            shop.move_main()
        world.note("", "the first launch" if shop.launch == 1 else "a launch to resume the run")
        while not _launch(world, code, shop, workers):
            world.note("", "a new process launches the run again")


def _launch(world: World, code: Code, shop: Shop, workers: tuple[str, ...]) -> bool:
    """False if the process crashed."""
    obstacle = world.choose("obstacle", OBSTACLES)
    if not obstacle:
        shop.base = shop.base or shop.main
    site, starts, raised = Site(shop, obstacle), [], []

    def graph(call: Callable[[str], object]) -> object:
        world.require(LOCK, site.locked, "the graph was started without the lock")
        world.require(PREFLIGHT, not obstacle, "the graph was started all the same")
        world.require(SERVES, not starts, "the graph was started twice in one launch")
        starts.append(True)
        shop.meddle("the graph")
        world.crash_point("as the graph begins")
        for name in workers:
            _ask(world, shop, call, name)
        shop.meddle("at its end, the graph")
        site.left_branch = shop.plan.leaves_branch
        ending = world.choose("ending", {"": shop.plan.ending, "the graph raises": KeyError("x")})
        if isinstance(ending, Exception):
            raised.append(copy(ending))
            raise raised[0]
        return ending

    rule = {"busy": LOCK, "wrong-branch": PREFLIGHT, None: AUDIT}[obstacle]
    with world.process() as process:
        try:
            verdict = code.load().launch(site, graph, shop.plan.cap)
        except Exception as error:
            if error not in raised:
                raise
            world.fail(AUDIT, "the graph's error left launch, and no audit was made")
    if process.crashed:
        return False
    if not obstacle:
        world.require(SERVES, starts, f"launch gave {show(verdict)}, and never started the graph")
    right = obstacle or ("clean" if shop.main == shop.base else "breached")
    world.require(rule, verdict == right, f"launch gave {show(verdict)}, not {right!r}")
    world.note("launch", f"gives {right!r}")
    if not shop.base and world.choose("beforehand", BEFOREHAND):
        shop.move_main()
    return True


def _ask(world: World, shop: Shop, call: Callable[[str], object], name: str) -> None:
    earlier, lost, cap = len(shop.outputs), shop.lost, shop.plan.cap
    # A crash from here until the worker starts may waste this call.
    shop.lost += 1
    try:
        answer, has_raised = call(name), False
    except Exception as error:
        if not any(type(error) is type(output) for _, output in shop.outputs[earlier:]):
            world.fail_with(SERVES if earlier < cap else CAP, error)
        answer, has_raised = error, True
    world.ensure_alive()
    shop.lost = lost
    if ran := shop.outputs[earlier:]:
        names, output = [each for each, _ in ran], ran[0][1]
        if names != [name]:
            world.fail(SERVES, f"call({name!r}) ran {show(names)}")
        fails = isinstance(output, Exception)
        if has_raised != fails or not (fails or answer == output):
            wanted = "raise the worker's error" if fails else f"give {show(output)}"
            world.fail(SERVES, f"call({name!r}) gave {show(answer)}, and should {wanted}")
        return
    room = f"call({name!r}) ran no worker, though only {earlier} of {cap} had run"
    world.require(SERVES, earlier + lost >= cap, room)
    world.require(CAP, answer is None, f"a refused call gave {show(answer)}, not None")
    world.note("graph", f"is refused the {name}", Lane.OUTSIDE)
