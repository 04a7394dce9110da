"""Subtitles that need more and fewer attempts than there are, with a crash at each call.

A subtitle is a list of ever shorter versions, of which only the last fits.
"""

from typing import Any

from handrail.explore import NO_ERROR, Code, Lane, Rule, Sizes, World, awkward_texts, show
from handrail.testing import Thread, repeatable_config

CEILING = Rule(
    "ceiling",
    "a run may pay only for attempts that it needs and has",
    "A counter outside the state",
    2,
)
SAVED = Rule("saved", "an attempt must be saved before it is measured", "A router only reads")
OUTCOME = Rule("outcome", "the run must end by saying what happened", "The smallest cycle")

RULES = (CEILING, SAVED, OUTCOME)
FAULTS = 1
DEFINES = ("build_graph",)


def too_long(words: int) -> list[str]:
    return ["Run" + " now" * count for count in range(words, -1, -1)]


USUAL_CEILING = 3
PLAIN = {
    f"a subtitle is {words} words too long, and the ceiling is {ceiling}": (words, ceiling)
    for words, ceiling in ((2, 3), (0, 3), (3, 3), (4, 3), (2, 1), (2, 0), (0, 0), (5, 5))
}
ODD = " " + " ".join(awkward_texts("Run")) + " \n"
UNUSUAL = {
    "only the empty text fits": (["Run", "R", ""], 3),
    "the subtitle is empty": ([""], 1),
    "each attempt only removes a space": ([" Run  ", " Run ", " Run", "Run"], 3),
    "the subtitles read like outcomes": (["too long", "gave up", "fits", "fit"], 3),
    "a long, untidy text fits": ([f"{ODD}on and on ", f"{ODD}on ", ODD], 2),
    "a long, untidy text never fits": ([f"{ODD}on ", ODD, "Run"], 1),
    "the ceiling is a million": (too_long(2), 10**6),
}
OTHER_GRAPHS = {"the process also builds graphs with other ceilings": True}
AGAIN = {"the same graph gets it again, on two new threads that take turns": True}


class Editor:
    """Judges each call against the run whose turn it is."""

    def __init__(self, world: World, versions: list[str], ceiling: int) -> None:
        self.world = world
        self.versions = versions
        self.ceiling = ceiling
        self.bought: list[str] = []
        self.crashes_near_the_end: set[str] = set()

    def fits(self, text: str) -> bool:
        self.may_crash("while measuring")
        return text == self.versions[-1]

    def shorten(self, text: str) -> str:
        world, spent = self.world, len(self.bought)
        self.may_crash("before shortening")
        world.note("editor", f"is paid to shorten {show(text)}", Lane.OUTSIDE)
        lost = "that text was shortened before, and the result was not kept"
        world.require(SAVED, text not in self.bought, lost)
        world.require(CEILING, spent < self.ceiling, f"that is attempt {spent + 1}")
        world.require(CEILING, spent < len(self.versions) - 1, "the text fitted already")
        latest = self.versions[spent]
        world.require(CEILING, text == latest, f"the latest text is {show(latest)}")
        self.bought.append(text)
        return self.versions[spent + 1]

    def may_crash(self, when: str) -> None:
        self.world.crash_point(when)
        if when in self.crashes_near_the_end and len(self.bought) == self.ceiling - 1:
            self.crashes_near_the_end.remove(when)
            self.world.running.crash(when)

    def judge_ending(self, state: dict[str, Any]) -> None:
        needed, bought = len(self.versions) - 1, len(self.bought)
        spent = min(needed, self.ceiling)
        outcome = "fits" if spent == needed else "gave up"
        due = {"outcome": outcome, "attempts": spent, "text": self.versions[spent]}
        got = {key: state.get(key) for key in due}
        self.world.require(OUTCOME, got == due, f"it ends with {show(got)}, not {show(due)}")
        self.world.require(OUTCOME, bought == spent, f"the editor made {bought} attempts")


def scenario(world: World, code: Code) -> None:
    sizes = Sizes(105).stretched(code.numbers, 520)
    if unusual := world.vary("the subtitle", None, UNUSUAL):
        editor = Editor(world, *unusual)
    elif needed := world.vary("the number of attempts needed and allowed", 0, sizes):
        editor = Editor(world, too_long(needed), needed)
        # A long run is slow, so it is tried once, with its crashes where it has most to lose.
        editor.crashes_near_the_end = {"while measuring", "before shortening"}
    else:
        words, ceiling = world.case("subtitle", PLAIN)
        editor = Editor(world, too_long(words), ceiling)
    # These two variations multiply with the table, so they get only rows that reach the ceiling.
    spends_all = editor.ceiling == USUAL_CEILING < len(editor.versions)
    others = spends_all and world.vary("graphs", False, OTHER_GRAPHS)

    def build(saver: object) -> object:
        module = code.load()
        ceilings = (editor.ceiling + 1, editor.ceiling, 0) if others else (editor.ceiling,)
        graphs = {each: module.build_graph(editor, each, saver) for each in ceilings}
        return graphs[editor.ceiling]

    thread = Thread(world, build)
    world.require(SAVED, thread.graph.checkpointer, "the graph has no checkpointer")
    if editor.crashes_near_the_end:
        del thread.config["recursion_limit"]
    editor.judge_ending(thread.send({"text": editor.versions[0], "attempts": 0}).state)
    if spends_all and world.vary("threads", False, AGAIN):
        take_turns(world, thread, editor)


def take_turns(world: World, thread: Thread, editor: Editor) -> None:
    """Advance two runs at different speeds, so that each meets what the other left behind."""
    message = {"text": editor.versions[0], "attempts": 0}
    # The checkpoints make a stream stop after every step, even one that changes no value.
    modes = ["values", "checkpoints"]
    streams = {
        name: thread.stream(dict(message), config=repeatable_config(name), stream_mode=modes)
        for name in ("thread-2", "thread-3")
    }
    bought: dict[str, list[str]] = {name: [] for name in streams}
    states: dict[str, dict[str, Any]] = {name: {} for name in streams}
    try:
        while streams:
            for name in filter(streams.__contains__, ("thread-2", "thread-2", "thread-3")):
                editor.bought = bought[name]
                with world.blame(NO_ERROR):
                    mode, data = next(streams[name], ("end", None))
                if mode == "values":
                    states[name] = data
                elif mode == "end":
                    del streams[name]
                    editor.judge_ending(states[name])
    finally:
        for stream in streams.values():
            stream.close()
