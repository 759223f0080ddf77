"""The output of `removal`."""

from collections.abc import Iterator
from fractions import Fraction
from functools import partial
from itertools import groupby
from typing import Any

import numpy as np

from analyzer.cards.card import Card
from analyzer.cards.kinds import Kinds, Partition
from analyzer.cards.tags import Tags, tag_of
from analyzer.engines.advice import WAGER
from analyzer.output import numbers
from analyzer.output.about import floats_note, preamble, rules_line, table_title, tags_data, tags_note
from analyzer.output.formats.plots import plot
from analyzer.output.page import PageTable, Picture, View, as_pictures
from analyzer.output.palette import GAIN, INK, LOSS
from analyzer.output.sections import Data, Row, Section, csv_rows, joined
from analyzer.output.spelling import cards_in_words, printable, with_tens
from analyzer.solving.hand_view import action_tables, advice_data, advice_notes, insurance_verdict, situation_line
from analyzer.solving.view import splits_note
from analyzer.support.numbers import Number
from analyzer.teaching.removal import BetRemoval, Change, HandRemoval, Removal, all_values

_BETS_IN_A_TABLE = 4
#: In characters: the longest bar on either side of the plot's text sketch.
_HALF_A_SKETCH = 20
_POINTS = "in points (hundredths of an initial bet)"
_NO_EFFECT = "A dash means that the shoe has no such card, or could run out without it."
_CORRELATION = (
    "The correlation is between the tags and the effects, over every card in the shoe. At +1 the count rises exactly "
    "as the bet improves."
)


def removal_view(removal: Removal | HandRemoval) -> View:
    return _bets_view(removal) if isinstance(removal, Removal) else _hand_view(removal)


def _points(effect: Number | None) -> str:
    return "-" if effect is None else numbers.points(effect, signed=True)


def _tag(tags: Tags, card: Card, kinds: Partition) -> Fraction | None:
    """The tag of the cards that the bet treats as this one, or None if their tags differ."""
    alike = {tag_of(tags, each) for each in kinds.members[kinds.index(card)]}
    return alike.pop() if len(alike) == 1 else None


def _kinds_of(bet: BetRemoval) -> Partition:
    return bet.solution.game.bet(bet.solution.bet).partition


def _bets_view(removal: Removal) -> View:
    title = table_title(removal.game, removal.shoe)
    panels = [partial(_draw_bet, bet, removal.tags) for bet in removal.bets.values()]
    draw = partial(plot, f"{title}: the effect of removing one card", panels)
    bets = list(removal.bets.values())
    stand_ins = dict.fromkeys(with_tens(sentence) for bet in bets for sentence in _kinds_of(bet).stand_ins())
    return joined(
        preamble(removal.game, removal.shoe),
        f"What removing one card adds to the bet's value, {_POINTS}, with play re-optimised.",
        *_bet_tables(removal),
        csv_rows(["bet", "card", "effect", "fraction"]),
        *(_effects(bet, removal.tags).labelled(name).under(name).under("bets") for name, bet in removal.bets.items()),
        Picture("Each card's effect on each bet", draw, _sketch(bets[0])),
        f"{tags_note(removal.tags)} {_CORRELATION}" if removal.tags else None,
        {"tags": tags_data(removal.tags) if removal.tags else None, "run_out_bound": removal.run_out_bound},
        _NO_EFFECT if any(None in bet.effects.values() for bet in bets) else None,
        "Removing a card from an infinite deck changes nothing." if removal.shoe.infinite else None,
        *stand_ins,
        splits_note(bets[0].solution),
        *removal.left_out.values(),
        {"splits": bets[0].solution.split_method, "left_out": dict(removal.left_out)},
        floats_note(removal.exact, removal.run_out_bound),
        rules_line(removal.game),
    ).view(title, special=as_pictures(draw))


