"""How a game's own names are written in a chart, so that every format gives them back apart.

A reader pays no heed to case, spacing, quotes or emphasis. A name that would then be blank, or the same as another,
is written with a stand-in or a number.
"""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterable
from functools import lru_cache
from itertools import chain, count

from analyzer.rules.steps import Situation
from analyzer.strategies.chart_layout import OFFERS
from analyzer.support.files.layouts import OPEN

#: In our own files, the line that starts so gives their version, and those after it their game and rules.
VERSION_KEY = "format_version"
_DASHES = dict.fromkeys(map(ord, "\u2010\u2011\u2012\u2013\u2014\u2212"), "-")
#: A T that is a card.
_TEN = re.compile(r"(?<![^\W_])t(?=[cdhs]?(?![^\W_]))")
#: A name is cut to this length, so that even with a number added the reader takes its cell whole.
_LONGEST_NAME = 150
#: What a line that only rules off a table is made of.
BORDER = "-=+:| "


@lru_cache(4096)
def plain(text: str) -> str:
    """Lower case, single spaces, one kind of dash, and no quotes or emphasis around it."""
    if not text.isascii():
        text = "".join(c for c in unicodedata.normalize("NFKC", text) if unicodedata.category(c) != "Cf")
    text = " ".join(text.translate(_DASHES).replace("\\", "").lower().split())
    text = (text.strip("*") if text.startswith("*") else text).strip("_`'\"\u2018\u2019\u201c\u201d:# ")
    return re.sub(r"^(\d+)[.,]0+$", r"\1", text)


def spellings(name: str) -> set[str]:
    """The forms in which a label may come back from a file. A page writes T as 10, and a spreadsheet drops commas."""
    found = {plain(name), plain(name.replace(",", " "))}
    return found | {plain(_TEN.sub("10", each)) for each in found}


def written_names(
    names: Iterable[str], stand_in: str, reserved: Collection[str] = (), marks: str = ""
) -> dict[str, str]:
    """By name: how it is written. No two share a spelling, none is `reserved`, and none has any of the `marks`.

    A name that would break those rules gets `stand_in` before it, and if need be a number after it.
    """
    written, taken = {}, {"", *reserved}
    tidied = {name: _tidied(name, marks) for name in names}
    for name in sorted(tidied, key=lambda name: (tidied[name] != name, name)):
        longer = f"{stand_in} {tidied[name]}".strip()
        candidates = chain([tidied[name], longer], (f"{longer} no. {number}" for number in count(2)))
        written[name] = next(each for each in candidates if taken.isdisjoint(spellings(each)))
        taken |= spellings(written[name])
    return written


def _tidied(name: str, marks: str) -> str:
    kept = (each if each.isprintable() and each not in marks else " " for each in name[:_LONGEST_NAME])
    return " ".join("".join(kept).split())


class WrittenLabels:
    """The labels of a game's cells, as its chart has them."""

    def __init__(self, cells: Collection[Situation]) -> None:
        rows = defaultdict(set)
        for cell in cells:
            rows[cell.block].add(cell.row)
        # The reserved words have another meaning in a layout or a file.
        self.blocks = written_names(rows, "Chart", (OPEN, OFFERS, VERSION_KEY))
        self.columns = written_names({cell.column for cell in cells}, "Action", (OPEN,))
        #: By block, then by row.
        self.rows = {block: written_names(labels, "Hand", (VERSION_KEY,)) for block, labels in rows.items()}

    def of(self, cell: Situation) -> Situation:
        return Situation(self.blocks[cell.block], self.rows[cell.block][cell.row], self.columns[cell.column])
