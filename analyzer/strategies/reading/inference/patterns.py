"""Finding the parts of compound keys, such as hard_16_vs_10 or (16, 10, False)."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import product
from os.path import commonprefix

from analyzer.strategies.chart_layout import MOST_PLACEHOLDERS
from analyzer.strategies.reading.entries import parts_of
from analyzer.strategies.reading.inference.columns import NEARLY_ALL
from analyzer.strategies.reading.partial_chart import PartialChart

#: A word or a number, with its minus sign if that is no separator.
_TOKEN = re.compile(r"((?:(?<![^\W_])-)?[^\W_]+(?:\.\d+)?(?:e-\d+)?)")
#: How many keys a pattern is tried on.
_SAMPLE = 50
#: Longer text is no key, or no separator within one. These keep the search short.
_LONGEST_KEY, _LONGEST_SEPARATOR = 100, 20
#: With fewer distinct keys, nothing shows which of their parts vary.
_FEWEST_KEYS = 3
#: How many separators are tried for keys of three parts.
_MOST_MARKS = 3
#: One key in this many, such as a header, may start or end otherwise than the rest.
_KEYS_PER_STRAY = 20


def patterns(chart: PartialChart, cells: Sequence[str]) -> Iterator[str]:
    """Patterns that most of these keys fit, the likeliest first. In one, {} is a word and {row} any text.

    First comes the best cut into a hand and an up card, then a cut at every word, then cuts into three.
    """
    keys = sorted({cell for cell in cells if 0 < len(cell) <= _LONGEST_KEY and not {"{", "}"} & set(cell)})
    if len(keys) < _FEWEST_KEYS:
        return
    sample = keys[:: len(keys) // _SAMPLE + 1]
    ends = list(product(_common_starts(keys), [end[::-1] for end in _common_starts([key[::-1] for key in keys])]))
    separators = _separators(sample)
    halves = [
        f"{start}{form.replace('|', separator)}{end}"
        for separator, (start, end), form in product(separators, ends, ["{row}|{}", "{}|{row}"])
    ]
    fits = {pattern: _share_understood(chart, pattern, sample) for pattern in halves}
    if fits and max(fits.values()) >= NEARLY_ALL:
        yield max(fits, key=fits.__getitem__)
    if pattern := _word_by_word(keys):
        yield pattern
    marks = [separator for separator in separators if not any(map(str.isalpha, separator))]
    for mark, form in product(marks[:_MOST_MARKS], ["{row}|{}|{}", "{}|{row}|{}", "{}|{}|{row}"]):
        yield ends[-1][0] + form.replace("|", mark) + ends[-1][1]


def _common_starts(keys: Sequence[str]) -> list[str]:
    """The prefixes to try: none, and any that nearly all the keys share, up to its first digit."""
    ordered, strays = sorted(keys), len(keys) // _KEYS_PER_STRAY
    start = re.split(r"\d", commonprefix([ordered[strays], ordered[-1 - strays]]))[0]  # noqa: RUF071
    return ["", start] if start else [""]


def _separators(sample: Sequence[str]) -> list[str]:
    """The pieces of text with no digit that nearly every key holds, longest first."""
    key = sample[len(sample) // 2]
    pieces = {key[at : at + size] for at in range(1, len(key)) for size in range(1, _LONGEST_SEPARATOR)}
    common = [piece for piece in pieces if sum(piece in other for other in sample) >= NEARLY_ALL * len(sample)]
    return sorted((piece for piece in common if not re.search(r"\d", piece)), key=lambda piece: (-len(piece), piece))


def _share_understood(chart: PartialChart, pattern: str, sample: Sequence[str]) -> float:
    """The share of the keys that a pattern of two parts cuts into a hand and an up card, or 0 if it is too low."""
    row_is_first, misses = pattern.index("{row}") < pattern.index("{}"), 0
    for key in sample:
        first, second = parts_of(pattern, key) or ("", "")
        row, column = (first, second) if row_is_first else (second, first)
        if not (chart.labels.column(column) and chart.labels.is_row(row)):
            misses += 1
        if misses > (1 - NEARLY_ALL) * len(sample):
            return 0
    return 1 - misses / len(sample)


def _word_by_word(keys: Sequence[str]) -> str:
    """A pattern with a part for each word that varies, if the keys have the same marks between their words. Else ""."""
    pieces = [_TOKEN.split(key) for key in keys]
    gaps, count = Counter(tuple(each[::2]) for each in pieces).most_common(1)[0]
    words = list(map(set, zip(*(each[1::2] for each in pieces if tuple(each[::2]) == gaps), strict=True)))
    if count < NEARLY_ALL * len(keys) or not 1 < sum(len(each) > 1 for each in words) <= MOST_PLACEHOLDERS:
        return ""
    parts = ["{}" if len(each) > 1 or min(each).isdecimal() else min(each) for each in words]
    return "".join(gap + part for gap, part in zip(gaps, [*parts, ""], strict=True))
