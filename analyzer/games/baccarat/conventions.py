"""How people chart, log and speak of baccarat."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import reduce
from itertools import product
from typing import Any

from analyzer.cards.card import TEN, Card
from analyzer.games.baccarat.coup import BANKER, BANKER_DRAWS_UP_TO, DRAWS_UP_TO, NATURAL, PLAYER, Coup, plus
from analyzer.rules.conventions import Conventions, FinalName, Reference, TwoTotals
from analyzer.rules.game import Game
from analyzer.rules.options import odds


class BaccaratConventions(Conventions[Game]):
    sides = ("player", "banker", "tie")

    def total(self, cards: Sequence[Card]) -> int:
        return reduce(plus, cards, 0)

    def winners_by_totals(self, player: int, house: int) -> Collection[str]:
        return super().winners_by_totals(player, house) if max(player, house) <= 9 else ()

    def drawing_rule(self, seat: str, cards: Mapping[str, Sequence[Card]]) -> str:
        if len(cards[seat]) != 2:
            return "A hand has two or three cards."
        if max(self.total(cards[each][:2]) for each in (PLAYER, BANKER)) >= NATURAL:
            return "An 8 or 9 in either hand ends the coup."
        if seat == PLAYER:
            return f"Player draws on {DRAWS_UP_TO} or less, and otherwise stands."
        if len(cards[PLAYER]) < 3:
            return f"Against a Player who stood, Banker draws on {DRAWS_UP_TO} or less."
        third = self.total(cards[PLAYER][2:3])
        return f"Against a third card worth {third}, Banker draws on {BANKER_DRAWS_UP_TO[third]} or less."

    def holding(self, seat: str, cards: Mapping[str, Sequence[Card]], actions: Sequence[str]) -> str:
        return str(self.total(cards[seat]))

    def rule_in_words(self, name: str, value: Any) -> str | None:
        match name:
            case "commission":
                return f"a commission of {float(100 * value):.6g}% on Banker" if value else "no commission"
            case "tie_pays":
                return f"Tie pays {odds(value)}"
            case "three_card_7_pushes":
                return f"Banker's winning three-card 7 {'pushes' if value else 'is paid'}"
            case "six_pays_half":
                return f"Banker's winning 6 {'pays 1:2' if value else 'is paid like any other'}"
        return None

    def final_name(self, hand: Coup) -> FinalName:
        totals = TwoTotals(("Player", "Banker"), str(hand.player), str(hand.banker))
        return FinalName(str(hand), (hand.player, hand.banker), totals)

    def telling_deals(self) -> Iterator[Mapping[str, Sequence[Card]]]:
        """Every pair of totals, and every third card against every Banker total.

        Banker's next card changes the winner, so the result shows whether it was drawn.
        """
        starts = [(player, banker, 1) for player, banker in product(range(10), repeat=2)]
        starts += [((banker + third) % 6, banker, third) for banker, third in product(range(NATURAL), range(10))]
        for player, banker, third in starts:
            draws = player <= DRAWS_UP_TO and banker < NATURAL
            final = player + third if draws else player
            gap = (final - banker) % 10 or 1
            cards = [Card(points or TEN) for points in (player, 0, third, banker, 0, gap)]
            yield {PLAYER: cards[:3], BANKER: cards[3:]}

    def references(self) -> Sequence[Reference]:
        """The drawing rules as the two customary tables: D draws, and S stands."""

        def letters(total: int, limits: Sequence[int]) -> list[str]:
            return [str(total), *("D" if total <= limit else "S" for limit in limits)]

        totals = range(NATURAL)
        limits = [DRAWS_UP_TO, *BANKER_DRAWS_UP_TO.values()]
        return [
            Reference(
                "Player's third card, by Player's total",
                ["", *map(str, totals)],
                [["Player", *("D" if total <= DRAWS_UP_TO else "S" for total in totals)]],
            ),
            Reference(
                "Banker's third card, by Banker's total and Player's third card",
                ["Banker", "None", *map(str, BANKER_DRAWS_UP_TO)],
                [letters(total, limits) for total in totals],
            ),
        ]

    def legend(self) -> Mapping[str, str]:
        return {"D": "draws", "S": "stands; if either hand starts with 8 or 9, both stand"}
