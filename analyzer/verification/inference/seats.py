"""Which columns hold each seat's cards, and how the cards are written."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice, product

from analyzer.cards.card import TEN, Card
from analyzer.cards.kinds import Kinds
from analyzer.engines.bet_rules import FINAL
from analyzer.engines.kernels.logged import NEXT_HAND
from analyzer.rules.conventions import HOUSE_SIDE
from analyzer.rules.roles import PLAYER, SeatRole
from analyzer.support.numbers import most
from analyzer.verification.inference.refusal import AmbiguityError
from analyzer.verification.inference.trial import Trial
from analyzer.verification.logs import hints
from analyzer.verification.logs.cards import HIGHEST_FACE
from analyzer.verification.logs.layout import BY_RANK, BY_SUIT, SEAT, CardIds, LogLayout, columns_argument
from analyzer.verification.logs.results import usual_side
from analyzer.verification.logs.values import tidy, words
from analyzer.verification.thresholds import (
    ENOUGH_ROUNDS,
    FEW,
    MOST_WORDS,
    MOSTLY,
    NEARLY_ALL,
    SAMPLE,
    SEATINGS_TRIED,
    SELDOM,
)

#: Columns that together may hold a seat's cards.
Columns = tuple[int, ...]
#: Cards that are numbered through the deck reach these, which no face or total does.
_HIGH_NUMBERS = range(32, 53)
_PICTURE = re.compile(r"(?:[jqk]|jack|queen|king)[cdhs♣♦♥♠]?")
_RUN_OF_RANKS = re.compile(r"(?=.*\d)(?=.*[tjqka])([2-9tjqka]|10){3,}")
_ACE_LOW, _ACE_HIGH = "A23456789TJQK", "23456789TJQKA"


class CardColumns:
    """The first cells of each column that is empty, or that can mostly be read as cards."""

    def __init__(self, trial: Trial, layout: LogLayout) -> None:
        read = trial.memos.of(trial.rules.seats[0], layout.but(up_card=1))
        #: By column: the cards of each cell.
        self.of: dict[int, list[tuple[int, ...]]] = {}
        for column in range(trial.table.width):
            if trial.readable_share(layout, trial.rules.seats[0], column) > MOSTLY or not trial.filled(column):
                self.of[column] = list(map(read.listed, trial.cells(column)[:SAMPLE]))

    def most(self, column: int) -> int:
        """The most cards in any of the column's cells."""
        return max(map(len, self.of[column]), default=0)

    def share_with(self, column: int, cards: int = 1) -> float:
        """The share of the column's cells that have at least so many cards."""
        return sum(len(cell) >= cards for cell in self.of[column]) / max(len(self.of[column]), 1)

    def is_fixed(self, column: int) -> bool:
        """Whether nearly every cell has the same number of cards, as the opening cards do."""
        return self.most(column) > 0 and self.share_with(column, self.most(column)) > NEARLY_ALL

    def repeat_start_of(self, other: int, *columns: int) -> bool:
        """Whether these columns hold just the first cards of the `other`, as a column of up cards does."""
        parts = [sum(cells, ()) for cells in zip(*(self.of[column] for column in columns), strict=True)]
        pairs = list(zip(parts, self.of[other], strict=True))
        fits = sum(
            part == whole[: len(part)] or part[::-1] == whole[:2] or (NEXT_HAND in whole and part[:1] == whole[:1])
            for part, whole in pairs
        )
        is_shorter = sum(map(len, parts)) < sum(map(len, self.of[other]))
        return is_shorter and fits > NEARLY_ALL * len(pairs) and most(self.of[columns[0]])

    def lists(self) -> list[int]:
        """The columns that hold whole hands, several cards to a cell."""
        lists = [column for column in self.of if self.most(column) > 1 and self.share_with(column) > SELDOM]
        return [column for column in lists if not any(self.repeat_start_of(other, column) for other in lists)]

    def run_from(self, start: int, step: int) -> Columns:
        """The columns, from `start` and `step` apart, that could hold one hand a card at a time.

        The opening cards are always there, and each later column is filled only if the one before it is.
        """
        run, cards = [start], self.most(start)
        while (column := run[-1] + step) in self.of and not self.repeat_start_of(column, start):
            pairs = zip(self.of[run[-1]], self.of[column], strict=True)
            gaps = sum(bool(later and not earlier) for earlier, later in pairs)
            is_always_filled = len(self.of[column]) >= FEW and self.share_with(column) > NEARLY_ALL
            if gaps or (cards >= 2 and is_always_filled):  # That would be the next seat's first card.
                break
            run, cards = [*run, column], cards + self.most(column)
            if self.most(column) > 1:
                break
        return tuple(run)


