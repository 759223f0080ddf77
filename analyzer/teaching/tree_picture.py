"""A derivation's probability tree as a drawing, as nested text and as DOT. It is given as `Explanation.tree` is."""

import textwrap
from collections.abc import Iterator
from typing import Any

import networkx

from analyzer.engines.trees import ACTION, START
from analyzer.output import numbers
from analyzer.output.formats.fonts import text_width
from analyzer.output.formats.graphs import to_dot
from analyzer.output.formats.painters import paint
from analyzer.output.formats.poster import MARGIN, WIDTH, Label, Poster, Rectangle
from analyzer.output.page import Outline
from analyzer.output.palette import BEST, FAINT_INK, HEADER, PAPER, RULE
from analyzer.output.spelling import printable
from analyzer.support.errors import StudyError, argument
from analyzer.support.limits import MOST_BRANCHES_DRAWN

_ROOT = 0
#: In points: the size of the type, a line's height, the space in and below a box, and that between two columns.
_FONT_SIZE, _LINE_HEIGHT, _PADDING, _GAP, _LINK_WIDTH = 8.5, 11.0, 4.0, 4.0, 24.0
_CHARACTERS_IN_A_LINE = 44
#: A parent sits beside the middle of its branches, but at most this far below the first, lest it be lost among them.
_MOST_DROP = 160.0


def _branch_lines(tree: Any, node: int) -> list[str]:
    """The text of a branch's box: its name, wrapped, and then one line of arithmetic."""
    about = tree.nodes[node]
    edge: dict[str, Any] = next((edge for _, _, edge in tree.in_edges(node, data=True)), {})
    name = about["label"]
    if about["best"]:
        name += " (best)"
    if about["leads_to"]:
        name += f" → {about['leads_to']}"
    value = numbers.signed(about["value"])
    arithmetic = f"{edge['count']} x {value} = {numbers.signed(edge['share'])}" if "count" in edge else value
    return [
        *textwrap.wrap(printable(name), _CHARACTERS_IN_A_LINE),
        arithmetic.replace(" x ", " \N{MULTIPLICATION SIGN} "),
    ]


def _branch_colour(about: dict[str, Any]) -> str:
    if about["best"]:
        return BEST
    return HEADER if about["sort"] in (ACTION, START) else PAPER


def as_outline(tree: Any, node: int = _ROOT) -> Outline:
    """The tree as nested text, which a web page shows in place of the drawing."""
    *name, arithmetic = _branch_lines(tree, node)
    branches = [as_outline(tree, child) for child in tree.successors(node)]
    return Outline(" ".join(name), arithmetic, _branch_colour(tree.nodes[node]), branches)


def lay_out_tree(tree: Any, title: str, caption: str) -> Poster:
    """The tree from left to right. Each level has a column and each subtree a band, so no two boxes can meet."""
    if len(tree) > MOST_BRANCHES_DRAWN:
        raise StudyError(
            f"The tree has {len(tree):,} branches, and a drawing holds {MOST_BRANCHES_DRAWN}. Give a smaller "
            f"{argument('depth')}, or another {argument('format')}: text, json, dot or graphml."
        )
    lines, levels = {node: _branch_lines(tree, node) for node in tree}, list(networkx.bfs_layers(tree, _ROOT))
    widths = [
        2 * _PADDING + max(text_width(line, _FONT_SIZE, bold=True) for node in level for line in lines[node])
        for level in levels
    ]
    poster = Poster(title, width=max(WIDTH, 2 * MARGIN + sum(widths) + _LINK_WIDTH * (len(widths) - 1)))
    poster.paragraph(title, 15, bold=True)
    poster.paragraph(caption, 9.5)
    poster.paragraph("A card's box gives its chance, times the value that it leads to: its share.", colour=FAINT_INK)

    def place(node: int, level: int, x: float) -> float:
        """Draw a subtree below all that is drawn so far, and return the y of the middle of its root's box."""
        height, top, right = _LINE_HEIGHT * len(lines[node]) + _PADDING, poster.height, x + widths[level]
        children = [place(child, level + 1, right + _LINK_WIDTH) for child in tree.successors(node)]
        ideal = min((children[0] + children[-1]) / 2, children[0] + _MOST_DROP) if children else top
        middle = max(ideal, top + height / 2)
        top, fork = middle - height / 2, right + _LINK_WIDTH / 2
        poster.height = max(poster.height, top + height + _GAP)
        poster.boxes += [
            Rectangle(x, top, widths[level], height, RULE),
            Rectangle(x + 0.6, top + 0.6, widths[level] - 1.2, height - 1.2, _branch_colour(tree.nodes[node])),
            *_links(right, fork, middle, children),
        ]
        poster.labels += [
            Label(
                x + _PADDING,
                top + _PADDING / 2 + _LINE_HEIGHT * (at + 0.5),
                line,
                _FONT_SIZE,
                bold=at < len(lines[node]) - 1,
            )
            for at, line in enumerate(lines[node])
        ]
        return middle

    place(_ROOT, 0, MARGIN)
    poster.height += MARGIN - _GAP
    return poster


def _links(start: float, fork: float, parent: float, children: list[float]) -> Iterator[Rectangle]:
    """The lines from a box, which ends at x = `start`, to its children. `parent` and `children` are y positions."""
    if children:
        top, bottom = min(parent, children[0]), max(parent, children[-1])
        yield Rectangle(start, parent, fork - start, 0.7, FAINT_INK)
        yield Rectangle(fork, top, 0.7, bottom - top + 0.7, FAINT_INK)
        yield from (Rectangle(fork, child, fork - start, 0.7, FAINT_INK) for child in children)


def draw_tree(tree: Any, title: str, caption: str, format_: str) -> bytes:
    picture = paint(lay_out_tree(tree, title, caption), format_)
    return picture.encode(errors="replace") if isinstance(picture, str) else picture


def tree_as_dot(tree: Any, title: str) -> str:
    boxes = ((node, _branch_lines(tree, node), _branch_colour(about)) for node, about in tree.nodes.items())
    edges = ((parent, child, "") for parent, child in tree.edges)
    return to_dot("tree", title, boxes, edges, layout="rankdir=LR; ordering=out; ")
