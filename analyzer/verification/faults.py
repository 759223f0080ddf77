"""Saying what went wrong in a round, and gathering the rounds that went wrong for one cause."""

from collections.abc import Hashable, Sequence
from fractions import Fraction
from functools import lru_cache

import numpy as np

from analyzer.cards.card import Card
from analyzer.cards.notation import format_cards
from analyzer.engines.bet_rules import FINAL, HELD, BetRules
from analyzer.engines.kernels import logged
from analyzer.engines.kernels.logged import NEXT_HAND, SOUND, UNKNOWN, Replayed
from analyzer.games.twenty_one.hand import Hand
from analyzer.output.spelling import capitalised
from analyzer.rules.options import odds
from analyzer.rules.roles import ActionRole
from analyzer.support.errors import argument, counted
from analyzer.verification.findings import DEALING, PAYOUT, Fault, by_kind
from analyzer.verification.logs.actions import action_names
from analyzer.verification.logs.results import ANY_RESULT, ENDINGS, result_bits
from analyzer.verification.replaying import Replayer, Rounds, logged_nets

#: Past this many causes, faults are gathered only by their sort: their code in `logged`.
_MOST_CAUSES = 40
#: A fault in the last deal alone gets a hint that the log was cut off, if it has at least so many deals.
_MANY_DEALS = 20
_MAY_BE_CUT_OFF = "Only the log's last deal has a fault. If the log was cut off as it was written, take that deal out."
#: Wrong payouts have one cause if they are the same to 1 / this of the stake, since money is rounded. Any beyond the
#: largest count as that.
_STEPS_OF_A_PAYOUT, _LARGEST_PAYOUT = 20, 1e6
_CARD_COUNTS = (logged.TOO_FEW_CARDS, logged.TOO_MANY_CARDS)
_OF_ONE_CARD = {
    logged.CARD_TWICE: "{} is there twice.",
    logged.HELD_UNDEALT: "{} was not dealt, so it cannot be held or discarded.",
    logged.HELD_VANISHED: "{} was held, and is not in the final hand.",
    logged.DISCARD_RETURNED: "{} was discarded, so it cannot be drawn.",
}


