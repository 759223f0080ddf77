"""A derivation as tables whose shares add up to a value, for `explain` and for a chart's page."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from analyzer.cards.kinds import Kinds, OwnKinds
from analyzer.engines import engine_for
from analyzer.engines.trees import ACTION, CARD, PEEK, Branch, Chance, FinalHand
from analyzer.output import numbers
from analyzer.output.page import PageTable
from analyzer.output.spelling import capitalised, cards_in_words, with_tens
from analyzer.rules.conventions import HOUSE_SIDE
from analyzer.rules.game import Game, conventions_of
from analyzer.support.numbers import Number


def peeked_chances(game: Game, bet: str | None = None) -> str:
    """The note that says why a card's chance has a second factor after a peek."""
    if engine_for(game, bet).peeked_cards > 1:
        return (
            "The chances allow for the peek. A card's second factor is the number of ways in which the face-down "
            "cards can pass it without that card, over the number with it."
        )
    return (
        "The chances allow for the peek. The face-down card is not one that was sought, so all of those are still in "
        "the shoe. Any other card has a second factor: the chance that it is not itself the one face down."
    )


def as_read(branch: Branch) -> Branch:
    """The tree as it is shown: actions have a chart's names, and cards are spelt for a reader.

    Of two actions with one name, only the best, or else the first, is kept.
    """
    by_label: dict[str, Branch] = {}
    for each in map(as_read, branch.branches):
        key = each.label if each.sort == ACTION else str(len(by_label))
        if key not in by_label or each.best:
            by_label[key] = each
    label, leads_to = with_tens(branch.move or branch.label), with_tens(branch.leads_to)
    if not by_label and (label, leads_to) == (branch.label, branch.leads_to):
        return branch
    return replace(branch, label=label, leads_to=leads_to, branches=tuple(by_label.values()))


class DerivationTables:
    """Makes the tables for a bet that tells these `kinds` apart. With `fractions`, even long ones are shown."""

    def __init__(self, game: Game, kinds: Kinds | OwnKinds, fractions: bool) -> None:
        self._house = conventions_of(game).sides[HOUSE_SIDE]
        self._kinds, self._fractions = kinds, fractions

    def _exactly(self, number: Number) -> str:
        return numbers.fraction(number, however_long=self._fractions)

    def fork(self, fork: Branch, title: str) -> PageTable:
        """A row for each branch that leaves `fork`: the actions with their values, or the cards with their shares."""
        first = fork.branches[0]
        if first.sort == ACTION:
            rows = [[each.label, numbers.signed(each.value), "best" if each.best else ""] for each in fork.branches]
            return PageTable(["Action", "Value", ""], rows, "lrl", title)
        lines = [
            (
                [label, str(chance or ""), each.leads_to, numbers.signed(each.value)],
                chance.of(each.value) if chance else each.share,
            )
            for label, chance, each in self._each_card(fork.branches)
        ]
        name = {CARD: f"Card to {first.seat}", PEEK: "The peek finds"}.get(first.sort, "Part")
        return self._sum([name, "Chance", "Leads to", "Value"], lines, title)

    def final_hands(self, hands: Sequence[FinalHand], title: str, of_the_house: bool) -> PageTable:
        """A row for each final hand. They are the dealer's if `of_the_house`, and otherwise how the whole bet ends."""
        lines = [
            (
                [hand.name, numbers.decimal(hand.chance), hand.settlement, numbers.amount(hand.net, signed=True)],
                hand.chance * hand.net,
            )
            for hand in hands
        ]
        who = capitalised(self._house) if of_the_house else "Ending"
        return self._sum([who, "Chance", "Result", "Net"], lines, title)

    def _each_card(self, branches: Sequence[Branch]) -> Iterator[tuple[str, Chance | None, Branch]]:
        """Each branch with its label and chance. A merged one is taken apart if there are only ten values."""
        if self._kinds is not Kinds.VALUES or not all(branch.cards for branch in branches):
            yield from ((each.label, each.chance, each) for each in branches)
            return
        by_card = {card: branch for branch in branches for card in branch.cards}
        for card in sorted(by_card):
            branch = by_card[card]
            if len(branch.cards) == 1:
                yield branch.label, branch.chance, branch
            else:
                assert branch.chance
                yield cards_in_words([card]), branch.chance._replace(ways=branch.cards[card]), branch

    def _sum(self, header: list[str], lines: list[tuple[list[str], Number]], title: str) -> PageTable:
        """A table of lines, each with four cells and a share, and of their total."""
        lines = [*lines, (["Total", "", "", ""], sum(share for _, share in lines))]
        # A column of fractions with gaps in it could not be added up.
        short = all(self._exactly(share) for _, share in lines)
        rows = [[*words, numbers.signed(share), self._exactly(share) if short else ""] for words, share in lines]
        return PageTable([*header, "Share", "Exactly"], rows, "lrlrrl", title).without_empty_columns()