def _effects(bet: BetRemoval, tags: Tags | None) -> Section:
    """One bet's effects of removal, for JSON and CSV. The page sets several bets side by side."""
    effects = {str(card): effect for card, effect in bet.effects.items()}
    correlation = {"correlation": bet.correlation}
    in_csv = [*effects.items(), *(correlation.items() if tags else ())]
    return joined(
        {"ev": numbers.as_json(bet.solution.ev), "effects": numbers.each_as_json(effects)},
        numbers.each_as_json(correlation),
        csv_rows(*([name, *numbers.value_cells(value)] for name, value in in_csv)),
    )


def _bet_tables(removal: Removal) -> Iterator[PageTable]:
    """Bets that tell the same cards apart share a table, with a row for each kind of card."""
    for kinds in sorted(dict.fromkeys(map(_kinds_of, removal.bets.values())), key=len):
        alike = [bet for bet in removal.bets.values() if _kinds_of(bet) == kinds]
        for start in range(0, len(alike), _BETS_IN_A_TABLE):
            bets = alike[start : start + _BETS_IN_A_TABLE]
            rows = []
            for card in kinds.cards:
                tag = _tag(removal.tags, card, kinds) if removal.tags else None
                shown = "" if tag is None else numbers.amount(tag, signed=True)
                rows.append([cards_in_words([card]), shown, *(_points(bet.effects[card]) for bet in bets)])
            rows.append(["Value before", "", *(_points(bet.solution.ev) for bet in bets)])
            if removal.tags:
                rows.append(["Correlation", "", *map(_correlation, bets)])
            yield PageTable(["Card", "Tag", *(bet.solution.title for bet in bets)], rows, "lr").without_empty_columns()


def _correlation(bet: BetRemoval) -> str:
    return "none" if bet.correlation is None else numbers.signed(bet.correlation, 4)


def _sketch(bet: BetRemoval) -> str:
    """The plot as text, or nothing if it would be empty or have a line for each of 52 cards."""
    effects = {card: float(effect or 0) for card, effect in bet.effects.items()}
    largest, lines = max(map(abs, effects.values())), [f"{bet.solution.title}: worse | better"]
    if largest < numbers.FLOAT_NOISE or len(effects) > Kinds.RANKS.value:
        return ""
    for card, effect in effects.items():
        bar = "#" * round(_HALF_A_SKETCH * abs(effect) / largest)
        worse, better = (bar, "") if effect < 0 else ("", bar)
        lines.append(f"{cards_in_words([card]):>2} {worse:>{_HALF_A_SKETCH}}|{better}")
    return "\n".join(lines)


def _draw_bet(bet: BetRemoval, tags: Tags | None, axes: Any) -> None:
    cards, kinds = list(bet.effects), _kinds_of(bet)
    effects = np.array([100 * float(effect or 0) for effect in bet.effects.values()]).round(11)
    axes.bar(range(len(cards)), effects, color=[GAIN if effect > 0 else LOSS for effect in effects])
    axes.axhline(0, color=INK, linewidth=0.8)
    by_suit = kinds.is_usual and kinds.needs is Kinds.CARDS
    if by_suit:
        suits = [list(alike) for _, alike in groupby(cards, lambda card: card.suit)]
        labels = [f"{suit[0]} to {Card(suit[-1].rank)}" if len(suit) > 1 else str(suit[0]) for suit in suits]
        axes.set_xticks([cards.index(suit[0]) for suit in suits], labels, horizontalalignment="left")
    else:
        axes.set_xticks(range(len(cards)), [cards_in_words([card]) for card in cards])
    axes.set(ylabel="Points", title=printable(bet.solution.title)[:40])
    if not effects.any():
        axes.set(yticks=[0], ylim=(-1, 1))
        axes.text(0.5, 0.6, "No single card has any effect", ha="center", transform=axes.transAxes)
    if tags and bet.correlation is not None:
        card_tags = np.array([_tag(tags, card, kinds) for card in cards], float)
        scale = np.abs(effects).max() / (np.abs(np.nan_to_num(card_tags)).max() or 1)
        axes.plot(scale * card_tags, "o", color=INK, markersize=2 if by_suit else 4)
        axes.set_title(f"dots: tags, r = {bet.correlation:+.2f}", loc="right", size=8)


