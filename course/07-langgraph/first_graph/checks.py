"""Runs the graph and the loop on a table of labels, and compares them step by step."""

from langgraph.pregel import Pregel

from handrail.explore import NO_ERROR, Code, Rule, World

STEPS = Rule("steps", "the graph must take the loop's steps, in the loop's order", "The graph")
CALLS = Rule("calls", "each visit to shorten must make one call, with the text", "The graph")
RESULT = Rule("result", "the final state must be the loop's", "The obvious migration")

RULES = (STEPS, CALLS, RESULT)
FAULTS = 0
DEFINES = ("build_graph",)

# The two spaces leave one at the end of a shortened text, and the ó is two bytes.
TEXT = "Bronze helmet,  found near Kórinthos"


def without_last_word(text: str) -> str:
    return text.rpartition(" ")[0]


def scenario(world: World, code: Code) -> None:
    rooms = (20, 30, 40, len(TEXT), len(TEXT) - 1, 0)
    room = world.case("room", {f"the label {TEXT!r} has room for {n}": n for n in rooms})
    texts = [TEXT]
    while len(texts[-1]) > room:
        texts.append(without_last_word(texts[-1]))
    due = ["measure", *["shorten", "measure"] * (len(texts) - 1), "END"]
    calls: list[object] = []

    def shorten(text: str) -> str:
        calls.append(text)
        world.require(CALLS, isinstance(text, str), f"shorten is given {text!r}")
        return without_last_word(text)

    graph = code.load().build_graph(shorten)
    if not isinstance(graph, Pregel):
        world.fail(STEPS, f"build_graph returns a {type(graph).__name__}, not a compiled graph")
    state, visits = {}, []

    def goes_to(node: str) -> None:
        expected = due[len(visits)]
        world.require(STEPS, node == expected, f"the loop goes to {expected}, the graph to {node}")
        visits.append(node)

    with world.blame(NO_ERROR):
        start = {"text": TEXT, "room": room}
        for mode, event in graph.stream(start, stream_mode=["updates", "values"]):
            if mode == "values":
                state = event
                continue
            for node, update in event.items():
                world.note(node, f"returns {update}")
                goes_to(node)
                paid = texts[: visits.count("shorten")]
                world.require(CALLS, calls == paid, f"shorten has been called with {calls}")
    goes_to("END")
    final = {"text": texts[-1], "room": room, "length": len(texts[-1])}
    kept = {key: state.get(key) for key in final}
    world.require(RESULT, kept == final, f"the graph ends with {state}, the loop with {final}")
