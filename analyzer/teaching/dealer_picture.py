"""The dealer's play as a drawing and as DOT. It is given as `DealerTable.graph`."""

from functools import partial
from itertools import chain
from typing import Any

import networkx
import numpy as np

from analyzer.output import numbers
from analyzer.output.formats.graphs import to_dot
from analyzer.output.formats.plots import plot, to_fit
from analyzer.output.palette import BEST, FAINT_INK, GAIN, HEADER, PAPER
from analyzer.output.spelling import printable, with_tens
from analyzer.strategies.blocks import natural_order
from analyzer.support.arrays import Floats
from analyzer.support.errors import StudyError, argument
from analyzer.support.limits import MOST_STEPS_DRAWN

#: In inches: the height that each step adds to the drawing, and the width and height of a step's box.
_INCHES_TO_A_STEP, _STEP_BOX = 0.2, (0.6, 0.33)
#: In points: the width of the likeliest edge.
_WIDEST_LINE = 7.0
#: In characters. A longer label would cover its neighbours, and is given whole only in DOT and GraphML.
_LONGEST_LABEL = 24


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
    return to_dot("house", title, boxes, edges, edge_style=" edge [fontname=Helvetica, fontsize=9];")