def seatings(trial: Trial, layout: LogLayout) -> list[LogLayout]:
    """The ways in which the columns could be the seats' cards, the likeliest first."""
    seats = [seat for seat in trial.rules.dealt_seats if not layout.has(seat)]
    if any(seat in trial.given for seat in seats):
        return []
    found = []
    for spelling in _spellings(trial, layout):
        cards = CardColumns(trial, spelling)
        choices = [_sources(trial, spelling, cards, seat) for seat in seats]
        for chosen in islice(filter(_share_no_column, product(*choices)), SEATINGS_TRIED):
            places = {seat: tuple(map(trial.table.place, some)) for seat, some in zip(seats, chosen, strict=True)}
            if _spelling_shows(trial, seating := spelling.with_fields(places)):
                found.append(seating)
        found += _with_holder(trial, spelling, cards) if len(seats) > 1 and not trial.rules.has_draw else ()
    return sorted(found, key=partial(hint_for_seats, trial), reverse=True)[:SEATINGS_TRIED]


def _share_no_column(by_seat: Sequence[Columns]) -> bool:
    return len(set().union(*by_seat)) == sum(map(len, by_seat))


def hint_for_seats(trial: Trial, layout: LogLayout) -> tuple[int, int]:
    """How plainly the headers name the seats' columns: first by the least plainly named seat, and then by all."""
    strengths = [_hint(trial, seat, trial.positions(layout, seat)) for seat in trial.rules.dealt_seats]
    return min(strengths, default=0), sum(strengths)


def are_named(trial: Trial, layout: LogLayout) -> bool:
    """Whether the headers leave no doubt of whose cards they are."""
    seats = trial.rules.dealt_seats
    named = [seat in trial.given or trial.seat_named(trial.positions(layout, seat)[0]) == seat for seat in seats]
    return sum(named) >= len(seats) - 1 and hint_for_seats(trial, layout)[0] >= hints.MENTIONS


def _hint(trial: Trial, seat: str, columns: Sequence[int]) -> int:
    """How plainly the headers say that all these columns are the seat's."""
    return hints.IS_EXACTLY if seat in trial.given else min(trial.hint(seat, column) for column in columns)


def _sources(trial: Trial, layout: LogLayout, cards: CardColumns, seat: str) -> list[Columns]:
    """Each column, or group of columns, that could hold this seat's cards. The likeliest come first."""
    rules, taken = trial.rules, trial.taken_columns(layout)
    own = [column for column in cards.of if column not in taken and trial.seat_named(column) in (seat, None)]
    own = [column for column in own if not _is_named_otherwise(trial, layout, column, seat)]
    lists, opening_cards = cards.lists(), rules.opening_cards[rules.seats.index(seat)]

    def is_part_of_a_list(*columns: int) -> bool:
        return any(cards.repeat_start_of(whole, *columns) for whole in lists)

    named = [column for column in own if trial.seat_named(column) == seat and not is_part_of_a_list(column)]
    sources: list[Columns] = [(column,) for column in lists]
    sources += [group for group in _groups(trial, cards, own, named) if not is_part_of_a_list(*group)]
    # A column that never has two cards is mostly a total, or the dealer's up card alone.
    may_be_total = rules.conventions.total(()) is not None
    may_be_up_card = seat == rules.house_seat and not trial.is_short
    may_hold_one_card = rules.most_cards(seat) < 2 or not (may_be_total or may_be_up_card)
    if may_hold_one_card and opening_cards < 2:
        sources += [(at,) for at in own if cards.most(at) == 1 and (cards.is_fixed(at) or at in named)]
    if not opening_cards:  # Most rounds may then leave its column empty.
        sources += [(column,) for column in named]
    if rules.has_fixed_deal:
        sources = _of_fixed_size(trial, cards, seat, [*sources, *((column,) for column in named), tuple(named)])
    sources = [source for source in dict.fromkeys(sources) if set(source) <= set(own)]
    return sorted(sources, key=lambda source: (-_hint(trial, seat, source), len(source) > 1))


