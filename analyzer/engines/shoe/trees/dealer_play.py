"""The dealer's play on its own: a row of outcomes for each set of cards that show, and the steps that lead to them."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import NamedTuple

from analyzer.cards.card import ACE, Card
from analyzer.cards.notation import Cards, Seats, format_cards
from analyzer.cards.shoe import Shoe
from analyzer.engines.shoe.states.house_starts import HouseStarts, UpCards, house_starts_of
from analyzer.engines.shoe.states.position import read_seats
from analyzer.engines.shoe.states.table import DealDownState, DealState, StateTable
from analyzer.engines.shoe.trees.dealer_flow import Flow, Known, card_of_pool, flow_from
from analyzer.engines.trees import DealerPlay, DealerRow, DealerStep
from analyzer.rules.bet import Bet
from analyzer.rules.conventions import FinalName
from analyzer.rules.game import Game, conventions_of
from analyzer.support.errors import HandError, ShoeError, StudyError, counted
from analyzer.support.numbers import Number

#: Identifies a step of the dealer's play: a state in which he draws, or the name of a final hand.
_StepKey = int | str


class _PlayedRow(NamedTuple):
    """The dealer's play from one set of cards that show."""

    row: DealerRow
    #: The state that the play starts in, and by seat the cards that have been dealt by then.
    start: int
    cards: Seats
    flow: Flow
    #: Proportional to how often those cards show.
    weight: Fraction


def dealer_play(game: Game, bet: Bet, shoe: Shoe, cards: Mapping[str, Cards], *, exact: bool) -> DealerPlay:
    starts = house_starts_of(bet)
    if not starts.starts:
        raise StudyError(
            f"In {game.name} the house plays no hand of its own. Use explain for the chances of its cards."
        )
    if reason := shoe.why_unknown(bet.partition):
        raise ShoeError(f"{bet.title} needs the shoe's {bet.partition.in_words}, but {reason}.")
    dealer = _Dealer(game, starts, bet.dealt_from(shoe), read_seats(starts.table, cards), exact=exact)
    played = sorted(filter(None, map(dealer.play, starts.starts)), key=_in_chart_order)
    if not played:
        raise HandError("The house does not play from those cards, or the shoe cannot deal them. Check them.")
    names = {name for each in played for name in each.row.outcomes}
    outcomes = {outcome for outcome in dealer.outcomes.values() if outcome.name in names}
    by_name = {outcome.name: outcome for outcome in sorted(outcomes, key=lambda outcome: outcome.order)}
    return DealerPlay(
        rows=tuple(each.row for each in played),
        final_hands=tuple(by_name.values()),
        sought=starts.sought,
        aside=dealer.aside,
        steps=_steps(game, starts.table, dealer.outcomes, played),
    )


def _in_chart_order(played: _PlayedRow) -> list[tuple[bool, Card]]:
    """Low cards first, and aces last."""
    return [(card.rank == ACE, card) for held in played.row.showing.values() for card in held]


