"""Holding a batch of logged rounds against the rules: by the engine's replay if they have cards, and else without."""

from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from analyzer.engines import engine_for
from analyzer.engines.bet_rules import BetRules
from analyzer.engines.interface import Engine
from analyzer.engines.kernels.logged import (
    MOST_HANDS,
    NEXT_HAND,
    OTHER_DEAL,
    SOUND,
    UNKNOWN,
    WRONG_NET,
    WRONG_TOTAL,
    LoggedRows,
    PackedLists,
    Replayed,
    SettlementTerms,
)
from analyzer.engines.replay import LoggedPlay, Replay
from analyzer.rules.conventions import side_of
from analyzer.rules.steps import Pay
from analyzer.support.arrays import Flags, Floats, Integers
from analyzer.verification import cardless
from analyzer.verification.logs.layout import HAND, INITIAL_BET, ONE_HAND, WHOLE_ROUND, LogLayout
from analyzer.verification.logs.results import ENDINGS, OF_THE_BET, bet_names, result_bits
from analyzer.verification.logs.values import added_up
from analyzer.verification.repeats import mixed

#: Any smaller amount of money rounds to no cents at all.
_HALF_A_CENT = 0.005
#: Inference tries the same few ways to count money in hundreds of layouts.
_TERMS_IN_MEMORY = 32


class Rounds(NamedTuple):
    """A batch of a log as arrays, by row. A row here is one seat's round, however many lines of the log it took."""

    #: The line on which the row starts, and the place of that line in the batch as it was read.
    lines: Integers
    first_rows: Integers
    lists: PackedLists
    rows: LoggedRows
    #: As logged, and 0 where there was no bet.
    stakes: Floats
    #: By field of money: the amount, or for a balance its change.
    amounts: Mapping[str, Floats]
    #: By row and seat: the logged total, or UNKNOWN.
    totals: np.ndarray
    #: Whether the row is the first of its round, and of its shoe.
    new_round: Flags
    new_shoe: Flags
    #: Which bet was made, as a place in `bet_names`. 0 is the one that is being verified.
    bets: np.ndarray
    #: In a table of counts: how many rounds the row stands for.
    counts: np.ndarray | None
    #: The balance after the row, if that is logged.
    balances: Floats | None
    #: Whether the money holds another wager too, and so cannot be checked.
    unchecked: Flags

    def take(self, rows: np.ndarray) -> "Rounds":
        arrays = {name: value[rows] for name, value in self._asdict().items() if isinstance(value, np.ndarray)}
        amounts = {name: amount[rows] for name, amount in self.amounts.items()}
        return self._replace(rows=LoggedRows(*(field[rows] for field in self.rows)), amounts=amounts, **arrays)

    def as_dealt(self, replay: Replay, *, mixes: bool = False) -> "Rounds":
        """The same rounds with `Replay.fresh_cards` for their cards. Their lists of actions are lost."""
        random = np.random.default_rng(int(self.lines[0])) if mixes else None
        lists, cards = replay.fresh_cards(self.lists, self.rows, random)
        return self._replace(lists=lists, rows=self.rows._replace(cards=cards))

    def items(self, number: int) -> tuple[int, ...]:
        """The cards or actions of one of the `lists`."""
        return tuple(self.lists.items[self.lists.start[number] : self.lists.start[number + 1]].tolist())

    @property
    def other_bets(self) -> list[int]:
        """The bets, other than the one that is being verified, that some row made."""
        bets: list[int] = np.unique(self.bets[self.bets > 0]).tolist()
        return bets


