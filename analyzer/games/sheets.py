"""What the kits share: a game that is given by a rule sheet, and how a user's variant differs from a built-in one."""

import re
from collections.abc import Sequence
from dataclasses import fields, is_dataclass
from typing import Any, ClassVar, Generic, TypeVar

from analyzer.rules.game import Game
from analyzer.rules.idle import with_each_value
from analyzer.rules.user_code import is_user_code
from analyzer.support.errors import GameError

Sheet = TypeVar("Sheet")


class SheetGame(Game, Generic[Sheet]):
    """A kit subclasses it, and gives the class of its sheets, their bets, and their words."""

    words_follow = (*Game.words_follow, "sheet")
    _worded_by = Game._worded_by | {"_in_words"}
    _sheet_class: ClassVar[type]

    def sheet(self) -> Sheet:
        wanted = self._sheet_class.__name__
        raise GameError(f"{type(self).__name__} has no rules. Give it a sheet() method that returns a {wanted}.")

    def describe(self) -> Sequence[str]:
        return self._in_words(self._sheet())

    def _in_words(self, sheet: Sheet) -> list[str]:
        """A sheet in words, with this table's deck and changed payouts."""
        raise NotImplementedError

    def _sheet(self) -> Sheet:
        """What `sheet` returns, checked."""
        if not isinstance(sheet := self.sheet(), self._sheet_class):
            raise GameError(
                f"{type(self).__name__}.sheet() gives {sheet!r:.60}. Return a {self._sheet_class.__name__}."
            )
        return sheet

    @classmethod
    def _built_in_game(cls) -> type["SheetGame[Any]"] | None:
        """The built-in game that this class is, or is a variant of. None for a game that is written from the kit."""
        ours = next(each for each in cls.__mro__ if issubclass(each, SheetGame) and not is_user_code(each))
        return None if ours.sheet is SheetGame.sheet else ours

    def _overrides(self, option: str) -> bool:
        """Whether this variant's `sheet` overrides an option of its built-in game.

        It does if a field that the option sets differs from the built-in game's, or if the option no longer makes any
        difference to the rules in words.
        """
        built_in = self._built_in_game()
        assert built_in
        if type(self).sheet is built_in.sheet:
            return False
        games = with_each_value(self, option)
        usual, played = ([kind.sheet(game) for game in games] for kind in (built_in, type(self)))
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
        if built_in is None or built_in is type(self) or self._has_own_steps():
            return ()
        # A sentence that an overridden option could have changed is no longer implied by the options.
        games = [self, *(game for name in self._idle for game in with_each_value(self, name))]
        usual = [_sentences(self._in_words(built_in.sheet(game))) for game in games]
        played = _sentences(self._in_words(self._sheet()))
        return [sentence for sentence in played if not all(sentence in each for each in usual)]


def _fields(part: object, path: tuple[str, ...] = ()) -> dict[tuple[str, ...], object]:
    """Every value in a sheet, by the names that lead to it. Parts in a list go by their own names, if they have any."""
    if is_dataclass(part):
        inner = {each.name: getattr(part, each.name) for each in fields(part)}
    elif isinstance(part, tuple) and part and all(map(is_dataclass, part)):
        inner = {getattr(each, "name", str(place)): each for place, each in enumerate(part)}
    elif isinstance(part, tuple) and part and all(isinstance(each, tuple) for each in part):  # Such as a table of pays.
        inner = {getattr(each[0], "name", str(place)): each for place, each in enumerate(part) if each}
    else:
        return {path: part} if part != () else {}
    return {where: value for name, each in inner.items() for where, value in _fields(each, (*path, name)).items()}


def _sentences(paragraphs: Sequence[str]) -> list[str]:
    return re.split(r"(?<=\.) ", " ".join(paragraphs))