def _of_fixed_size(trial: Trial, cards: CardColumns, seat: str, sources: list[Columns]) -> list[Columns]:
    """Those sources that mostly have as many cards as the seat gets. With fewer, any round would replay as a fold."""
    due = trial.rules.most_cards(seat)

    def fits(source: Columns) -> bool:
        sizes = Counter(sum(map(len, cells)) for cells in zip(*(cards.of[column] for column in source), strict=True))
        is_named = _hint(trial, seat, source) >= hints.MAY_NAME
        if seat == FINAL and max(sizes) <= due and (is_named or len(sizes) > 2):  # It may have just the cards drawn.
            return True
        is_whole = [size == due or (size > due and not trial.rules.sees_whole_round) for size in sizes.elements()]
        return sum(is_whole) > SELDOM * len(is_whole)

    sources = [source for source in sources if source and set(source) <= cards.of.keys()]
    fitting = list(filter(fits, sources))
    if seat == trial.rules.roles.seat(SeatRole.HOUSE):  # His whole hand may be sorted, with the up card beside it.
        ups = [column for column in cards.of if cards.most(column) == 1 and trial.seat_named(column) == seat]
        pairs = [(up, *whole) for up, whole in product(ups, fitting) if up not in whole]
        fitting = [source for source in pairs if not cards.repeat_start_of(source[1], source[0])] or fitting
    # In a short log, the one row that has too few cards may be all that there is.
    return fitting or [source for source in sources if trial.is_short and _hint(trial, seat, source) >= hints.MAY_NAME]


def _groups(trial: Trial, cards: CardColumns, columns: list[int], named: list[int]) -> list[Columns]:
    """The groups of these columns that could share one hand: numbered alike, `named` for its seat, or side by side."""
    numbered = defaultdict[str, list[tuple[int, int]]](list)
    for column in columns:
        if cards.most(column) < 2 and (name := re.fullmatch(r"(.*?)(\d{1,2})(\D*)", trial.table.name_at(column))):
            numbered[name[1] + name[3]].append((int(name[2]), column))
    groups = [tuple(column for _, column in sorted(group)) for group in numbered.values()]
    in_groups = {column for group in groups if len(group) > 1 for column in group}
    groups += [tuple(named), tuple(column for column in named if cards.most(column) > 1 or cards.is_fixed(column))]
    starts = [column for column in columns if cards.is_fixed(column) and column not in in_groups]
    if trial.is_short:  # Any number beside a hand could then pass for its missing card.
        starts = [column for column in starts if cards.most(column) == 1]
    # With a step of 2, two seats' columns alternate in the order of the deal.
    groups += [cards.run_from(column, step) for step in (1, 2) for column in starts]
    if trial.rules.has_fixed_deal:
        sizes = set(map(trial.rules.most_cards, trial.rules.dealt_seats))
        groups += [tuple(range(start, start + size)) for start in starts for size in sizes if cards.most(start) == 1]
    groups = [group for group in groups if set(group) <= cards.of.keys()]
    return [group for group in groups if len(group) > 1 and (trial.rules.has_fixed_deal or cards.is_fixed(group[0]))]


