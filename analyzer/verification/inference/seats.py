"""Which columns hold each seat's cards, and how the cards are written."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice, product

from analyzer.cards.card import TEN, Card
from analyzer.cards.kinds import Kinds
from analyzer.engines.kernels.logged import NEXT_HAND
from analyzer.rules.conventions import HOUSE_SIDE
from analyzer.rules.roles import PLAYER
from analyzer.verification.inference.trial import ENOUGH, AmbiguityError, Trial
from analyzer.verification.logs import hints
from analyzer.verification.logs.layout import BY_RANK, BY_SUIT, SEAT, CardIds, LogLayout, columns_argument
from analyzer.verification.logs.results import usual_side
from analyzer.verification.logs.values import tidy, words

#: Columns that together may hold a seat's cards.
Columns = tuple[int, ...]
_MOST_SEATINGS = 400
_PICTURE = re.compile(r"(?:[jqk]|jack|queen|king)[cdhs♣♦♥♠]?")
_ROWS_LOOKED_AT = 300
_ACE_LOW, _ACE_HIGH = "A23456789TJQK", "23456789TJQKA"


class Cards:
    """The first cells of each column that can be read as cards."""

    def __init__(self, trial: Trial, layout: LogLayout) -> None:
        read = trial.memos.of(trial.rules.seats[0], layout.but(up_card=1))
        self.of: dict[int, list[tuple[int, ...]]] = {}
        for at in range(trial.table.width):
            if trial.readable(layout, trial.rules.seats[0], at) > 0.5 or not trial.filled(at):
                cells = map(read.__getitem__, trial.cells(at)[:_ROWS_LOOKED_AT])
                self.of[at] = [cell if isinstance(cell, tuple) else () for cell in cells]

    def most(self, at: int) -> int:
        return max(map(len, self.of[at]), default=0)

    def share_with(self, at: int, cards: int = 1) -> float:
        return sum(len(cell) >= cards for cell in self.of[at]) / max(len(self.of[at]), 1)

    def is_fixed(self, at: int) -> bool:
        return self.most(at) > 0 and self.share_with(at, self.most(at)) > 0.9

    def starts(self, other: int, *columns: int) -> bool:
        """Whether these columns hold just the first of the other's cards."""
        parts = [sum(cells, ()) for cells in zip(*(self.of[at] for at in columns), strict=True)]
        pairs = list(zip(parts, self.of[other], strict=True))
        fits = sum(
            part == whole[: len(part)] or part[::-1] == whole[:2] or (NEXT_HAND in whole and part[:1] == whole[:1])
            for part, whole in pairs
        )
        is_shorter = sum(map(len, parts)) < sum(map(len, self.of[other]))
        return is_shorter and fits > 0.9 * len(pairs) and self.share_with(columns[0]) > 0.5

    def lists(self) -> list[int]:
        lists = [at for at in self.of if self.most(at) > 1 and self.share_with(at) > 0.1]
        return [at for at in lists if not any(self.starts(other, at) for other in lists)]

    def run_from(self, start: int, step: int) -> Columns:
        """The opening cards are always there, and each later column is filled only if the one before it is."""
        run, cards = [start], self.most(start)
        while (at := run[-1] + step) in self.of and not self.starts(at, start):
            pairs = zip(self.of[run[-1]], self.of[at], strict=True)
            gaps = sum(bool(later and not earlier) for earlier, later in pairs)
            if gaps or (cards >= 2 and len(self.of[at]) > 3 and self.share_with(at) > 0.95):
                break
            run, cards = [*run, at], cards + self.most(at)
            if self.most(at) > 1:
                break
        return tuple(run)


def seatings(trial: Trial, layout: LogLayout) -> list[LogLayout]:
    """The ways in which the columns could be the seats' cards, the likeliest first."""
    seats = [seat for seat in trial.rules.dealt_seats if not layout.has(seat)]
    if any(seat in trial.given for seat in seats):
        return []
    found = []
    for spelling in _spellings(trial, layout):
        cards = Cards(trial, spelling)
        choices = [_sources(trial, spelling, cards, seat) for seat in seats]
        apart = (each for each in product(*choices) if len({at for some in each for at in some}) == sum(map(len, each)))
        for chosen in islice(apart, _MOST_SEATINGS):
            seating = spelling.with_fields(
                {seat: _places(trial, some) for seat, some in zip(seats, chosen, strict=True)}
            )
            if _spelling_shows(trial, seating):
                found.append(seating)
        found += _with_holder(trial, spelling, cards) if len(seats) > 1 else ()
    return sorted(found, key=lambda seating: -hint_for_seats(trial, seating))[:_MOST_SEATINGS]


def hint_for_seats(trial: Trial, layout: LogLayout) -> int:
    """That for the seat that is least plainly named, and then for them all."""
    strengths = [_hint(trial, seat, trial.positions(layout, seat)) for seat in trial.rules.dealt_seats]
    return 100 * min(strengths, default=0) + sum(strengths)


