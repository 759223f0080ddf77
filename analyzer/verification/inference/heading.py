"""Where a log's header is, and which of its cells list several seats or rounds."""

import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress

from analyzer.engines.bet_rules import BetRules
from analyzer.engines.kernels.logged import NEXT_HAND
from analyzer.rules.roles import PLAYER
from analyzer.support.errors import LogError
from analyzer.support.files.batches import filled_width
from analyzer.support.files.delimited import NONE, SPACES
from analyzer.support.files.records import Row
from analyzer.support.files.rows import Source
from analyzer.verification.inference.trial import Trial
from analyzer.verification.logs import hints
from analyzer.verification.logs.layout import ROUND, SEAT, LogLayout
from analyzer.verification.logs.parts import names_in
from analyzer.verification.logs.results import usual_side
from analyzer.verification.logs.table import is_run, usual_width
from analyzer.verification.logs.values import UnreadableError, is_title, list_items, read_amount

_ROWS_BEFORE_A_HEADER = 50
_CARD = r"[cdhs♣♦♥♠]?(\d\d?|[atjqk])[cdhs♣♦♥♠]?"
_HAND = re.compile(rf"\W*{_CARD}(\W+{_CARD})+\W*|\[.*\d.*\]|.* of (clubs|diamonds|hearts|spades).*", re.IGNORECASE)


def with_heading(rules: BetRules, source: Source, layout: LogLayout) -> LogLayout:
    if source.separator and _is_one_value_a_line(rules, source):
        source.separator = NONE
    rows = [row for row in source.head if filled_width(row.cells)]
    if not rows:
        raise LogError(f"{source.name} is empty. Give a log with a row for each round.")
    header_line = _header_line(rules, rows, list(layout.fields)) if rows[0].line else 0
    return layout.but(separator=source.separator, header_line=header_line)


def is_prose(source: Source) -> bool:
    """Whether the lines are sentences of several kinds, and not rows."""
    lines = [line for line in source.first_lines[:300] if line.strip() and not re.match(r"\W*(#|shoe)", line.lower())]
    widths = Counter(len(cells) for _, cells in source.head[:300] if filled_width(cells))
    wordy = sum(bool(re.match(r"\W*[^\W\d]['\w]{2,}:? \S", line)) for line in lines)
    openings = Counter(re.sub(r"\d+", "", line.split()[0]) for line in lines)
    is_ragged = source.separator == SPACES or max(widths.values()) < 0.7 * widths.total() or widths[1] > len(lines) / 2
    names_no_columns = source.separator != NONE and max(openings.values(), default=0) < 0.7 * len(lines)
    return len(lines) > 3 and wordy > 0.6 * len(lines) and is_ragged and names_no_columns and len(widths) > 1


def _is_one_value_a_line(rules: BetRules, source: Source) -> bool:
    """Such as "-1,5" or "Player wins", which a separator would cut in two."""
    lines = [line.strip() for line in source.first_lines[:200] if line.strip()]
    values = [line for line in lines if not is_title([line], 1)]
    if source.separator == SPACES:
        is_phrase = [not re.search(r"\d", line) and usual_side(rules, line) is not None for line in values]
        return sum(is_phrase) >= 0.8 * len(values) > 0
    amounts = [line for line in values if re.fullmatch(r"[-+]?\d+(,\d+)?", line)]
    return len(amounts) >= max(len(values) - 1, 1) and any("," not in line for line in amounts)


def _header_line(rules: BetRules, rows: Sequence[Row], fields: Sequence[str]) -> int:
    """Of the rows before the first rounds that hold only names, the one with the most hints."""
    width, headers, rounds = usual_width(rows), [], 0
    for row in rows[:_ROWS_BEFORE_A_HEADER]:
        if _holds_names(rules, row, rows, width):
            strengths = (max(hints.strength(field, cell, rules) for field in fields) for cell in row.cells)
            headers.append((sum(strength >= hints.MAY_NAME for strength in strengths), len(row.cells) == width, row))
        elif len(row.cells) == width and not is_title(row.cells, width) and (rounds := rounds + 1) > 2:
            break
    return max(headers, key=lambda header: header[:2])[2].line if headers else 0


def _holds_names(rules: BetRules, row: Row, rows: Sequence[Row], width: int) -> bool:
    cells = [cell.strip() for cell in row.cells]
    names = [cell for cell in cells if cell]
    if names == list(map(str, range(len(names)))) and row is rows[0] and (len(names) > 2 or not cells[0]):
        return True  # As pandas heads columns that have no names.
    fewest_names = 1 if width == 2 and not cells[0] else min(width, 2)  # An index may have no name.
    if len(names) < fewest_names or (len(cells) < width and len(rows) > 4):
        return False
    if any(_is_amount(name) or _HAND.fullmatch(name) or not re.search(r"[^\W\d]", name) for name in names):
        return False
    if width == 1:
        below = [each.cells[0] for each in rows[:100] if each is not row]
        heads_amounts = 2 * sum(map(_is_amount, below)) > len(below)
        is_result = usual_side(rules, names[0]) is not None or is_run(names) or names[0] in below
        return len(names) == 1 and not re.search(r"\d|:", names[0]) and (heads_amounts or not is_result)
    others = [other for _, other in rows[:100] if names_in(other) != names_in(row.cells)]
    recurs = sum(any(other[at : at + 1] == [cell] for other in others) for at, cell in enumerate(row.cells) if cell)
    are_apart = 2 * recurs < len(names) if others else len(set(names)) == len(names)
    return are_apart and not names[0].startswith("```")


def _is_amount(text: str) -> bool:
    with suppress(UnreadableError):
        read_amount(text)
        return True
    return False


def with_lists(trial: Trial, layout: LogLayout) -> LogLayout:
    """A cell of several hands is a split only if they start with the same card."""
    columns, house = range(trial.table.width), trial.rules.house_seat
    of_hands = [at for at in columns if _lists_hands(trial, layout, at)]
    if not of_hands:
        return layout
    sizes = {at: [len(list_items(cell)) for cell in trial.cells(at)[:300]] for at in columns}
    lists = [
        at
        for at in columns
        if sum(size == other for size, other in zip(sizes[at], sizes[of_hands[0]], strict=True)) >= 0.9 * len(sizes[at])
        and (at in of_hands or trial.seat_named(at) != house)
    ]
    row = ROUND if len(of_hands) > 1 and any(trial.seat_named(at) != PLAYER for at in of_hands) else SEAT
    return layout.but(lists=tuple(map(trial.table.place, lists)), row=row)


def _lists_hands(trial: Trial, layout: LogLayout, at: int) -> bool:
    read, cells, listing = trial.memos.of(trial.rules.seats[0], layout), trial.filled(at)[:100], 0
    for cell in cells:
        hands = [read[item] for item in list_items(cell)[:100]]
        if len(hands) > 1 and all(isinstance(hand, tuple) and hand for hand in hands) and max(map(len, hands)) > 1:
            is_split = len({hand[0] for hand in hands}) == 1 and not any(NEXT_HAND in hand for hand in hands)
            if not is_split and sum(len(hand) > 1 for hand in hands) > 1:
                listing += 1
    # One such cell alone may be a split that the rules do not allow.
    return 2 * listing > len(cells) and (len(cells) > 2 or len(list_items(cells[0])) > 2)
