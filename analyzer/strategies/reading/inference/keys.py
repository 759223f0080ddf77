"""A chart's own key, such as "S = split", which overrides the usual meaning of a symbol."""

import re
from collections.abc import Collection, Iterator
from itertools import zip_longest

from analyzer.engines.plans import moves_of
from analyzer.rules.roles import ActionRole
from analyzer.strategies.reading.draft import Draft
from analyzer.strategies.reading.lines import Line
from analyzer.strategies.reading.moves import YES_WORDS
from analyzer.support.files.layouts import OPEN

_SYMBOL = r"(?<![\w/])([^\s=,;:()\[\]|*`]{1,12}\*?)[*`]*"
_WITH_EQUALS, _WITH_ANY_MARK = re.compile(rf"{_SYMBOL}\s*=\s*"), re.compile(rf"{_SYMBOL}(?:\s*[=:]|\s+->?(?= ))\s*")


def definitions(draft: Draft, line: Line, symbols: Collection[str], in_table: bool) -> Iterator[tuple[str, str]]:
    """Each of these symbols that the line defines, with its meaning, which is "" where that is the usual one."""
    move_name = draft.reader.full_name
    text = re.sub(r" ?/ ?", "/", line.remark)
    parts = (_WITH_EQUALS if in_table else _WITH_ANY_MARK).split(text)
    pairs = list(zip_longest(parts[1::2], parts[2::2], fillvalue=""))
    cells = list(filter(None, line.cells))
    if not pairs and not in_table and len(cells) > 1:  # A key laid out as a table.
        pairs = [(cells[0], " ".join(cells[1:])), (cells[-2], cells[-1]), (cells[0], cells[1])]
        along_a_row = list(zip(cells[len(cells) % 2 :: 2], cells[len(cells) % 2 + 1 :: 2], strict=True))
        if len(along_a_row) > 1 and all(len(symbol) < 4 and move_name.match(said) for symbol, said in along_a_row):
            pairs = along_a_row
        pairs = [(symbol, said) for symbol, said in pairs if len(symbol + said) > 4 or not draft.is_symbol(symbol)]
    for symbol, said in dict.fromkeys(pairs):
        said = said.strip(" ,;.|[]*`-")
        if move_name.fullmatch(symbol):  # As in "hit = 1".
            symbol, said = said, symbol
        if symbol in symbols and (meaning := _meaning(draft, symbol, said)) is not None:
            yield symbol, meaning


def _meaning(draft: Draft, symbol: str, said: str) -> str | None:
    move_name, usual = draft.reader.full_name, draft.moves_in(symbol)
    roles = list(dict.fromkeys(map(ActionRole, move_name.findall(said))))
    mentioned = tuple(draft.names[role] for role in roles)
    if draft.conventions.read_symbol(symbol) is not None:
        return ""
    answers_yes_or_no = set(roles) <= {ActionRole.SPLIT, ActionRole.SURRENDER}
    if symbol in (*YES_WORDS, *draft.no_words) and not symbol.isdecimal() and answers_yes_or_no:
        return ""
    if said in (*YES_WORDS, *draft.no_words) and usual is None:
        return said
    plan = draft.moves_in(said)
    if plan is None and len(mentioned) == 1 and move_name.match(said):
        plan, said = mentioned, roles[0].value
    if plan is None:
        if not move_name.match(said):
            return None
        return "" if usual and set(moves_of(usual)) <= set(mentioned) else OPEN
    plan, usual = (tuple(map(draft.usual_name, each or ())) for each in (plan, usual))
    # "Ds = double" only abridges, and "D, S = double or stand" is not about S.
    return "" if usual and (plan in (usual[: len(plan)], moves_of(usual)[:1]) or usual == plan[1:]) else said
