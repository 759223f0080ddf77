"""The poker engine's `Lists`."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from analyzer.cards.shoe import Shoe
from analyzer.engines.interface import Policy, Solved
from analyzer.engines.lists import Grid, ListException, ListLine, Lists, PracticeHand, PricedLine
from analyzer.engines.poker.kernels.hands import RANKS, SUITS
from analyzer.engines.poker.lists.bets import BetWords
from analyzer.engines.poker.lists.decisions import vocabularies_of
from analyzer.engines.poker.lists.finding import WORTH_LEARNING, find_lists
from analyzer.engines.poker.lists.functions import FunctionPolicy
from analyzer.engines.poker.lists.policy import ListPolicy
from analyzer.engines.poker.lists.pricing import Pricing
from analyzer.engines.poker.lists.sample import sample_of
from analyzer.engines.poker.lists.search import Search
from analyzer.engines.poker.lists.vocabulary import RANK_NAMES, Vocabulary, plain
from analyzer.engines.poker.solved import PokerSolved
from analyzer.support.errors import ChartError, StudyError, argument, counted, suggestion
from analyzer.support.limits import MOST_LINES_IN_A_LIST

if TYPE_CHECKING:
    from analyzer.engines.poker.engine import PokerEngine

#: Unless more are asked for, a strategy has no more lines than fit on one sheet.
_LINES_ON_A_SHEET = 45


class PokerLists(Lists):
    def __init__(self, engine: "PokerEngine") -> None:
        self.engine = engine

    @property
    def vocabularies(self) -> list[Vocabulary]:
        return vocabularies_of(self.engine.round)

    @property
    def titles(self) -> Sequence[str]:
        return [words.title for words in self.vocabularies]

    def find(self, shoe: Shoe, most: int | None) -> list[ListLine]:
        if most is not None and not len(self.titles) <= most <= MOST_LINES_IN_A_LIST:
            raise StudyError(
                f"{argument('top')} cannot be {most}. This strategy has {counted(len(self.titles), 'list')}, so give "
                f"{len(self.titles)} to {MOST_LINES_IN_A_LIST} lines."
            )
        optimal = self._optimal(shoe)
        return optimal.round.kept(optimal.setup, ("lists", most), lambda: self._search(optimal, most))

    def _search(self, optimal: PokerSolved, most: int | None) -> list[ListLine]:
        searches = [Search(words, sample_of(words, optimal.play)) for words in self.vocabularies]
        find_lists(searches, most or _LINES_ON_A_SHEET, None if most else WORTH_LEARNING)
        return [ListLine(each.words.title, each.words.words(rule)) for each in searches for rule in each.rules]

    def read(self, title: str, words: str) -> ListLine:
        terms = next((each for each in self.vocabularies if plain(each.title) == plain(title)), None)
        if terms is None:
            raise ChartError(f"There is no list {title!r}. {suggestion(title, self.titles)}")
        return ListLine(terms.title, terms.words(terms.read(words)))

    def policy(self, lines: Sequence[ListLine]) -> Policy:
        return dict.fromkeys(self.engine.decisions, ListPolicy([self.read(*line) for line in lines]))

    def policy_of_function(self, function: Callable[..., Any]) -> Policy:
        return dict.fromkeys(self.engine.decisions, FunctionPolicy(function))

    def key(self, lines: Sequence[ListLine]) -> list[str]:
        meanings = (
            words.key([words.read(line.words) for line in lines if line.title == words.title])
            for words in self.vocabularies
        )
        return list(dict.fromkeys(sentence for each in meanings for sentence in each))

    def prices(self, solved: Solved) -> list[PricedLine]:
        return self._pricing(solved).prices()

    def exceptions(self, solved: Solved) -> list[ListException]:
        return self._pricing(solved).exceptions()

    def practice_hands(self, solved: Solved, count: int) -> list[PracticeHand]:
        return self._pricing(solved).practice_hands(count) if self.titles else []

    def grids(self, solved: Solved) -> list[Grid]:
        assert isinstance(solved, PokerSolved)
        two_cards = (each for each in self.vocabularies if isinstance(each, BetWords) and each.goes_by_two_cards)
        return [_grid(solved, words) for words in two_cards]

    def _pricing(self, solved: Solved) -> Pricing:
        assert isinstance(solved, PokerSolved)
        policy = next(iter((solved.policy or {}).values()), ListPolicy([]))
        return Pricing(solved, policy, self._optimal(solved.shoe))

    def _optimal(self, shoe: Shoe) -> PokerSolved:
        return _latest_optimal(self.engine, shoe)


@lru_cache(1)
def _latest_optimal(engine: "PokerEngine", shoe: Shoe) -> PokerSolved:
    """Finding a list, pricing it and dealing its practice all need best play."""
    return PokerSolved(engine, shoe, None, exact=True)


def _grid(solved: PokerSolved, words: BetWords) -> Grid:
    """A list's conditions never go by which suit is which, so any two cards of a cell will do."""
    (choice,), cells = words.choices, [[""] * RANKS for _ in range(RANKS)]
    level, chosen = solved.level_of(choice), solved.play.chosen(choice)
    for positions, own, _ in solved.play.positions.every_deal(level):
        for action, cards in zip(chosen[solved.play.positions.entries(level)[positions]], own.tolist(), strict=True):
            bits = [bit for bit in range(RANKS * SUITS) if cards >> bit & 1]
            if len(bits) == 2:
                high, low = sorted(RANKS - 1 - bit % RANKS for bit in bits)
                row, column = (high, low) if bits[0] // RANKS == bits[1] // RANKS else (low, high)
                cells[row][column] = choice.names[action]
    return Grid(words.title, RANK_NAMES[::-1], tuple(map(tuple, cells)))