class Replayer:
    """Examines rounds of the engine's bet, or of the game's others, that were read by this layout."""

    def __init__(self, engine: Engine, layout: LogLayout) -> None:
        self.engine, self.rules, self.layout = engine, engine.replay.rules, layout
        self._engines = {0: engine}

    def by(self, layout: LogLayout) -> "Replayer":
        """The same rules with another layout."""
        other = Replayer(self.engine, layout)
        other._engines = self._engines
        return other

    def engine_of(self, bet: int) -> Engine:
        """The engine of a bet that is numbered as in `Rounds.bets`."""
        if bet not in self._engines:
            self._engines[bet] = engine_for(self.rules.game, bet_names(self.rules)[bet], self.engine.splits)
        return self._engines[bet]

    def rules_of(self, bet: int) -> BetRules:
        return self.engine_of(bet).replay.rules

    def can_check(self, bet: int) -> bool:
        """Another bet can be settled from the same row if there are no decisions, and it tells the same cards apart."""
        other, main = self.rules_of(bet), self.rules
        same_cards = other.seats == main.seats and other.kinds == main.kinds
        return not bet or (not main.has_decisions and not other.is_side_bet and same_cards)

    def examine(self, rounds: Rounds, play: LoggedPlay | None = None) -> Replayed:
        """Check all that the rounds show. With a `play`, their choices are valued, and added to it."""
        if not rounds.bets.any():
            found = self._examine(self.engine, rounds, play)
        else:
            found = self._examine(self.engine, _without_outcome(rounds, rounds.bets > 0), play)
            for bet in filter(self.can_check, rounds.other_bets):
                rows = np.flatnonzero(rounds.bets == bet)
                _put(found, rows, self._examine(self.engine_of(bet), rounds.take(rows), None))
        if money := self.layout.money:
            self._allow_for_restarts(rounds, found, play)
            paid_for_nothing = (rounds.stakes == 0) & (np.abs(rounds.amounts[money]) > _HALF_A_CENT) & ~rounds.unchecked
            found.fault[paid_for_nothing & (found.fault == SOUND)] = WRONG_NET
        return found

    def totals_fit(self, rounds: Rounds, seat: int) -> Flags:
        """By row: whether the seat's logged total may be that of its cards. A split's is not checked."""
        logged, lists = rounds.totals[:, seat], rounds.rows.cards[:, seat].astype(np.int64)
        # Each distinct pair of cards and total is looked at once. Adding 1 makes an UNKNOWN total 0.
        span = int(logged.max()) + 2
        pairs, places = np.unique(lists * span + logged + 1, return_inverse=True)
        game, kinds, fits = self.rules.game, self.rules.kinds.with_lacking, []
        for number, total in (divmod(pair, span) for pair in pairs.tolist()):
            cards = rounds.items(number)
            is_open = not total or not cards or NEXT_HAND in cards
            fits.append(is_open or total - 1 in game.logged_totals([kinds[kind] for kind in cards]))
        return np.array(fits, bool)[places]

    def _allow_for_restarts(self, rounds: Rounds, found: Replayed, play: LoggedPlay | None) -> None:
        """Clear the fault of a row whose balance is right if a new session began there, from the opening balance."""
        if self.layout.money != "balance" or rounds.balances is None or self.layout.opening_balance is None:
            return
        rows = np.flatnonzero((found.fault == WRONG_NET) & (rounds.stakes > 0) & (rounds.bets == 0))
        if len(rows):
            some = rounds.take(rows)
            moves = (rounds.balances[rows] - self.layout.opening_balance) / some.stakes
            again = self._examine(self.engine, some._replace(rows=some.rows._replace(money=moves[:, None])), play)
            sound = again.fault == SOUND
            _put(found, rows[sound], rows_of(again, sound))

    def _examine(self, engine: Engine, rounds: Rounds, play: LoggedPlay | None) -> Replayed:
        """Check the rounds as if they were all of this engine's bet."""
        layout, rules = self.layout, engine.replay.rules
        counting = layout.money == "gross", layout.stake_covers, layout.first_action_only
        if not layout.has_cards(rules):
            found = cardless.check_results(rules, possible_amounts(rules, *counting), rounds.rows)
            cardless.check_totals(rules, rounds.totals, found, shows_splits=layout.row == HAND)
            return found
        found = (play or engine.replay).replay(rounds.lists, rounds.rows, terms_of(rules, *counting))
        if rules.has_draw and not rounds.new_round.all():
            found.fault[_leaves_its_deal(rounds) & (found.fault == SOUND)] = OTHER_DEAL
        for seat in np.flatnonzero((rounds.totals != UNKNOWN).any(axis=0)).tolist():
            wrong = ~self.totals_fit(rounds, seat) & (found.fault == SOUND)
            found.fault[wrong], found.culprit[wrong] = WRONG_TOTAL, seat
        return found


