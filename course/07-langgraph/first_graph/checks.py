"""Runs the graph and the loop on the same labels, and compares them step by step."""

from collections.abc import Callable
from contextlib import suppress

from langgraph.errors import GraphRecursionError
from langgraph.pregel import Pregel

from handrail.explore import NO_ERROR, Code, Rule, Sizes, World, awkward_texts, exceptions, show

STEPS = Rule("steps", "the graph must take the loop's steps, in the loop's order", "The graph")
CALLS = Rule("calls", "each visit to shorten must make one call, with the text", "The graph")
RESULT = Rule("result", "the final state must be the loop's", "State, nodes and updates")

RULES = (STEPS, CALLS, RESULT)
FAULTS = 0
DEFINES = ("build_graph",)

TEXT = "Bronze helmet, found near Corinth"
SHORTER = [TEXT, "Bronze helmet, found near", "Bronze helmet, found", "Bronze helmet", "Helm", ""]
AWKWARD = [" ", "", *awkward_texts("Helm")]

# A label is its room and a list of texts: its own, and then what each call of shorten returns.
_LABELS = [
    *((room, SHORTER) for room in (30, 40, len(TEXT), len(TEXT) - 1, 1, 0, 10**6)),
    (40, ["Helmet from K\u00f3rinthos"]),
    (21, [TEXT, "Bronze helmet, "]),
    *((len(text), [text]) for text in AWKWARD),
    *((len(text), [f"{text}  ", f"{text} ", text]) for text in AWKWARD),
    *((0, [text, ""]) for text in AWKWARD[-3:]),
]
LABELS = {f"the label {show(each[1][0])} has room for {each[0]}": each for each in _LABELS}
AFTERWARDS = {
    "the same label comes again": (20, SHORTER),
    "the same text comes again, and shorten words it differently": (20, [TEXT, "A helmet"]),
    "a label with more room comes next": (30, SHORTER),
    "a label that fits comes next": (40, ["Clay lamp"]),
}


class Gallery:
    """A graph, and the paid function that it was built with."""

    def __init__(self, world: World, build_graph: Callable[..., object]) -> None:
        self.world = world
        self.replies: list[str | Exception] = []
        self.calls: list[object] = []
        self.graph = build_graph(self.shorten)
        if not isinstance(self.graph, Pregel):
            kind = type(self.graph).__name__
            world.fail(STEPS, f"build_graph returns a {kind}, not a compiled graph")

    def shorten(self, text: str) -> str:
        self.calls.append(text)
        reply = self.replies.pop(0) if self.replies else ""
        if isinstance(reply, Exception):
            raise reply
        return reply

    def send(self, room: int, texts: list[str]) -> None:
        world, self.calls, self.replies = self.world, [], texts[1:]
        turns = [len(text) <= room for text in texts].index(True)
        due = ["measure", *["shorten", "measure"] * turns, "END"]
        state, visits = {}, []

        def goes_to(node: str) -> None:
            step = due[len(visits)]
            world.require(STEPS, node == step, f"the loop goes to {step}, the graph to {node}")
            visits.append(node)
            paid = texts[: visits.count("shorten")]
            # The message is costly for a long label, so it is made only when it is needed.
            same = self.calls == paid
            what = "" if same else f"{show(self.calls)}, by the loop with {show(paid)}"
            world.require(CALLS, same, f"shorten has been called with {what}")

        # A graph that its recursion limit stops has ended before the loop.
        with world.blame(NO_ERROR), suppress(GraphRecursionError):
            start = {"text": texts[0], "room": room}
            for mode, event in self.graph.stream(start, stream_mode=["updates", "values"]):
                if mode == "values":
                    state = event
                    continue
                for node in event.keys() - {"__metadata__"}:
                    world.note(node, f"returns {show(event[node])}")
                    goes_to(node)
        goes_to("END")
        final = {"text": texts[turns], "room": room, "length": len(texts[turns])}
        kept = {key: state.get(key) for key in final}
        what = f"the graph ends with {show(kept)}, the loop with {show(final)}"
        world.require(RESULT, repr(kept) == repr(final), what)

    def send_while_failing(self, error: Exception) -> None:
        self.calls, self.replies, raised = [], [error], True
        with suppress(Exception):
            self.graph.invoke({"text": TEXT, "room": 20})
            raised = False
        what = f"shorten is called {len(self.calls)} times; the loop stops at the first"
        self.world.require(CALLS, len(self.calls) == 1, what)
        self.world.require(STEPS, raised, "the loop raises that error, and the graph does not")


def scenario(world: World, code: Code) -> None:
    build_graph = code.load().build_graph
    gallery = Gallery(world, build_graph)
    sizes = Sizes(130).stretched(code.numbers, 1100)
    if label := world.vary("the label", None, LABELS):
        gallery.send(*label)
    elif turns := world.vary("the number of turns that a label with room for 5 needs", 0, sizes):
        gallery.send(5, ["x" * (5 + left) for left in range(turns, -1, -1)])
    elif error := world.vary("the error that shorten raises", None, exceptions()):
        gallery.send_while_failing(error)
    else:
        if world.vary("graphs", False, {"a second graph is built, for another shorten": True}):
            Gallery(world, build_graph).send(30, SHORTER)
        world.note("", f"the label {TEXT!r} has room for 20")
        gallery.send(20, SHORTER)
        if label := world.vary("the next label", None, AFTERWARDS):
            gallery.send(*label)
