"""A label and its text, as the labs print them."""

from handrail.cli.terminal import inert

LABEL = 10


def row(label: str, text: str) -> str:
    """Later lines are indented, so that none of them can pass for a row of its own."""
    return label.ljust(LABEL) + inert(text).replace("\n", "\n" + " " * LABEL)
