"""A log's layout in words."""

from collections.abc import Iterator

from analyzer.cards.card import Card
from analyzer.cards.kinds import Kinds
from analyzer.cards.notation import format_cards
from analyzer.engines.bet_rules import HELD, BetRules
from analyzer.games import log_words
from analyzer.rules.roles import ActionRole
from analyzer.support.errors import argument
from analyzer.support.files.delimited import NONE, SPACES
from analyzer.verification.logs.hints import is_bookkeeping
from analyzer.verification.logs.layout import AS_CARDS, AS_MASK, HAND, ONE_HAND, SEAT, STEP, WHOLE_ROUND, LogLayout
from analyzer.verification.logs.table import LogTable

_FORMS = {SPACES: "plain text", NONE: "plain text", "\t": "tab-separated text"}


def unread_columns(rules: BetRules, table: LogTable, layout: LogLayout, only_telling: bool = False) -> list[int]:
    """The columns that no field reads. With `only_telling`, not those that are empty, or number or date the rows."""
    idle = layout.idle_fields(rules)
    read = {table.position(place) for name, places in layout.fields.items() if name not in idle for place in places}
    unread = [at for at in range(table.width) if at not in read]
    if not only_telling:
        return unread
    return [at for at in unread if not is_bookkeeping(table.name_at(at), table.cells_at(at))]


def describe_layout(rules: BetRules, table: LogTable, layout: LogLayout) -> Iterator[str]:
    """Sentences that tell the user how his log was read."""
    source = table.source
    form = _FORMS.get(source.separator, f"text separated by {source.separator!r}") if source.separator else source.form
    yield f"{table.name}: {form}, with {'a' if table.header else 'no'} header."
    if layout.skip:
        yield f"Skipped: the lines {', '.join(map(repr, layout.skip))}."
    for place, patterns in layout.cut.items():
        yield f"Column {place} is cut as {', '.join(map(repr, patterns))}."
    fields = [f"{name} from {table.titles(places)}" for name, places in layout.fields.items() if places]
    yield f"Fields: {'; '.join(fields)}."
    if unread := unread_columns(rules, table, layout):
        yield f"Not used: {', '.join(map(table.title, unread))}."
    yield from _rows(rules, layout)
    if layout.has_cards(rules):
        yield from _cards(rules, layout)
    else:
        yield "The cards of every seat were not found, so none are replayed."
    if not layout.has_cards(rules) and rules.kinds.needs is Kinds.CARDS:
        suited = dict.fromkeys(Card(card.rank) for card in rules.kinds.cards if card.suit)
        yield f"To be replayed, a log must give the suits of {format_cards(suited)}, as in {next(iter(suited))}s."
    for words in (layout.results, layout.bets, layout.hands):
        if words:
            yield _sentence(f"{word!r} is {meaning or 'passed over'}" for word, meaning in words.items())
    if layout.money:
        yield from _money(rules, layout)


def _sentence(parts: Iterator[str]) -> str:
    return f"In this log, {', '.join(parts)}."


def _rows(rules: BetRules, layout: LogLayout) -> Iterator[str]:
    if layout.lists:
        yield f"Each line lists several {'seats' if layout.row == SEAT else 'rounds'}."
    elif layout.row == SEAT and not (layout.has("round") or layout.has("seat")):
        shared = "deal" if rules.has_draw else "dealer's cards"
        yield f"Rows in a row with the same {shared} are one round."
    notes = {HAND: "Each hand of a split has its own row.", STEP: "Rows are the steps of a round."}
    if layout.row in notes:
        yield notes[layout.row]
    if layout.repeated:
        yield f"Each of a round's rows repeats its {' and '.join(layout.repeated)}."
    if layout.has("count"):
        yield "It is a table of counts: each row stands for many rounds."


def _cards(rules: BetRules, layout: LogLayout) -> Iterator[str]:
    ids = layout.card_ids
    if ids.order:
        yield f"Cards are numbered from {ids.first}, {ids.order}, with the ranks in the order {ids.ranks}."
    if layout.cards:
        yield _sentence(f"{word} is {card or 'no card'}" for word, card in layout.cards.items())
    if layout.up_card == 2:
        yield f"The {rules.house_seat}'s up card is listed second."
    if not rules.sees_whole_round:
        yield "Only the cards that the bet looks at are checked."
    if rules.has_draw:
        yield from _draw(layout)
    if rules.actions and not (layout.has("actions") or layout.has("raises")):
        yield "The actions are inferred from the cards and results."
    if layout.first_action_only:
        yield "Only the first action is logged. The rest are inferred from the cards."
    double = log_words.DOUBLE_OR_TWO
    if others := {word: action for word, action in layout.actions.items() if word != double}:
        *rest, last = (f"{word} is {action or 'none'}" for word, action in sorted(others.items()))
        yield f"Action {', '.join(rest)}{' and ' if rest else ''}{last}."
    if rules.own_name(layout.actions.get(double, "")) == rules.own_name(ActionRole.DOUBLE):
        yield f"{double.upper()} is one double."


def _draw(layout: LogLayout) -> Iterator[str]:
    if not layout.has(HELD):
        yield "The cards held are those of the deal that are in the final hand."
    elif layout.held_is_discards or layout.held_as != AS_CARDS:
        form = f"a {AS_MASK}" if layout.held_as == AS_MASK else layout.held_as
        yield f"The hold is given by the cards {'discarded' if layout.held_is_discards else 'kept'}, as {form}."
    if layout.final_is_drawn:
        yield "The final hand is the cards held and the cards drawn."


def _money(rules: BetRules, layout: LogLayout) -> Iterator[str]:
    if layout.money == "gross":
        yield "The payout includes the stake that comes back."
    elif layout.has("loss"):
        yield "The losses are taken off the wins." if layout.has("net") else "The money is the house's."
    elif layout.money != "net":
        yield "A round's net is the change in the balance."
    yield from _stakes(rules, layout)
    if layout.insurance_apart:
        yield "The nets leave insurance out."
    if layout.decimal_mark == ",":
        yield "The comma is the decimal mark."
    if not layout.has("bet") and (rules.is_side_bet or len(rules.game.bets()) > 1):
        yield f"The nets are those of the bet {rules.bet.name} (else {argument('bet')})."


def _stakes(rules: BetRules, layout: LogLayout) -> Iterator[str]:
    if not layout.has("stake"):
        yield f"The initial bet is {layout.first_bet:g} in every round."
        return
    if layout.stake_covers in (ONE_HAND, WHOLE_ROUND):
        yield f"A stake includes its doubles{' and splits' if layout.stake_covers == WHOLE_ROUND else ''}."
    elif rules.offers(ActionRole.DOUBLE):
        yield f"A stake is the initial bet, before any double or split (else {argument('stake')})."
    if layout.first_bet != 1:
        yield f"A stake of 1 is {layout.first_bet:g} in money."
