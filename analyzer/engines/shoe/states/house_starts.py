"""The house's play on its own, for the dealer's table: the state where it starts, for each set of cards that show."""

from collections import defaultdict
from collections.abc import Hashable, Mapping
from typing import NamedTuple

from analyzer.engines.shoe.states.copies import CopyLimits
from analyzer.engines.shoe.states.table import DealState, PeekState, StateTable, TerminalState
from analyzer.engines.shoe.states.unfold import Context, Unfolding, run_unfolding
from analyzer.rules.bet import Bet
from analyzer.rules.roles import PLAYER
from analyzer.rules.steps import Showdown
from analyzer.support.errors import StudyError

#: The face-up cards that are not the player's, such as the up card: each one's seat and pool, sorted.
UpCards = tuple[tuple[str, int], ...]


class Start(NamedTuple):
    """Where the house's play starts if there has been no peek, and if one has found nothing. They may be the same."""

    unpeeked: int
    peeked: int


class HouseStarts(NamedTuple):
    #: The bet's states, and those of the house's play with no peek before it.
    table: StateTable
    starts: Mapping[UpCards, Start]
    #: By outcome state: the value with which the rules end the house's play there.
    hands: Mapping[int, Hashable]

    @property
    def sought(self) -> str:
        """What the house peeks for, in words. It is empty if the house never peeks."""
        return next((state.sought for state in self.table.states_of(PeekState)), "")


class _WithUnpeekedHouses(Unfolding):
    """It also unfolds the house's play as if there had been no peek, which no round of the bet may come to."""

    def __init__(self, bet: Bet, limits: CopyLimits) -> None:
        super().__init__(bet, limits)
        #: By each state where the house's play starts: where it would start if there had been no peek.
        self.unpeeked: dict[int, int] = {}

    def showdown(self, step: Showdown, context: Context) -> int:
        in_house = self.in_house(context)
        self.unpeeked[self.visit(step.house, in_house)] = self.visit(step.house, in_house._replace(peeked=None))
        return super().showdown(step, context)


def house_starts_of(bet: Bet) -> HouseStarts:
    """Where the house starts, by the cards that show. A bet in which that depends on the player's hand is refused."""
    unfolding, table = run_unfolding(bet, _WithUnpeekedHouses)
    found = _starts_by_showing(table, unfolding.unpeeked)
    if any(len({start.unpeeked for start in starts}) > 1 for starts in found.values()):
        raise StudyError(
            f"In {bet.title} the house's play depends on the player's hand, so it has no table of its own."
        )
    # An offer before the peek can reach the same play with no peek, so a start that follows one is preferred.
    starts = {cards: max(some, key=lambda start: start.peeked != start.unpeeked) for cards, some in found.items()}
    return HouseStarts(table, starts, unfolding.draft.outcomes)


def _starts_by_showing(table: StateTable, unpeeked: Mapping[int, int]) -> dict[UpCards, set[Start]]:
    """A forward pass, which carries to each state every set of cards that can show there."""
    showing: dict[int, set[UpCards]] = defaultdict(set, {table.root: {()}})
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
    return found
