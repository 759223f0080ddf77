"""A game that is given by its rule sheet."""

import re
from collections.abc import Hashable, Sequence
from dataclasses import fields, is_dataclass

from analyzer.cards.card import TEN, Card
from analyzer.cards.kinds import Kinds, OwnKinds
from analyzer.games.twenty_one.kit.conventions import TwentyOneConventions
from analyzer.games.twenty_one.kit.parts import RuleSheet
from analyzer.games.twenty_one.kit.play import Play
from analyzer.games.twenty_one.kit.settling import insurance_bet
from analyzer.games.twenty_one.kit.words import in_words
from analyzer.rules.bet import Bet
from analyzer.rules.game import Game, deck_of
from analyzer.rules.idle import with_each_value
from analyzer.rules.user_code import is_user_code
from analyzer.support.errors import GameError


class TwentyOne(Game):
    """Subclass it, declare its options, and write `sheet`. The bet, the chart and the rules in words follow."""

    conventions = TwentyOneConventions
    words_follow = (*Game.words_follow, "sheet")

    def sheet(self) -> RuleSheet:
        raise GameError(f"{type(self).__name__} has no rules. Give it a sheet() method that returns a RuleSheet.")

    def bets(self) -> Sequence[Bet]:
        sheet = self._sheet()
        play = Play(sheet)
        return [Bet("main", "Main bet", play.deal(), play.settling.paytable(), _kinds(sheet))]

    def side_bets(self) -> Sequence[Bet]:
        return [insurance_bet()] if self._sheet().insures else []

    def describe(self) -> Sequence[str]:
        return self._in_words(self._sheet())

    def _in_words(self, sheet: RuleSheet) -> list[str]:
        """A sheet in words, with this table's deck and changed payouts."""
        changed = {key.removeprefix("main."): pays for key, pays in self.rules.items() if key.startswith("main.")}
        return in_words(sheet, deck_of(self), changed)

    @classmethod
    def _built_in_game(cls) -> type["TwentyOne"]:
        """The built-in game that this class is a variant of, or `TwentyOne` if there is none."""
        return next((each for each in cls.__mro__ if issubclass(each, TwentyOne) and not is_user_code(each)), TwentyOne)

    def _overrides(self, option: str) -> bool:
        """Whether this variant's `sheet` overrides an option of its built-in game.

        It does if a field that the option sets differs from the built-in game's, or if the option no longer makes any
        difference to the rules in words.
        """
        games = with_each_value(self, option)
        usual, played = ([kind.sheet(game) for game in games] for kind in (self._built_in_game(), type(self)))
        usual_fields, played_fields = (list(map(_fields, sheets)) for sheets in (usual, played))
        set_by_option = {
            path for each in usual_fields for path, value in each.items() if value != usual_fields[0].get(path)
        }
        pairs = zip(usual_fields, played_fields, strict=True)
        if any(one.get(path) != other.get(path) for one, other in pairs for path in set_by_option):
            return True
        usual_words, played_words = ({tuple(self._in_words(each)) for each in sheets} for sheets in (usual, played))
        return len(played_words) == 1 < len(usual_words)

    def _own_words(self) -> Sequence[str]:
        """The sentences of a variant's rules that its built-in game would not have under the same options."""
        built_in = self._built_in_game()
        if built_in in (TwentyOne, type(self)) or self._has_own_steps():
            return ()
        # A sentence that an overridden option could have changed is no longer implied by the options.
        games = [self, *(game for name in self._idle for game in with_each_value(self, name))]
        usual = [_sentences(self._in_words(built_in.sheet(game))) for game in games]
        played = _sentences(self._in_words(self._sheet()))
        return [sentence for sentence in played if not all(sentence in each for each in usual)]

    def _sheet(self) -> RuleSheet:
        """What `sheet` returns, checked."""
        if not isinstance(sheet := self.sheet(), RuleSheet):
            raise GameError(f"{type(self).__name__}.sheet() gives {sheet!r:.60}. Return a RuleSheet.")
        if deck_of(self).has_jokers:
            raise GameError(
                f"{type(self).__name__} has jokers in its deck, and a RuleSheet has no rule for them. Take them out, "
                "or write the game in steps."
            )
        return sheet


def _fields(part: object, path: tuple[str, ...] = ()) -> dict[tuple[str, ...], object]:
    """Every value in a sheet, by the names that lead to it."""
    if is_dataclass(part):
        inner = {each.name: getattr(part, each.name) for each in fields(part)}
    elif isinstance(part, tuple) and path == ("bonuses",):
        inner = {bonus.name: bonus for bonus in part}
    else:
        return {path: part}
    return {where: value for name, each in inner.items() for where, value in _fields(each, (*path, name)).items()}


def _sentences(paragraphs: Sequence[str]) -> list[str]:
    return re.split(r"(?<=\.) ", " ".join(paragraphs))


def _kinds(sheet: RuleSheet) -> Kinds | OwnKinds:
    """The cards that the bet must tell apart: their values, and any picture or suit that a bonus names."""
    named = [(card, bonus.suit) for bonus in sheet.live_bonuses for hand in bonus.hands for card in hand]
    pictures = {card.rank for card, _ in named if card.rank > TEN}
    suited = {card.rank for card, suit in named if suit}
    if not pictures and not suited:
        return Kinds.VALUES

    def kind_of(card: Card) -> Hashable:
        tells_suit = card.rank in suited or card.value in suited
        return card.rank if card.rank in pictures else card.value, card.suit if tells_suit else ""

    return Kinds.by(kind_of)
