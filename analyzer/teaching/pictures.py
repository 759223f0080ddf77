"""Drawings, DOT and GraphML of two graphs: a derivation's probability tree, and the dealer's play.

Each is given as the networkx graph that users get too: `Explanation.tree` or `DealerTable.graph`.
"""

import textwrap
from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from functools import partial
from itertools import chain
from typing import Any

import networkx
import numpy as np

from analyzer.engines.trees import ACTION, START
from analyzer.output import numbers
from analyzer.output.formats.fonts import text_width
from analyzer.output.formats.painters import paint
from analyzer.output.formats.plots import plot, to_fit
from analyzer.output.formats.poster import MARGIN, WIDTH, Label, Poster, Rectangle
from analyzer.output.page import Outline
from analyzer.output.palette import BEST, FAINT_INK, GAIN, HEADER, PAPER, RULE
from analyzer.output.spelling import printable, with_tens
from analyzer.strategies.blocks import natural_order
from analyzer.support.arrays import Floats
from analyzer.support.errors import StudyError, argument
from analyzer.support.limits import MOST_BRANCHES_DRAWN, MOST_STEPS_DRAWN

_ROOT = 0
#: A tree's drawing, in points: its type and line height, the space in and below a box, and that between two columns.
_FONT_SIZE, _LINE_HEIGHT, _PADDING, _GAP, _LINK_WIDTH = 8.5, 11.0, 4.0, 4.0, 24.0
_CHARACTERS_IN_A_LINE = 44
#: A parent sits beside the middle of its branches, but at most this far below the first, lest it be lost among them.
_MOST_DROP = 160.0

#: The dealer's drawing, in inches: the height that each step adds to it, and the width and height of a step's box.
_INCHES_TO_A_STEP, _STEP_BOX = 0.2, (0.6, 0.33)
#: In points: the width of the likeliest edge.
_WIDEST_LINE = 7.0
#: In characters. A longer label would cover its neighbours, and is given whole only in DOT and GraphML.
_LONGEST_LABEL = 24

# The probability tree.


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
    return _to_dot("tree", title, boxes, edges, layout="rankdir=LR; ordering=out; ")


# The dealer's play.


def _step_lines(about: dict[str, Any]) -> list[str]:
    """The text of a step's box: the dealer's holding, and its chance."""
    return [with_tens(printable(about["label"])), numbers.percent(about["chance"], 1)]


def draw_dealer_play(graph: Any, title: str, format_: str) -> bytes:
    if len(graph) > MOST_STEPS_DRAWN:
        raise StudyError(
            f"The house's play has {len(graph):,} states, and a drawing holds {MOST_STEPS_DRAWN}. Give the cards to "
            f"start from, or another {argument('format')}: dot or graphml."
        )
    return plot(title, [partial(_draw_steps, graph)], format_, heights=[max(3.0, _INCHES_TO_A_STEP * len(graph))])


def _in_order_of_play(graph: Any) -> list[int]:
    """The steps, each before those that it leads to, and the final hands last."""
    playing = graph.subgraph(node for node, is_final in graph.nodes(data="final") if not is_final)
    levels = [
        sorted(level, key=lambda node: natural_order(graph.nodes[node]["label"]))
        for level in networkx.topological_generations(playing)
    ]
    return [*chain(*levels), *sorted(graph.nodes - playing.nodes)]


def _round_an_ellipse(count: int, width: float, height: float) -> Floats:
    """The x and y of `count` boxes, clockwise from the left and evenly spaced, in a figure of this size in inches.

    On an ellipse, no line between two boxes passes through a third.
    """
    angles = np.linspace(np.pi, -np.pi, 2_000)
    points = np.column_stack([np.cos(angles), np.sin(angles)])
    in_boxes = np.abs(np.diff(points, axis=0) * [width, height] / _STEP_BOX).max(axis=1).cumsum()
    return np.asarray(points[np.searchsorted(in_boxes, np.arange(count) * in_boxes[-1] / count)])


def _draw_steps(graph: Any, axes: Any) -> None:
    nodes, (width, height) = _in_order_of_play(graph), axes.figure.get_size_inches()
    places = dict(zip(nodes, _round_an_ellipse(len(nodes), width, height), strict=True))
    for node, about in graph.nodes.items():
        fill = BEST if about["final"] else HEADER if graph.in_degree(node) else PAPER
        style = {"boxstyle": "round,pad=0.2", "facecolor": fill, "edgecolor": FAINT_INK, "linewidth": 0.5}
        label, percent = _step_lines(about)
        text = f"{label if len(label) <= _LONGEST_LABEL else label[:_LONGEST_LABEL] + '...'}\n{percent}"
        axes.text(*places[node], text, ha="center", va="center", bbox=style, size=7, zorder=4)
    likeliest = max((chance for *_, chance in graph.edges(data="chance")), default=1)
    for start, end, chance in graph.edges(data="chance"):
        share = float(chance / likeliest)
        axes.plot(
            *zip(places[start], places[end], strict=True),
            color=GAIN,
            alpha=0.25 + 0.4 * share,
            lw=0.2 + _WIDEST_LINE * share,
        )
    caption = "Play runs clockwise, from white to green. A state has its chance, and a wider line is a likelier step."
    axes.set(xlim=(-1.2, 1.2), ylim=(-1.1, 1.1), title=to_fit(caption, axes))
    axes.set_axis_off()


def dealer_play_as_dot(graph: Any, title: str) -> str:
    boxes = ((node, _step_lines(about), BEST if about["final"] else HEADER) for node, about in graph.nodes.items())
    edges = ((start, end, with_tens(cards)) for start, end, cards in graph.edges(data="label"))
    return _to_dot("house", title, boxes, edges, edge_style=" edge [fontname=Helvetica, fontsize=9];")


# Either graph as a file.


def _to_dot(
    name: str,
    title: str,
    boxes: Iterable[tuple[int, Sequence[str], str]],
    edges: Iterable[tuple[int, int, str]],
    *,
    layout: str = "",
    edge_style: str = "",
) -> str:
    """A Graphviz file. A box is a node, its lines of text and its colour; an edge is two nodes and a label, or ""."""
    labels = ((start, end, label and f" [label={_quoted(label)}]") for start, end, label in edges)
    return "\n".join([
        f"digraph {name} {{",
        f"  label={_quoted(title)}; labelloc=t; {layout}fontname=Helvetica;",
        f"  node [shape=box, style=filled, fontname=Helvetica, fontsize=10];{edge_style}",
        *(f'  {node} [label={_quoted(*lines)}, fillcolor="{fill}"];' for node, lines, fill in boxes),
        *(f"  {start} -> {end}{label};" for start, end, label in labels),
        "}\n",
    ])  # fmt: skip


def _quoted(*lines: str) -> str:
    plain = (printable(line).replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;") for line in lines)
    return '"' + "\\n".join(plain) + '"'


def to_graphml(graph: Any, title: str) -> str:
    """GraphML has no fractions, so each number is a double, with its exact value as text beside it."""
    plain = graph.copy()
    plain.graph["title"] = printable(title)
    for about in (*plain.nodes.values(), *plain.edges.values()):
        for name, value in list(about.items()):
            if isinstance(value, str):
                about[name] = printable(value)
            elif isinstance(value, Fraction):
                about |= {name: float(value), f"{name}_fraction": str(value)}
    return "\n".join(['<?xml version="1.0" encoding="utf-8"?>', *networkx.generate_graphml(plain), ""])
