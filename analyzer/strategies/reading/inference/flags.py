"""Columns of true and false that bear on the action, such as should_split and can_double."""

import re
from collections.abc import Sequence

from analyzer.rules.chart_vocabulary import PAIR
from analyzer.rules.roles import ActionRole
from analyzer.strategies.chart_layout import MOVE_FLAGS
from analyzer.strategies.reading.draft import Draft
from analyzer.strategies.reading.inference.answers import Answer
from analyzer.strategies.reading.inference.columns import Fields, ListColumn, count_keys, positions_of

_OF_THE_STATE = re.compile(r"^(can|may|has|was)|allow|legal|able|possible|avail|after|das|first")
_MAY_DOUBLE = re.compile(r"(can|may|allow).?(double|dbl)|double?.?(down)?.?(allow|able|ok|possible|avail|legal)")


def with_flags(draft: Draft, fields: Fields, answer: Answer, columns: Sequence[ListColumn]) -> Fields:
    words = answer.actions or answer.columns[0].words
    plans = [draft.moves_in(word) for word in words]
    named = {move for plan in plans for move in plan or ()}
    could_name_any = len(words) > 2 and not all(plans)
    for flag in (column for column in columns if column.is_flag and column not in answer.columns):
        others = {name: at for name, at in fields.items() if flag.at not in at}
        if flag.at in positions_of(fields) and fields.get(PAIR) != (flag.at,):
            continue
        key = positions_of({name: at for name, at in others.items() if name not in ("action", "value")})
        tells_apart = count_keys(columns, [*key, flag.at]) > count_keys(columns, key)
        if tells_apart and _MAY_DOUBLE.search(flag.name):
            fields = others | {"can_double": (flag.at,)}
        elif "should" in flag.name or not (tells_apart or could_name_any or _OF_THE_STATE.search(flag.name)):
            is_of_pairs = others != fields and PAIR not in flag.name
            move = "split" if is_of_pairs else next((move for move in MOVE_FLAGS if move in flag.name), "")
            if move and draft.names[ActionRole(move)] not in named and move not in fields:
                fields = others | {move: (flag.at,)}
    return fields
