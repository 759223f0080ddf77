"""Telling which action each of a chart's numbers stands for."""

from collections import Counter
from collections.abc import Collection, Mapping

from analyzer.files.layouts import OPEN
from analyzer.rules.chart_vocabulary import HARD
from analyzer.rules.roles import ActionRole
from analyzer.strategy.reading.draft import Draft
from analyzer.strategy.reading.inference.agreement import Picks, best_moves

BINARY = {"0": False, "1": True, "false": False, "true": True}
#: A number's move must be the best one in this share of its cells, and in this many.
_LEAST_SHARE, _FEWEST_CELLS = 0.6, 3
_LEAST_LEAN = 0.2


def hit_and_stand(draft: Draft, picks: Picks, symbols: Collection[str]) -> dict[str, str]:
    """Gymnasium's hit is 1 and OpenSpiel's is 0. A table shows which it means by standing on its high totals."""

    def share_of_ones(totals: range) -> float:
        ones = [
            BINARY[symbol]
            for cell, symbol in picks
            if symbol in BINARY and (held := draft.holding(cell)) and held.kind == HARD and held.number in totals
        ]
        return ones.count(True) / max(1, len(ones))

    lean = share_of_ones(draft.plays.LOW_TOTALS) - share_of_ones(draft.plays.HIGH_TOTALS)
    if abs(lean) < _LEAST_LEAN:
        draft.complain("", "its totals do not show whether action 1 is hit or stand. Write the actions as words.")
        return dict.fromkeys(symbols, OPEN)
    hit, stand = ActionRole.HIT.value, ActionRole.STAND.value
    zero, one = (stand, hit) if lean > 0 else (hit, stand)
    draft.note(f"Action 1 is taken for {one} and 0 for {zero}, since the table then stands on its high totals.")
    return {symbol: one if BINARY[symbol] else zero for symbol in symbols}


def by_agreement(draft: Draft, picks: Picks, symbols: Collection[str], stated: Mapping[str, str]) -> dict[str, str]:
    """Each number is the move that is best in most of its cells. No two may be the same, lest a slip be excused."""
    tallies, words = best_moves(draft, picks), {}
    for symbol in symbols:
        move, cells = next(iter(tallies[symbol].most_common(1)), ("", 0))
        words[symbol] = move if cells >= max(_FEWEST_CELLS, _LEAST_SHARE * tallies[symbol].total()) else OPEN
    shared = Counter(words.values())
    for symbol, move in words.items():
        if shared[move] > 1 and move in draft.conventions.restricted_moves:  # They may differ in their fallbacks.
            words[symbol] = "/".join(usual_plan(draft, picks, symbol))
    shared = Counter([*words.values(), *("/".join(draft.moves_in(word) or ()) for word in stated.values())])
    for word in [word for word in shared if shared[word] > 1]:
        rivals = sorted((symbol for symbol in words if words[symbol] == word), key=lambda each: -tallies[each].total())
        leads = len(rivals) > 1 and tallies[rivals[0]].total() > 5 * tallies[rivals[1]].total()
        words |= dict.fromkeys(rivals[1:] if leads else rivals, OPEN)
    unclear = [symbol for symbol in words if words[symbol] == OPEN]
    if len(unclear) == 1 and _lacks_only_surrender(draft, words) and looks_like_surrender(draft, picks, unclear[0]):
        words[unclear.pop()] = ActionRole.SURRENDER.value
    if unclear:
        draft.complain("", f"its cells do not show which action {' or '.join(unclear)} is.")
    else:
        told = ", ".join(f"{symbol} for {word}" for symbol, word in words.items())
        draft.note(f"The numbers are taken for the actions that agree best with our chart: {told}.")
    return words


def _lacks_only_surrender(draft: Draft, words: Mapping[str, str]) -> bool:
    roles = (ActionRole.DOUBLE, ActionRole.SPLIT, ActionRole.SURRENDER)
    unused = [role for role in roles if not any(draft.names[role] in word for word in words.values())]
    return unused == [ActionRole.SURRENDER]


def usual_plan(draft: Draft, picks: Picks, symbol: str) -> tuple[str, ...]:
    """What our chart most often says where this symbol is."""
    plans = Counter(draft.best.cells[cell] for cell, said in picks if said == symbol and cell in draft.best.cells)
    return next(iter(plans.most_common(1)), ((), 0))[0]


def looks_like_surrender(draft: Draft, picks: Picks, symbol: str) -> bool:
    """Whether it stands just where charts surrender, which ours does not show under rules without it."""
    cells = [cell for cell, said in picks if said == symbol]
    return len(cells) >= _FEWEST_CELLS and all(map(draft.plays.is_often_surrendered, cells))
