"""Draws a graph or a state machine as SVG and as text, from edges that real code produced."""

import math
from collections.abc import Iterable, Mapping
from html import escape

Point = tuple[float, float]

COLUMN, ROW = 210, 130
HEIGHT, MARGIN = 38, 30

_COLOURS = """
text {{ fill: {ink} }}
.paper {{ fill: {paper} }}
.node {{ fill: {node}; stroke: {border} }}
.final {{ fill: {paper}; stroke: {border} }}
.edge {{ stroke: {line} }}
.tip {{ fill: {line} }}
"""
_LIGHT = _COLOURS.format(
    paper="#fdfcf9", ink="#22272e", line="#6b7480", node="#e6f0ee", border="#1f6f63"
)
_DARK = _COLOURS.format(
    paper="#1b1f24", ink="#e6e8eb", line="#98a2ae", node="#1d3733", border="#63c2b2"
)
_STYLE = f"""
text {{ font: 14px ui-monospace, Menlo, Consolas, monospace }}
.label {{ font-size: 12px }}
.node {{ stroke-width: 1.5 }}
.final {{ stroke-width: 3 }}
.edge {{ fill: none; stroke-width: 1.5 }}{_LIGHT}@media (prefers-color-scheme: dark) {{{_DARK}}}
"""


class Diagram:
    """A picture of a graph, which can be drawn as SVG and as text.

    `edges` are (from, label, to). `places` puts each node at a (column, row) of a grid. `bends`
    curves the edge between two nodes by so many pixels, to take it round a third.
    Raises ValueError unless `places` holds exactly the nodes that the edges join.
    """

    def __init__(
        self,
        title: str,
        edges: Iterable[tuple[str, str, str]],
        places: Mapping[str, Point],
        bends: Mapping[tuple[str, str], float] | None = None,
    ) -> None:
        self.title = title
        self._bends = bends or {}
        self._labels: dict[tuple[str, str], list[str]] = {}
        for source, label, target in dict.fromkeys(edges):
            self._labels.setdefault((source, target), []).extend([label] if label else [])
        nodes = {node for pair in self._labels for node in pair}
        if nodes != set(places):
            raise ValueError(
                f"the edges join {sorted(nodes)}, and places has {sorted(places)}. Make them agree."
            )
        self._centres = {node: (x * COLUMN, y * ROW) for node, (x, y) in places.items()}

    def text(self) -> str:
        """Return one line for each edge, for a reader who cannot see the picture."""
        order = list(self._centres)
        pairs = sorted(self._labels, key=lambda pair: (order.index(pair[0]), order.index(pair[1])))
        rows = [(pair[0], ", ".join(self._labels[pair]), pair[1]) for pair in pairs]
        left, middle = (max(len(row[column]) for row in rows) for column in (0, 1))
        return "".join(
            f"{source:<{left}}  --{f' {label} ' if label else '':-<{middle + 2}}->  {target}\n"
            for source, label, target in rows
        )

    def svg(self) -> str:
        """Return an SVG document that follows the reader's light or dark colour scheme."""
        sources = {source for source, _ in self._labels}
        curves = {pair: self._curve(*pair) for pair in self._labels}
        shapes = [
            f'<path class="edge" marker-end="url(#tip)" d="{d}"/>' for d, _ in curves.values()
        ]
        boxes: list[tuple[Point, Point]] = []
        for pair, (_, middle) in curves.items():
            if lines := self._labels[pair]:
                size = (max(map(len, lines)) * 7.3 + 8, len(lines) * 15 + 2)
                shapes += [_box("paper", middle, size, 4), _lines("label", middle, lines)]
                boxes.append((middle, size))
        for node, centre in self._centres.items():
            size = (_width(node), HEIGHT)
            kind = "node" if node in sources else "final"
            shapes += [_box(kind, centre, size, 9), _lines("name", centre, [node])]
            boxes.append((centre, size))
        return self._page(shapes, boxes + [(middle, (0, 0)) for _, middle in curves.values()])

    def _page(self, shapes: list[str], boxes: list[tuple[Point, Point]]) -> str:
        left, top = (min(at[i] - size[i] / 2 for at, size in boxes) - MARGIN for i in (0, 1))
        right, bottom = (max(at[i] + size[i] / 2 for at, size in boxes) + MARGIN for i in (0, 1))
        width, height = right - left, bottom - top
        return "\n".join(
            [
                f'<svg xmlns="http://www.w3.org/2000/svg" role="img" width="{width:.0f}" '
                f'height="{height:.0f}" viewBox="{left:.0f} {top:.0f} {width:.0f} {height:.0f}">',
                f"<title>{escape(self.title)}</title><style>{_STYLE}</style>",
                '<marker id="tip" viewBox="0 0 10 10" refX="9" refY="5" markerWidth="7" '
                'markerHeight="7" orient="auto"><path class="tip" d="M0 0L10 5L0 10z"/></marker>',
                _box("paper", ((left + right) / 2, (top + bottom) / 2), (width, height), 12),
                *shapes,
                "</svg>\n",
            ]
        )

    def _curve(self, source: str, target: str) -> tuple[str, Point]:
        """An edge's path, and the place for its label."""
        (x1, y1), (x2, y2) = self._centres[source], self._centres[target]
        if source == target:
            top = y1 - HEIGHT / 2
            path = f"M{x1 - 18:.0f} {top:.0f}c-28 -52 64 -52 36 -2"
            return path, (x1, top - 44 - len(self._labels[source, target]) * 7.5)
        bend = self._bends.get((source, target), 30 if (target, source) in self._labels else 0)
        reach = 2 * bend / math.hypot(x2 - x1, y2 - y1)
        control = ((x1 + x2) / 2 + (y2 - y1) * reach, (y1 + y2) / 2 - (x2 - x1) * reach)
        start, end = self._border_point(source, control), self._border_point(target, control)
        middle = (
            (start[0] + 2 * control[0] + end[0]) / 4,
            (start[1] + 2 * control[1] + end[1]) / 4,
        )
        return "M{:.0f} {:.0f}Q{:.0f} {:.0f} {:.0f} {:.0f}".format(*start, *control, *end), middle

    def _border_point(self, node: str, towards: Point) -> Point:
        """Where a line from a node's centre leaves its box."""
        x, y = self._centres[node]
        dx, dy = towards[0] - x, towards[1] - y
        scale = 1 / max(abs(dx) / (_width(node) / 2 + 3), abs(dy) / (HEIGHT / 2 + 3))
        return x + dx * scale, y + dy * scale


def _width(node: str) -> float:
    return len(node) * 8.5 + 28


def _box(kind: str, centre: Point, size: Point, radius: int) -> str:
    x, y = centre[0] - size[0] / 2, centre[1] - size[1] / 2
    return (
        f'<rect class="{kind}" x="{x:.0f}" y="{y:.0f}" width="{size[0]:.0f}" '
        f'height="{size[1]:.0f}" rx="{radius}"/>'
    )


def _lines(kind: str, centre: Point, lines: list[str]) -> str:
    first = centre[1] + 4.5 - (len(lines) - 1) * 7.5
    return "".join(
        f'<text class="{kind}" x="{centre[0]:.0f}" y="{first + 15 * row:.0f}" '
        f'text-anchor="middle">{escape(line)}</text>'
        for row, line in enumerate(lines)
    )
