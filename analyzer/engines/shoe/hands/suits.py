"""A hand that is given without suits, in a game where they matter: the average over the suits that it may have."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import product

from analyzer.cards.card import Card
from analyzer.cards.kinds import Partition
from analyzer.cards.notation import Seats, format_cards
from analyzer.cards.shoe import Shoe
from analyzer.engines.advice import Advice, best_action
from analyzer.engines.shoe.hands.values import suits_needed
from analyzer.engines.shoe.solver.arithmetic import ways_to_deal
from analyzer.rules.roles import PLAYER
from analyzer.support.numbers import Number, largest_bound
from analyzer.support.progress import advance

_MOST_EXAMPLES = 4


def over_suits(kinds: Partition, shoe: Shoe, cards: Seats, advise: Callable[[Seats], Advice]) -> Advice:
    """The advice for a hand, averaged over its cards' possible suits. `advise` gives that for one choice of suits.

    Play goes on with the suits known, as it does at the table.
    """
    ways, advices = list(_with_suits(kinds, shoe, cards)), []
    for done, (suited, _) in enumerate(ways):
        advance(done, len(ways))
        advices.append(advise(suited))
    first, chances = advices[0], [chance for _, chance in ways]
    if len({(*each.actions, each.insurance is None, *(each.before_peek or ())) for each in advices}) > 1:
        raise suits_needed(cards)

    def mean(values: Sequence[Number]) -> Number:
        return sum((chance * value for chance, value in zip(chances, values, strict=True)), Fraction(0))

    def means(values: Sequence[Mapping[str, Number]]) -> dict[str, Number]:
        return {name: mean([each[name] for each in values]) for name in values[0]}

    actions = means([each.actions for each in advices])
    early = means([each.before_peek or {} for each in advices])
    best = best_action({name: value for name, value in actions.items() if name not in early})
    if early and best_action(early) in actions:
        best = best_action(early)
    return replace(
        first,
        cards=cards,
        actions=actions,
        best=best,
        insurance=None if first.insurance is None else mean([each.insurance or 0 for each in advices]),
        before_peek=early or None,
        assumptions=(_note(best, advices), *(each for each in first.assumptions if _all_say(advices, each))),
        is_average=True,
        exact=all(each.exact for each in advices),
        run_out_bound=largest_bound(each.run_out_bound for each in advices),
    )


def _with_suits(kinds: Partition, shoe: Shoe, cards: Seats) -> Iterator[tuple[Seats, Fraction]]:
    """Each way in which the shoe can give these cards their suits, with its chance."""
    given = [(seat, card) for seat, held in cards.items() for card in held]
    options = [kinds.matching(card) for _, card in given]
    counts, found = shoe.counts(kinds), []
    for chosen in product(*options):
        if orders := ways_to_deal(counts, chosen, infinite=shoe.infinite):
            suited: dict[str, tuple[Card, ...]] = dict.fromkeys(cards, ())
            for (seat, card), kind, possible in zip(given, chosen, options, strict=True):
                suited[seat] += (kinds.cards[kind] if len(possible) > 1 else card,)
            found.append((suited, orders))
    total = sum(orders for _, orders in found)
    return ((suited, Fraction(orders, total)) for suited, orders in found)


def _all_say(advices: Sequence[Advice], sentence: str) -> bool:
    return all(sentence in each.assumptions for each in advices)


def _note(best: str, advices: Sequence[Advice]) -> str:
    """The sentence that says the values are averages, and names any suits with which another action is best."""
    note = "Suits matter here, so each value is the average over those that the cards may have. Write them as in 7s."
    others: dict[str, dict[str, None]] = {}
    for each in advices:
        if best not in (each.best, *each.tied):
            others.setdefault(each.best, {})[format_cards(each.cards.get(PLAYER, ()))] = None
    for action, hands in others.items():
        examples = ", ".join(list(hands)[:_MOST_EXAMPLES]) + (" and the like" if len(hands) > _MOST_EXAMPLES else "")
        note += f" With {examples} it can be best to {action}."
    return note