class Faults:
    """The faulty rows of a log, by cause. Each cause keeps its count, and the line and the message of its first row."""

    def __init__(self, replayer: Replayer) -> None:
        self._replayer, self._rules = replayer, replayer.rules
        self._by_cause: dict[Hashable, Fault] = {}
        self._drawing_rule = lru_cache(100_000)(self._find_drawing_rule)
        self._deals = self._line_of_last_deal = 0

    def __bool__(self) -> bool:
        return bool(self._by_cause)

    def add(self, rounds: Rounds, found: Replayed) -> bool:
        """Add a batch's faults, and return whether any is of a new sort."""
        starts = rounds.lines[rounds.new_round]
        self._deals, self._line_of_last_deal = self._deals + len(starts), starts.max(initial=self._line_of_last_deal)
        rows = np.flatnonzero(found.fault != SOUND)
        if not len(rows):
            return False
        sorts = {cause[0] for cause in self._by_cause if isinstance(cause, tuple)}
        fault, paid = found.fault[rows], self._paid_per_stake(rounds, found)[rows]
        # Finding a cause is slow, so it is done once for all the rows that are alike in these ways.
        features = [
            fault,
            found.culprit[rows],
            found.detail[rows],
            rounds.bets[rows],
            np.where(fault == logged.WRONG_NET, paid, 0),
        ]
        features += [np.where(fault == logged.WRONG_WINNER, rounds.rows.results[rows].max(axis=1), 0)]
        is_of_cards = np.isin(fault, (*_CARD_COUNTS, logged.ILLEGAL_SPLIT)) & (not self._rules.has_fixed_deal)
        features += [np.where(is_of_cards, cards, 0) for cards in rounds.rows.cards[rows].T]
        _, firsts, places = np.unique(np.column_stack(features), return_index=True, return_inverse=True, axis=0)
        counts = np.bincount(places.ravel(), None if rounds.counts is None else rounds.counts[rows])
        for first, count in sorted(zip(firsts.tolist(), counts.tolist(), strict=True)):
            row = int(rows[first])
            cause = self._cause(rounds, found, row, float(paid[first]))
            if cause not in self._by_cause and len(self._by_cause) >= _MOST_CAUSES:
                cause = cause[:1]
            if cause not in self._by_cause:
                kind = PAYOUT if found.fault[row] >= logged.WRONG_WINNER else DEALING
                self._by_cause[cause] = Fault(kind, 0, int(rounds.lines[row]), self._explain(rounds, found, row))
            self._by_cause[cause] = self._by_cause[cause]._replace(count=self._by_cause[cause].count + int(count))
        return not sorts.issuperset(fault.tolist())

    def by_kind(self) -> list[Fault]:
        """One fault for dealing and one for payouts, where there are any, each with its causes."""
        causes = sorted(self._by_cause.values(), key=lambda fault: fault.first_line or 0)
        if causes and self._deals >= _MANY_DEALS and (causes[0].first_line or 0) >= self._line_of_last_deal:
            causes[0] = causes[0]._replace(message=f"{causes[0].message} {_MAY_BE_CUT_OFF}")
        return by_kind(causes)

    def _paid_per_stake(self, rounds: Rounds, found: Replayed) -> np.ndarray:
        """By row: the net that the log claims for each unit staked, rounded."""
        paid = logged_nets(rounds, found) / np.where(found.staked > 0, found.staked, 1)
        paid = paid.clip(-_LARGEST_PAYOUT, _LARGEST_PAYOUT)
        return np.asarray(np.nan_to_num(_STEPS_OF_A_PAYOUT * paid).round() / _STEPS_OF_A_PAYOUT)

    def _cause(self, rounds: Rounds, found: Replayed, row: int, paid: float) -> tuple[Hashable, ...]:
        """A key that rows with the same cause share. It starts with their sort of fault."""
        fault, culprit = int(found.fault[row]), int(found.culprit[row])
        if fault in _CARD_COUNTS:
            return fault, culprit, self._rule_for(rounds, found, row)
        if fault in (logged.WRONG_NET, logged.WRONG_WINNER):
            rules, pay = self._replayer.rules_of(rounds.bets[row]), found.detail[row]
            lines = None if pay == UNKNOWN else tuple(line for line, _ in rules.pays[pay].parts)
            if culprit or (lines is None and self._replayer.layout.has_cards(rules)):
                return fault, "a split"
            return fault, rules.bet.name, lines, paid if fault == logged.WRONG_NET else rounds.rows.results[row].max()
        if fault == logged.ILLEGAL_SPLIT:
            return fault, rounds.items(rounds.rows.cards[row, 0]).count(NEXT_HAND) >= self._rules.most_hands
        return fault, culprit if fault in (logged.ILLEGAL_ACTION, logged.WRONG_TOTAL, logged.WRONG_HAND) else 0

    def _rule_for(self, rounds: Rounds, found: Replayed, row: int) -> str:
        """The drawing rule that a row with too few cards, or too many, has broken."""
        cards = tuple(map(rounds.items, rounds.rows.cards[row].tolist()))
        return self._drawing_rule(int(found.culprit[row]), int(found.detail[row]), cards)

    def _find_drawing_rule(self, seat: int, used: int, cards: tuple[tuple[int, ...], ...]) -> str:
        """The rule that says whether this seat draws after its first `used` cards. `cards` is by seat."""
        rules = self._rules
        if rules.has_fixed_deal:
            return f"The rules have {counted(rules.most_cards(rules.seats[seat]), 'card')} there."
        if NEXT_HAND in cards[seat]:
            return "The rules limit the cards that a split hand takes."
        held = {name: _hands(rules, kinds)[0] for name, kinds in zip(rules.seats, cards, strict=True)}
        held[rules.seats[seat]] = held[rules.seats[seat]][:used]
        return rules.game.drawing_rule(rules.seats[seat], held)

    def _explain(self, rounds: Rounds, found: Replayed, row: int) -> str:
        """The round, what should have happened, and the rule that says so."""
        return f"{capitalised(describe_row(self._replayer, rounds, row))}. {self._what_should_be(rounds, found, row)}"

    def _what_should_be(self, rounds: Rounds, found: Replayed, row: int) -> str:
        rules, fault, culprit = self._rules, found.fault[row], int(found.culprit[row])
        if fault in _CARD_COUNTS:
            hands = _hands(rules, rounds.items(rounds.rows.cards[row, culprit]))
            held = hands[0][: found.detail[row]]
            on = f" on {_with_total(rules, held)}" if held and len(hands) == 1 else ""
            more = "another card" if fault == logged.TOO_FEW_CARDS else "no more cards"
            whose = {HELD: "hold", FINAL: "final hand"}.get(rules.seats[culprit], rules.seats[culprit])
            return f"The {whose} should have had {more}{on}. {self._rule_for(rounds, found, row)}".strip()
        if fault in (*_OF_ONE_CARD, logged.NO_SUCH_CARD, logged.NOT_IN_DECK):
            return _fault_of_a_card(rules, fault, rules.kinds.with_lacking[culprit])
        if fault == logged.WRONG_HAND:
            return f"The hand should be called: {rules.hand_names[culprit]}."
        if fault == logged.WRONG_TOTAL:
            (held,) = _hands(rules, rounds.items(rounds.rows.cards[row, culprit]))
            return f"The {rules.seats[culprit]}'s total should be {_total(rules, held)}."
        if fault == logged.ILLEGAL_ACTION:
            if culprit == UNKNOWN:
                return "An action is missing."
            return f"The rules do not allow {action_names(rules)[culprit]} there."
        most = rules.most_hands
        if fault == logged.ILLEGAL_SPLIT and 0 < most <= rounds.items(rounds.rows.cards[row, 0]).count(NEXT_HAND):
            return f"The rules allow a split to at most {most} hands."
        if fault == logged.WRONG_WINNER:
            return self._should_win(rounds, found, row)
        if fault == logged.WRONG_NET:
            return self._should_pay(rounds, found, row)
        return {
            logged.ILLEGAL_SPLIT: "The rules do not allow that split, or its hands are not all there.",
            logged.LATE_SPLIT: "The rules do not allow a split after a hit, a double or a stand.",
            logged.IMPOSSIBLE_TOTAL: f"No round of {rules.game.name} can end on those totals.",
            logged.WRONG_DRAW: "The rules do not allow so many cards to be drawn.",
            logged.OTHER_DEAL: "The lines of one round must have the same deal and the same hold.",
            logged.WRONG_RAISE: "The cards and actions do not fit what it says of doubling.",
        }[fault]

    def _should_win(self, rounds: Rounds, found: Replayed, row: int) -> str:
        rules, hand, pay = self._replayer.rules_of(rounds.bets[row]), found.culprit[row], found.detail[row]
        if hand:
            return f"The winner of hand {hand} should be: {rules.conventions.sides[rules.winners[pay]]}."
        if found.winner[row] == UNKNOWN:
            return "The result and the money do not go together."
        endings = set(_result_names(rules, rounds.rows.results[row].max())).intersection(ENDINGS)
        if impossible := sorted(name for name in endings if not rules.offers(ActionRole(name))):
            return f"The rules do not allow {impossible[0]}."
        return f"The winner should be: {rules.conventions.sides[found.winner[row]]}."

    def _should_pay(self, rounds: Rounds, found: Replayed, row: int) -> str:
        rules, layout, pay = self._replayer.rules_of(rounds.bets[row]), self._replayer.layout, found.detail[row]
        if not rounds.stakes[row]:
            return "With no bet, nothing is won or lost."
        if not layout.has_cards(rules):
            return "No round can pay that."
        initial_bet, name = rounds.stakes[row] / found.stake[row], "gross" if layout.money == "gross" else "net"
        should = f"The {name} should be {found.money[row] * initial_bet:+g}"
        if pay == UNKNOWN:
            return f"{should}: each hand of a split is settled on its own."
        parts = rules.pays[pay].parts
        for_one = rules.bet.pays_for_one
        rule = " and ".join(f"{line!r} {_pays(Fraction(rules.bet.paytable[line]), for_one)}" for line, _ in parts)
        rule = rule or "nothing is staked"
        if found.culprit[row]:
            return f"Hand {found.culprit[row]} is paid wrongly: {rule}."
        if len(parts) != 1 or not found.staked[row]:
            return f"{should}: {rule}."
        paid = Fraction(float(logged_nets(rounds, found)[row] / found.staked[row])).limit_denominator(100)
        return f"{should}: {rule}, and here it {_pays(paid + for_one, for_one)}."


