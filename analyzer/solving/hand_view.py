"""The output of `hand`."""

from collections.abc import Collection, Mapping
from fractions import Fraction
from typing import Any

from analyzer.engines import engine_for
from analyzer.engines.advice import WAGER, Advice, AtCount
from analyzer.engines.splits import SplitMethod
from analyzer.output import numbers
from analyzer.output.about import (
    changed_rules_line,
    floats_note,
    preamble,
    seats_data,
    table_title,
    tags_data,
    tags_note,
)
from analyzer.output.page import Page, PageTable, Part, View, sentences
from analyzer.output.spelling import capitalised, seats_in_words, with_tens
from analyzer.rules.roles import ActionRole
from analyzer.support.errors import counted
from analyzer.support.numbers import Number


def advice_view(advice: Advice, fractions: bool = False) -> View:
    return View(lambda: _page(advice, fractions), lambda: advice_data(advice), lambda: _rows(advice))


def situation_line(advice: Advice) -> str:
    """The cards at each seat, the actions so far and any count, in words."""
    seats = "; ".join(filter(None, [advice.total and f"player {advice.total}", seats_in_words(advice.cards)]))
    after = f"; after {', '.join(advice.after)}" if advice.after else ""
    return sentences(f"{capitalised(seats)}{after}.", count_line(advice.count) if advice.count else "")


def count_line(count: AtCount) -> str:
    running, true = numbers.amount(count.running_count, signed=True), numbers.signed(count.true_count, 2)
    kept = f"The running count is {running} with {counted(count.left, 'card')} left"
    # A count that does not start at 0 is not meant to be divided.
    return sentences(kept + ("." if count.start else f": a true count of {true}."), tags_note(count.tags, count.start))


def action_tables(advice: Advice, fractions: bool, moves: Mapping[str, str] | None = None) -> list[Part]:
    """The situation and each action's value. `moves` renames some actions, and those of one name are listed once."""
    if advice.opening is not None:
        worth = numbers.with_fraction(numbers.signed(advice.ev), advice.ev, however_long=fractions)
        return [situation_line(advice), f"With that first card, the round is worth {worth}."]
    returns = _returns(advice)

    def table(values: Mapping[str, Number], best: str, tied: Collection[str] = (), title: str = "") -> PageTable:
        marks = dict.fromkeys(tied, "as good") | {best: "best"}
        rows: dict[str, list[str]] = {}
        for action, value in values.items():
            name, exactly = (moves or {}).get(action, action), numbers.fraction(value, however_long=fractions)
            if name not in rows or action == best:
                back = numbers.percent(returns[action]) if action in returns else ""
                rows[name] = [_shown(advice, name), back, numbers.signed(value), marks.get(action, ""), exactly]
        header = ["Action", "Return", "Value", "", "Exactly"]
        return PageTable(header, list(rows.values()), "lrrll", title).without_empty_columns()

    parts: list[Part] = [situation_line(advice), table(advice.actions, advice.best, advice.tied)]
    if advice.before_peek:
        best = advice.best if advice.best in advice.before_peek else next(iter(advice.before_peek))
        parts.append(table(advice.before_peek, best, title=f"Before {comes_after_offers(advice)}"))
    if advice.insurance is not None:
        shown = numbers.signed(advice.insurance)
        worth = numbers.with_fraction(shown, advice.insurance, however_long=fractions)
        parts.append(f"{_wager_in_words(advice)} is worth {worth}: {insurance_verdict(advice)}.")
    return parts


def _shown(advice: Advice, action: str) -> str:
    """A hold is named by its cards, which people write with 10 for T."""
    return with_tens(action) if action in advice.draws else action


def _returns(advice: Advice) -> dict[str, Number]:
    """By action, where pays are for 1: what comes back of each unit of the initial bet."""
    return {name: 1 + value for name, value in advice.actions.items()} if advice.game.bet().pays_for_one else {}


def _draw_tables(advice: Advice) -> list[PageTable]:
    """How many of each hold's draws end on each line that any of them can make."""
    draws = advice.draws
    lines = [line for line in next(iter(draws.values()), ()) if any(counts[line] for counts in draws.values())]
    rows = [
        [_shown(advice, hold), *map(numbers.whole, [sum(counts.values()), *(counts[line] for line in lines)])]
        for hold, counts in draws.items()
    ]
    table = PageTable(["Action", "Draws", *map(capitalised, lines)], rows, "lr", "What each hold draws to")
    return table.in_lines_that_fit() if draws else []


