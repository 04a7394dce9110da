"""A lesson is sound when its code prints what it shows, and its pictures come from real code."""

import json
from collections.abc import Iterator
from itertools import pairwise

from handrail.course import markdown
from handrail.course.catalogue import Module, Needs
from handrail.course.files import read_text, write_atomically
from handrail.course.verify.links import link_problems
from handrail.course.verify.running import run_or_block
from handrail.runner.runner import Runner
from handrail.runner.tasks import Script

_DRAW = """
import json
print(json.dumps({name: [each.svg(), each.text()] for name, each in DIAGRAMS.items()}))
"""
_REDRAW = "Run: handrail verify --redraw"


def lesson_problems(module: Module, runner: Runner, redraw: bool = False) -> Iterator[str]:
    if not module.title or not module.summary:
        yield "module.toml needs a title and a summary"
    yield from _diagram_problems(module, runner, redraw)
    yield from link_problems(module.lesson, module)
    yield from _code_problems(module, runner)


def _code_problems(module: Module, runner: Runner) -> Iterator[str]:
    fences = markdown.fences(read_text(module.lesson))
    examples = []
    for before, fence in pairwise([None, *fences]):
        assert fence is not None
        if fence.info == "python":
            examples.append((fence, ""))
        elif fence.info == "output" and before is not None and before.info == "python":
            examples[-1] = (before, fence.body)
        elif fence.info not in ("text", "console", "toml", "json"):
            yield (
                f"lesson.md:{fence.line}: mark this block python (it will be run), output (after "
                "a python block), text, console, toml or json"
            )
    # Blank lines in front make an error's line number the lesson's own.
    blocks = tuple("\n" * (code.line - 1) + code.body for code, _ in examples)
    verdict = run_or_block(runner, _script(module, blocks, "lesson.md"))
    for (code, shown), printed in zip(examples, verdict.output, strict=False):
        if _trimmed(shown) != _trimmed(printed):
            yield f"lesson.md:{code.line}: the output block after this code must be:\n{printed}"
    if not verdict.passed:
        yield f"the lesson's code does not run: {verdict.message}"


def _diagram_problems(module: Module, runner: Runner, redraw: bool) -> Iterator[str]:
    source = module.folder / "diagrams.py"
    drawn: dict[str, list[str]] = {}
    if source.exists():
        verdict = run_or_block(runner, _script(module, (read_text(source), _DRAW), source.name))
        if not verdict.passed:
            yield f"diagrams.py does not run: {verdict.message}"
            return
        drawn = json.loads(verdict.output[-1])
    for picture in module.folder.glob("*.svg"):
        if picture.stem not in drawn:
            yield f"{picture.name} is not drawn by diagrams.py. Add it there, or delete it."
    for name, (svg, text) in drawn.items():
        picture = module.folder / f"{name}.svg"
        if redraw:
            write_atomically(picture, svg.encode())
        if not picture.exists() or read_text(picture) != svg:
            yield f"{picture.name} is not what diagrams.py draws. {_REDRAW}"
        yield from _text_version_problems(module, picture.name, text, redraw)


def _text_version_problems(module: Module, picture: str, text: str, redraw: bool) -> Iterator[str]:
    page = read_text(module.lesson)
    shown_at = page.find(f"]({picture})")
    fence = next((fence for fence in markdown.fences(page) if fence.start > shown_at), None)
    if shown_at < 0 or fence is None or fence.info != "text":
        yield f"lesson.md must show {picture}, with a text block after it for its text version"
    elif redraw:
        write_atomically(module.lesson, (page[: fence.start] + text + page[fence.end :]).encode())
    elif fence.body != text:
        yield f"lesson.md:{fence.line}: the text version of {picture} is out of date. {_REDRAW}"


def _script(module: Module, blocks: tuple[str, ...], filename: str) -> Script:
    return Script(blocks, filename, needs_graph=module.needs is Needs.GRAPH)


def _trimmed(text: str) -> list[str]:
    return [line.rstrip() for line in text.rstrip().splitlines()]
