"""Finding the parts of compound keys, such as hard_16_vs_10 or (16, 10, False)."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import product
from os.path import commonprefix

from analyzer.strategies.reading.entries import parts_of
from analyzer.strategies.reading.inference.columns import NEARLY_ALL
from analyzer.strategies.reading.partial_chart import PartialChart

_TOKEN = re.compile(r"((?:(?<![^\W_])-)?[^\W_]+(?:\.\d+)?(?:e-\d+)?)")
_SAMPLE, _LONGEST_KEY, _LONGEST_SEPARATOR, _MOST_PARTS = 50, 100, 20, 12


def patterns(chart: PartialChart, cells: Sequence[str]) -> Iterator[str]:
    """Patterns that most of these keys fit, likeliest first. Braces hold one word, or with `row` anything."""
    keys = sorted({cell for cell in cells if 0 < len(cell) <= _LONGEST_KEY and not {"{", "}"} & set(cell)})
    if len(keys) < 3:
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
    for mark, form in product(marks[:3], ["{row}|{}|{}", "{}|{row}|{}", "{}|{}|{row}"]):
        yield ends[-1][0] + form.replace("|", mark) + ends[-1][1]


def _common_starts(keys: Sequence[str]) -> list[str]:
    """Nothing, and what nearly all the keys start with."""
    ordered, strays = sorted(keys), len(keys) // 20
    start = re.split(r"\d", commonprefix([ordered[strays], ordered[-1 - strays]]))[0]  # noqa: RUF071
    return ["", start] if start else [""]


def _separators(sample: Sequence[str]) -> list[str]:
    """What nearly every key holds, longest first."""
    key = sample[len(sample) // 2]
    pieces = {key[at : at + size] for at in range(1, len(key)) for size in range(1, _LONGEST_SEPARATOR)}
    common = [piece for piece in pieces if sum(piece in other for other in sample) >= NEARLY_ALL * len(sample)]
    return sorted((piece for piece in common if not re.search(r"\d", piece)), key=lambda piece: (-len(piece), piece))


def _share_understood(chart: PartialChart, pattern: str, sample: Sequence[str]) -> float:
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
    """Where the keys have as many words each, with the same marks between them: the words that vary are parts."""
    pieces = [_TOKEN.split(key) for key in keys]
    gaps, count = Counter(tuple(each[::2]) for each in pieces).most_common(1)[0]
    words = list(map(set, zip(*(each[1::2] for each in pieces if tuple(each[::2]) == gaps), strict=True)))
    if count < NEARLY_ALL * len(keys) or not 1 < sum(len(each) > 1 for each in words) <= _MOST_PARTS:
        return ""
    parts = ["{}" if len(each) > 1 or min(each).isdecimal() else min(each) for each in words]
    return "".join(gap + part for gap, part in zip(gaps, [*parts, ""], strict=True))
