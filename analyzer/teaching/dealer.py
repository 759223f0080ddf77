"""The house's final hands, for each card that shows or from any start."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from typing import TYPE_CHECKING

from analyzer.cards.card import ACE, Card
from analyzer.cards.notation import Cards, Seats
from analyzer.cards.shoe import Shoe
from analyzer.engines.shoe.states.houses import HouseStarts, Showing, houses_of
from analyzer.engines.shoe.states.position import read_seats
from analyzer.engines.shoe.states.states import DealState
from analyzer.engines.shoe.trees.dealer_flow import Flow, Known, card_of_pool, flow_from
from analyzer.engines.shoe.trees.dealer_graph import HouseStep, Played, as_graph, steps_of
from analyzer.rules.conventions import FinalName
from analyzer.rules.game import Game, conventions_of
from analyzer.rules.public import public, public_result
from analyzer.solving.question import ask
from analyzer.support.errors import HandError, ShoeError, StudyError, counted
from analyzer.support.numbers import Number
from analyzer.support.results import Displayed

if TYPE_CHECKING:
    import networkx


@dataclass(frozen=True)
class DealerRow:
    #: By seat: the cards that the house's play starts from.
    showing: Seats
    #: By name: the chance of each final hand. The second is given that a peek found nothing, and None without one.
    outcomes: Mapping[str, Number]
    after_peek: Mapping[str, Number] | None


@public_result
@dataclass(frozen=True)
class DealerTable(Displayed):
    game: Game
    shoe: Shoe
    rows: tuple[DealerRow, ...]
    #: Every final hand of some row, in order.
    finals: tuple[FinalName, ...]
    #: What a peek looks for, if there is one.
    sought: str
    #: The other cards that were given, which are only out of the shoe.
    aside: Seats
    exact: bool
    steps: tuple[HouseStep, ...] = field(repr=False)

    @cached_property
    def graph(self) -> "networkx.DiGraph":
        """A node has its label, whether it is final, and its chance; an edge its cards as a label, and its chance."""
        return as_graph(self.steps, exact=self.exact)


@public
def dealer(game: Game, shoe: Shoe | None = None, *, exact: bool = True, **cards: Cards) -> DealerTable:
    """How the house's hand ends, if it is played out: a row for each set of cards that can show, or for those given."""
    question = ask(game, shoe, exact=exact)
    game, shoe, bet = question.game, question.shoe, question.game.bet()
    houses = houses_of(bet)
    if not houses.starts:
        raise StudyError(
            f"In {game.name} the house plays no hand of its own. Use explain for the chances of its cards."
        )
    if reason := shoe.why_unknown(bet.partition):
        raise ShoeError(f"{bet.title} needs the shoe's {bet.partition.in_words}, but {reason}.")
    dealing = _Dealing(game, houses, bet.dealt_from(shoe), read_seats(houses.table, cards), exact=exact)
    found = sorted(filter(None, map(dealing.row, houses.starts)), key=lambda each: _in_chart_order(each[0]))
    if not found:
        raise HandError("The house does not play from those cards, or the shoe cannot deal them. Check them.")
    names = {name for row, _ in found for name in row.outcomes}
    finals = sorted({final for final in dealing.finals.values() if final.name in names}, key=lambda final: final.order)
    return DealerTable(
        game,
        shoe,
        rows=tuple(row for row, _ in found),
        finals=tuple({final.name: final for final in finals}.values()),
        sought=houses.sought,
        aside=dealing.aside,
        exact=bool(exact),
        steps=steps_of(game, houses.table, dealing.finals, [played for _, played in found]),
    )


def _in_chart_order(row: DealerRow) -> list[tuple[bool, Card]]:
    return [(card.rank == ACE, card) for held in row.showing.values() for card in held]


class _Dealing:
    def __init__(self, game: Game, houses: HouseStarts, shoe: Shoe, given: Seats, *, exact: bool) -> None:
        table, conventions = houses.table, conventions_of(game)
        self._houses, self._table, self._infinite, self._exact = houses, table, shoe.infinite, exact
        self.finals = {state: conventions.final_name(hand) for state, hand in houses.hands.items()}
        playing = table.below(*(start.unpeeked for start in houses.starts.values()))
        seats = {state.seat for number in playing if isinstance(state := table.states[number], DealState)}
        seats |= {seat for showing in houses.starts for seat, _ in showing}
        self._given = {seat: held for seat, held in given.items() if held and seat in seats}
        self.aside = {seat: held for seat, held in given.items() if held and seat not in seats}
        out = [card for held in given.values() for card in held]
        shoe.without(out)  # It refuses cards that the shoe lacks.
        self._counts = table.pools.add_up(shoe.counts(table.kinds))
        for card in () if shoe.infinite else out:
            self._counts[self._pool(card)] -= 1

    def row(self, showing: Showing) -> tuple[DealerRow, Played] | None:
        """None if these cards cannot show, or others were given."""
        known, counts, weight = list[tuple[str, int]](), list(self._counts), Fraction(1)
        for seat, held in self._given.items():
            shown, pools = [pool for its_seat, pool in showing if its_seat == seat], list(map(self._pool, held))
            if len(pools) < len(shown):
                raise HandError(f"The {seat} shows {counted(len(shown), 'card')}. Give them all, or none.")
            if sorted(pools[: len(shown)]) != shown:
                return None
            known += [(seat, pool) for pool in pools[len(shown) :]]
        cards = defaultdict[str, tuple[Card, ...]](tuple, self._given)
        for seat, pool in (each for each in showing if each[0] not in self._given):
            cards[seat] += (card_of_pool(self._table, pool),)
            # Cards that differ can come in more orders.
            orders = Fraction(len(cards[seat]), cards[seat].count(cards[seat][-1]))
            weight *= Fraction(counts[pool], max(sum(counts), 1)) * orders
            counts[pool] -= 0 if self._infinite else 1
            if not weight:
                return None
        start = self._houses.starts[showing]
        flow = self._flow(start.unpeeked, counts, tuple(known))
        is_to_peek = start.peeked != start.unpeeked and not known
        after_peek = self._outcomes(self._flow(start.peeked, counts, ())) if is_to_peek else None
        # The flow deals the known cards itself.
        before = {seat: held[: sum(its_seat == seat for its_seat, _ in showing)] for seat, held in cards.items()}
        played = Played({seat: held for seat, held in before.items() if held}, start.unpeeked, flow, weight)
        return DealerRow(dict(cards), self._outcomes(flow), after_peek or None), played

    def _flow(self, start: int, counts: Sequence[int], known: Known) -> Flow:
        return flow_from(self._table, start, counts, known, infinite=self._infinite)

    def _outcomes(self, flow: Flow) -> dict[str, Number]:
        """A line that contradicts the peek has no final hand, and so is left out."""
        chances = defaultdict[str, Fraction](Fraction)
        for state in sorted(flow.reached.keys() & self.finals.keys(), key=lambda state: self.finals[state].order):
            chances[self.finals[state].name] += flow.reached[state]
        total = sum(chances.values())
        return {name: chance / total if self._exact else float(chance / total) for name, chance in chances.items()}

    def _pool(self, card: Card) -> int:
        pools = {self._table.pools.of_kind[kind] for kind in self._table.kinds.standing_for(card)}
        return pools.pop() if len(pools) == 1 else self._table.pools.of_kind[self._table.kinds.index(card)]