def are_named(trial: Trial, layout: LogLayout) -> bool:
    """Whether the headers leave no doubt of whose cards they are."""
    seats = trial.rules.dealt_seats
    named = [seat in trial.given or trial.seat_named(trial.positions(layout, seat)[0]) == seat for seat in seats]
    return sum(named) >= len(seats) - 1 and hint_for_seats(trial, layout) >= 100 * hints.MENTIONS


def _hint(trial: Trial, seat: str, columns: Sequence[int]) -> int:
    return hints.IS_EXACTLY if seat in trial.given else min(trial.hint(seat, at) for at in columns)


def _places(trial: Trial, columns: Columns) -> tuple[str | int, ...]:
    return tuple(map(trial.table.place, columns))


def _sources(trial: Trial, layout: LogLayout, cards: Cards, seat: str) -> list[Columns]:
    rules, taken = trial.rules, {at for field in layout.fields for at in trial.positions(layout, field)}
    own = [at for at in cards.of if at not in taken and trial.seat_named(at) in (seat, None)]
    own = [at for at in own if not _is_named_otherwise(trial, layout, at, seat)]
    lists = cards.lists()
    sources: list[Columns] = [(at,) for at in lists]
    numbered = defaultdict[str, list[tuple[int, int]]](list)
    for at in own:
        if cards.most(at) < 2 and (name := re.fullmatch(r"(.*?)(\d{1,2})(\D*)", trial.table.name_at(at))):
            numbered[name[1] + name[3]].append((int(name[2]), at))
    groups = [tuple(at for _, at in sorted(group)) for group in numbered.values()]
    in_groups = {at for group in groups if len(group) > 1 for at in group}
    named = [at for at in own if trial.seat_named(at) == seat and not any(cards.starts(to, at) for to in lists)]
    groups += [tuple(named), tuple(at for at in named if cards.most(at) > 1 or cards.is_fixed(at))]
    starts = [at for at in own if cards.is_fixed(at) and at not in in_groups]
    if len(trial.cells(0)) < ENOUGH:  # Any number beside a hand could then pass for its missing card.
        starts = [at for at in starts if cards.most(at) == 1]
    groups += [cards.run_from(at, step) for step in (1, 2) for at in starts]
    groups = [group for group in groups if len(group) > 1 and cards.is_fixed(group[0])]
    sources += [group for group in groups if not any(cards.starts(to, *group) for to in lists)]
    # A column that never has two cards is mostly a total, or the dealer's up card alone.
    is_short = rules.conventions.total(()) is None and (seat != rules.house_seat or len(trial.cells(0)) < 30)
    if rules.most_cards(seat) < 2 or is_short:
        singles = [at for at in own if cards.most(at) == 1 and (cards.is_fixed(at) or at in named)]
        sources += [(at,) for at in singles if rules.opening_cards[rules.seats.index(seat)] < 2]
    if not rules.opening_cards[rules.seats.index(seat)]:  # Most rounds may then leave its column empty.
        sources += [(at,) for at in named]
    sources = [source for source in dict.fromkeys(sources) if set(source) <= set(own)]
    return sorted(sources, key=lambda source: (-_hint(trial, seat, source), len(source) > 1))


def _is_named_otherwise(trial: Trial, layout: LogLayout, at: int, seat: str) -> bool:
    """Small numbers can be read as cards whatever they are."""
    others = (field for field in layout.fields if field not in trial.rules.seats and not field.endswith("_total"))
    is_total = re.search("total|score|sum|points", trial.table.name_at(at).lower())
    return bool(is_total) or (
        not trial.hint(seat, at) and any(trial.hint(field, at) >= hints.MAY_NAME for field in others)
    )


def _with_holder(trial: Trial, layout: LogLayout, cards: Cards) -> Iterator[LogLayout]:
    """One column has everyone's cards, and another says whose."""
    holders = trial.positions(layout, "holder") or [
        at
        for at in trial.free(layout)
        if 1 < len(names := set(map(tidy, trial.cells(at)))) <= 9
        and any(usual_side(trial.rules, name) == HOUSE_SIDE for name in names)
    ]
    columns = [at for at in cards.of if cards.share_with(at) > 0.9 and at not in holders]
    for holder, at in product(holders if len(cards.lists()) < 2 else (), cards.lists() or columns):
        everyone = dict.fromkeys(trial.rules.dealt_seats, _places(trial, (at,)))
        yield trial.put(layout, "holder", holder).with_fields(everyone).but(row=SEAT)


