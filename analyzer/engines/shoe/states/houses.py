"""The house's play on its own: where it starts for each set of cards that show."""

from collections import defaultdict
from collections.abc import Hashable, Mapping
from typing import NamedTuple

from analyzer.engines.shoe.states.copies import CopyLimits
from analyzer.engines.shoe.states.states import DealState, PeekState, StateTable, TerminalState
from analyzer.engines.shoe.states.unfold import Context, Unfolding, run_unfolding
from analyzer.rules.bet import Bet
from analyzer.rules.roles import PLAYER
from analyzer.rules.steps import Showdown
from analyzer.support.errors import StudyError

#: The shared cards that show, in no order: each one's seat and pool.
Showing = tuple[tuple[str, int], ...]


class Start(NamedTuple):
    """Two states: before any peek, and once it has found nothing. They are the same where there is none."""

    unpeeked: int
    peeked: int


class HouseStarts(NamedTuple):
    table: StateTable
    starts: Mapping[Showing, Start]
    #: By state that ends the house's play: what the rules call that hand.
    hands: Mapping[int, Hashable]

    @property
    def sought(self) -> str:
        return next((state.sought for state in self.table.states if isinstance(state, PeekState)), "")


class _WithUnpeekedHouses(Unfolding):
    def __init__(self, bet: Bet, limits: CopyLimits) -> None:
        super().__init__(bet, limits)
        #: By each start of the house's play: the same start before any peek.
        self.unpeeked: dict[int, int] = {}

    def showdown(self, step: Showdown, context: Context) -> int:
        in_house = self.in_house(context)
        self.unpeeked[self.visit(step.house, in_house)] = self.visit(step.house, in_house._replace(peeked=None))
        return super().showdown(step, context)


def houses_of(bet: Bet) -> HouseStarts:
    unfolding, table = run_unfolding(bet, _WithUnpeekedHouses)
    unpeeked = unfolding.unpeeked
    showing: dict[int, set[Showing]] = defaultdict(set, {table.root: {()}})
    found = defaultdict(set)
    for number in range(table.root, -1, -1):
        state, here = table.states[number], showing.pop(number, set())
        if isinstance(state, TerminalState) and state.house in unpeeked:
            for cards in here:
                found[cards].add(Start(unpeeked[state.house], state.house))
        elif isinstance(state, DealState) and state.seat != PLAYER:
            for pool, following in zip(table.pools.of_kind, state.next, strict=True):
                showing[following] |= {tuple(sorted([*cards, (state.seat, pool)])) for cards in here}
        else:
            for following in set(state.next):
                showing[following] |= here
    if any(len({start.unpeeked for start in starts}) > 1 for starts in found.values()):
        raise StudyError(
            f"In {bet.title} the house's play depends on the player's hand, so it has no table of its own."
        )
    # An offer before the peek can reach the same play unpeeked.
    starts = {cards: max(some, key=lambda start: start.peeked != start.unpeeked) for cards, some in found.items()}
    return HouseStarts(table, starts, unfolding.outcomes)
