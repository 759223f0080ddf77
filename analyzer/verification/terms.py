"""What a log would write for each settlement, given how it counts money."""

import numpy as np

from analyzer.engines.shoe.dealing.kernels.arrays import MOST_HANDS
from analyzer.engines.shoe.dealing.transition_table import Rulebook
from analyzer.engines.shoe.replay.kernels.logged import Terms
from analyzer.engines.shoe.states.states import ChooseState
from analyzer.rules.conventions import side_of
from analyzer.rules.roles import LineRole
from analyzer.rules.steps import Pay
from analyzer.support.arrays import Floats
from analyzer.verification.logs.layout import FIRST_BET, ONE_HAND, WHOLE_ROUND, LogLayout

#: A result may be that of the bet made instead of the hand, or name the action that ended the round.
OF_THE_BET = ("bet wins", "bet loses", "bet pushes")
ENDINGS = (LineRole.SURRENDER.value, LineRole.FOLD.value, LineRole.EVEN_MONEY.value)
ANY_RESULT = 2**9 - 1
SIDE_BITS = 2**3 - 1


def result_bits(book: Rulebook) -> dict[str, int]:
    """A set of results is a sum of these."""
    return {name: 1 << place for place, name in enumerate((*book.conventions.sides, *OF_THE_BET, *ENDINGS))}


def terms_of(book: Rulebook, layout: LogLayout) -> Terms:
    table, bits = book.table, result_bits(book)
    wagers = [table.ending(state.wager) for state in table.states if isinstance(state, ChooseState) and state.wager]
    side_lines = {line for wager in wagers for pay in wager.settlements for line, _ in table.pays[pay].parts}
    # Logs differ on whether insurance counts in a round's result, and never count it in the stake.
    mains = [Pay.of((part for part in pay.parts if part[0] not in side_lines), pay.free) for pay in table.pays]
    main_nets = [pay.net(book.bet.paytable) for pay in mains]
    results = []
    for pay, net, main_net, winner in zip(table.pays, book.nets, main_nets, book.machine.winners.tolist(), strict=True):
        sides = {winner, side_of(main_net)} if net != main_net else {winner}
        names = {
            *(book.conventions.sides[side] for side in sides),
            OF_THE_BET[side_of(net)],
            OF_THE_BET[side_of(main_net)],
        }
        names |= {table.roles.lines.get(line, "") for line, _ in pay.parts} & set(ENDINGS)
        results.append(sum(bits[name] for name in names))
    staked = np.array([pay.stake for pay in table.pays], np.float64)
    return Terms(
        money=book.machine.nets + staked if layout.money == "gross" else book.machine.nets,
        main_nets=np.array(main_nets, np.float64),
        staked=staked,
        main_stakes=np.array([pay.stake for pay in mains], np.float64),
        raised=np.array([pay.stake + pay.free > 1 for pay in mains]),
        results=np.array(results, np.int64),
        hands_in_stake={FIRST_BET: 0, ONE_HAND: 1, WHOLE_ROUND: MOST_HANDS}[layout.stake_covers],
        open_ended=layout.first_action_only,
    )


def added_up(by_hand: Floats) -> Floats:
    """By row: the sum over its hands, or NaN if none has an amount."""
    if by_hand.shape[1] == 1:
        return by_hand[:, 0]
    return np.where(np.isnan(by_hand).all(axis=1), np.nan, np.nansum(by_hand, axis=1))