def _spellings(trial: Trial, layout: LogLayout) -> Iterator[LogLayout]:
    """The usual way to write cards, and then those that the numbers in the log suggest."""
    rows = [words(cell) for at in range(trial.table.width) for cell in trial.cells(at)[:_ROWS_LOOKED_AT]]
    seen, in_lists = {word for row in rows for word in row}, {word for row in rows if len(row) > 1 for word in row}
    faces = {"11": "J"} if seen & {"12", "13"} and "11" in seen else {}
    pictures = [card for card in trial.rules.kinds.cards if card.value == TEN]
    if len(pictures) == 1 and pictures[0].rank != TEN and not any(map(_PICTURE.fullmatch, seen)):
        # Where no picture is ever written, a ten is how the log writes those, and no card that the deck lacks.
        layout = layout.but(cards=dict.fromkeys(sorted(seen & {"10", "t"}), str(pictures[0])))
    yield layout
    if faces:
        yield layout.but(cards=faces)
    if "0" in seen and (trial.rules.conventions.total([Card(TEN)]) == 0 or "0" in in_lists):
        yield layout.but(cards={"0": "T"})
    if {"0", "12"} <= in_lists:
        yield from (layout.but(cards={str(n): rank for n, rank in enumerate(ranks)}) for ranks in (_ACE_LOW, _ACE_HIGH))
    # The order of the suits cannot be told from a replay.
    if sum(str(number) in in_lists for number in range(32, 53)) > 2 and trial.rules.kinds.needs is not Kinds.CARDS:
        orders = product((BY_SUIT, BY_RANK), (0, 1), (_ACE_LOW, _ACE_HIGH))
        yield from (layout.but(card_ids=CardIds(*each)) for each in orders)


def _spelling_shows(trial: Trial, layout: LogLayout) -> bool:
    """Whether the seats' own cells call for the layout's way to write cards."""
    columns = [trial.positions(layout, seat) for seat in trial.rules.dealt_seats]
    seen = {word for some in columns for at in some for cell in set(trial.cells(at)) for word in words(cell)}
    zero_leads = any(words(cell)[:1] == ["0"] for some in columns for cell in set(trial.cells(some[0])))
    if layout.card_ids.order:
        return not any(map(str.isalpha, "".join(seen))) and max(map(len, seen), default=0) == 2
    if layout.cards and layout.cards.keys() <= {"10", "t"}:
        return not seen & {"12", "13"}
    if layout.cards.get("0"):
        return zero_leads and (len(layout.cards) > 1) == bool(seen & {"11", "12"}) and "13" not in seen
    is_zero_a_ten = (
        zero_leads and trial.rules.conventions.total([Card(TEN)]) == 0 and not seen & {"10", "t", "11", "12"}
    )
    return not is_zero_a_ten and bool(layout.cards) == bool(seen & {"12", "13"} and "11" in seen)


def with_split_hands(trial: Trial, layout: LogLayout) -> LogLayout:
    """Columns that are mostly empty, and otherwise hold a hand that starts as the player's does."""
    if not trial.is_open(layout, "split_hands"):
        return layout
    cards, player = Cards(trial, layout), trial.positions(layout, trial.rules.seats[0])[0]

    def holds_them(at: int) -> bool:
        hands = [(hand, first) for hand, first in zip(cards.of[at], cards.of.get(player, ()), strict=False) if hand]
        alike = sum(len(hand) > 1 and hand[:1] == first[:1] and hand != first for hand, first in hands)
        return cards.share_with(at) <= 0.5 and alike > 0.9 * len(hands)

    return trial.put(layout, "split_hands", *(at for at in trial.free(layout) if at in cards.of and holds_them(at)))


def shows_only_openings(trial: Trial, layout: LogLayout) -> bool:
    """Whether no seat ever has more than two cards, in a game where they often do."""
    rules, cards = trial.rules, Cards(trial, layout)
    most = [sum(cards.most(at) for at in trial.positions(layout, seat) if at in cards.of) for seat in rules.dealt_seats]
    rows = {tuple(trial.cells(at)[row] for at in cards.of) for row in range(min(len(trial.cells(0)), _ROWS_LOOKED_AT))}
    draws = rules.sees_whole_round and max(map(rules.most_cards, rules.dealt_seats)) > 2 and len(rules.seats) == 2
    return draws and max(most) <= 2 and len(rows) > 2 * ENOUGH and not layout.has("holder")


def require_plain_zeros(trial: Trial, layout: LogLayout) -> None:
    columns = (trial.positions(layout, seat) for seat in trial.rules.dealt_seats)
    lasts = [cell for some in columns if len(some) > 2 for cell in trial.cells(some[-1])]
    is_padded = len(lasts) > 40 and all(map(str.isdecimal, lasts)) and lasts.count("0") > len(lasts) / 2.5
    if layout.cards.get("0") == "T" and is_padded:
        question = (
            f"In {trial.table.name}, 0 stands both for a ten and for no card. Leave a missing card empty, or "
            f"verify the winners alone with {columns_argument({PLAYER: '', 'winner': 'NAME'})}."
        )
        raise AmbiguityError(question, layout.with_field(trial.rules.seats[0]).left_open("winner"))


def holds_numbers(trial: Trial, at: int) -> bool:
    """Whether a column lists numbers, some of them too high for a card's face."""
    cells = [words(cell) for cell in trial.filled(at)[:_ROWS_LOOKED_AT]]
    numbers = [int(word) for cell in cells if len(cell) > 1 for word in cell if word.isdecimal() and len(word) < 4]
    return len(numbers) > len(cells) and sum(number > 14 for number in numbers) > len(numbers) / 3
