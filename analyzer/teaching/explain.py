"""The `explain` feature: the derivation of the value of a situation, or of a whole bet."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

from analyzer.cards.notation import Cards
from analyzer.cards.shoe import Shoe
from analyzer.engines.trees import Branch, Derivation
from analyzer.rules.game import Game
from analyzer.rules.public import public, public_result
from analyzer.solving.question import ask, names_a_hand
from analyzer.solving.solution import Solution, solved_of
from analyzer.support.errors import StudyError, argument
from analyzer.support.limits import MOST_DEPTH
from analyzer.support.numbers import whole_argument
from analyzer.support.results import Displayed

if TYPE_CHECKING:
    import networkx


@public_result
@dataclass(frozen=True)
class Explanation(Derivation, Displayed):
    """The result of `explain`. It has the `advice` for a situation, or else the `solution` of a whole bet."""

    game: Game
    shoe: Shoe
    solution: Solution | None

    @cached_property
    def tree(self) -> "networkx.DiGraph":
        """Nodes have sort, label, leads_to, value and best; edges have label, share, and a card's chance and count."""
        return as_graph(self.root)


@public
def explain(
    game: Game,
    shoe: Shoe | None = None,
    *,
    bet: str | None = None,
    after: str | Iterable[str] = (),
    depth: int | str | None = None,
    exact: bool = True,
    splits: str = "best",
    tags: object = None,
    left: int | str | None = None,
    running_count: object = None,
    start: object = None,
    **cards: Cards,
) -> Explanation:
    """Why a situation or, with no cards, a whole bet is worth what it is, `depth` cards deep.

    The situation and any count are given as for `hand`.
    """
    question = ask(
        game, shoe, bet=bet, tags=tags, start=start, left=left, running_count=running_count, exact=exact, splits=splits
    )
    game, shoe = question.game, question.shoe
    cards_deep = None if depth is None else whole_argument("depth", depth, 1, MOST_DEPTH)
    is_situation = names_a_hand(cards, after)
    if is_situation and question.bet != game.bet().name:
        raise StudyError(
            f"A situation belongs to the bet {game.bet().name}. Leave out {argument('bet')}, or the cards; "
            f"{argument('Shoe.without', '--seen')} takes cards out of the shoe."
        )
    trees = question.engine().trees
    if is_situation:
        solution, derivation = None, trees.derive_hand(shoe, question.hand(cards, after), cards_deep or 1)
    elif count := question.count_now():
        solution = replace(question, exact=True).solution()  # A count is worked out exactly, and rounded last.
        derivation = trees.derive_bet_at_count(solved_of(solution), count, cards_deep, exact=question.exact)
    else:
        solution = question.solution()
        derivation = trees.derive_bet(solved_of(solution), cards_deep)
    return Explanation(game=game, shoe=shoe, solution=solution, **vars(derivation))


def as_graph(root: Branch) -> "networkx.DiGraph":
    """A tree of branches as a graph, whose nodes are numbered in reading order from 0, the root."""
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
