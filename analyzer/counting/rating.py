"""Rating a counting system as the field does, by the effects of removal; and finding the tags that rate best."""

import math
from collections import defaultdict
from collections.abc import Mapping
from fractions import Fraction
from itertools import compress
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from analyzer.cards.card import Card
from analyzer.cards.kinds import Kinds, Partition
from analyzer.cards.shoe import Shoe
from analyzer.cards.tags import LEAST_EFFECT, Tags, correlation
from analyzer.charts.chart import basic_chart
from analyzer.engines import engine_for
from analyzer.engines.cells import Advantages, Cells
from analyzer.engines.splits import DEFAULT_SPLITS
from analyzer.rules.game import Game
from analyzer.rules.roles import LineRole
from analyzer.solving.solution import solve_bet
from analyzer.support.errors import ShoeError
from analyzer.support.numbers import Number
from analyzer.teaching.removal import effects_on, less_of

#: By custom, playing efficiency is measured with so many cards left of one deck.
CARDS_FOR_EFFICIENCY = 20
Effects = Mapping[Card, Number | None]


class Suggestion(NamedTuple):
    """The best tags for a bet, with their betting correlation."""

    tags: Tags
    correlation: float | None


def effects_of_removal(game: Game, shoe: Shoe, bet: str, splits: str) -> Effects:
    """By card: how the bet's value changes when one copy leaves the shoe, in floats. None if one cannot."""
    return effects_on(solve_bet(game, shoe, bet=bet, exact=False, splits=splits), None, splits).effects


def insurance_correlation(game: Game, shoe: Shoe, tags: Tags) -> float | None:
    """The tags' correlation with the effects of removal on insurance. None if the game has no such wager."""
    for bet in (*game.bets(), *game.side_bets()):
        if bet.given and LineRole.SIDE_WAGER in engine_for(game, bet.name).roles.lines.values():
            try:
                effects = effects_of_removal(game, shoe, bet.name, DEFAULT_SPLITS)
                return correlation(tags, effects, game.bet(bet.name).partition, shoe)
            except ShoeError:
                return None
    return None


def playing_efficiency(game: Game, shoe: Shoe, tags: Tags) -> float | None:
    """The count's share of what knowing every card would gain by changes of play, side wagers aside.

    It follows Griffin's model. In that, the lead of a cell's second-best plan is normal, with the standard deviation
    that its effects of removal give. A count that has the correlation r with those effects sees a share r of that
    deviation. It is None if there is nothing to gain, or the shoe is too small to take a card from.
    """
    cells, kinds = Cells(engine_for(game)), game.bet().partition
    if not cells.keys:
        return None
    plans = basic_chart(game, shoe, exact=False).cells

    def advantages_in(some: Shoe) -> Advantages:
        return Advantages(cells, engine_for(game).solve(some, exact=False, policy=cells.policy(plans)))

    fresh, counts = advantages_in(shoe), np.array(game.bet().dealt_from(shoe).counts(kinds))
    try:
        without = {card: advantages_in(less_of(shoe, kinds, card, 1)) for card in compress(kinds.cards, counts)}
    except ShoeError:
        return None
    deck, by_count, by_all = len(shoe.deck), 0.0, 0.0
    # Scale the effects to one deck, and then to the mean of so many cards, drawn from it without replacement.
    deviation_per_effect = (shoe.size - 1) * math.sqrt(
        max(deck - CARDS_FOR_EFFICIENCY, 1) / CARDS_FOR_EFFICIENCY / (deck - 1)
    )
    for cell, plan in plans.items():
        rivals = [other for other in cells.plans(cell) if other[:1] != plan[:1]]
        if not rivals or cells.decisions_in(cell)[0].side_stakes is not None:
            continue
        rival = max(rivals, key=lambda other: fresh.gain(cell, other))
        lead = fresh.gain(cell, rival) / fresh.probability(cell)
        effects = {
            card: each.gain(cell, rival) / (each.probability(cell) or math.inf) - lead for card, each in without.items()
        }
        deviation = deviation_per_effect * math.sqrt(
            np.cov(list(effects.values()), fweights=counts[counts > 0], ddof=0)
        )
        share_seen = abs(correlation(tags, effects, kinds, shoe) or 0)
        by_count += fresh.probability(cell) * _gain_by_choosing(lead, share_seen * deviation)
        by_all += fresh.probability(cell) * _gain_by_choosing(lead, deviation)
    return by_count / by_all if by_all > 0 else None


