"""Verifying a simulator from its totals alone."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from fractions import Fraction

import numpy as np

from analyzer.cards.shoe import Shoe
from analyzer.engines.bet_rules import BetRules
from analyzer.rounds.round import round_of
from analyzer.rules.game import Game
from analyzer.rules.public import public
from analyzer.rules.stakes import Staked
from analyzer.solving.question import Question, ask
from analyzer.solving.solution import solved_of
from analyzer.strategies.reading import GivenStrategy
from analyzer.support.errors import LogError, argument, counted
from analyzer.support.limits import MOST_COUNTED_ROUNDS, MOST_SEATS, MOST_SETTLEMENTS
from analyzer.support.numbers import parse_fraction, whole_argument, whole_number
from analyzer.verification.cut_card import at_penetration, cut_card_slack, under_indices
from analyzer.verification.diagnosis import fit_mean
from analyzer.verification.expected import AnyPlay, Expected, ask_for_strategy
from analyzer.verification.findings import PAYOUT, Fault, Verification, by_kind, verdict_of
from analyzer.verification.logs.layout import CENT_ROUNDING
from analyzer.verification.logs.results import usual_side
from analyzer.verification.logs.values import NET_DIGITS
from analyzer.verification.replaying import possible_amounts
from analyzer.verification.settings import CUT, FRESH, Settings, StatedPlay, shuffle_argument
from analyzer.verification.statistics import Mean, judge, outcome_counts, statistical_faults

#: How many rounds had each net, or each winner.
OutcomeCounts = Mapping[float | str, int]
#: A rarer net gets no test of its own.
_RARE_NET = 1e-4


@public
def verify_totals(
    game: Game,
    shoe: Shoe | None = None,
    *,
    rounds: int | str | None = None,
    mean: object = None,
    counts: Mapping[str, int] | str | None = None,
    bet: str | None = None,
    strategy: GivenStrategy | None = None,
    only: object = None,
    seats: int | str = 1,
    stakes: object = None,
    wager: Mapping[str, object] | None = None,
    shuffle: str | None = None,
    penetration: object = None,
    tags: object = None,
    rounding: str | None = None,
    start: object = None,
    false_alarm_rate: object = 0.001,
    tolerance: object = 0.01,
    splits: str = "best",
) -> Verification:
    """`mean` is the net per initial bet over `rounds`. `counts` are by winner, or by net.

    With `wager` or `stakes`, as for `solve_round`, they are of whole rounds and in money.
    """
    question = ask(
        game, shoe, bet=bet, wager=wager, stakes=stakes, strategy=strategy, only=only, tags=tags, rounding=rounding,
        start=start, penetration=penetration, exact=False, splits=splits, plays_indices=True,
    )  # fmt: skip
    settings = Settings.read(question, shuffle, false_alarm_rate, tolerance)
    seat_count = whole_argument("seats", seats, 1, max(MOST_SEATS, question.engine().most_boxes))
    outcomes = {} if counts is None else _read_counts(settings.rules, counts)
    if not outcomes and (mean is None or rounds is None):
        ways = f"{argument('rounds')} with {argument('mean')}, or {argument('counts')}"
        raise LogError(f"There is nothing to verify. Give a log, or {ways}.")
    return _verify(settings, _total(rounds, outcomes), mean, outcomes, seat_count)


def _verify(settings: Settings, rounds: int, mean: object, outcomes: OutcomeCounts, seats: int) -> Verification:
    """`mean` is as the user gave it, or None. `outcomes` may be empty."""
    question, rules, staked = settings.question, settings.rules, settings.staked
    stated, shuffle = settings.stated_play(question.bet), settings.shuffling.how or FRESH
    chart = stated.chart_with_indices
    by_winner = not outcomes.keys().isdisjoint(rules.conventions.sides)
    by_net = bool(outcomes) and not by_winner
    if staked:
        _check_whole_rounds(seats, has_indices=chart is not None, counts_winners=by_winner)
        played, expected, initial_bets = None, Expected.of_round(round_of(question)), float(sum(staked.totals))
    else:
        played = question.solution()
        expected, initial_bets = Expected.of(solved_of(played)), 1.0
    mean_slack, share_slack = cut_card_slack(question.shoe, shuffle)

    observed = sum(float(net) * count for net, count in outcomes.items()) / rounds if by_net else None
    if mean is not None:
        observed = _read_mean(mean, expected.largest_net)
    from_fresh_shoe = Mean(
        observed=(expected.ev if observed is None else observed) / initial_bets,
        expected=expected.ev / initial_bets,
        standard_error=expected.deviation * math.sqrt(seats / rounds) / initial_bets,
        rounds=rounds,
        allowance=mean_slack * expected.deviation / initial_bets,
        step=expected.largest_net / rounds / initial_bets,
    )
    if chart:
        test, expected, note = under_indices(
            from_fresh_shoe, chart, settings.shuffling._replace(how=shuffle), seats, rules
        )
    else:
        test, note = at_penetration(from_fresh_shoe, played, settings.shuffling, seats, rules)
    chances = {net: chance for net, chance in expected.nets.items() if chance > _RARE_NET} if by_net else expected.sides
    shares = list(outcome_counts(outcomes, chances, "{}", seats, share_slack + expected.slack)) if outcomes else []
    checks, level = judge(None if observed is None else test, [shares], settings.false_alarm_rate)

    failed = checks
    if rules.has_decisions and stated.is_assumed:
        any_play = AnyPlay(None if staked else question.engine().replay, question.shoe, is_fresh=shuffle == FRESH)
        failed = any_play.unexplained(checks, test, shares)
    faults = (_impossible_nets(question, staked, outcomes) if by_net else []) + statistical_faults(failed)
    doubts = (ask_for_strategy(),) if not faults and any(check.failed for check in checks) else ()
    may_diagnose = observed is not None and checks[0].failed and stated.chart is None and not staked
    power, checked = test.power(level, settings.tolerance), {"winners": by_winner, "payouts": observed is not None}
    return Verification(
        game=question.game,
        shoe=question.shoe,
        verdict=verdict_of(faults, power.smallest_error <= settings.tolerance and not doubts),
        rounds=rounds,
        faults=tuple(faults),
        power=power,
        false_alarm_rate=settings.false_alarm_rate,
        checks=tuple(checks),
        reading=(*_assumptions(rules, stated, shuffle, seats, staked), *filter(None, [note])),
        fits=fit_mean(question.engine(), question.shoe, from_fresh_shoe) if may_diagnose else (),
        checked=tuple(name for name, was in checked.items() if was),
        doubts=doubts,
    )


def _check_whole_rounds(seats: int, *, has_indices: bool, counts_winners: bool) -> None:
    """Refuse what cannot go with the totals of whole rounds, in money."""
    flags = f"{argument('wager')} and {argument('stakes')}"
    if seats > 1:
        raise LogError(f"With {flags} there is a seat for each stake. Leave out {argument('seats')}.")
    if has_indices:
        raise LogError(f"The totals of play by indices are known for one bet only. Leave out {flags}.")
    if counts_winners:
        raise LogError(f"With {flags} a round has no one winner. Give the counts by net, in money.")


def _impossible_nets(question: Question, staked: Staked | None, outcomes: OutcomeCounts) -> list[Fault]:
    """A fault for the counted nets that no round can pay, which may be too rare to move the mean or any share."""
    possible = np.zeros(1)
    for box in staked.boxes if staked else [{question.bet: Fraction(1)}]:
        for bet, stake in box.items():
            nets = possible_amounts(question.engine(bet).replay.rules).money[:-1] * float(stake)
            if len(possible) * len(nets) > MOST_SETTLEMENTS:
                return []
            possible = np.unique(np.add.outer(possible, nets).round(NET_DIGITS))
    causes = [
        Fault(PAYOUT, count, None, f"No round can pay {net:+g}, which is counted {counted(count, 'time')}.")
        for net, count in outcomes.items()
        if count and abs(possible - float(net)).min() > CENT_ROUNDING
    ]
    return by_kind(causes)


def _total(rounds: int | str | None, outcomes: OutcomeCounts) -> int:
    """The number of rounds, which the counts must add up to if both are given."""
    total = in_all = sum(outcomes.values())
    if rounds is not None:
        total = whole_argument("rounds", rounds, 1, MOST_COUNTED_ROUNDS)
    if outcomes and (total != in_all or not total):
        raise LogError(f"The counts add up to {in_all:,}, but there are {total:,} rounds. Count every outcome.")
    return total


def _assumptions(rules: BetRules, stated: StatedPlay, shuffle: str, seats: int, staked: Staked | None) -> Iterator[str]:
    if rules.has_decisions:
        yield stated.note
    if staked:
        unit = f"{float(sum(staked.totals)):g}"
        yield f"The totals are of whole rounds, in money. Means are shown as shares of a round's initial bets, {unit}."
    elif len(rules.game.bets()) > 1:
        yield f"The bet is {rules.bet.title}."
    if shuffle == CUT:
        yield "Assumed: shoes dealt to a cut card."
    else:
        yield f"Assumed: a fresh shoe each round (else {shuffle_argument(CUT)})."
    if seats > 1:
        yield f"Assumed: {seats} seats, as closely correlated as can be."
    elif rules.has_decisions and not staked:
        yield f"Assumed: one seat (else {argument('seats')})."


def _read_mean(mean: object, largest: float) -> float:
    number = parse_fraction(mean.replace("\N{MINUS SIGN}", "-").replace(",", ".") if isinstance(mean, str) else mean)
    if number is None or abs(number) > largest:
        raise LogError(f"The mean cannot be '{mean}'. Give the net per initial bet, like -0.00651 or -0.651%.")
    return float(number)


def _read_counts(rules: BetRules, counts: Mapping[str, int] | str) -> OutcomeCounts:
    """Counts are a mapping, or text such as "banker=45860,player=44625,tie=9515"."""
    if isinstance(counts, str):
        pairs = [part.partition("=")[::2] for part in re.split(r"[,;\s]+(?=[^=,;\s]+\s*=)", counts.strip(" ,"))]
    elif hasattr(counts, "items"):
        pairs = [(str(name), str(count)) for name, count in counts.items()]
    else:
        raise LogError(f"The counts are a dict from each winner or net to how often it came, not {counts!r:.60}.")
    outcomes = Counter[float | str]()
    for name, count in pairs:
        net, side = parse_fraction(name), usual_side(rules, name)
        if net is not None:
            key: float | str = round(float(net), NET_DIGITS)
        elif side is not None:
            key = rules.conventions.sides[side]
        else:
            raise LogError(
                f"The count {name!r} is not a winner ({', '.join(rules.conventions.sides)}) or a net. Write NAME=COUNT."
            )
        outcomes[key] += whole_number(f"count of {name}", count.strip(), 0, MOST_COUNTED_ROUNDS)
    if 0 < len(outcomes.keys() & set(rules.conventions.sides)) < len(outcomes):
        raise LogError("The counts mix winners and nets. Give one or the other.")
    return dict(outcomes)
