"""What the rules of one bet allow, whatever the shoe: its seats, its actions and the ways to settle a hand.

This is what it takes to write or read a log of the bet. In arrays, a seat, an action, a kind of card and a settlement
are each numbered by their place in `seats`, `actions`, `kinds` and `pays`.
"""

from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping, Sequence
from fractions import Fraction
from functools import cached_property

from analyzer.cards.kinds import Partition
from analyzer.cards.shoe import Shoe
from analyzer.rules.bet import Bet
from analyzer.rules.conventions import Conventions, side_of
from analyzer.rules.game import Game, conventions_of
from analyzer.rules.roles import PLAYER, ActionRole, Roles, SeatRole
from analyzer.rules.steps import Pay, Showdown

#: In a game with a draw, these seats show the player's own cards again: those that he keeps, and his hand afterwards.
HELD, FINAL = "held", "final"
#: Among `hand_names`: a hand that makes no line of the paytable, a pair that wins, and one that does not.
NO_HAND, HIGH_PAIR, LOW_PAIR = "nothing", "high pair", "low pair"


class BetRules(ABC):
    """An engine fills in the abstract members. The defaults hold for a game with no splits, peeks or side wagers."""

    #: Whether the rules shuffle before every round, so that there is no cut card and no count.
    is_always_fresh = False
    #: Whether each seat gets its `most_cards` in every round. A log may then sort those that come together, and leave
    #: out the shared ones after a fold.
    has_fixed_deal = False

    def __init__(self, game: Game, bet: Bet) -> None:
        self.game, self.bet = game, bet

    @property
    @abstractmethod
    def roles(self) -> Roles:
        """What the bet's actions, seats and paytable lines are for."""

    @cached_property
    def conventions(self) -> Conventions[Game]:
        return conventions_of(self.game)

    # Cards and seats.

    @property
    @abstractmethod
    def kinds(self) -> Partition:
        """The kinds of card that the bet tells apart."""

    def counts(self, shoe: Shoe) -> Sequence[int]:
        """By kind: how many cards of the shoe the bet is dealt from."""
        return self.bet.dealt_from(shoe.for_deck(self.bet.deck)).counts(self.kinds)

    @property
    @abstractmethod
    def dealt_seats(self) -> tuple[str, ...]:
        """The seats that can be dealt a card. The player's is first, if it is one of them."""

    @property
    def has_draw(self) -> bool:
        """Whether the player may replace cards. The boxes of a round then share one deal, and each draws on its own."""
        return False

    @cached_property
    def seats(self) -> tuple[str, ...]:
        """The player's seat, even if it gets no card; and then those that all the players share, or those of a draw."""
        return (PLAYER, HELD, FINAL) if self.has_draw else tuple(dict.fromkeys((PLAYER, *self.dealt_seats)))

    @property
    def shared_seats(self) -> tuple[str, ...]:
        """Those whose cards are the same for every box of a round."""
        return self.seats[:1] if self.has_draw else self.seats[1:]

    @property
    @abstractmethod
    def opening_cards(self) -> tuple[int, ...]:
        """By seat: how many cards it shows in every round, before any play."""

    @abstractmethod
    def most_cards(self, seat: str) -> int:
        """The most cards that one hand at this seat can be dealt."""

    @property
    def peeked_cards(self) -> int:
        """The most face-down cards that the house looks at in one peek. It is 1 if there is no peek."""
        return 1

    @cached_property
    def house_seat(self) -> str:
        """The seat with the house's role, or else the last."""
        return self.roles.seat(SeatRole.HOUSE) or self.seats[-1]

    @property
    def house_place(self) -> int:
        """The number of `house_seat`."""
        return self.seats.index(self.house_seat)

    @cached_property
    def telling_seat(self) -> str:
        """The shared seat that shows most cards at first, and so best tells one deal from the next."""
        return max(self.seats[1:] or self.seats, key=lambda seat: self.opening_cards[self.seats.index(seat)])

    @cached_property
    def sees_whole_round(self) -> bool:
        """False for a bet on some of a round's cards, whose rules cannot say whether the others belong there."""
        default = self.game.bet()
        own, usual = self.bet.start, default.start
        same_house = isinstance(own, Showdown) and isinstance(usual, Showdown) and own.house == usual.house
        return self.bet.name == default.name or self.has_decisions or same_house

    @cached_property
    def is_side_bet(self) -> bool:
        """Whether the bet only goes with another, so that its result does not say who won the round."""
        return not self.sees_whole_round or self.bet.name not in [bet.name for bet in self.game.bets()]

    # Actions.

    @property
    @abstractmethod
    def actions(self) -> tuple[str, ...]:
        """Every action that some decision offers."""

    @property
    def has_decisions(self) -> bool:
        return bool(self.actions)

    @property
    def action_numbers(self) -> Mapping[str, int]:
        """By action: its number. Actions that a log cannot tell apart share that of the first of them."""
        return {name: number for number, name in enumerate(self.actions)}

    def action(self, role: ActionRole) -> str | None:
        """What the rules call the action with this role, if they have one."""
        return self.roles.action(role)

    def offers(self, role: ActionRole) -> bool:
        return self.action(role) is not None

    def own_name(self, action: str) -> str:
        """What the rules call an action that is given by its usual name. One that they lack keeps that name."""
        role = None if action in self.actions else ActionRole.usually_called(action)
        return (role and self.action(role)) or str(action)

    @property
    def raises(self) -> Mapping[str, Fraction | int]:
        """By action that a log may give as an amount: what it adds to the stakes, in initial bets."""
        return {}

    @property
    def redoubles(self) -> bool:
        """Whether a hand that has doubled may double again."""
        return False

    @property
    def most_hands(self) -> int:
        """The most hands that a player can split to. It is 0 if the rules have no split."""
        return 0

    # Settlements.

    @property
    @abstractmethod
    def pays(self) -> Sequence[Pay]:
        """By settlement: the paytable lines and stakes on which a hand is paid."""

    @property
    def hand_names(self) -> tuple[str, ...]:
        """What the rules can call the player's final hand. With any, a log has the column `hand`."""
        return ()

    @property
    def unused_pays(self) -> Collection[int]:
        """Settlements that the engine has for its own sums, and on which no real hand ends."""
        return ()

    @property
    def side_wager_lines(self) -> Collection[str]:
        """The paytable lines of wagers that are offered during the hand, such as insurance."""
        return ()

    @cached_property
    def nets(self) -> list[Fraction]:
        """By settlement: the player's net win, in initial bets."""
        return list(map(self.bet.net, self.pays))

    @cached_property
    def winners(self) -> list[int]:
        """By settlement: its `winner`."""
        return list(map(self.winner, self.pays, self.nets))

    def winner(self, pay: Pay, net: Fraction) -> int:
        """Who won a round that is settled so, as a place in the game's `sides`. A side bet gives its own result."""
        if self.is_side_bet:
            return side_of(net)
        return self.conventions.sides.index(self.conventions.winner(pay, net))