def comes_after_offers(advice: Advice) -> str:
    """What an early offer, such as even money, comes before: the words that follow "before"."""
    return "the peek" if engine_for(advice.game).peeked_cards and not advice.offers_follow_peek else "play goes on"


def _split_values(advice: Advice) -> dict[str | None, Number] | None:
    """The value of splitting by each way of playing split hands, or None if they all agree."""
    if (other := advice.by_other_method) is None:
        return None
    split = engine_for(advice.game).roles.action(ActionRole.SPLIT) or ""
    values = {each.splits: each.actions[split] for each in (advice, other)}
    if SplitMethod.CDP1 not in values:
        values[SplitMethod.CDP1] = (other.by_other_method or other).actions[split]
    return {method: values[method] for method in SplitMethod if method in values}


def _wager_in_words(advice: Advice) -> str:
    """The side wager as the rules name it and stake it: "Insurance for half a bet"."""
    offers = [each for each in engine_for(advice.game).decisions.values() if each.side_stakes is not None]
    names, stakes = {each.actions[1] for each in offers}, {stake for each in offers for stake in each.side_stakes or ()}
    name = capitalised(names.pop()) if len(names) == 1 else "The side wager"
    return f"{name} for half a bet" if stakes - {0} == {Fraction(1, 2)} else name


def insurance_verdict(advice: Advice) -> str:
    gain = advice.insurance or 0
    if gain == 0:
        return "either will do"
    return "take it" if gain > 0 else "decline it"


def advice_notes(advice: Advice, run_out_bound: float | None = None) -> str:
    """What the values mean and assume. Output with further figures gives its own `run_out_bound`."""
    unit = "" if advice.is_split_hand else "A value is the whole round's expected net win, in initial bets."
    return sentences(
        unit,
        "The return is 1 more: it counts the bet that comes back." if _returns(advice) else "",
        _later_play(advice),
        *map(with_tens, advice.assumptions),
        floats_note(advice.exact, run_out_bound or advice.run_out_bound),
        changed_rules_line(advice.game),
    )


def _later_play(advice: Advice) -> str:
    if advice.opening is not None:
        return "It is played by the given strategy." if advice.is_charted else "It is played perfectly."
    if advice.is_charted:
        return "Each action is followed by the given strategy."
    return "Each action is followed by what is best for that count." if advice.count else ""


def _page(advice: Advice, fractions: bool) -> Page:
    parts = [*action_tables(advice, fractions), *_draw_tables(advice), advice_notes(advice)]
    return Page(table_title(advice.game, advice.shoe), parts)


def advice_data(advice: Advice) -> dict[str, Any]:
    by_method = _split_values(advice)
    return preamble(advice.game, advice.shoe) | {
        "cards": seats_data(advice.cards),
        "total": advice.total,
        "after": list(advice.after),
        "actions": numbers.each_as_json(advice.actions),
        "best": advice.best or None,
        "ev": numbers.as_json(advice.ev),
        "returns": numbers.each_as_json(_returns(advice)) or None,
        "draws": {hold: dict(counts) for hold, counts in advice.draws.items()} or None,
        "insurance": numbers.json_or_null(advice.insurance),
        "before_peek": advice.before_peek and numbers.each_as_json(advice.before_peek),
        "splits": advice.splits,
        "split_values": by_method and numbers.each_as_json(by_method),
        "notes": list(advice.assumptions),
        "count": count_data(advice.count),
        "run_out_bound": advice.run_out_bound,
    }


def count_data(count: AtCount | None) -> dict[str, Any] | None:
    if count is None:
        return None
    figures = {name: numbers.plain(getattr(count, name)) for name in ("left", "running_count", "true_count", "start")}
    return figures | {"tags": tags_data(count.tags)}


def _rows(advice: Advice) -> list[list[object]]:
    values = (dict(advice.actions) or {"ev": advice.ev}) | (
        {} if advice.insurance is None else {WAGER: advice.insurance}
    )
    returns, lines = _returns(advice), list(next(iter(advice.draws.values()), ()))
    rows: list[list[object]] = [["action", "value", "fraction", "best", *(["return"] if returns else []), *lines]]
    for name, value in values.items():
        is_best = "yes" if name == advice.best else ""
        back = [numbers.float_cell(returns[name])] if returns else []
        rows.append([name, *numbers.value_cells(value), is_best, *back, *advice.draws.get(name, {}).values()])
    return rows
