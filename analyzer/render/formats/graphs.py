"""The house's play, from its networkx graph: as a drawing or as DOT."""

from collections import defaultdict
from functools import partial
from typing import Any

import networkx

from analyzer.errors import StudyError, argument
from analyzer.limits import MOST_STEPS_DRAWN
from analyzer.render import numbers
from analyzer.render.formats.painters import printable
from analyzer.render.formats.plots import plot
from analyzer.render.formats.trees import quoted
from analyzer.render.palette import BEST, GAIN, HEADER, RULE
from analyzer.render.spelling import with_tens

_INCHES_TO_A_LEVEL, _WIDEST_LINE = 0.5, 9.0


def _text(about: dict[str, Any]) -> list[str]:
    return [with_tens(printable(about["label"])), numbers.percent(about["chance"], 1)]


def _levels(graph: Any) -> list[list[int]]:
    """Every step leads further down, and the final hands are the last level."""
    playing = graph.subgraph(node for node, is_final in graph.nodes(data="final") if not is_final)
    return [*map(sorted, networkx.topological_generations(playing)), sorted(graph.nodes - playing.nodes)]


def draw_graph(graph: Any, title: str, format_: str) -> bytes:
    if len(graph) > MOST_STEPS_DRAWN:
        raise StudyError(
            f"The house's play has {len(graph):,} states, and a drawing holds {MOST_STEPS_DRAWN}. Give the cards to "
            f"start from, or another {argument('format')}: dot or graphml."
        )
    levels = _levels(graph)
    return plot(title, [partial(_draw, graph, levels)], format_, heights=[0.7 + _INCHES_TO_A_LEVEL * len(levels)])


def _draw(graph: Any, levels: list[list[int]], axes: Any) -> None:
    places: dict[int, tuple[float, float]] = {}
    for depth, level in enumerate(levels):
        # A chain of single states zigzags, so that the lines which skip one do not pass through it.
        shift = 0.0 if len(level) > 3 or not depth else 0.12 * (-1) ** depth
        places |= {node: ((at + 0.5) / len(level) + shift, -depth) for at, node in enumerate(level)}
    likeliest = max((chance for *_, chance in graph.edges(data="chance")), default=1)
    for start, end, chance in graph.edges(data="chance"):
        share = float(chance / likeliest)
        line = {"arrowstyle": "-", "connectionstyle": "arc3,rad=0.08", "color": GAIN, "alpha": 0.2 + 0.4 * share}
        axes.annotate("", places[end], places[start], arrowprops=line | {"lw": 0.2 + _WIDEST_LINE * share}, zorder=1)
    is_narrow = axes.figure.get_figwidth() / max(map(len, levels)) < 0.55
    for node, about in graph.nodes.items():
        box = {"boxstyle": "round,pad=0.25", "facecolor": BEST if about["final"] else HEADER, "edgecolor": RULE}
        axes.text(
            *places[node], "\n".join(_text(about)), ha="center", va="center", bbox=box, size=6 if is_narrow else 8
        )
    axes.set(xlim=(0, 1), ylim=(0.5 - len(levels), 0.5), title="Each state's chance. A wider line is a likelier step")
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
