"""A poker sheet in words, with what each line pays at this table."""

from collections.abc import Callable, Iterator, Sequence

from analyzer.cards.card import Card
from analyzer.cards.deck import Deck
from analyzer.cards.notation import Cards, format_cards, parse_cards
from analyzer.output.spelling import capitalised
from analyzer.rules.bet import Paytable
from analyzer.rules.options import odds, settles
from analyzer.rules.poker.hands import FIVE_OF_A_KIND, ROYAL_FLUSH, TWO_PAIR, Line, Ranking
from analyzer.rules.poker.settling import FOLD, Settling, Table, WagerLines
from analyzer.rules.poker.sheet import Action, Check, Draw, Fold, PokerSheet, Raise, SideBet, Street, Wager
from analyzer.support.errors import counted, plain_name


def in_words(sheet: PokerSheet, deck: Deck, paytable_of: Callable[[str, PokerSheet], Paytable]) -> list[str]:
    """A paragraph for each step of a round. `paytable_of` gives a bet's pays, from its name and its own sheet."""
    has_wilds = bool(sheet.wild) or deck.has_jokers
    paragraphs = [f"{_deck(sheet, deck)} {_ranking(sheet.ranking, has_wilds)}", _opening(sheet)]
    paragraphs += [_stage(sheet, stage) for stage in sheet.stages]
    paragraphs += _settling(sheet, paytable_of("main", sheet))
    for side_bet in sheet.side_bets:
        own = sheet.sheet_of(side_bet)
        (lines,), paytable = Settling(own).wagers, paytable_of(side_bet.name, own)
        pays = f"{_pays(lines.pays, paytable, own)}. On less it {settles(paytable[lines.loses])}"
        ranked = "" if own.ranking == sheet.ranking else f" {_ranking(own.ranking, has_wilds)}"
        paragraphs.append(
            f"{side_bet.title} is on {_cards_of(sheet, side_bet)}, even after a fold. It pays {pays}.{ranked}"
        )
    return [*paragraphs, *sheet.remarks]


def side_bet_meaning(sheet: PokerSheet, side_bet: SideBet) -> str:
    return f"{_cards_of(sheet, side_bet)} make a hand of its paytable"


def _deck(sheet: PokerSheet, deck: Deck) -> str:
    wild = [
        f"every {card}" if not card.suit else f"the {card}" for card in parse_cards(sheet.wild) if not card.is_joker
    ]
    wild += ["a joker"] if deck.has_jokers else []
    stands = f" {capitalised(_listed(wild))} can stand for any card, even one that is held." if wild else ""
    return f"One deck of {len(deck)} cards is shuffled for every round.{stands}"


def _ranking(ranking: Ranking, has_wilds: bool) -> str:
    left_out = [] if has_wilds else [FIVE_OF_A_KIND]
    if ranking.cards < 5:  # Then a royal is commonly just the best straight flush.
        left_out.append(ROYAL_FLUSH)
    order = ", ".join(name for name in ranking.order if name not in left_out)
    ace = "An ace is high"
    if ranking.lowest_straight:
        above_the_ace = sorted(ranking.lowest_straight[1:])
        ace += f", or low in A-{'-'.join(str(Card(rank)) for rank in above_the_ace)}"
    return f"The best {ranking.cards} cards make a hand, and hands rank: {order}. {ace}, and suits break no ties."


def _opening(sheet: PokerSheet) -> str:
    stakes = [f"{wager.stake} on the {wager.name}" for wager in sheet.wagers if wager.stake]
    return f"The player stakes {_listed(stakes)}. Every figure is for a stake of 1."


def _stage(sheet: PokerSheet, stage: Street | Draw) -> str:
    if isinstance(stage, Draw):
        most = "any of his cards" if stage.most is None else f"up to {counted(stage.most, 'card')}"
        return f"He may discard {most}, and they are replaced from the cards not dealt."
    verb = "is" if stage.community == 1 else "are"
    dealt = {
        f"the player gets {counted(stage.player, 'card')}": stage.player,
        f"the dealer gets {counted(stage.dealer_up, 'card')} face up": stage.dealer_up,
        f"the dealer gets {counted(stage.dealer, 'card')} face down": stage.dealer,
        f"{counted(stage.community, 'community card')} {verb} turned": stage.community,
    }
    sentences = [_listed([words for words, cards in dealt.items() if cards])]
    if stage.actions:
        verb = "may" if len(stage.actions) > 1 else "must"
        sentences.append(f"the player {verb} {_listed([_action(sheet, action) for action in stage.actions], 'or')}")
    if final := [f'"{action.name}"' for action in stage.actions if isinstance(action, Raise) and action.final]:
        sentences.append(f"after {_listed(final, 'or')} he has no more decisions")
    return " ".join(f"{capitalised(sentence)}." for sentence in sentences if sentence)