def describe_row(replayer: Replayer, rounds: Rounds, row: int) -> str:
    """One row as it was understood, in words: its cards, actions, result and money."""
    rules, layout, rows, parts = replayer.rules, replayer.layout, rounds.rows, []
    for at, seat in enumerate(rules.seats):
        if layout.has_cards(rules):
            hands = _hands(rules, rounds.items(rows.cards[row, at]))
            parts.append(f"{seat} {' | '.join(map(format_cards, hands)) or 'no cards'}")
        if rounds.totals[row, at] != UNKNOWN:
            parts.append(f"{seat} total {rounds.totals[row, at]}")
    if rows.actions[row] != UNKNOWN:
        names, by_hand = action_names(rules), _by_hand(rounds.items(rows.actions[row]))
        parts.append(" | ".join(", ".join(names[at] for at in hand) or "no action" for hand in by_hand))
    if rows.hands[row] != UNKNOWN:
        parts.append(f"hand {rules.hand_names[rows.hands[row]]}")
    if results := [" or ".join(_result_names(rules, bits)) for bits in rows.results[row] if 0 < bits < ANY_RESULT]:
        label = "winner" if set(results) <= set(rules.conventions.sides) else "result"
        parts.append(f"{label} {' | '.join(results)}")
    if layout.money and not np.isnan(amount := rounds.amounts[layout.money][row]):
        on = f" on {replayer.rules_of(rounds.bets[row]).bet.name}" if layout.has("bet") else ""
        stake = f"a stake of {rounds.stakes[row]:g}{on}" if rounds.stakes[row] else "no bet"
        parts.append(f"{'gross' if layout.money == 'gross' else 'net'} {amount:+g} on {stake}")
    if rounds.counts is not None:
        parts.append(f"{rounds.counts[row]:,} times")
    return "; ".join(parts) or "no result"