@lru_cache(_TERMS_IN_MEMORY)
def terms_of(
    rules: BetRules, is_gross: bool = False, stake_covers: str = INITIAL_BET, first_action_only: bool = False
) -> SettlementTerms:
    """What a log would write for each settlement. The arguments say how it counts, as a `LogLayout` does."""
    bits, side_lines = result_bits(rules), rules.side_wager_lines
    # Logs differ on whether insurance counts in a round's result, and never count it in the stake.
    mains = [Pay.of((part for part in pay.parts if part[0] not in side_lines), pay.free) for pay in rules.pays]
    main_nets = list(map(rules.bet.net, mains))
    results = []
    for pay, net, main_net, winner in zip(rules.pays, rules.nets, main_nets, rules.winners, strict=True):
        sides = {winner, side_of(main_net)} if net != main_net else {winner}
        names = {rules.conventions.sides[side] for side in sides}
        names |= {OF_THE_BET[side_of(net)], OF_THE_BET[side_of(main_net)]}
        names |= {rules.roles.lines.get(line, "") for line, _ in pay.parts} & set(ENDINGS)
        results.append(sum(bits[name] for name in names))
    nets, staked = np.array(rules.nets, np.float64), np.array([pay.stake for pay in rules.pays], np.float64)
    return SettlementTerms(
        money=nets + staked if is_gross else nets,
        main_nets=np.array(main_nets, np.float64),
        staked=staked,
        main_stakes=np.array([pay.stake for pay in mains], np.float64),
        raised=np.array([pay.stake + pay.free > 1 for pay in mains]),
        results=np.array(results, np.int64),
        hands_in_stake={INITIAL_BET: 0, ONE_HAND: 1, WHOLE_ROUND: MOST_HANDS}[stake_covers],
        open_ended=first_action_only,
    )


@lru_cache(_TERMS_IN_MEMORY)
def possible_amounts(
    rules: BetRules, is_gross: bool = False, stake_covers: str = INITIAL_BET, first_action_only: bool = False
) -> cardless.PossibleAmounts:
    """Every amount that a log could give for a whole round. The arguments are those of `terms_of`."""
    return cardless.amounts_of_rounds(rules, terms_of(rules, is_gross, stake_covers, first_action_only))


def logged_nets(rounds: Rounds, found: Replayed) -> Floats:
    """By row: the net that the log claims, in initial bets, whichever way it counts its money."""
    return np.asarray(added_up(rounds.rows.money) * found.stake - found.money + found.net)


def rows_of(found: Replayed, rows: np.ndarray) -> Replayed:
    return Replayed._make(field[rows] for field in found)


def _leaves_its_deal(rounds: Rounds) -> Flags:
    """By row, in a game with a draw: whether its deal or its hold is not that of its round's first row."""
    sums = np.append(np.uint64(0), mixed(rounds.lists.items).cumsum())
    as_sets = np.diff(sums[rounds.lists.start])[rounds.rows.cards[:, :2]]
    firsts = np.maximum.accumulate(np.where(rounds.new_round, np.arange(len(as_sets)), 0))
    return np.asarray((as_sets != as_sets[firsts]).any(axis=1))


def _without_outcome(rounds: Rounds, rows: Flags) -> Rounds:
    """The rounds with no money or result in these rows, so that only their cards are checked."""
    money = np.where(rows[:, None], np.nan, rounds.rows.money)
    results = np.where(rows[:, None], 0, rounds.rows.results)
    return rounds._replace(rows=rounds.rows._replace(money=money, results=results))


def _put(found: Replayed, rows: np.ndarray, some: Replayed) -> None:
    """Overwrite these rows of `found`."""
    for name in found._fields:
        getattr(found, name)[rows] = getattr(some, name)
