"""Where a log's header is, and which of its cells list several seats or rounds."""

import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from analyzer.engines.bet_rules import BetRules
from analyzer.engines.kernels.logged import NEXT_HAND
from analyzer.rules.roles import PLAYER
from analyzer.support.errors import LogError
from analyzer.support.files.batches import filled_width
from analyzer.support.files.delimited import MARKS, NONE, SPACES
from analyzer.support.files.records import Row
from analyzer.support.files.rows import Source
from analyzer.support.numbers import most
from analyzer.verification.inference.trial import Trial
from analyzer.verification.logs import hints
from analyzer.verification.logs.cutting import Pattern
from analyzer.verification.logs.layout import ROUND, SEAT, LogLayout, field_names
from analyzer.verification.logs.parts import names_in
from analyzer.verification.logs.results import usual_side
from analyzer.verification.logs.table import is_run, usual_width
from analyzer.verification.logs.values import UnreadableError, is_title, list_items, read_amount
from analyzer.verification.thresholds import FEW, MOSTLY, NEARLY_ALL, SAMPLE

#: As in ", Player's hand: " or " stake=". A label has several words only where a mark shows its start.
_LABEL = re.compile(r"((?:^|[,;|] ?)((?:[^\W\d][\w']+ )*[^\W\d]\w*)| ([^\W\d]\w*))( ?[:=] ?)")
_CARD = r"[cdhs♣♦♥♠]?(\d\d?|[atjqk])[cdhs♣♦♥♠]?"
_HAND = re.compile(rf"\W*{_CARD}(\W+{_CARD})+\W*|\[.*\d.*\]|.* of (clubs|diamonds|hearts|spades).*", re.IGNORECASE)


def bare_layout(rules: BetRules, source: Source) -> LogLayout:
    """A layout with the file's separator and the line of its header, and no column for any field."""
    layout = LogLayout(dict.fromkeys(field_names(rules), ()))
    if source.separator and _is_one_value_a_line(rules, source):
        source.separator = NONE
    rows = [row for row in source.head if filled_width(row.cells)]
    if not rows:
        raise LogError(f"{source.name} is empty. Give a log with a row for each round.")
    header_line = _header_line(rules, rows, list(layout.fields)) if rows[0].line else 0
    pattern = _labelled_pattern(source)
    if pattern and (not header_line or Pattern(pattern).parts(source.first_lines[header_line - 1])):
        return layout.but(separator=NONE, cut={"1": (pattern,)})
    return layout.but(separator=source.separator, header_line=header_line)


def _labelled_pattern(source: Source) -> str:
    """The pattern of the lines, if most have the same labels, as in "Coup: 1, Result: banker". Otherwise ""."""
    lines = [" ".join(line.split()) for line in source.first_lines[:SAMPLE] if re.search(r"\w", line)]
    shapes = [_LABEL.findall(line) for line in lines]
    labels = max(shapes, key=shapes.count, default=[])
    names, widths = [words or word for _, words, word, _ in labels], _widths(source)
    has_bare_cells = source.separator in MARKS and len(widths) == 1 and max(widths) > len(names) + 1
    if not 1 < len(set(names)) == len(names) or has_bare_cells or not most(shape == labels for shape in shapes):
        return ""
    pattern = "".join(f"{text}{mark}{{{name}}}" for (text, *_, mark), name in zip(labels, names, strict=True))
    return pattern if pattern[0].isalpha() else "{}" + pattern


def _widths(source: Source) -> Counter[int]:
    return Counter(len(cells) for _, cells in source.head[:SAMPLE] if filled_width(cells))


def is_prose(source: Source) -> bool:
    """Whether the lines are sentences of several kinds, and not rows."""
    lines = [line for line in source.first_lines[:SAMPLE] if line.strip() and not re.match(r"(?i)\W*(#|shoe)", line)]
    widths = _widths(source)
    if len(lines) < FEW or len(widths) < 2 or source.separator == NONE:
        return False
    is_wordy = most(re.match(r"\W*[^\W\d]['\w]{2,}:? \S", line) for line in lines)
    is_ragged = source.separator == SPACES or max(widths[n] for n in widths if n > 1) < MOSTLY * widths.total()
    first_words = Counter(re.sub(r"\d+", "", line.split()[0]) for line in lines)
    return is_wordy and is_ragged and max(first_words.values()) < NEARLY_ALL * len(lines)


