"""Finding the parts of compound keys, such as hard_16_vs_10 or (16, 10, False)."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import accumulate, product, takewhile
from os.path import commonprefix

from analyzer.strategies.chart_layout import MOST_PLACEHOLDERS
from analyzer.strategies.reading.entries import parts_of
from analyzer.strategies.reading.partial_chart import PartialChart
from analyzer.strategies.reading.thresholds import FEW, LONGEST_CELL, NEARLY_ALL, sample

#: A word or a number, with its minus sign if that is no separator.
_TOKEN = re.compile(r"((?:(?<![^\W_])-)?[^\W_]+(?:\.\d+)?(?:e-\d+)?)")


def patterns(chart: PartialChart, cells: Sequence[str]) -> Iterator[str]:
    """Patterns that most of these keys fit, the likeliest first. In one, {} is a word and {row} any text.

    First comes the best cut into a hand and an up card, then a cut at every word, then cuts into three.
    """
    keys = sorted({cell for cell in cells if 0 < len(cell) <= LONGEST_CELL and not {"{", "}"} & set(cell)})
    if len(keys) < FEW:
        return
    some = sample(keys)
    ends = list(product(_common_starts(keys), [end[::-1] for end in _common_starts([key[::-1] for key in keys])]))
    separators = _separators(some)
    halves = [
        f"{start}{form.replace('|', separator)}{end}"
        for separator, (start, end), form in product(separators, ends, ["{row}|{}", "{}|{row}"])
    ]
    fits = {pattern: _share_understood(chart, pattern, some) for pattern in halves}
    if fits and max(fits.values()) >= NEARLY_ALL:
        yield max(fits, key=fits.__getitem__)
    if pattern := _word_by_word(keys):
        yield pattern
    marks = _common(re.findall(r"[\W_]+", some[len(some) // 2]), some)
    for mark, form in product(marks, ["{row}|{}|{}", "{}|{row}|{}", "{}|{}|{row}"]):
        yield ends[-1][0] + form.replace("|", mark) + ends[-1][1]


def _common_starts(keys: Sequence[str]) -> list[str]:
    """The prefixes to try: none, and any that the keys share, up to its first digit. A header need not share it."""
    start = re.split(r"\d", commonprefix(sorted(keys)[1:-1]))[0]  # noqa: RUF071
    return ["", start] if start else [""]


def _separators(keys: Sequence[str]) -> list[str]:
    """From each place in one key, the longest text with no digit that nearly every key holds. Longest first."""
    key, found = keys[len(keys) // 2], set[str]()
    for at in range(1, len(key)):
        pieces = accumulate(re.split(r"\d", key[at:])[0])
        found.update(list(takewhile(lambda piece: _common([piece], keys), pieces))[-1:])
    return sorted(found, key=lambda piece: (-len(piece), piece))


def _common(pieces: Sequence[str], keys: Sequence[str]) -> list[str]:
    return [piece for piece in dict.fromkeys(pieces) if sum(piece in key for key in keys) >= NEARLY_ALL * len(keys)]


def _share_understood(chart: PartialChart, pattern: str, some: Sequence[str]) -> float:
    """The share of the keys that a pattern of two parts cuts into a hand and an up card, or 0 if it is too low."""
    row_is_first, misses = pattern.index("{row}") < pattern.index("{}"), 0
    for key in some:
        first, second = parts_of(pattern, key) or ("", "")
        row, column = (first, second) if row_is_first else (second, first)
        if not (chart.labels.column(column) and chart.labels.is_row(row)):
            misses += 1
        if misses > (1 - NEARLY_ALL) * len(some):
            return 0
    return 1 - misses / len(some)


def _word_by_word(keys: Sequence[str]) -> str:
    """A pattern with a part for each word that varies, if the keys have the same marks between their words. Else ""."""
    pieces = [_TOKEN.split(key) for key in keys]
    gaps, count = Counter(tuple(each[::2]) for each in pieces).most_common(1)[0]
    words = list(map(set, zip(*(each[1::2] for each in pieces if tuple(each[::2]) == gaps), strict=True)))
    if count < NEARLY_ALL * len(keys) or not 1 < sum(len(each) > 1 for each in words) <= MOST_PLACEHOLDERS:
        return ""
    parts = ["{}" if len(each) > 1 or min(each).isdecimal() else min(each) for each in words]
    return "".join(gap + part for gap, part in zip(gaps, [*parts, ""], strict=True))
