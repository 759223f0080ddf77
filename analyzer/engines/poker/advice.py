"""What each action is worth in one poker hand.

The cards that are known start a smaller round of their own, which is counted just as a whole one is. So a dealer's card
that was only glimpsed is no special case, and later decisions take it into account too.
"""

import re
from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import TYPE_CHECKING

import numpy as np

from analyzer.cards.card import Card
from analyzer.cards.notation import Cards, Seats, format_cards, parse_cards
from analyzer.cards.shoe import Shoe
from analyzer.engines.advice import Advice, AskedHand, best_action
from analyzer.engines.poker.betting import DISCARD_ALL, Choice, End
from analyzer.engines.poker.endings import Draws
from analyzer.engines.poker.play import NOT_ALLOWED, Play
from analyzer.engines.poker.positions import positions_of
from analyzer.engines.poker.round import COMMUNITY, DEALER, Round
from analyzer.engines.poker.sets import bits_of, set_of
from analyzer.engines.poker.setup import Setup
from analyzer.engines.poker.solved import PokerSolved
from analyzer.rules.poker.sheet import Check
from analyzer.rules.roles import PLAYER
from analyzer.support.errors import CardError, GameError, HandError, argument, counted, plain_name, suggestion

if TYPE_CHECKING:
    from analyzer.engines.poker.engine import PokerEngine


def advise(engine: "PokerEngine", shoe: Shoe, hand: AskedHand) -> Advice:
    if hand.at_count:
        raise engine.cannot("go by a count")
    round_ = engine.round
    cards = _read_seats(round_, hand.cards)
    deck = round_.deck_of(shoe)
    left = round_.deck_of(shoe.without([card for held in cards.values() for card in held]))
    known: dict[str, int] = {}
    for seat, held in cards.items():
        known[seat] = set_of(held, besides=left | ~deck | sum(known.values()))
    choice, after = _choice_asked_about(round_, cards, hand.after)
    is_glimpsed = len(cards.get(DEALER, ())) > round_.sheet.dealt("dealer_up", streets=choice.stage + 1)
    draws: dict[str, dict[str, int]] = {}
    if choice.is_draw:
        values, draws = _holds(round_, round_.setup(deck)[0], choice, cards[PLAYER], known[PLAYER])
    elif hand.policy is None and (is_glimpsed or _is_cheaper_alone(round_, deck, left, choice, known)):
        setup, levels = round_.setup(left, choice.stage, known)
        values = round_.kept(setup, after, lambda: _values(round_.play(setup, levels, choice, {}), choice, 0, 0))
    elif is_glimpsed:
        raise HandError("A strategy does not go by a dealer's face-down card. Leave out the one or the other.")
    else:
        values = _values_in_whole_round(PokerSolved(engine, shoe, hand.policy, exact=True), choice, known)
    return Advice(
        engine.game,
        shoe,
        cards,
        after,
        values if hand.exact else {name: float(value) for name, value in values.items()},
        best_action(values),
        hand.exact,
        assumptions=("The dealer's face-down cards that are given are known at every decision.",) * is_glimpsed,
        is_charted=hand.policy is not None,
        draws=draws,
    )


def hold_name(held: Sequence[Card]) -> str:
    return f"hold {format_cards(held)}" if held else DISCARD_ALL


def _read_seats(round_: Round, given: Mapping[str, Cards | None]) -> Seats:
    dealt = {seat: most for seat, most in round_.cards_by_seat().items() if most}
    cards: dict[str, tuple[Card, ...]] = {}
    for written, held in given.items():
        if held is not None and (seat := written.lower()) not in dealt:
            raise HandError(f"{round_.title} deals no cards to {written!r}. {suggestion(seat, dealt)}")
        if held is not None:
            cards[seat] = parse_cards(held)
            if bare := [card for card in cards[seat] if not card.suit and not card.is_joker]:
                raise CardError(f"Poker needs the suit of {bare[0]}. Write it as {bare[0]}s or {bare[0]}♠.")
            if len(cards[seat]) > dealt[seat]:
                raise HandError(
                    f"The {seat} has at most {counted(dealt[seat], 'card')}, and is given {len(cards[seat])}."
                )
    return {seat: cards[seat] for seat in dealt if cards.get(seat)}


