"""Telling which action each of a chart's numbers stands for: by a header, by the game, or else by custom."""

from collections import Counter
from collections.abc import Collection, Sequence

from analyzer.rules.chart_vocabulary import HARD
from analyzer.rules.roles import ActionRole
from analyzer.strategies.chart_layout import ChartLayout
from analyzer.strategies.reading.draft import Draft
from analyzer.strategies.reading.entries import header_of
from analyzer.strategies.reading.inference.agreement import Picks, best_moves
from analyzer.strategies.reading.inference.answers import move_named
from analyzer.strategies.reading.lines import Sheet
from analyzer.strategies.reading.moves import as_number
from analyzer.support.files.layouts import OPEN

_CUSTOMARY = {
    "0": ActionRole.STAND,
    "1": ActionRole.HIT,
    "2": ActionRole.DOUBLE,
    "3": ActionRole.SPLIT,
    "4": ActionRole.SURRENDER,
}
#: A number's customary move must be the best one in this share of its cells.
_LEAST_SHARE = 0.6
#: The share of hits must be this much greater on low totals than on high ones.
_LEAST_LEAN = 0.2
_FEWEST_SURRENDERS = 3


def are_binary(symbols: Collection[str]) -> bool:
    return set(map(as_number, symbols)) <= {"0", "1"}


def name_numbers(
    draft: Draft, layout: ChartLayout, picks: Picks, symbols: Collection[str], sheets: Sequence[Sheet]
) -> dict[str, str]:
    """By symbol: its move, or OPEN. What the cells hold can refuse a meaning, but never chooses one."""
    known, source = _by_header(draft, layout, sheets) if are_binary(symbols) else {}, "By the header"
    if not known:
        known, source = dict(draft.action_numbers), f"In {draft.game.name}"
    meanings = {symbol: (_CUSTOMARY | known).get(as_number(symbol)) for symbol in symbols}
    keyed = {draft.moves_in(word) for symbol, word in layout.actions.items() if as_number(symbol).isdecimal()}
    words = {
        symbol: role.value
        if role and (draft.names[role],) not in keyed and (as_number(symbol) in known or _fits(draft, picks, symbol))
        else OPEN
        for symbol, role in meanings.items()
    }
    if unclear := [symbol for symbol in words if words[symbol] == OPEN]:
        custom = ", ".join(f"{number} {role.value}" for number, role in _CUSTOMARY.items())
        draft.complain(
            "",
            f"nothing says which action {' or '.join(unclear)} is, and its cells do not bear out the usual numbers "
            f"({custom}). Write the actions as words, like hit or stand.",
        )
    else:
        source = source if all(as_number(symbol) in known for symbol in symbols) else "By the usual numbers"
        draft.note(f"{source}, {', '.join(f'{symbol} is {word}' for symbol, word in words.items())}.")
    return words


def _by_header(draft: Draft, layout: ChartLayout, sheets: Sequence[Sheet]) -> dict[str, ActionRole]:
    """Under a header such as "stand" or should_hit, 1 is that move and 0 is the other."""
    headers = {header_of(table, sheets).at(at) for table in layout.tables for at in table.fields.get("action", ())}
    named = {draft.moves_in(move_named(draft, header)) for header in headers if len(header) > 2}
    for one, zero in ((ActionRole.HIT, ActionRole.STAND), (ActionRole.STAND, ActionRole.HIT)):
        if named == {(draft.names[one],)}:
            return {"0": zero, "1": one}
    return {}


def _fits(draft: Draft, picks: Picks, symbol: str) -> bool:
    """Whether a number is where its customary move would be."""
    role = _CUSTOMARY[as_number(symbol)]
    if role in (ActionRole.STAND, ActionRole.HIT):
        higher = range(draft.plays.LOW_TOTALS.stop, draft.plays.HIGH_TOTALS.stop)
        low, high = (_share(draft, picks, symbol, totals) for totals in (draft.plays.LOW_TOTALS, higher))
        return (low - high if role is ActionRole.HIT else high - low) >= _LEAST_LEAN
    if role is ActionRole.SURRENDER and looks_like_surrender(draft, picks, symbol):
        return True
    return is_mostly_best(draft, picks, symbol, role)


def _share(draft: Draft, picks: Picks, symbol: str, totals: range) -> float:
    """Of the cells of these hard totals: those that have this symbol."""
    said = [
        each for cell, each in picks if (held := draft.holding(cell)) and held.kind == HARD and held.number in totals
    ]
    return said.count(symbol) / max(1, len(said))


def is_mostly_best(draft: Draft, picks: Picks, symbol: str, role: ActionRole) -> bool:
    tally = best_moves(draft, picks)[symbol]
    return tally[draft.names[role]] >= _LEAST_SHARE * tally.total()


def usual_plan(draft: Draft, picks: Picks, symbol: str) -> tuple[str, ...]:
    """What our chart most often says where this symbol is."""
    plans = Counter(draft.best[cell] for cell, said in picks if said == symbol and cell in draft.best)
    return next(iter(plans.most_common(1)), ((), 0))[0]


def looks_like_surrender(draft: Draft, picks: Picks, symbol: str) -> bool:
    """Whether it stands just where charts surrender, which ours does not show under rules without it."""
    cells = [cell for cell, said in picks if said == symbol]
    return len(cells) >= _FEWEST_SURRENDERS and all(map(draft.plays.is_often_surrendered, cells))