def _fault_of_a_card(rules: BetRules, fault: int, card: Card) -> str:
    if fault in _OF_ONE_CARD:
        return _OF_ONE_CARD[fault].format(card)
    if fault == logged.NOT_IN_DECK:
        return rules.kinds.deck.lack_of(card)
    if rules.is_always_fresh:
        return f"The deck had no {card} left: it was taken out, or another seat has it."
    return f"The shoe had no {card} left. Check {argument('shoe=', '--decks')} and {argument('shuffle')}."


def _pays(amount: Fraction, for_one: bool) -> str:
    """What a paytable line with this pay does, in words."""
    if for_one:
        return f"pays {amount} for 1"
    if amount < -1:
        return f"loses {-amount} stakes"
    if amount < 0:
        return "loses the stake" if amount == -1 else f"loses {-amount} of the stake"
    return f"pays {odds(amount)}" if amount else "returns the stake"


def _result_names(rules: BetRules, bits: int) -> list[str]:
    return [name for name, bit in result_bits(rules).items() if bits & bit]


def _by_hand(items: Sequence[int]) -> list[list[int]]:
    """A list of cards or actions, cut into the hands of a split."""
    hands: list[list[int]] = [[]]
    for item in items:
        if item == NEXT_HAND:
            hands.append([])
        else:
            hands[-1].append(item)
    return hands


def _hands(rules: BetRules, kinds: Sequence[int]) -> list[list[Card]]:
    """The cards of each hand in a list of kinds."""
    return [[rules.kinds.with_lacking[kind] for kind in hand] for hand in _by_hand(kinds)]


def _total(rules: BetRules, cards: Sequence[Card]) -> int:
    total = rules.conventions.total(cards)
    return Hand.of(*cards).total if total is None else total


def _with_total(rules: BetRules, cards: Sequence[Card]) -> str:
    """Some cards in words, with their total if the game has one."""
    total: object = rules.conventions.total(cards)
    # With community cards, a seat's own cards are not its hand.
    if total is None and len(rules.seats) == 2 and rules.offers(ActionRole.HIT):
        total = Hand.of(*cards)
    return format_cards(cards) if total is None else f"{format_cards(cards)} ({total})"