def _is_one_value_a_line(rules: BetRules, source: Source) -> bool:
    """Whether each line is one value, such as "-1,5" or "Player wins", which the separator would cut in two."""
    lines = [line.strip() for line in source.first_lines[:SAMPLE] if line.strip()]
    values = [line for line in lines if not is_title([line], 1)]
    if source.separator == SPACES:
        is_phrase = [not re.search(r"\d", line) and usual_side(rules, line) is not None for line in values]
        return sum(is_phrase) >= MOSTLY * len(values) > 0
    amounts = [line for line in values if re.fullmatch(r"[-+]?\d+(,\d+)?", line)]
    return len(amounts) >= max(len(values) - 1, 1) and any("," not in line for line in amounts)


def _header_line(rules: BetRules, rows: Sequence[Row], fields: Sequence[str]) -> int:
    """The line of the header, or 0. Of the early rows that hold only names, it is the one that names most fields."""
    width, headers, rounds = usual_width(rows), [], 0
    for row in rows[:SAMPLE]:
        if _holds_names(rules, row, rows, width):
            strengths = (max(hints.strength(field, cell, rules) for field in fields) for cell in row.cells)
            headers.append((sum(strength >= hints.MAY_NAME for strength in strengths), len(row.cells) == width, row))
        elif len(row.cells) == width and not is_title(row.cells, width):
            rounds += 1
            if rounds >= FEW:
                break
    return max(headers, key=lambda header: header[:2])[2].line if headers else 0


def _holds_names(rules: BetRules, row: Row, rows: Sequence[Row], width: int) -> bool:
    """Whether a row could be the header of these rows, which mostly have `width` cells."""
    cells = [cell.strip() for cell in row.cells]
    names = [cell for cell in cells if cell]
    counts_from_0 = names == list(map(str, range(len(names))))  # As pandas heads columns that have no names.
    if counts_from_0 and row is rows[0] and (len(names) > 2 or not cells[0]):
        return True
    fewest_names = 1 if width == 2 and not cells[0] else min(width, 2)  # An index may have no name.
    if len(names) < fewest_names or (len(cells) < width and len(rows) > FEW):
        return False
    if any(_is_amount(name) or _HAND.fullmatch(name) or not re.search(r"[^\W\d]|^[#№]$", name) for name in names):
        return False
    if width == 1:
        below = [each.cells[0] for each in rows[:SAMPLE] if each is not row]
        heads_amounts = most(map(_is_amount, below))
        is_result = usual_side(rules, names[0]) is not None or is_run(names) or names[0] in below
        return len(names) == 1 and not re.search(r"\d|:", names[0]) and (heads_amounts or not is_result)
    # A word that comes again lower in its column is a value.
    others = [other for _, other in rows[:SAMPLE] if names_in(other) != names_in(row.cells)]
    recurs = sum(
        any(other[column : column + 1] == [cell] for other in others) for column, cell in enumerate(row.cells) if cell
    )
    are_apart = 2 * recurs < len(names) if others else len(set(names)) == len(names)
    return are_apart and not names[0].startswith("```")


def _is_amount(text: str) -> bool:
    with suppress(UnreadableError):
        read_amount(text)
        return True
    return False


def with_lists(trial: Trial, layout: LogLayout) -> LogLayout:
    """Find the columns in which each cell lists several seats, or several rounds."""
    columns, house = range(trial.table.width), trial.rules.house_seat
    of_hands = [column for column in columns if _lists_hands(trial, layout, column)]
    if not of_hands:
        return layout
    sizes = np.array([[len(list_items(cell)) for cell in trial.cells(column)[:SAMPLE]] for column in columns])
    has_as_many = (sizes == sizes[of_hands[0]]).sum(axis=1) >= NEARLY_ALL * sizes.shape[1]
    # The house's one hand may have as many cards as there are seats.
    lists = [
        column
        for column in columns
        if has_as_many[column] and (column in of_hands or trial.seat_named(column) != house)
    ]
    lists_house_too = len(of_hands) > 1 and any(trial.seat_named(column) != PLAYER for column in of_hands)
    return layout.but(lists=tuple(map(trial.table.place, lists)), row=ROUND if lists_house_too else SEAT)


def _lists_hands(trial: Trial, layout: LogLayout, column: int) -> bool:
    """Whether most of the column's cells list several hands that are no split, whose hands start with the same card."""
    read, cells = trial.memos.of(trial.rules.seats[0], layout), trial.sample(column)

    def is_a_list(cell: str) -> bool:
        hands = [read.listed(item) for item in list_items(cell)[:SAMPLE]]
        if not all(hands):
            return False
        is_split = len({hand[0] for hand in hands}) == 1 and not any(NEXT_HAND in hand for hand in hands)
        return not is_split and sum(len(hand) > 1 for hand in hands) > 1

    # A cell or two with two hands may be splits that the rules do not allow.
    return most(map(is_a_list, cells)) and (len(cells) > 2 or len(list_items(cells[0])) > 2)
