"""The house's play, from its networkx graph: as a drawing or as DOT."""

from collections import defaultdict
from functools import partial
from itertools import chain
from typing import Any

import networkx
import numpy as np

from analyzer.output import numbers
from analyzer.output.formats.plots import plot, to_fit
from analyzer.output.palette import BEST, FAINT_INK, GAIN, HEADER, PAPER
from analyzer.output.spelling import printable, with_tens
from analyzer.strategies.blocks import natural_order
from analyzer.support.errors import StudyError, argument
from analyzer.support.limits import MOST_STEPS_DRAWN
from analyzer.teaching.tree_pictures import quoted

_INCHES_TO_A_STATE, _WIDEST_LINE = 0.2, 7.0
#: In inches.
_BOX = (0.6, 0.33)
#: In characters. A longer label would cover its neighbours, and is left to DOT and GraphML.
_LONGEST_LABEL = 24


def _text(about: dict[str, Any]) -> list[str]:
    return [with_tens(printable(about["label"])), numbers.percent(about["chance"], 1)]


def draw_graph(graph: Any, title: str, format_: str) -> bytes:
    if len(graph) > MOST_STEPS_DRAWN:
        raise StudyError(
            f"The house's play has {len(graph):,} states, and a drawing holds {MOST_STEPS_DRAWN}. Give the cards to "
            f"start from, or another {argument('format')}: dot or graphml."
        )
    return plot(title, [partial(_draw, graph)], format_, heights=[max(3.0, _INCHES_TO_A_STATE * len(graph))])


def _in_order_of_play(graph: Any) -> list[int]:
    playing = graph.subgraph(node for node, is_final in graph.nodes(data="final") if not is_final)
    levels = [
        sorted(level, key=lambda node: natural_order(graph.nodes[node]["label"]))
        for level in networkx.topological_generations(playing)
    ]
    return [*chain(*levels), *sorted(graph.nodes - playing.nodes)]


def _round_an_ellipse(count: int, width: float, height: float) -> Any:
    """Clockwise from the left, as far apart as their boxes allow. So no line between two passes through a third."""
    angles = np.linspace(np.pi, -np.pi, 2_000)
    points = np.column_stack([np.cos(angles), np.sin(angles)])
    in_boxes = np.abs(np.diff(points, axis=0) * [width, height] / _BOX).max(axis=1).cumsum()
    return points[np.searchsorted(in_boxes, np.arange(count) * in_boxes[-1] / count)]


def _draw(graph: Any, axes: Any) -> None:
    nodes, (width, height) = _in_order_of_play(graph), axes.figure.get_size_inches()
    places = dict(zip(nodes, _round_an_ellipse(len(nodes), width, height), strict=True))
    for node, about in graph.nodes.items():
        fill = BEST if about["final"] else HEADER if graph.in_degree(node) else PAPER
        style = {"boxstyle": "round,pad=0.2", "facecolor": fill, "edgecolor": FAINT_INK, "linewidth": 0.5}
        label, percent = _text(about)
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


def graph_as_dot(graph: Any, title: str) -> str:
    fills = defaultdict(lambda: HEADER, {node: BEST for node, is_final in graph.nodes(data="final") if is_final})
    return "\n".join([
        "digraph house {",
        f"  label={quoted(title)}; labelloc=t; fontname=Helvetica;",
        "  node [shape=box, style=filled, fontname=Helvetica, fontsize=10]; edge [fontname=Helvetica, fontsize=9];",
        *(f'  {n} [label={quoted(*_text(about))}, fillcolor="{fills[n]}"];' for n, about in graph.nodes.items()),
        *(f"  {start} -> {end} [label={quoted(with_tens(label))}];" for start, end, label in graph.edges(data="label")),
        "}\n",
    ])  # fmt: skip