def _is_named_otherwise(trial: Trial, layout: LogLayout, column: int, seat: str) -> bool:
    """Whether the header says that a column is a total or another field. Any small numbers can be read as cards."""
    others = (field for field in layout.fields if field not in trial.rules.seats and not field.endswith("_total"))
    if re.search("total|score|sum|points", trial.table.name_at(column).lower()):
        return True
    return not trial.hint(seat, column) and any(trial.hint(field, column) >= hints.MAY_NAME for field in others)


def _with_holder(trial: Trial, layout: LogLayout, cards: CardColumns) -> Iterator[LogLayout]:
    """The seatings in which one column has everyone's cards, and another says whose."""
    holders = trial.positions(layout, "holder") or [
        column
        for column in trial.free_columns(layout)
        if 1 < len(names := set(map(tidy, trial.cells(column)))) <= MOST_WORDS
        and any(usual_side(trial.rules, name) == HOUSE_SIDE for name in names)
    ]
    columns = [column for column in cards.of if cards.share_with(column) > NEARLY_ALL and column not in holders]
    for holder, column in product(holders if len(cards.lists()) < 2 else (), cards.lists() or columns):
        everyone = dict.fromkeys(trial.rules.dealt_seats, (trial.table.place(column),))
        yield trial.assign(layout, "holder", holder).with_fields(everyone).but(row=SEAT)


def _spellings(trial: Trial, layout: LogLayout) -> Iterator[LogLayout]:
    """The layout with the usual way to write cards, and then with each way that the numbers in the log suggest."""
    rules = trial.rules
    cells = [words(cell) for column in range(trial.table.width) for cell in trial.cells(column)[:SAMPLE]]
    seen = {word for cell in cells for word in cell}
    in_lists = {word for cell in cells if len(cell) > 1 for word in cell}
    tens = [card for card in rules.kinds.cards if card.value == TEN]
    deck_lacks_tens = len(tens) == 1 and tens[0].rank != TEN
    if deck_lacks_tens and not any(map(_PICTURE.fullmatch, seen)):
        # Where no picture is ever written, a ten is how the log writes those, and no card that the deck lacks.
        layout = layout.but(cards=dict.fromkeys(sorted(seen & {"10", "t"}), str(tens[0])))
    if any(_RUN_OF_RANKS.fullmatch(word) for word in seen):  # Where 3TJ is three cards, so is 648.
        layout = layout.but(run_together=True)
    yield layout
    if _numbers_pictures(seen):
        yield layout.but(cards={"11": "J"})
    if "0" in seen and (_tens_count_nothing(trial) or "0" in in_lists):
        yield layout.but(cards={"0": "T"})
    if {"0", "12"} <= in_lists:  # The ranks are numbered from 0.
        yield from (layout.but(cards={str(n): rank for n, rank in enumerate(ranks)}) for ranks in (_ACE_LOW, _ACE_HIGH))
    is_numbered_through = any(str(number) in in_lists for number in _HIGH_NUMBERS)
    if is_numbered_through and rules.kinds.needs is not Kinds.CARDS:  # A replay cannot tell the order of the suits.
        orders = product((BY_SUIT, BY_RANK), (0, 1), (_ACE_LOW, _ACE_HIGH))
        yield from (layout.but(card_ids=CardIds(*each)) for each in orders)


def _numbers_pictures(seen: set[str]) -> bool:
    """Whether 11 comes with 12 or 13, and so is a jack and not an ace."""
    return "11" in seen and bool(seen & {"12", "13"})


def _tens_count_nothing(trial: Trial) -> bool:
    """Whether a ten is worth 0, as in baccarat, so that a log may well write it so."""
    return trial.rules.conventions.total([Card(TEN)]) == 0