def _hand_view(removal: HandRemoval) -> View:
    advice = removal.advice
    title = table_title(advice.game, advice.shoe)
    draw = partial(plot, f"{title}. {situation_line(advice)}", [partial(_draw_leads, removal)])
    return joined(
        *action_tables(advice, fractions=False),
        Section(data=lambda: advice_data(advice)),
        _by_card_section(removal),
        {"run_out_bound": removal.run_out_bound},
        Picture("The best action's lead as cards leave", draw),
        _NO_EFFECT if any(each.effects is None for each in removal.cards.values()) else None,
        advice_notes(advice, removal.run_out_bound),
    ).view(title, special=as_pictures(draw))


def _by_card_section(removal: HandRemoval) -> Section:
    """For each card: what removing one does to each value, and how many must be removed before the advice changes."""
    advice = removal.advice
    choices, has_wager = list(all_values(advice)), advice.insurance is not None
    effects, changes, entries = [], [], {}
    rows: list[Row] = [["card", "left", *choices, "best_changes_after", "to"]]
    for card, each in removal.cards.items():
        name, best, wager = cards_in_words([card]), each.best_changes, each.insurance_changes
        values = [(each.effects or {}).get(choice) for choice in choices]
        effects.append([name, *map(_points, values)])
        in_words = [_best_change(best, advice.best), _wager_change(wager) if has_wager else ""]
        changes.append([name, str(each.left), *in_words])
        change_cells = [best.removed, best.advice.best] if best else []
        rows.append([str(card), each.left, *map(numbers.float_cell, values), *change_cells])
        entries[str(card)] = {
            "left": each.left,
            "effects": each.effects and numbers.each_as_json(each.effects),
            "best_changes": _change_data(best),
            "insurance_changes": _change_data(wager),
        }
    title = f"What removing one card adds to each value, {_POINTS}"
    header = ["Card", "Left", "Best action", WAGER.capitalize()]
    return joined(
        *PageTable(["Card", *choices], effects, "lr", title).in_lines_that_fit(),
        PageTable(header, changes, "lrl", "As more of one card leave").without_empty_columns(),
        {"removals": entries},
        csv_rows(*rows),
    )


def _change_data(change: Change | None) -> Data | None:
    if change is None:
        return None
    values = advice_data(change.advice)
    return {"removed": change.removed} | {key: values[key] for key in ("best", "actions", "insurance")}


def _best_change(change: Change | None, best_now: str) -> str:
    if change is None:
        return "no change"
    ties = " ties" if best_now in change.advice.tied else ""
    return f"{change.advice.best}{ties}, with {change.removed:,} removed"


def _wager_change(change: Change | None) -> str:
    return "no change" if change is None else f"{insurance_verdict(change.advice)}, with {change.removed:,} removed"


def _draw_leads(removal: HandRemoval, axes: Any) -> None:
    leads = {card: each.leads for card, each in removal.cards.items() if len(each.leads) > 1}
    for at, (card, lead) in enumerate(leads.items()):
        shares = 100 * np.array(list(lead)) / removal.cards[card].left
        style = {"marker": "os^vD"[at % 5], "markersize": 3, "linestyle": ["-", "--", ":"][at // 10 % 3]}
        axes.plot(shares, 100 * np.array(list(lead.values())), label=cards_in_words([card]), linewidth=1.2, **style)
    axes.axhline(0, color=INK, linewidth=0.8)
    axes.set(
        xlabel="Share of that card's copies that are removed, in %",
        ylabel=f"Lead of {printable(removal.advice.best)[:30]}, in points",
        title="Below the black line, another action is better",
    )
    if leads:
        axes.legend(loc="upper left", bbox_to_anchor=(1, 1), ncols=1 + len(leads) // 18, title="Card")