def _choice_asked_about(round_: Round, cards: Seats, after: str | Sequence[str]) -> tuple[Choice, tuple[str, ...]]:
    """The decision that comes with these cards, and all the actions before it."""
    choices, counts = round_.betting.choices, [len(cards.get(seat, ())) for seat in (PLAYER, COMMUNITY)]
    if not choices:
        raise HandError(f"{round_.title} has no decisions. Use solve for its value.")

    def dealt_by(choice: Choice) -> list[int]:
        return [round_.cards_by_seat(choice.stage + 1)[seat] for seat in (PLAYER, COMMUNITY)]

    if counts not in map(dealt_by, choices):
        points = dict.fromkeys(_in_words(*dealt_by(choice)) for choice in choices)
        raise HandError(
            f"There is no decision with {_in_words(*counts)}. There is one with {'; or with '.join(points)}."
        )

    def dealer_shows(choice: Choice) -> int:
        return round_.sheet.dealt("dealer_up", streets=choice.stage + 1)

    # Of the decisions with these cards, the one meant has as many of the dealer's face up as it can.
    fitting = [dealer_shows(choice) for choice in choices if dealt_by(choice) == counts]
    face_up = max((shown for shown in fitting if shown <= len(cards.get(DEALER, ()))), default=0)
    given, node, taken = _read_actions(choices, after), round_.betting.start, list[str]()
    while isinstance(node, Choice) and not node.is_draw:
        is_earlier = dealt_by(node) != counts or dealer_shows(node) < face_up
        if not given and not is_earlier:
            break
        name = given.pop(0) if given and given[0] in node.names else _implied_action(node, is_earlier, given)
        taken.append(name)
        node = node.following[node.names.index(name)]
    if isinstance(node, End) or given or dealt_by(node) != counts:
        raise HandError(f"After {', '.join([*taken, *given])} there is no decision with {_in_words(*counts)}.")
    if len(cards.get(DEALER, ())) < (up := dealer_shows(node)):
        raise HandError(f"The dealer shows {counted(up, 'card')} by then. Give {argument('dealer')} too.")
    return node, tuple(taken)


def _in_words(own: int, community: int) -> str:
    return f"{counted(own, 'card')} of the player's" + (
        f" and {counted(community, 'community card')}" if community else ""
    )


def _read_actions(choices: Sequence[Choice], after: str | Sequence[str]) -> list[str]:
    """The actions in a text or a list. Their names may have spaces, so commas between them can be left out."""
    names = {plain_name(name): name for choice in choices for name in choice.names}
    text = plain_name(after if isinstance(after, str) else ",".join(map(str, after)))
    longest_first = [re.escape(name).replace(r"\ ", " ?") + r"\b" for name in sorted(names, key=len, reverse=True)]
    by_letters = {plain.replace(" ", ""): name for plain, name in names.items()}
    words = re.findall("|".join([*longest_first, r"[^\s,;][^,;]*"]), text)
    if unknown := [word for word in words if word.replace(" ", "") not in by_letters]:
        way_out = suggestion(unknown[0], names.values()) if names else f"Leave out {argument('after')}."
        raise HandError(f"There is no earlier action {unknown[0]!r}. {way_out}")
    return [by_letters[word.replace(" ", "")] for word in words]


def _implied_action(choice: Choice, is_earlier: bool, given: Sequence[str]) -> str:
    """What an earlier decision was, where it is not given: to check, or else the only way to go on."""
    going_on = [
        action for action, node in zip(choice.actions, choice.following, strict=True) if isinstance(node, Choice)
    ]
    implied = [Check()] if Check() in going_on else going_on
    if len(implied) == 1 and is_earlier:
        return implied[0].name
    if given:
        raise HandError(f"{given[0]!r} is not allowed there. {suggestion(given[0], choice.names)}")
    names = " or ".join(action.name for action in going_on)
    raise HandError(f"The value depends on the earlier decisions. Give each with {argument('after')}: {names}.")


