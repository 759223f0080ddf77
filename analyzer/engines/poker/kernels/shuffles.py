"""Dealing cards at random, by as much of a Fisher-Yates shuffle as a round needs."""

from analyzer.jit.compiler import kernel
from analyzer.support.arrays import Floats, Integers


@kernel
def deal_cards(deck: Integers, places: Integers, uniforms: Floats, out: Integers) -> None:
    """Fill `out`, by round and card. Each card is any of the deck's from its place on, and is then swapped to there.

    So where `places` go back to an earlier place, the cards from there on are in the deck again.
    """
    for round_ in range(len(out)):
        for card in range(len(places)):
            place = places[card]
            picked = place + int(uniforms[round_, card] * (len(deck) - place))
            deck[place], deck[picked] = deck[picked], deck[place]
            out[round_, card] = deck[place]