class _Dealer:
    """Plays the dealer's hand out from a shoe that lacks the cards that the user has `given`."""

    def __init__(self, game: Game, starts: HouseStarts, shoe: Shoe, given: Seats, *, exact: bool) -> None:
        table, conventions = starts.table, conventions_of(game)
        self._starts, self._table, self._infinite, self._exact = starts.starts, table, shoe.infinite, exact
        #: By each state that ends the dealer's play: what his table calls that hand.
        self.outcomes = {state: conventions.final_name(hand) for state, hand in starts.hands.items()}
        in_play = table.below(*(start.unpeeked for start in starts.starts.values()))
        dealers_seats = {state.seat for number in in_play if isinstance(state := table.states[number], DealState)}
        dealers_seats |= {seat for showing in starts.starts for seat, _ in showing}
        self._given = {seat: held for seat, held in given.items() if held and seat in dealers_seats}
        #: The given cards of the other seats.
        self.aside = {seat: held for seat, held in given.items() if held and seat not in dealers_seats}
        removed = [card for held in given.values() for card in held]
        shoe.without(removed)  # It refuses cards that the shoe lacks.
        self._counts = table.pools.add_up(shoe.counts(table.kinds))
        for card in () if shoe.infinite else removed:
            self._counts[self._pool(card)] -= 1

    def play(self, showing: UpCards) -> _PlayedRow | None:
        """The play from these up cards. None if the shoe cannot deal them, or other cards were given."""
        known = self._given_after(showing)
        if known is None:
            return None
        cards, counts, weight = defaultdict[str, tuple[Card, ...]](tuple, self._given), list(self._counts), Fraction(1)
        for seat, pool in (each for each in showing if each[0] not in self._given):
            cards[seat] += (card_of_pool(self._table, pool),)
            # `showing` has no order, and cards that differ can come in more orders than a pair can.
            more_orders = Fraction(len(cards[seat]), cards[seat].count(cards[seat][-1]))
            weight *= Fraction(counts[pool], max(sum(counts), 1)) * more_orders
            counts[pool] -= 0 if self._infinite else 1
            if not weight:
                return None
        start = self._starts[showing]
        flow = self._flow(start.unpeeked, counts, known)
        has_peek_to_come = start.peeked != start.unpeeked and not known
        after_peek = self._chances(self._flow(start.peeked, counts, ())) if has_peek_to_come else None
        row = DealerRow(dict(cards), self._chances(flow), after_peek or None)
        # The flow deals the known cards itself, so it starts with the up cards alone.
        up_cards = {seat: held[: sum(its_seat == seat for its_seat, _ in showing)] for seat, held in cards.items()}
        return _PlayedRow(row, start.unpeeked, {seat: held for seat, held in up_cards.items() if held}, flow, weight)

    def _given_after(self, showing: UpCards) -> Known | None:
        """The given cards that follow these up cards. None if the given cards start with other up cards."""
        known = list[tuple[str, int]]()
        for seat, held in self._given.items():
            shown, pools = [pool for its_seat, pool in showing if its_seat == seat], list(map(self._pool, held))
            if len(pools) < len(shown):
                raise HandError(f"The {seat} shows {counted(len(shown), 'card')}. Give them all, or none.")
            if sorted(pools[: len(shown)]) != shown:
                return None
            known += [(seat, pool) for pool in pools[len(shown) :]]
        return tuple(known)

    def _flow(self, start: int, counts: Sequence[int], known: Known) -> Flow:
        return flow_from(self._table, start, counts, known, infinite=self._infinite)

    def _chances(self, flow: Flow) -> dict[str, Number]:
        """The chance of each final hand, by name. A deal that contradicts the peek has none, and so is left out."""
        chances = defaultdict[str, Fraction](Fraction)
        for state in sorted(flow.reached.keys() & self.outcomes.keys(), key=lambda state: self.outcomes[state].order):
            chances[self.outcomes[state].name] += flow.reached[state]
        total = sum(chances.values())
        return {name: chance / total if self._exact else float(chance / total) for name, chance in chances.items()}

    def _pool(self, card: Card) -> int:
        """The pool of a card as the user wrote it. One that could be in several pools is refused."""
        pools = {self._table.pools.of_kind[kind] for kind in self._table.kinds.standing_for(card)}
        return pools.pop() if len(pools) == 1 else self._table.pools.of_kind[self._table.kinds.index(card)]


def _steps(
    game: Game, table: StateTable, outcomes: Mapping[int, FinalName], rows: Sequence[_PlayedRow]
) -> tuple[DealerStep, ...]:
    """The flows of all the rows as one graph, each counted by how often its up cards show."""

    def key_of(state: int) -> _StepKey:
        state = table.past_face_down(state)  # A face-down card changes nothing yet.
        return outcomes[state].name if state in outcomes else state

    reached, drawn = defaultdict[_StepKey, Fraction](Fraction), defaultdict[tuple[int, int], Fraction](Fraction)
    total = sum(row.weight for row in rows)
    for row in rows:
        for state, chance in row.flow.reached.items():
            if not isinstance(table.states[state], DealDownState):
                reached[key_of(state)] += chance * row.weight / total
        for edge, chance in row.flow.drawn.items():
            drawn[edge] += chance * row.weight / total

    drawing = sorted((state for state in reached if isinstance(state, int)), reverse=True)
    in_order = sorted(outcomes.values(), key=lambda outcome: outcome.order)
    ends = [name for name in dict.fromkeys(outcome.name for outcome in in_order) if name in reached]
    index_of = {key: index for index, key in enumerate([*drawing, *ends])}
    # A step is labelled by the first cards that are found to lead to it.
    held, steps = {key_of(row.start): row.cards for row in reversed(rows)}, []
    for state in drawing:
        deal, onward = table.states[state], dict[int, tuple[tuple[Card, ...], Fraction]]()
        assert isinstance(deal, DealState)
        for pool, next_state in enumerate(table.next_by_pool(deal)):
            if (state, pool) not in drawn:
                continue
            card, following = card_of_pool(table, pool), key_of(next_state)
            cards, chance = onward.get(index_of[following], ((), Fraction(0)))
            onward[index_of[following]] = (*cards, card), chance + drawn[state, pool]
            held.setdefault(following, {**held[state], deal.seat: (*held[state].get(deal.seat, ()), card)})
        label = conventions_of(game).house_holding(held[state]) or _listed(held[state])
        steps.append(DealerStep(label, False, reached[state], onward))
    return (*steps, *(DealerStep(name, True, reached[name], {}) for name in ends))


def _listed(cards: Seats) -> str:
    return "; ".join(f"{seat} {format_cards(held)}" for seat, held in cards.items()) or "start"
