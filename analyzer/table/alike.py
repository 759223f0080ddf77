"""Whether rules play every card of a kind alike, judged on a table in which the kind is divided."""

from collections.abc import Hashable, Sequence
from typing import assert_never

from analyzer.cards.kinds import Kinds, Partition
from analyzer.table.states import (
    CONTRADICTED,
    VOID,
    Decision,
    Draw,
    Ending,
    Fork,
    Hide,
    Look,
    Outcome,
    Splitting,
    Table,
)


class Meanings:
    """Numbers the tables of one bet, so that those which deal, offer and pay alike get the same number.

    What cells, actions and the house's outcomes are called makes no difference, since it changes no figure.
    """

    def __init__(self, kinds: Partition) -> None:
        self._kinds, self._numbers = kinds, dict[Hashable, int]()
        #: Two cards of one kind that were played differently, in words.
        self.told_apart = "cards of one kind"

    def of(self, table: Table, kind_of: Sequence[int]) -> int:
        """`kind_of` gives, for each of the table's kinds, the bet's kind that it is a part of."""
        self._table, self._kind_of = table, kind_of
        return self._of_state(table.root, {})

    def _number(self, meaning: Hashable) -> int:
        return self._numbers.setdefault(meaning, len(self._numbers))

    def _of_state(self, number: int, known: dict[int, int]) -> int:
        if number not in known:
            known[number] = self._find(number, known)
        return known[number]

    def _find(self, number: int, known: dict[int, int]) -> int:
        state = self._table.states[number]
        after = [self._of_state(each, known) for each in state.next]
        match state:
            case Draw():
                return self._number((Draw, state.seat, state.turned, self._by_kind(after)))
            case Hide():
                return self._number((Hide, state.seat, *after))
            case Look():
                finds = frozenset(tuple(self._kind_of[kind] for kind in holding) for holding in state.finds)
                return self._number((Look, state.seat, finds, *after))
            case Decision():
                # Of equal actions either will do, so their order is no part of the meaning.
                ranked = frozenset(zip(after, (self._of_state(each, known) for each in state.judged_by), strict=True))
                return self._number((Decision, ranked))
            case Fork():
                return self._number((Fork, state.most, *after))
            case Splitting():
                later = frozenset((self._kind_of[kind], known[state.start_of(kind)]) for kind in state.kinds)
                return self._number((Splitting, state.most, *after[:2], later))
            case Ending():
                paid = {outcome: self._of_pay(pay) for outcome, pay in state.pays}
                return self._of_state(state.house, paid)
            case Outcome():
                assert number == CONTRADICTED, "An ending says what each other outcome pays."
                return self._of_pay(VOID)
            case _:
                assert_never(state)

    def _of_pay(self, pay: int) -> int:
        return self._number(None if pay == VOID else self._table.pays[pay])

    def _by_kind(self, after: Sequence[int]) -> Hashable:
        first: dict[int, int] = {}
        for part, kind in enumerate(self._kind_of):
            if after[part] != after[first.setdefault(kind, part)]:
                cards = self._table.kinds.cards
                self.told_apart = f"{cards[first[kind]]} and {cards[part]}"
                return tuple(after), "differently"
        return tuple(after[first[kind]] for kind in range(len(self._kinds)))


def kinds_to_use(needed: Partition, *, by_suit: bool = False) -> str:
    """Advice, for rules that tell these kinds apart."""
    if by_suit or needed.needs is Kinds.CARDS:
        return "Give the bet kinds=Kinds.CARDS, or kinds that follow those cards' suits"
    return f"Give the bet kinds=Kinds.{needed.needs.name}"