def _gain_by_choosing(lead: float, deviation: float) -> float:
    """What is gained by switching plans whenever a normal lead, with this mean and standard deviation, changes sign."""
    if not deviation:
        return 0.0
    gap = abs(lead) / deviation
    return deviation * (NormalDist().pdf(gap) - gap * NormalDist().cdf(-gap))


def suggest_tags(effects: Effects, kinds: Partition, shoe: Shoe, level: int) -> Suggestion | None:
    """The balanced whole tags from -level to level that have the highest correlation, or None if none has any.

    Cards whose effects are equal get the same tag.
    """
    alike: dict[float, list[Card]] = defaultdict(list)
    largest = max(abs(float(effect or 0)) for effect in effects.values())
    if largest < LEAST_EFFECT:
        return None
    for card, members in zip(kinds.cards, kinds.members, strict=True):
        alike[round(float(effects[card] or 0) / largest, 9)] += members
    copies = [sum(kinds.deck.copies[card] for card in cards if not card.is_joker) for cards in alike.values()]
    found = _best_balanced(list(alike), [count // (math.gcd(*copies) or 1) for count in copies], level)
    if found is None:
        return None
    by_card = {card: Fraction(tag) for cards, tag in zip(alike.values(), found, strict=True) for card in cards}
    tags = _in_fewest_kinds({card: tag for card, tag in by_card.items() if not card.is_joker})
    return Suggestion(tags, correlation(tags, effects, kinds, shoe))


def _best_balanced(effects: list[float], copies: list[int], level: int) -> list[int] | None:
    """A tag for each effect, which so many `copies` of cards have. The cards' tags add up to 0.

    The correlation of balanced tags is in proportion to sum(tag * effect) / sqrt(sum(tag^2)). So the tags are chosen
    one at a time, and for each sum(tag) and sum(tag^2) only the choice with the highest sum(tag * effect) is kept.
    """
    best: dict[tuple[int, int], tuple[float, tuple[int, ...]]] = {(0, 0): (0.0, ())}
    for place, (effect, count) in enumerate(zip(effects, copies, strict=True)):
        can_be_balanced, earlier, best = level * sum(copies[place + 1 :]), best, {}
        for (total, squares), (so_far, tags) in earlier.items():
            for tag in range(-level, level + 1):
                sums, with_effects = (total + count * tag, squares + count * tag * tag), so_far + count * tag * effect
                if abs(sums[0]) <= can_be_balanced and (sums not in best or with_effects > best[sums][0]):
                    best[sums] = with_effects, (*tags, tag)
    # Of tags that are equally good, such as a system and its double, the smallest win.
    ranked = [
        (-round(so_far / math.sqrt(squares), 12), squares, tags)
        for (_, squares), (so_far, tags) in best.items()
        if squares
    ]
    return list(min(ranked)[2]) if ranked else None


def _in_fewest_kinds(by_card: Mapping[Card, Fraction]) -> Tags:
    """The tags of every card, listed by 10, 13 or 52 cards: the fewest that can say them."""
    for kinds in Kinds:
        tags = {kinds.index(card): tag for card, tag in by_card.items()}
        if all(tags[kinds.index(card)] == tag for card, tag in by_card.items()):
            break
    return {card: tags.get(place, Fraction(0)) for place, card in enumerate(kinds.cards)}
