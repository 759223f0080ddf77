"""What is counted exactly of several poker bets: the lines of multi-play, and side bets on the player's own hand."""

from collections import Counter
from collections.abc import Sequence
from fractions import Fraction
from typing import TYPE_CHECKING, cast

import numpy as np

from analyzer.engines import engine_for
from analyzer.engines.dealing import Conditions, Dealer
from analyzer.engines.interface import Solved
from analyzer.engines.poker.dealing import PokerDealer
from analyzer.engines.poker.payouts import Payouts
from analyzer.engines.poker.solved import PokerSolved
from analyzer.engines.rounds import JointNets, JointRounds, Lines, Nets, PlacedBet

if TYPE_CHECKING:
    from analyzer.engines.poker.engine import PokerEngine


class PokerJointRounds(JointRounds):
    def __init__(self, engine: "PokerEngine") -> None:
        self.is_multi_play = cast("PokerEngine", engine_for(engine.game)).round.sheet.draw is not None

    def dealer(self, bets: Sequence[Solved], conditions: Conditions) -> Dealer:
        return PokerDealer(bets, conditions)

    def joint_nets(self, bets: Sequence[PlacedBet]) -> JointNets | None:
        solved = [cast(PokerSolved, bet.solved) for bet in bets]
        main = next((each for each in solved if not each.round.sheet.pooled), None)
        if main is None or any(bet.box != bets[0].box for bet in bets):
            return None
        if any(each is not main and each.round.bet.name not in main.round.side_sheets_on_own_hand for each in solved):
            return None
        question = main.policy_key, [(each.round.bet.name, dict(each.round.bet.paytable)) for each in solved]
        counts = main.round.kept(main.setup, question, lambda: _count_together(main, solved))
        number = Fraction if main.exact else float
        return JointNets({nets: number(Fraction(count, main.setup.deals)) for nets, count in counts.items()}, {})

    def lines(self, solved: Solved) -> Lines | None:
        assert isinstance(solved, PokerSolved)
        if not solved.round.sheet.draw:
            return None
        return solved.round.kept(solved.setup, ("lines", solved.policy_key), lambda: _lines(solved))


def _count_together(main: PokerSolved, bets: Sequence[PokerSolved]) -> Counter[Nets]:
    """How many deals give each list of nets. The main bet's patterns have the side bets' lines too."""
    play, counts = main.play, Counter[Nets]()
    endings = play.positions.endings

    def side_pays(side: PokerSolved) -> list[Fraction]:
        payouts, (end,) = Payouts(side.round.bet, side.round.settling, main.round.scoring), side.round.betting.ends
        pays = payouts.by_outcome(end, endings.patterns.tolist(), [None] * len(endings.results))
        return list(map(side.round.bet.net, pays))

    for end, pays in play.pays.items():
        by_bet = [[play.nets[pay] for pay in pays] if each is main else side_pays(each) for each in bets]
        for nets, count in zip(zip(*by_bet, strict=True), play.outcomes[end].tolist(), strict=True):
            counts[nets] += count
    return +counts


def _lines(solved: PokerSolved) -> Lines:
    """Deals are of one kind if their holds draw to the same nets in the same numbers of ways."""
    play = solved.play
    nets, deals = sorted(set(play.nets.values())), Counter[tuple[int, ...]]()
    for end, pays in play.pays.items():
        by_ending = play.deals_by_ending(end)
        met = np.flatnonzero(by_ending)
        has_net = np.array([[play.nets[pay] == net for net in nets] for pay in pays])
        for ways, count in zip((play.positions.endings.counts[met] @ has_net).tolist(), by_ending[met], strict=True):
            deals[tuple(ways)] += int(count)
    return Lines(nets, np.array(list(deals.values())), np.array(list(deals)))
