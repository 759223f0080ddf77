"""A probability tree, from its networkx graph: as a drawing, DOT or GraphML."""

import textwrap
from collections.abc import Iterator
from fractions import Fraction
from typing import Any

import networkx

from analyzer.engines.trees import ACTION, START
from analyzer.output import numbers
from analyzer.output.formats.fonts import text_width
from analyzer.output.formats.painters import paint
from analyzer.output.formats.poster import MARGIN, WIDTH, Label, Poster, Rectangle
from analyzer.output.page import Outline
from analyzer.output.palette import BEST, FAINT_INK, HEADER, PAPER, RULE
from analyzer.output.spelling import printable
from analyzer.support.errors import StudyError, argument
from analyzer.support.limits import MOST_BRANCHES_DRAWN

ROOT = 0
_SIZE, _LINE, _PADDING, _GAP, _LINK = 8.5, 11.0, 4.0, 4.0, 24.0
_CHARACTERS_IN_A_LINE = 44
#: A parent sits beside the middle of its branches, but never so far down that it is lost among them.
_MOST_DROP = 160.0


def _lines(tree: Any, node: int) -> list[str]:
    """What a node says: the last line is its arithmetic."""
    about = tree.nodes[node]
    edge: dict[str, Any] = next((edge for _, _, edge in tree.in_edges(node, data=True)), {})
    name = about["label"]
    if about["best"]:
        name += " (best)"
    if about["leads_to"]:
        name += f" → {about['leads_to']}"
    value = numbers.decimal(about["value"], signed=True)
    working = f"{edge['count']} x {value} = {numbers.decimal(edge['share'], signed=True)}" if "count" in edge else value
    return [*textwrap.wrap(printable(name), _CHARACTERS_IN_A_LINE), working.replace(" x ", " \N{MULTIPLICATION SIGN} ")]


def _fill(about: dict[str, Any]) -> str:
    if about["best"]:
        return BEST
    return HEADER if about["sort"] in (ACTION, START) else PAPER


def as_outline(tree: Any, node: int = ROOT) -> Outline:
    *name, working = _lines(tree, node)
    branches = [as_outline(tree, child) for child in tree.successors(node)]
    return Outline(" ".join(name), working, _fill(tree.nodes[node]), branches)


def lay_out_tree(tree: Any, title: str, caption: str) -> Poster:
    """Left to right. A level has a column to itself and a subtree a band, so no two boxes can meet."""
    if len(tree) > MOST_BRANCHES_DRAWN:
        raise StudyError(
            f"The tree has {len(tree):,} branches, and a drawing holds {MOST_BRANCHES_DRAWN}. Give a smaller "
            f"{argument('depth')}, or another {argument('format')}: text, json, dot or graphml."
        )
    lines, levels = {node: _lines(tree, node) for node in tree}, list(networkx.bfs_layers(tree, ROOT))
    widths = [
        2 * _PADDING + max(text_width(line, _SIZE, bold=True) for node in level for line in lines[node])
        for level in levels
    ]
    poster = Poster(title, width=max(WIDTH, 2 * MARGIN + sum(widths) + _LINK * (len(widths) - 1)))
    poster.paragraph(title, 15, bold=True)
    poster.paragraph(caption, 9.5)
    poster.paragraph("A card's box gives its chance, times the value that it leads to: its share.", colour=FAINT_INK)

    def place(node: int, level: int, x: float) -> float:
        """Draw a subtree from the poster's foot down, and return the height of its root's middle."""
        height, top, right = _LINE * len(lines[node]) + _PADDING, poster.height, x + widths[level]
        children = [place(child, level + 1, right + _LINK) for child in tree.successors(node)]
        ideal = min((children[0] + children[-1]) / 2, children[0] + _MOST_DROP) if children else top
        middle = max(ideal, top + height / 2)
        top, fork = middle - height / 2, right + _LINK / 2
        poster.height = max(poster.height, top + height + _GAP)
        poster.boxes += [
            Rectangle(x, top, widths[level], height, RULE),
            Rectangle(x + 0.6, top + 0.6, widths[level] - 1.2, height - 1.2, _fill(tree.nodes[node])),
            *_links(right, fork, middle, children),
        ]
        poster.labels += [
            Label(x + _PADDING, top + _PADDING / 2 + _LINE * (at + 0.5), line, _SIZE, bold=at < len(lines[node]) - 1)
            for at, line in enumerate(lines[node])
        ]
        return middle

    place(ROOT, 0, MARGIN)
    poster.height += MARGIN - _GAP
    return poster


def _links(start: float, fork: float, parent: float, children: list[float]) -> Iterator[Rectangle]:
    if children:
        top, bottom = min(parent, children[0]), max(parent, children[-1])
        yield Rectangle(start, parent, fork - start, 0.7, FAINT_INK)
        yield Rectangle(fork, top, 0.7, bottom - top + 0.7, FAINT_INK)
        yield from (Rectangle(fork, child, fork - start, 0.7, FAINT_INK) for child in children)


def draw_tree(tree: Any, title: str, caption: str, format_: str) -> bytes:
    picture = paint(lay_out_tree(tree, title, caption), format_)
    return picture.encode(errors="replace") if isinstance(picture, str) else picture


def quoted(*lines: str) -> str:
    plain = (printable(line).replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;") for line in lines)
    return '"' + "\\n".join(plain) + '"'


def to_dot(tree: Any, title: str) -> str:
    return "\n".join([
        "digraph tree {",
        f"  label={quoted(title)}; labelloc=t; rankdir=LR; ordering=out; fontname=Helvetica;",
        "  node [shape=box, style=filled, fontname=Helvetica, fontsize=10];",
        *(f'  {n} [label={quoted(*_lines(tree, n))}, fillcolor="{_fill(about)}"];' for n, about in tree.nodes.items()),
        *(f"  {parent} -> {child};" for parent, child in tree.edges),
        "}\n",
    ])  # fmt: skip


def to_graphml(tree: Any, title: str) -> str:
    """GraphML has no fractions, so each number is a double, with its exact value as text beside it."""
    plain = tree.copy()
    plain.graph["title"] = printable(title)
    for about in (*plain.nodes.values(), *plain.edges.values()):
        for name, value in list(about.items()):
            if isinstance(value, str):
                about[name] = printable(value)
            elif isinstance(value, Fraction):
                about |= {name: float(value), f"{name}_fraction": str(value)}
    return "\n".join(['<?xml version="1.0" encoding="utf-8"?>', *networkx.generate_graphml(plain), ""])