def _spelling_shows(trial: Trial, layout: LogLayout) -> bool:
    """Whether the seats' own cells call for the layout's way to write cards, which any column may have suggested."""
    by_seat = [trial.positions(layout, seat) for seat in trial.rules.dealt_seats]
    seen = {word for some in by_seat for column in some for cell in set(trial.cells(column)) for word in words(cell)}
    # A 0 that starts a hand is a card, and no padding.
    zero_leads = any(words(cell)[:1] == ["0"] for some in by_seat for cell in set(trial.cells(some[0])))
    if layout.card_ids.order:
        return not any(map(str.isalpha, "".join(seen))) and max(map(len, seen), default=0) == 2
    if layout.cards and layout.cards.keys() <= {"10", "t"}:
        return not seen & {"12", "13"}
    if layout.cards.get("0"):
        numbers_every_rank = len(layout.cards) > 1
        return zero_leads and numbers_every_rank == bool(seen & {"11", "12"}) and "13" not in seen
    is_zero_a_ten = zero_leads and _tens_count_nothing(trial) and not seen & {"10", "t", "11", "12"}
    return not is_zero_a_ten and bool(layout.cards) == _numbers_pictures(seen)


def with_split_hands(trial: Trial, layout: LogLayout) -> LogLayout:
    """Take for a split's further hands the columns that are mostly empty, and else start as the player's does."""
    if not trial.is_open(layout, "split_hands"):
        return layout
    cards, player = CardColumns(trial, layout), trial.positions(layout, trial.rules.seats[0])[0]

    def holds_them(column: int) -> bool:
        hands = [(hand, first) for hand, first in zip(cards.of[column], cards.of.get(player, ()), strict=False) if hand]
        alike = sum(len(hand) > 1 and hand[:1] == first[:1] and hand != first for hand, first in hands)
        return not most(cards.of[column]) and alike > NEARLY_ALL * len(hands)

    columns = [column for column in trial.free_columns(layout) if column in cards.of and holds_them(column)]
    return trial.assign(layout, "split_hands", *columns)


def shows_only_openings(trial: Trial, layout: LogLayout) -> bool:
    """Whether no seat ever has more than two cards, in many different rounds of a game where they often do."""
    rules, cards = trial.rules, CardColumns(trial, layout)
    held = [sum(cards.most(at) for at in trial.positions(layout, seat) if at in cards.of) for seat in rules.dealt_seats]
    are_many = len(set(zip(*cards.of.values(), strict=True))) > ENOUGH_ROUNDS
    seats_draw = rules.sees_whole_round and max(map(rules.most_cards, rules.dealt_seats)) > 2 and len(rules.seats) == 2
    return seats_draw and not rules.has_fixed_deal and max(held) <= 2 and are_many and not layout.has("holder")


def require_plain_zeros(trial: Trial, layout: LogLayout) -> None:
    """Refuse a seating that reads 0 as a ten, if its last columns are also padded with 0."""
    columns = (trial.positions(layout, seat) for seat in trial.rules.dealt_seats)
    lasts = [cell for some in columns if len(some) > 2 for cell in trial.cells(some[-1])]
    is_padded = not trial.is_short and all(map(str.isdecimal, lasts)) and most(cell == "0" for cell in lasts)
    if layout.cards.get("0") == "T" and is_padded:
        cause = f"In {trial.table.name}, 0 stands both for a ten and for no card."
        way_out = f"Leave a missing card empty, or verify the rest with {columns_argument({PLAYER: ''})}."
        raise AmbiguityError(cause, layout, way_out)


def holds_numbers(trial: Trial, column: int) -> bool:
    """Whether a column lists numbers, most of them too high for a card's face."""
    cells = [words(cell) for cell in trial.sample(column)]
    numbers = [int(word) for cell in cells if len(cell) > 1 for word in cell if hints.is_whole_number(word)]
    return len(numbers) > len(cells) and most(number > HIGHEST_FACE for number in numbers)
