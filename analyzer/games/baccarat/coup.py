"""How a coup, one round of baccarat, is dealt.

`Deal(seat, then, ...)` reads: deal a card to that seat, and go on with the function `then`, which is given the card as
its last argument.
"""

from typing import NamedTuple

from analyzer.cards.card import Card
from analyzer.rules.roles import SeatRole
from analyzer.rules.steps import Deal

PLAYER = SeatRole.PLAYER.named("player")
BANKER = SeatRole.HOUSE.named("banker")
#: Two cards that make this much or more, in either hand, end the coup.
NATURAL = 8
#: The highest total that Player draws on, and that Banker draws on if Player has stood.
DRAWS_UP_TO = 5
#: By the points of Player's third card: the highest total that Banker draws on.
BANKER_DRAWS_UP_TO = {0: 3, 1: 3, 2: 4, 3: 4, 4: 5, 5: 5, 6: 6, 7: 6, 8: 2, 9: 3}


class Coup(NamedTuple):
    """The two totals, and whether each hand took a third card."""

    player: int
    banker: int
    player_drew: bool = False
    banker_drew: bool = False

    @property
    def cards(self) -> int:
        """How many cards were dealt: 4, 5 or 6."""
        return 4 + [self.player_drew, self.banker_drew].count(True)

    def __str__(self) -> str:
        return f"Player {self.player}, Banker {self.banker}"


def plus(total: int, card: Card) -> int:
    """A total with one more card. Only its last digit counts, so tens and pictures add nothing."""
    return (total + card.value) % 10


def deal(player: int = 0, banker: int = 0, dealt: int = 0) -> Deal | Coup:
    """Deal the first four cards, Player's first. Then a natural ends the coup, or else Player draws or stands."""
    if dealt < 4:
        return Deal(BANKER if dealt % 2 else PLAYER, first_cards, player, banker, dealt)
    if max(player, banker) >= NATURAL:
        return Coup(player, banker)
    if player <= DRAWS_UP_TO:
        return Deal(PLAYER, player_draws, player, banker)
    return banker_plays(Coup(player, banker), DRAWS_UP_TO)


def first_cards(player: int, banker: int, dealt: int, card: Card) -> Deal | Coup:
    """Add one of the first four cards to its hand."""
    if dealt % 2:
        return deal(player, plus(banker, card), dealt + 1)
    return deal(plus(player, card), banker, dealt + 1)


def player_draws(player: int, banker: int, card: Card) -> Deal | Coup:
    """Player takes a third card, whose points decide what Banker draws on."""
    return banker_plays(Coup(plus(player, card), banker, player_drew=True), BANKER_DRAWS_UP_TO[plus(0, card)])


def banker_plays(coup: Coup, draws_up_to: int) -> Deal | Coup:
    """Banker draws on a total of `draws_up_to` or less, and otherwise the coup is over."""
    return Deal(BANKER, banker_draws, coup) if coup.banker <= draws_up_to else coup


def banker_draws(coup: Coup, card: Card) -> Coup:
    return coup._replace(banker=plus(coup.banker, card), banker_drew=True)
