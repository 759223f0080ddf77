"""The `dealer` feature: how the dealer's hand ends, for each up card or from any start."""

from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import TYPE_CHECKING

from analyzer.cards.notation import Cards, format_cards
from analyzer.cards.shoe import Shoe
from analyzer.engines.trees import DealerPlay
from analyzer.rules.game import Game
from analyzer.rules.public import public, public_result
from analyzer.solving.question import ask
from analyzer.support.results import Displayed

if TYPE_CHECKING:
    import networkx


@public_result
@dataclass(frozen=True)
class DealerTable(DealerPlay, Displayed):
    """The result of `dealer`. Each of its `rows` has the chances of the dealer's final hands from one start."""

    game: Game
    shoe: Shoe
    exact: bool

    @cached_property
    def graph(self) -> "networkx.DiGraph":
        """The dealer's play. A node has a `label`, a `chance` and `final`; an edge has a `chance` and a `label`."""
        import networkx

        graph, number = networkx.DiGraph(), Fraction if self.exact else float
        for index, step in enumerate(self.steps):
            graph.add_node(index, label=step.label, final=step.is_final, chance=number(step.chance))
        for index, step in enumerate(self.steps):
            for following, (cards, chance) in step.onward.items():
                graph.add_edge(index, following, label=format_cards(cards), chance=number(chance))
        return graph


@public
def dealer(game: Game, shoe: Shoe | None = None, *, exact: bool = True, **cards: Cards) -> DealerTable:
    """How the house's hand ends, if it is played out: a row for each set of cards that can show, or for those given."""
    question = ask(game, shoe, exact=exact)
    play = question.engine().trees.dealer_play(question.shoe, cards, exact=question.exact)
    return DealerTable(game=question.game, shoe=question.shoe, exact=question.exact, **vars(play))
