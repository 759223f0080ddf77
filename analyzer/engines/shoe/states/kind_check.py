"""Checking that a designer's rules play every card of a kind alike.

The table follows one card for each kind, so rules that told a ten from a king under `Kinds.VALUES` would silently get
wrong figures. Reading a card's rank or suit is no fault in itself: it may only go into a label. So the rules are
unfolded again with the kinds divided by what was read (`stand_ins.py`), and are refused only if they then play
differently.
"""

from collections.abc import Callable, Hashable, Sequence
from typing import NamedTuple, assert_never

from analyzer.cards.card import SUIT_LETTERS
from analyzer.cards.kinds import Kinds, Partition
from analyzer.engines.shoe.states.stand_ins import Reads, Spelling
from analyzer.engines.shoe.states.table import (
    CONTRADICTED,
    VOID,
    ChooseState,
    DealDownState,
    DealState,
    HandsState,
    OutcomeState,
    PeekState,
    SplitState,
    StateTable,
    TerminalState,
)
from analyzer.engines.shoe.states.too_large import TooLargeError
from analyzer.rules.bet import Bet
from analyzer.support.errors import GameError

_PICTURES = (11, 12, 13)
_READ_LESS = "go only by what all cards of a kind share, such as card.value under Kinds.VALUES"


class Trial(NamedTuple):
    """One unfolding of a bet's rules, with the bet's own kinds or finer ones."""

    table: StateTable
    #: For each of the table's kinds: the bet's kind that it is a part of.
    kind_of: Sequence[int]
    reads: Reads


def check_kinds(bet: Bet, first: Trial, unfold: Callable[[Partition, Spelling], Trial]) -> None:
    """Refuse rules that play one card of a kind otherwise than another.

    `first` is the unfolding with the bet's own kinds, and `unfold` makes others. The kinds are divided by what was read
    of them, until nothing more is read. Rules can also go by a card's text, as in `str(card) == "Kd"`, which reads no
    attribute. If they may have, they are unfolded with each suit in turn on the cards that show none, and with each
    picture, and a name that no rule can know, on the card that stands for the tens. All must play alike.
    """
    meanings, finer, reads = _Meanings(bet.partition), bet.partition, first.reads
    spells_suits, spells_pictures = reads.may_spell_suits, reads.may_spell_pictures

    def refusal(problem: str, way_out: str = _READ_LESS, *, by_suit: bool = False) -> GameError:
        advice = kinds_to_use(finer, by_suit=by_suit)
        return GameError(f"The rules of the bet {bet.name!r} {problem}. {advice}, or {way_out}.")

    def meaning_in(spelling: Spelling) -> int | None:
        """The number of what the rules do with cards that are spelt so, or None if they fail on those."""
        try:
            return meanings.of(unfold(finer, spelling))
        except TooLargeError:
            raise
        except GameError:  # Rules that look a card up by its rank alone may know no "Kd".
            return None

    try:
        while reads.attributes:
            finer = finer.divided(reads.attributes)
            trial = unfold(finer, Spelling())
            if meanings.of(first) != meanings.of(trial):
                raise refusal(f"tell apart {meanings.told_apart}, which its kinds do not")
            reads, spells_suits = trial.reads, spells_suits or trial.reads.may_spell_suits
        if spells_pictures and len({meaning_in(Spelling(ten=rank)) for rank in (*_PICTURES, None)}) > 1:
            finer = Kinds.RANKS.of(finer.deck)
            raise refusal("name a picture, which its kinds do not tell from a ten")
        if spells_suits and len({meaning_in(Spelling(suit)) for suit in SUIT_LETTERS}) > 1:
            raise refusal("name a card with its suit, which its kinds do not follow", by_suit=True)
    except TooLargeError:
        problem = "read more of a card than its kind settles, on too many lines to make sure that it changes nothing"
        raise refusal(problem, "pass on what matters of each card instead of the card") from None


class _Meanings:
    """Numbers the tables of one bet, so that those which deal, offer and pay alike get the same number.

    What cells, actions and the house's outcomes are called makes no difference, since it changes no figure.
    """

    def __init__(self, kinds: Partition) -> None:
        self._kinds, self._numbers = kinds, dict[Hashable, int]()
        #: Two cards of one kind that were played differently, in words.
        self.told_apart = "cards of one kind"

    def of(self, trial: Trial) -> int:
        self._table, self._kind_of = trial.table, trial.kind_of
        return self._of_state(trial.table.root, {})

    def _number(self, meaning: Hashable) -> int:
        return self._numbers.setdefault(meaning, len(self._numbers))

    def _of_state(self, number: int, known: dict[int, int]) -> int:
        """A state's number. In the house's play, `known` starts with the number of what each outcome pays."""
        if number not in known:
            known[number] = self._find(number, known)
        return known[number]

    def _find(self, number: int, known: dict[int, int]) -> int:
        state = self._table.states[number]
        after = [self._of_state(each, known) for each in state.next]
        match state:
            case DealState():
                return self._number((DealState, state.seat, state.turned, self._by_kind(after)))
            case DealDownState():
                return self._number((DealDownState, state.seat, *after))
            case PeekState():
                finds = frozenset(tuple(self._kind_of[kind] for kind in holding) for holding in state.finds)
                return self._number((PeekState, state.seat, finds, *after))
            case ChooseState():
                # Of equal actions either will do, so their order is no part of the meaning.
                ranked = frozenset(zip(after, (self._of_state(each, known) for each in state.judged_by), strict=True))
                return self._number((ChooseState, ranked))
            case HandsState():
                return self._number((HandsState, state.most, *after))
            case SplitState():
                later = frozenset((self._kind_of[kind], known[state.start_of(kind)]) for kind in state.kinds)
                return self._number((SplitState, state.most, *after[:2], later))
            case TerminalState():
                paid = {outcome: self._of_pay(pay) for outcome, pay in state.pays}
                return self._of_state(state.house, paid)
            case OutcomeState():
                assert number == CONTRADICTED, "A terminal state says what each other outcome pays."
                return self._of_pay(VOID)
            case _:
                assert_never(state)

    def _of_pay(self, pay: int) -> int:
        return self._number(None if pay == VOID else self._table.pays[pay])

    def _by_kind(self, after: Sequence[int]) -> Hashable:
        """A deal's meanings by the bet's own kinds. If two parts of a kind differ, no such deal equals it."""
        first: dict[int, int] = {}
        for part, kind in enumerate(self._kind_of):
            if after[part] != after[first.setdefault(kind, part)]:
                cards = self._table.kinds.cards
                self.told_apart = f"{cards[first[kind]]} and {cards[part]}"
                return tuple(after), "differently"
        return tuple(after[first[kind]] for kind in range(len(self._kinds)))


def kinds_to_use(needed: Partition, *, by_suit: bool = False) -> str:
    """Advice on the `kinds` to give a bet whose rules tell these apart."""
    if by_suit or needed.needs is Kinds.CARDS:
        return "Give the bet kinds=Kinds.CARDS, or kinds that follow those cards' suits"
    return f"Give the bet kinds=Kinds.{needed.needs.name}"