def _is_cheaper_alone(round_: Round, deck: int, left: int, choice: Choice, known: Mapping[str, int]) -> bool:
    """Whether to count from the known cards on. They break the symmetry of suits, so the whole round may cost less."""
    if round_.sheet.draw:
        return False
    try:
        whole = round_.setup(deck)[0]
    except GameError:
        return True
    return round_.setup(left, choice.stage, known)[0].work < whole.work / 2


def _values(play: Play, choice: Choice, own: int, shown: int) -> dict[str, Fraction]:
    """By action that is allowed: its value with these cards, which leave out those known from the start."""
    level = play.level_of(choice)
    (entry,) = play.positions.find(level, np.array([own]), np.array([shown]))
    by_action = zip(choice.names, choice.following, play.gains(choice, np.array([entry])).ravel(), strict=True)
    return {
        name: int(play.values(node, level)[entry]) * play.worth(choice)
        for name, node, gain in by_action
        if gain != NOT_ALLOWED
    }


def _values_in_whole_round(solved: PokerSolved, choice: Choice, known: Mapping[str, int]) -> dict[str, Fraction]:
    own, shown = known.get(PLAYER, 0), known.get(COMMUNITY, 0) | known.get(DEALER, 0)
    cards = (own, shown) if solved.round.sheet.has_showdown else (own | shown, 0)
    question = solved.policy_key, choice.stage, choice.stakes, cards
    return solved.round.kept(solved.setup, question, lambda: _values(solved.play, choice, *cards))


def _holds(
    round_: Round, setup: Setup, draw: Choice, cards: Sequence[Card], hand: int
) -> tuple[dict[str, Fraction], dict[str, dict[str, int]]]:
    """By hold, best first: its value, and how many of its draws end on each line.

    Of equal holds the first has the lower variance, then draws fewer cards, and then keeps those further left.
    """

    def count() -> tuple[list[int], list[list[int]]]:
        endings = positions_of(setup).endings
        assert isinstance(endings, Draws)
        return endings.patterns.tolist(), endings.draws(np.array([hand]))[0].tolist()

    patterns, draws_by_hold = round_.kept(setup, hand, count)
    pays = round_.payouts.by_outcome(End(draw.stakes), patterns, [None])
    nets, lines = list(map(round_.bet.net, pays)), [" and ".join(line for line, _ in pay.parts) for pay in pays]
    place_in_paytable = {line: place for place, line in enumerate(round_.bet.paytable)}
    best_first = sorted(range(len(pays)), key=lambda at: (-nets[at], place_in_paytable[pays[at].parts[0][0]]))
    # A hold has a bit for each card in the order of the set, which is not the order in which they were typed.
    bits, places = bits_of(hand), list[int]()
    for at in range(len(cards)):
        bit = set_of(cards[: at + 1], ~hand) ^ set_of(cards[:at], ~hand)
        places.append(bits.index(bit.bit_length() - 1))
    holds = []
    for hold, counts in enumerate(draws_by_hold):
        kept = [at for at, place in enumerate(places) if hold >> place & 1]
        if len(cards) - len(kept) <= (setup.most_drawn or 0):
            mean = Fraction(sum(counts[at] * nets[at] for at in best_first), sum(counts))
            square = Fraction(sum(counts[at] * nets[at] ** 2 for at in best_first), sum(counts))
            by_line = dict.fromkeys((lines[at] for at in best_first), 0)
            for line, ways in zip(lines, counts, strict=True):
                by_line[line] += ways
            holds.append((-mean, square, -len(kept), kept, hold_name([cards[at] for at in kept]), by_line))
    holds.sort(key=lambda each: each[:4])
    return {name: -loss for loss, *_, name, _ in holds}, {name: by_line for *_, name, by_line in holds}
