"""The poker engine's `Replay`: a whole batch of rounds goes through the betting's choices together."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from fractions import Fraction
from functools import cache, cached_property
from typing import TYPE_CHECKING

import numpy as np

from analyzer.cards.shoe import Shoe
from analyzer.engines.bet_rules import HIGH_PAIR, LOW_PAIR, NO_HAND
from analyzer.engines.interface import Solved
from analyzer.engines.kernels import logged
from analyzer.engines.kernels.logged import SOUND, UNKNOWN, LoggedRows, PackedLists, Replayed, SettlementTerms
from analyzer.engines.poker.betting import Choice, End, Node, line_needed
from analyzer.engines.poker.play import Play
from analyzer.engines.poker.positions import positions_of
from analyzer.engines.poker.replay_cards import FirstFaults, LoggedCards
from analyzer.engines.poker.round import COMMUNITY
from analyzer.engines.poker.rules import PokerRules
from analyzer.engines.poker.table import own_hand, results_of, union
from analyzer.engines.replay import LoggedPlay, Replay
from analyzer.rules.bet import Bet
from analyzer.rules.conventions import HOUSE_SIDE, NEITHER_SIDE, PLAYER_SIDE
from analyzer.rules.poker.hands import HIGH_CARD, PAIR, ROYAL_FLUSH, STRAIGHT_FLUSH
from analyzer.rules.poker.settling import LOSS, RESULTS, TIE, WIN
from analyzer.rules.poker.sheet import Check
from analyzer.rules.roles import PLAYER
from analyzer.rules.steps import Pay
from analyzer.support.arrays import Flags, Floats, Integers

if TYPE_CHECKING:
    from analyzer.engines.poker.engine import PokerEngine

#: By choice: by action and row, what it gives up. A draw has one action, which is the hold that was logged.
Regrets = Mapping[Choice, np.ndarray]
#: Where the actions are not logged, a way to play that leaves a fault counts as giving up so much.
_COST_OF_A_FAULT = 1e6
_SIDES = np.array([{WIN: PLAYER_SIDE, LOSS: HOUSE_SIDE, TIE: NEITHER_SIDE}[each.comparison] for each in RESULTS])


class PokerReplay(Replay):
    def __init__(self, engine: "PokerEngine") -> None:
        self._rules, self.round = PokerRules(engine), engine.round
        self.right_names = cache(self._right_names)

    @property
    def rules(self) -> PokerRules:
        return self._rules

    def replay(self, lists: PackedLists, rows: LoggedRows, terms: SettlementTerms) -> Replayed:
        return Walk(self, lists, rows, terms, self.round.full_deck).follow({})

    def logged_play(self, optimal: Solved) -> LoggedPlay:
        from analyzer.engines.poker.replay_play import PokerLoggedPlay

        return PokerLoggedPlay(self, optimal)

    def fresh_cards(
        self, lists: PackedLists, rows: LoggedRows, random: np.random.Generator | None = None
    ) -> tuple[PackedLists, np.ndarray]:
        return LoggedCards(self.rules, lists, rows).fresh(random)

    def largest_mean(self, shoe: Shoe, amounts: Floats, after_a_split: float) -> float:
        round_ = self.round
        by_pay = {
            pay: Fraction(float(each)).limit_denominator() for pay, each in zip(round_.pays, amounts, strict=True)
        }
        bet = _BetOnAmounts(**{each.name: getattr(round_.bet, each.name) for each in fields(Bet)}, amounts=by_pay)
        setup, levels = round_.setup(round_.deck_of(shoe))
        counts = Play(bet, round_.payouts, positions_of(setup), round_.betting.start, levels, {}).counts()
        return float(sum(by_pay[pay] * count for pay, count in counts.items()) / setup.deals)

    def ranked(self, hands: Integers) -> Integers:
        """The place of each hand's name in the ranking's order."""
        return np.asarray(self._places_of_scores[self.round.scoring.scores(hands)])

    @cached_property
    def _places_of_scores(self) -> Integers:
        scoring = self.round.scoring
        return np.array([scoring.ranking.order.index(scoring.name_of(score)) for score in range(scoring.score_count)])

    def _right_names(self, pattern: int, ranked: str) -> list[int]:
        """What a log may call a hand, given its name in the ranking: places in `hand_names`, our own name first."""
        round_, settling = self.round, self.round.settling
        tables = [*(table for wager in settling.wagers for table in (wager.pays, wager.bad_beat)), settling.bonus]
        paid = [line.name for table in tables for line in table if table[line] == round_.payouts.line(pattern, table)]
        lines, names = [line.name for line in settling.lines], [ranked, *paid]
        if ranked == HIGH_CARD or not (paid or round_.sheet.has_showdown):
            names += [NO_HAND, HIGH_CARD]
        if ranked == PAIR:
            names += [HIGH_PAIR] * (PAIR in paid or PAIR not in lines) + [LOW_PAIR] * (PAIR not in paid)
        if ranked == ROYAL_FLUSH and ROYAL_FLUSH not in lines:
            names.append(STRAIGHT_FLUSH)
        own = [*paid, NO_HAND][:1] if self.rules.has_draw else []
        return list(map(self.rules.hand_names.index, [*own, *names]))


@dataclass(frozen=True)
class _BetOnAmounts(Bet):
    """The same bet, where each settlement nets a given amount."""

    amounts: Mapping[Pay, Fraction] = field(default_factory=dict)

    def net(self, pay: Pay) -> Fraction:
        return self.amounts[pay]


class Walk:
    """One batch on its way through the rules. Every array is by row, unless it is said to be otherwise."""

    def __init__(
        self, replay: PokerReplay, lists: PackedLists, rows: LoggedRows, terms: SettlementTerms, deck: int
    ) -> None:
        self._replay, self._rules, self._round = replay, replay.rules, replay.round
        self.rows, self._terms, self.logged = rows, terms, LoggedCards(replay.rules, lists, rows)
        self._count = count = self.logged.count
        self._faults, self._of_draw = FirstFaults(count), FirstFaults(count)
        self.cards = self.logged.deal(deck, self._faults)
        self.held = self._final = own_hand(self._round, self.cards)
        if self._rules.has_draw:
            self.held, self._final = self.logged.draw(self._final, deck, self._of_draw)
        self._patterns = self._round.scoring.patterns(self._final)
        self._results = results_of(self._round, self._final, self.cards)
        self._outcomes = (
            np.searchsorted(self._round.patterns, self._patterns) * len(self._round.results) + self._results
        )
        self._stated = self._read_actions(lists)
        #: By choice: the rows that came to it, and the place of the action of each. `follow` fills it in.
        self.taken: dict[Choice, tuple[Integers, Integers]] = {}

    def seen(self, choice: Choice, *seats: str) -> Integers:
        """The cards of these seats that the player has seen at a choice."""
        counts = self.logged.seen_by(choice.stage)
        return np.asarray(sum(union(self.cards[seat], counts[seat]) for seat in seats))

    def follow(self, regrets: Regrets) -> Replayed:
        """Take each row to its end: by its actions, or else by the best play that fits the rest of it."""
        betting, found = self._round.betting, logged.blank_replay(self._count)
        allowed = {choice: self._allowed(choice) for choice in betting.choices}
        chosen = {choice: each.argmax(axis=0) for choice, each in allowed.items()}
        if (self._stated == UNKNOWN).any():
            chosen, found.doubt[:] = self._infer(allowed, regrets)
        arrived: dict[Node, list[Integers]] = {betting.start: [np.arange(self._count)]}
        for node in list[Node]((*betting.choices, *betting.ends)):
            if node not in arrived or not len(at := np.concatenate(arrived[node])):
                continue
            if isinstance(node, End):
                self._record(found, node, at)
                continue
            self.taken[node] = at, (actions := chosen[node][at])
            if node in regrets:
                found.regret[at] += regrets[node][actions, at]
                # A fold may leave out the very cards that it was made on. At the most it gave up what it staked.
                found.doubt[at] += self.is_blind(node)[at] * float(sum(node.stakes))
            for place, following in enumerate(node.following):
                arrived.setdefault(following, []).append(at[actions == place])
        self._conclude(found)
        return found

    def is_blind(self, choice: Choice) -> Flags:
        """Whether the log leaves out a card that the player saw at a choice."""
        return self.logged.lacks(self.logged.seen_by(choice.stage))

    def _infer(self, allowed: Mapping[Choice, Flags], regrets: Regrets) -> tuple[dict[Choice, Integers], Floats]:
        """By choice, the action of the best play that fits; and how far another that fits could move the result."""
        betting, every = self._round.betting, np.arange(self._count)
        chosen, costs = dict[Choice, Integers](), dict[Node, Floats]()
        # By node: the least that net and regret can add up to from there, and minus the most.
        spans: dict[Node, Floats] = {}
        for end in betting.ends:
            fault, nets = self._settle(end, every).fault, self._nets[self._pays(end, every)]
            costs[end] = _COST_OF_A_FAULT * np.where(fault < logged.WRONG_WINNER, 2 * (fault != SOUND), 1)
            spans[end] = np.where(fault == SOUND, [nets, -nets], np.inf)
        for choice in reversed(betting.choices):
            own, negated = (np.where(allowed[choice], sign * regrets.get(choice, 0), np.inf) for sign in (1, -1))
            totals = own + np.array([costs[node] for node in choice.following])
            chosen[choice], costs[choice] = totals.argmin(axis=0), totals.min(axis=0)
            later = np.array([spans[node] for node in choice.following])
            spans[choice] = (np.stack([own, negated], axis=1) + later).min(axis=0)
        return chosen, np.maximum(-spans[betting.start].sum(axis=0), 0)

    def _pays(self, end: End, at: Integers) -> Integers:
        return np.asarray(self._round.settlements[self._round.betting.ends.index(end), self._outcomes[at]])

    @cached_property
    def _nets(self) -> Floats:
        return np.array(self._rules.nets, np.float64)

    def _read_actions(self, lists: PackedLists) -> Integers:
        """By stage and row: the place of the logged action, or UNKNOWN if it is open. A check may go unsaid."""
        numbers, places = np.unique(self.rows.actions, return_inverse=True)
        names, sheet = self._rules.actions, self._round.sheet
        stated, faults = np.zeros((len(sheet.stages), len(numbers)), np.int64), FirstFaults(len(numbers))
        for at, number in enumerate(numbers.tolist()):
            left = lists.items[lists.start[number] : lists.start[number + 1]].tolist() if number != UNKNOWN else []
            node = self._round.betting.start
            while isinstance(node, Choice) and not node.is_draw:
                if not left and (number == UNKNOWN or self._terms.open_ended):
                    stated[node.stage :, at] = UNKNOWN
                    break
                offered = list(map(names.index, node.names))
                if left and left[0] in offered:
                    place = offered.index(left.pop(0))
                elif left and Check() in node.actions:
                    place = node.actions.index(Check())
                else:
                    faults.fault[at], faults.culprit[at] = logged.ILLEGAL_ACTION, left[0] if left else UNKNOWN
                    break
                stated[node.stage, at], node = place, node.following[place]
            if left:
                faults.fault[at], faults.culprit[at] = logged.ILLEGAL_ACTION, left[0]
        self._faults.note(faults.fault[places] != SOUND, logged.ILLEGAL_ACTION, faults.culprit[places])
        return stated[:, places]

    def _allowed(self, choice: Choice) -> Flags:
        """By action and row: whether it may be the one that was taken."""
        stated = self._stated[choice.stage]
        allowed = (stated == np.arange(len(choice.following))[:, None]) | (stated == UNKNOWN)
        for place in range(len(choice.actions)):
            allowed[place] &= (stated != UNKNOWN) | self._has_hand_for(choice, place)
        return np.asarray(allowed)

    def _has_hand_for(self, choice: Choice, place: int) -> Flags:
        if not (line := line_needed(choice.actions[place])):
            return np.ones(self._count, bool)
        scoring = self._round.scoring
        return np.asarray(scoring.patterns(self.seen(choice, PLAYER, COMMUNITY)) & scoring.bit(line) != 0)

    def _settle(self, end: End, at: Integers) -> FirstFaults:
        """What is wrong with these rows if they came to this end. Where the cards are right, `detail` is the pay."""
        rules, round_, terms, rows, faults = self._rules, self._round, self._terms, self.rows, FirstFaults(len(at))
        needed = {PLAYER: rules.opening_cards[0]} if end.has_folded else round_.cards_by_seat()
        for seat in (seat for seat, count in needed.items() if count):
            sizes = self.logged.sizes[seat][at]
            faults.note(sizes < needed[seat], logged.TOO_FEW_CARDS, rules.seats.index(seat), sizes)
        pays = self._pays(end, at)
        results = terms.results[pays]
        if not end.has_folded:
            of_draw = self._of_draw
            faults.note(of_draw.fault[at] != SOUND, of_draw.fault[at], of_draw.culprit[at], of_draw.detail[at])
            # A log may say whose hand was the higher, whatever the money; and a machine's win may just return the bet.
            if round_.sheet.has_showdown:
                results = results | logged.SIDE_AND_BET_BITS << _SIDES[self._results[at]]
            elif rules.bet.pays_for_one:
                results = results | (self._nets[pays] > -terms.staked[pays]) * logged.SIDE_AND_BET_BITS
        if not end.has_folded or self._is_whole_at_a_fold:
            is_wrong, right = self._names
            faults.note(is_wrong[at], logged.WRONG_HAND, right[at], pays)
        claimed = rows.results[at].max(axis=1)
        faults.note((claimed != 0) & (claimed & results == 0), logged.WRONG_WINNER, 0, pays)
        money = np.where(np.isnan(rows.money[at]).all(axis=1), np.nan, np.nansum(rows.money[at], axis=1))
        gaps = np.abs(money - terms.money[pays] / self._covered(pays))
        faults.note(gaps > rows.leeway[at], logged.WRONG_NET, 0, pays)
        np.copyto(faults.detail, pays, casting="unsafe", where=faults.fault == SOUND)
        return faults

    @property
    def _is_whole_at_a_fold(self) -> bool:
        """Whether the player has all his cards before any decision. Otherwise a folded hand has no one name."""
        seen, dealt = self.logged.seen_by(0), self._round.cards_by_seat()
        return not self._rules.has_draw and seen[PLAYER] == dealt[PLAYER] and not dealt[COMMUNITY]

    @cached_property
    def _names(self) -> tuple[Flags, Integers]:
        """Whether the log names the hand wrongly, and its right name."""
        claimed, scoring = self.rows.hands, self._round.scoring
        if (claimed == UNKNOWN).all():
            return np.zeros(self._count, bool), np.zeros(self._count, np.int64)
        order, ranked = scoring.ranking.order, self._replay.ranked(self._final)
        keys = np.searchsorted(self._round.patterns, self._patterns) * len(order) + ranked
        hands, places = np.unique(keys, return_inverse=True)
        # The last column is that of UNKNOWN.
        fits, right = np.zeros((len(hands), len(self._rules.hand_names) + 1), bool), np.zeros(len(hands), np.int64)
        for at, (pattern, name) in enumerate(divmod(hand, len(order)) for hand in hands.tolist()):
            names = self._replay.right_names(int(self._round.patterns[pattern]), order[name])
            fits[at, [*names, UNKNOWN]], right[at] = True, names[0]
        return ~fits[places, claimed], right[places]

    def _covered(self, pays: Integers) -> Floats:
        """What the logged stake covers, in antes."""
        stakes = self._terms.main_stakes[pays]
        return np.where((stakes > 0) & (self._terms.hands_in_stake > 0), stakes, 1.0)

    def _record(self, found: Replayed, end: End, at: Integers) -> None:
        faults, pays = self._settle(end, at), self._pays(end, at)
        found.fault[at], found.culprit[at], found.detail[at] = faults.fault, faults.culprit, faults.detail
        found.net[at], found.money[at] = self._nets[pays], self._terms.money[pays]
        found.staked[at], found.stake[at] = self._terms.staked[pays], self._covered(pays)
        found.winner[at] = np.array(self._rules.winners)[pays]

    def _conclude(self, found: Replayed) -> None:
        """Put the faults of the deal and of the actions before those of the end."""
        faults = self._faults
        for choice, (at, actions) in self.taken.items():
            for place, name in enumerate(choice.names):
                is_taken = np.bincount(at[actions == place], minlength=self._count) > 0
                is_illegal = is_taken & ~self._has_hand_for(choice, place) & ~self.is_blind(choice)
                faults.note(is_illegal, logged.ILLEGAL_ACTION, self._rules.actions.index(name))
        for known, first in (
            (found.fault, faults.fault),
            (found.culprit, faults.culprit),
            (found.detail, faults.detail),
        ):
            np.copyto(known, first, where=faults.fault != SOUND)
        found.net[(found.fault != SOUND) & (found.fault < logged.WRONG_WINNER)] = np.nan
        found.stake_is_open[:] = (found.doubt > 0) & (self._terms.hands_in_stake > 0)
        found.card_order[:, [logged.SEEN, logged.OPENING]] = self._rules.opening_cards[0]
