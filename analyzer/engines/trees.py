"""A probability tree as people read it."""

from abc import ABC
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from typing import TYPE_CHECKING, NamedTuple

from analyzer.cards.card import Card
from analyzer.support.numbers import Number

if TYPE_CHECKING:
    import networkx

#: The sorts of branch. A part is one term of a sum, as each hand of a split is.
START, ACTION, CARD, PEEK, PART = "start", "action", "card", "peek", "part"


class Chance(NamedTuple):
    """`ways` cards among those left. After a peek, times the chance that this card is not the one face down."""

    ways: int
    among: int
    not_face_down: tuple[int, int] | None = None
    #: How many times as likely a count makes it.
    by_count: Fraction = Fraction(1)

    @property
    def value(self) -> Fraction:
        top, bottom = self.not_face_down or (1, 1)
        return Fraction(self.ways * top, self.among * bottom) * self.by_count

    def __str__(self) -> str:
        factors = filter(None, [(self.ways, self.among), self.not_face_down])
        by_count = [] if self.by_count == 1 else [f"{float(self.by_count):.6f}"]
        return " x ".join([*(f"{top}/{bottom}" for top, bottom in factors), *by_count])


@dataclass(frozen=True)
class Branch:
    sort: str
    label: str
    leads_to: str
    #: The expected net win of the round from here on.
    value: Number
    chance: Chance | None = None
    #: For a card: its seat, and the ways to draw each of the cards that lead to the same thing.
    seat: str = ""
    cards: Mapping[Card, int] = field(default_factory=dict)
    #: For an action: whether it is the one taken.
    best: bool = False
    branches: tuple["Branch", ...] = ()
    #: For an action: a chart's name for it, where that is another.
    move: str = ""

    @property
    def share(self) -> Number:
        """What it adds to the value of the branch above."""
        if self.chance:
            return self.chance.value * self.value
        return self.value if self.best or self.sort != ACTION else 0 * self.value

    @property
    def size(self) -> int:
        return 1 + sum(branch.size for branch in self.branches)

    def choices(self) -> Iterator[tuple[tuple[str, ...], "Branch"]]:
        """Each run of actions that comes before the next card, and the branch that it ends in."""
        if not self.branches or self.branches[0].sort != ACTION:
            yield (), self
            return
        for branch in self.branches:
            yield from (((branch.label, *actions), end) for actions, end in branch.choices())


def as_graph(root: Branch) -> "networkx.DiGraph":
    """Nodes are numbered from 0, the root, in reading order."""
    import networkx

    graph = networkx.DiGraph()

    def add(branch: Branch) -> int:
        node = len(graph)
        graph.add_node(
            node, sort=branch.sort, label=branch.label, leads_to=branch.leads_to, value=branch.value, best=branch.best
        )
        for child in branch.branches:
            chance = {"chance": child.chance.value, "count": str(child.chance)} if child.chance else {}
            graph.add_edge(node, add(child), label=child.label, share=child.share, **chance)
        return node

    add(root)
    return graph


class Trees(ABC):
    """The probability trees behind a value."""
