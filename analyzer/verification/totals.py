"""Verifying a simulator from its totals alone."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Mapping

import numpy as np

from analyzer.cards.shoe import Shoe
from analyzer.engines.shoe.dealing.transition_table import Rulebook, rulebook
from analyzer.rounds.round import round_of
from analyzer.rules.game import Game
from analyzer.rules.public import public
from analyzer.rules.stakes import Staked
from analyzer.solving.question import ask
from analyzer.strategies.reading import GivenStrategy
from analyzer.support.errors import LogError, argument, counted
from analyzer.support.limits import MOST_COUNTED_ROUNDS, MOST_SEATS, MOST_SETTLEMENTS
from analyzer.support.numbers import parse_fraction, whole_number
from analyzer.verification import settings
from analyzer.verification.any_play import AnyPlay, ask_for_strategy
from analyzer.verification.cardless import settlements
from analyzer.verification.cut_card import Shuffling, at_penetration, with_indices
from analyzer.verification.diagnosis import fit_mean
from analyzer.verification.findings import PAYOUT, Fault, Verification, by_kind, verdict_of
from analyzer.verification.index_play import StatedPlay
from analyzer.verification.logs.layout import CENT_ROUNDING, LogLayout
from analyzer.verification.logs.results import usual_side
from analyzer.verification.settings import CUT, FRESH, Expected
from analyzer.verification.statistics import Mean, judge, outcome_counts
from analyzer.verification.terms import terms_of

#: How many rounds had each net, or each winner.
Tallies = Mapping[float | str, int]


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
        game, shoe, bet=bet, wager=wager, stakes=stakes, strategy=strategy, tags=tags, rounding=rounding, start=start,
        penetration=penetration, exact=False, splits=splits, plays_indices=True,
    )  # fmt: skip
    game, shoe, splits, book = question.game, question.shoe, question.splits, rulebook(question.game, question.bet)
    staked, stated = question.staked and question.staked.with_first(question.bet), StatedPlay.of(question, question.bet)
    rate = settings.share("false-alarm rate", false_alarm_rate, "0.001")
    error, shuffling = (
        settings.share("tolerance", tolerance, "0.01 or 1%"),
        Shuffling.read(shuffle, question.penetration),
    )
    shuffle = shuffling.how or FRESH
    seats = whole_number(f"value of {argument('seats')}", seats, 1, MOST_SEATS)
    tallies = {} if counts is None else _read_counts(book, counts)
    if not tallies and (mean is None or rounds is None):
        ways = f"{argument('rounds')} with {argument('mean')}, or {argument('counts')}"
        raise LogError(f"There is nothing to verify. Give a log, or {ways}.")
    total = _total(rounds, tallies)
    chart = stated.chart
    by_net = bool(tallies) and not tallies.keys() & set(book.conventions.sides)
    played, unit = None, 1.0
    if staked:
        _check_whole_rounds(seats, has_indices=chart is not None, counts_winners=bool(tallies) and not by_net)
        expected, unit = Expected.of_round(round_of(question)), float(sum(staked.totals))
    else:
        played = question.solution()
        expected = Expected.of(book, played)
    mean_slack, share_slack = settings.cut_card_slack(shoe, shuffle)

    observed = sum(float(net) * count for net, count in tallies.items()) / total if by_net else None
    if mean is not None:
        observed = _read_mean(mean, max(map(abs, expected.nets)))
    by_rules = Mean(
        observed=(expected.ev if observed is None else observed) / unit,
        expected=expected.ev / unit,
        standard_error=expected.deviation * math.sqrt(seats / total) / unit,
        rounds=total,
        allowance=mean_slack * expected.deviation / unit,
        grain=max(map(abs, expected.nets)) / total / unit,
    )
    if chart:
        test, expected, cut_card = with_indices(by_rules, chart, shuffling._replace(how=shuffle), seats, book)
    else:
        test, cut_card = at_penetration(by_rules, played, shuffling, seats)
    chances = {net: chance for net, chance in expected.nets.items() if chance > 1e-4} if by_net else expected.sides
    shares = list(outcome_counts(tallies, chances, "{}", seats, share_slack + expected.slack)) if tallies else []
    checks, level = judge(None if observed is None else test, [shares], rate)
    failed = checks
    if book.has_decisions and stated.is_assumed:
        any_play = AnyPlay(None if staked else book, shoe, splits, is_fresh=shuffle == FRESH)
        failed = any_play.unexplained(checks, test, shares)
    faults, power = settings.statistical_fault(failed), test.power(level, error)
    if by_net:
        faults = _impossible_nets(book, staked, tallies) + faults
    doubts = (ask_for_strategy(),) if not faults and any(check.failed for check in checks) else ()

    may_diagnose = observed is not None and checks[0].failed and stated.strategy is None and not staked
    checked = {"winners": bool(tallies) and not by_net, "payouts": observed is not None}
    return Verification(
        game=game,
        shoe=shoe,
        verdict=verdict_of(faults, power.smallest_error <= error and not doubts),
        rounds=total,
        faults=tuple(faults),
        power=power,
        false_alarm_rate=rate,
        checks=tuple(checks),
        reading=(*_assumptions(book, stated, shuffle, seats, staked), *filter(None, [cut_card])),
        fits=fit_mean(game, shoe, book.bet.name, by_rules, splits) if may_diagnose else (),
        checked=tuple(name for name, was in checked.items() if was),
        doubts=doubts,
    )


def _check_whole_rounds(seats: int, *, has_indices: bool, counts_winners: bool) -> None:
    flags = f"{argument('wager')} and {argument('stakes')}"
    if seats > 1:
        raise LogError(f"With {flags} there is a seat for each stake. Leave out {argument('seats')}.")
    if has_indices:
        raise LogError(f"The totals of play by indices are known for one bet only. Leave out {flags}.")
    if counts_winners:
        raise LogError(f"With {flags} a round has no one winner. Give the counts by net, in money.")


def _impossible_nets(book: Rulebook, staked: Staked | None, tallies: Tallies) -> list[Fault]:
    """They may be too rare to move the mean or any share."""
    possible = np.zeros(1)
    for bet, stake in [each for box in staked.boxes for each in box.items()] if staked else [(book.bet.name, 1)]:
        own = rulebook(book.game, bet)
        nets = settlements(own, terms_of(own, LogLayout({}))).money[:-1] * float(stake)
        if len(possible) * len(nets) > MOST_SETTLEMENTS:
            return []
        possible = np.unique(np.add.outer(possible, nets).round(9))
    causes = [
        Fault(PAYOUT, count, None, f"No round can pay {net:+g}, which is counted {counted(count, 'time')}.")
        for net, count in tallies.items()
        if count and abs(possible - float(net)).min() > CENT_ROUNDING
    ]
    return by_kind(causes)


def _total(rounds: int | str | None, tallies: Tallies) -> int:
    total = in_all = sum(tallies.values())
    if rounds is not None:
        total = whole_number(f"value of {argument('rounds')}", rounds, 1, MOST_COUNTED_ROUNDS)
    if tallies and (total != in_all or not total):
        raise LogError(f"The counts add up to {in_all:,}, but there are {total:,} rounds. Count every outcome.")
    return total


def _assumptions(book: Rulebook, stated: StatedPlay, shuffle: str, seats: int, staked: Staked | None) -> Iterator[str]:
    if book.has_decisions:
        yield stated.note
    if staked:
        unit = f"{float(sum(staked.totals)):g}"
        yield f"The totals are of whole rounds, in money. Means are shown as shares of a round's initial bets, {unit}."
    elif len(book.game.bets()) > 1:
        yield f"The bet is {book.bet.title}."
    if shuffle == CUT:
        yield "Assumed: shoes dealt to a cut card."
    else:
        yield f"Assumed: a fresh shoe each round (else {settings.shuffle_argument(CUT)})."
    if seats > 1:
        yield f"Assumed: {seats} seats, as closely correlated as can be."
    elif book.has_decisions and not staked:
        yield f"Assumed: one seat (else {argument('seats')})."


def _read_mean(mean: object, largest: float) -> float:
    number = parse_fraction(mean.replace("\N{MINUS SIGN}", "-").replace(",", ".") if isinstance(mean, str) else mean)
    if number is None or abs(number) > largest:
        raise LogError(f"The mean cannot be '{mean}'. Give the net per initial bet, like -0.00651 or -0.651%.")
    return float(number)


def _read_counts(book: Rulebook, counts: Mapping[str, int] | str) -> Tallies:
    if isinstance(counts, str):
        pairs = [part.partition("=")[::2] for part in re.split(r"[,;\s]+(?=[^=,;\s]+\s*=)", counts.strip(" ,"))]
    elif hasattr(counts, "items"):
        pairs = [(str(name), str(count)) for name, count in counts.items()]
    else:
        raise LogError(f"The counts are a dict from each winner or net to how often it came, not {counts!r:.60}.")
    tallies = Counter[float | str]()
    for name, count in pairs:
        net, side = parse_fraction(name), usual_side(book, name)
        if net is not None:
            key: float | str = round(float(net), 9)
        elif side is not None:
            key = book.conventions.sides[side]
        else:
            raise LogError(
                f"The count {name!r} is not a winner ({', '.join(book.conventions.sides)}) or a net. Write NAME=COUNT."
            )
        tallies[key] += whole_number(f"count of {name}", count.strip(), 0, MOST_COUNTED_ROUNDS)
    if 0 < len(tallies.keys() & set(book.conventions.sides)) < len(tallies):
        raise LogError("The counts mix winners and nets. Give one or the other.")
    return dict(tallies)
