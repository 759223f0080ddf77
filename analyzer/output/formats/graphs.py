"""The formats for a graph: Graphviz's DOT, and GraphML."""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from typing import Any

import networkx

from analyzer.output.spelling import printable


def to_dot(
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
