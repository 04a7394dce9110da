"""Find words in the lessons, the tasks and the reference pages."""

import textwrap
from argparse import ArgumentParser, Namespace

from handrail.cli.terminal import Exit, paint
from handrail.course.catalogue import Exercise
from handrail.course.search import search
from handrail.course.workspace import find_workspace

MOST_HITS = 8


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("words", nargs="+", metavar="WORD", help="a section must hold them all")
    parser.add_argument("--all", action="store_true", help=f"show more than the best {MOST_HITS}")


def run(options: Namespace) -> Exit:
    hits = search(find_workspace().course, " ".join(options.words))
    if not hits:
        print("No section holds all of those words. Try fewer.")
        return Exit.FAILED
    shown = hits if options.all else hits[:MOST_HITS]
    for hit in shown:
        section = "" if isinstance(hit.page, Exercise) else hit.section.anchor
        command = f"handrail read {hit.page.name} {section}".rstrip()
        print(f"{paint(hit.section.heading or hit.page.title, 'heading')}: {command}")
        print(textwrap.indent(textwrap.fill("".join(hit.excerpt), 76), "  "), end="\n\n")
    if len(hits) > len(shown):
        print(f"These are the best {len(shown)} of {len(hits)}. For the rest, add --all.")
    return Exit.OK