def _action(sheet: PokerSheet, action: Action) -> str:
    if isinstance(action, Fold):
        return f'"{action.name}" (losing all that he has staked)'
    if isinstance(action, Check):
        return f'"{action.name}"'
    wager = sheet.wagers[sheet.wager_of(action)].name
    if not isinstance(action, Raise):
        return f'"{action.name}" (taking back {action.antes} of the {wager})'
    needs = "" if action.needs is None else f", only with {_at_least(action.needs)}"
    return f'"{action.name}" (adding {action.antes} to the {wager}{needs})'


def _settling(sheet: PokerSheet, paytable: Paytable) -> Iterator[str]:
    settling = Settling(sheet)
    if sheet.has_showdown:
        ties = {"push": "equal hands push", "win": "the player wins ties", "lose": "the dealer wins ties"}[sheet.ties]
        qualifies = "" if sheet.qualifier is None else f" The dealer qualifies with {_at_least(sheet.qualifier)}."
        yield f"The higher hand wins, and {ties}.{qualifies}"
    for wager, lines in zip(sheet.wagers, settling.wagers, strict=True):
        yield " ".join(_wager(sheet, wager, lines, paytable))
    if paytable.get(FOLD, settling.paytable.get(FOLD)) != settling.paytable.get(FOLD):
        yield f"On a fold, all that is staked instead {settles(paytable[FOLD], for_one=sheet.machine)}."
    if settling.bonus:
        pays = _pays(settling.bonus, paytable, sheet)
        yield f"A hand that does not fold gets a bonus on a stake of 1, win or lose: {pays}."


def _wager(sheet: PokerSheet, wager: Wager, lines: WagerLines, paytable: Paytable) -> Iterator[str]:
    name, pays, loses = wager.name, _pays(lines.pays, paytable, sheet), paytable[lines.loses]
    if sheet.machine:
        yield f"The final hand gets the most that it can, for 1, which includes the stake: {pays}."
        yield f"Less gets {loses or 'nothing'}."
        return
    if not sheet.has_showdown:
        yield f"The {name} pays on the player's hand: {pays}. On less it {settles(loses)}."
        return
    if pays:
        when = "Whatever the dealer has" if wager.win_or_lose else "On a win"
        yield f"{when}, the {name} pays on the player's hand: {pays}."
        yield f"On a win with less it {settles(paytable[lines.wins])}."
    else:
        yield f"On a win, the {name} {settles(paytable[lines.wins])}."
    if paytable[lines.pushes] != 0 or loses != -1:
        yield f"On a push it {settles(paytable[lines.pushes])}, and on a loss it {settles(loses)}."
    if lines.bad_beat:
        yield f"It also pays if one of these hands is beaten: {_pays(lines.bad_beat, paytable, sheet)}."
    if wager.unqualified != "plays":
        does = "counts as a win" if wager.unqualified == "wins" else "pushes"
        yield f"If the dealer does not qualify it {does}, whoever is higher."


def _pays(table: Table, paytable: Paytable, sheet: PokerSheet) -> str:
    def amount(name: str) -> str:
        pays = paytable[name]
        return str(pays) if sheet.machine else odds(pays) if pays > 0 else settles(pays)

    return ", ".join(f"{line.name}{_conditions(line)} {amount(name)}" for line, name in table.items())


def _conditions(line: Line) -> str:
    """In brackets: what a line asks for that its name may not say."""
    said = [line.hand] if line.hand and line.hand != line.name else []
    for words, cards in (("of", line.of), ("with", line.kicker)):
        said += [f"{words} {_listed(list(map(str, parse_cards(cards))), 'or')}"] if cards else []
    said += [] if line.at_least is None else [_at_least(line.at_least)]
    said += [] if line.natural is None else ["with no wild card" if line.natural else "with a wild card"]
    said += [f"holding {format_cards(parse_cards(line.holding))}"] if line.holding else []
    return f" ({' '.join(said)})" if said else ""


def _at_least(hand: Cards) -> str:
    if isinstance(hand, str) and (name := plain_name(hand)) in Ranking().order:
        takes_no_article = name.endswith("of a kind") or name == TWO_PAIR
        return f"{name} or better" if takes_no_article else f"a {name} or better"
    cards = parse_cards(hand)
    is_high_card = len({card.rank for card in cards}) == len(cards) < 3
    return f"{'-'.join(map(str, cards))}{' high' if is_high_card else ''} or better"


def _cards_of(sheet: PokerSheet, side_bet: SideBet) -> str:
    def first(cards: int, *fields: str) -> str:
        return f"{'first ' if cards < sheet.dealt(*fields) else ''}{cards}"

    seats = {
        f"the player's {first(side_bet.player, 'player')}": side_bet.player,
        f"the dealer's {first(side_bet.dealer, 'dealer', 'dealer_up')}": side_bet.dealer,
        f"the {first(side_bet.community, 'community')} community": side_bet.community,
    }
    return _listed([f"{words} card{'s' * (cards > 1)}" for words, cards in seats.items() if cards])


def _listed(items: Sequence[str], last: str = "and") -> str:
    return f"{', '.join(items[:-1])} {last} {items[-1]}" if len(items) > 1 else "".join(items)
