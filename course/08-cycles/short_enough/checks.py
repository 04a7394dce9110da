"""Subtitles that need more and fewer attempts than there are, with a crash at each call."""

from types import SimpleNamespace

from handrail.explore import Code, Lane, Rule, World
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

WORDS = ["Run", "now", "before", "the", "tide", "turns", "again"]
CASES = {
    f"a subtitle is {needed} words too long, and the ceiling is {ceiling}": (needed, ceiling)
    for needed, ceiling in ((2, 3), (0, 3), (3, 3), (4, 3), (2, 1), (2, 0), (0, 0), (5, 5))
}


def scenario(world: World, code: Code) -> None:
    needed, ceiling = world.case("subtitle", CASES)
    texts = [" ".join(WORDS[: len(WORDS) - cut]) for cut in range(len(WORDS))]
    bought: list[str] = []

    def fits(text: str) -> bool:
        world.crash_point("while measuring")
        return len(text) <= len(texts[needed])

    def shorten(text: str) -> str:
        world.crash_point("before shortening")
        world.note("editor", f"is paid to shorten {text!r}", Lane.OUTSIDE)
        world.require(
            SAVED, text not in bought, "that text was shortened before, and the result was not kept"
        )
        world.require(CEILING, len(bought) < ceiling, f"that is attempt {len(bought) + 1}")
        world.require(CEILING, len(bought) < needed, "the text fitted already")
        world.require(CEILING, text == texts[len(bought)], "that is not the latest text")
        bought.append(text)
        return texts[len(bought)]

    editor = SimpleNamespace(fits=fits, shorten=shorten)
    thread = Thread(world, lambda saver: code.load().build_graph(editor, ceiling, saver))

    def run() -> None:
        world.require(SAVED, thread.graph.checkpointer, "the graph has no checkpointer")
        state = thread.send({"text": texts[0], "attempts": 0}).state
        spent = min(needed, ceiling)
        due = {"text": texts[spent], "attempts": spent}
        due["outcome"] = "fits" if needed <= ceiling else "gave up"
        got = {key: state.get(key) for key in due}
        world.require(OUTCOME, got == due, f"it ends with {got}, and should end with {due}")
        world.require(OUTCOME, len(bought) == spent, f"the editor made {len(bought)} attempts")

    run()
    if world.choose("more", {"no": False, "the same graph gets it again on a new thread": True}):
        bought.clear()
        thread.config = repeatable_config("thread-2")
        run()
