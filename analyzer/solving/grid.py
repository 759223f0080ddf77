"""The tables of a sweep, or of a page of charts: every combination of some values of some rules."""

import math
import re
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from analyzer.cards.shoe import Shoe
from analyzer.rules.bet import is_payout
from analyzer.rules.choosing_shoe import shoe_for
from analyzer.rules.game import Game, deck_of
from analyzer.support.errors import RuleError, ShoeError, StudyError, argument
from analyzer.support.limits import MOST_SWEEP_TABLES
from analyzer.support.numbers import check_commas_divide

DECKS = "decks"
#: One table of a grid. By rule, or "decks": its value there.
Point = Mapping[str, Any]


class RuleGrid(NamedTuple):
    """The tables are numbered so that the last rule changes fastest."""

    #: By rule, or "decks": the values that it takes.
    axes: Mapping[str, tuple[Any, ...]]

    @property
    def size(self) -> int:
        return math.prod(map(len, self.axes.values()))

    def point(self, number: int) -> dict[str, Any]:
        """The table that has this number, from 0."""
        places = {}
        for name, values in reversed(list(self.axes.items())):
            number, places[name] = divmod(number, len(values))
        return {name: values[places[name]] for name, values in self.axes.items()}


def read_grid(game: Game, shoe: Shoe, vary: object) -> RuleGrid:
    """From the user's `vary`. Every value is checked at once, so that a slip of the pen does not wait for its row."""
    if not isinstance(vary, Mapping):
        raise StudyError(f'What is varied is a dict, like {{"decks": [1, 2, 6]}}, not {vary!r}.')
    axes: dict[str, tuple[Any, ...]] = {}
    size = 1
    for name, written in vary.items():
        values = _listed(str(name), written)
        if (size := size * len(values)) > MOST_SWEEP_TABLES:
            raise _too_many()
        if str(name).strip().lower() == DECKS:
            if shoe.deck_count is None:
                raise ShoeError(
                    f"{varied_decks_argument()} and {argument('a shoe made from counts', '--shoe')} both say what the "
                    "shoe is. Give one of them."
                )
            read = [(DECKS, Shoe.decks(value).deck_count) for value in values]
        else:
            read = [game.read_rule(str(name), value) for value in values]
        # A paytable's line may be set by an option. It is varied as that option only if every value can be.
        rules = [rule for rule, _ in read]
        rule = next(filter(is_payout, rules), rules[0])
        if rule in axes:
            raise RuleError(
                f"{rule} is varied twice. List all of its values in one {argument('entry of vary=', '--vary')}."
            )
        axes[rule] = tuple(value for _, value in read)
    return RuleGrid(axes)


def rules_at(point: Point) -> dict[str, Any]:
    return {name: value for name, value in point.items() if name != DECKS}


def shoe_at(game: Game, base: Shoe, point: Point) -> Shoe:
    """The shoe of one table, whose rules are those of `game`: the base with the point's decks, less its seen cards."""
    if DECKS not in point:
        return shoe_for(game, base)
    shoe = base.with_decks(point[DECKS]).for_deck(deck_of(game))
    return shoe.without(base.seen) if base.seen else shoe


def varied_decks_argument() -> str:
    return argument('"decks" in vary=', "--vary decks")


def vary_example() -> str:
    return argument('vary={"decks": [1, 2, 6]}', "--vary decks=1,2,6")


def _too_many() -> StudyError:
    return StudyError(f"The grid has more than {MOST_SWEEP_TABLES:,} tables. Give {argument('vary')} fewer values.")


def _listed(name: str, written: Any) -> list[Any]:
    """One rule's values, not yet read: from a list, or from text with commas, where 1..8 is each whole number."""
    if isinstance(written, str):
        check_commas_divide(written)
    items = re.split(r"\s*[,;]\s*", written.strip("[] ,;")) if isinstance(written, str) else written
    values: list[Any] = []
    for item in items if isinstance(items, Iterable) else [items]:
        span = re.fullmatch(r"([0-9]{1,9})\s*\.\.\s*([0-9]{1,9})", item) if isinstance(item, str) else None
        more = range(int(span[1]), int(span[2]) + 1) if span and int(span[1]) <= int(span[2]) else [item]
        if len(values) + len(more) > MOST_SWEEP_TABLES:
            raise _too_many()
        values += more
    if values in ([], [""]):
        varied = argument(f'"{name}" in vary=', f"--vary {name}")
        raise RuleError(f"{varied} has no values. List them with commas: {vary_example()}.")
    return values
