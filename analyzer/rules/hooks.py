"""A game file may state any convention on its `Game` itself, and may ask a game for one."""

from inspect import getattr_static
from types import MethodType
from typing import Any, ClassVar

from analyzer.rules.conventions import Conventions


class _Hook:
    """Stands for the convention of its own name, until a game overrides it."""

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    def __get__(self, game: "Hooks | None", owner: type["Hooks"]) -> Any:
        convention = getattr(owner.conventions, self.name)
        if not callable(convention):
            return convention if game is None else getattr(owner.conventions(game), self.name)

        def hook(game: Hooks, /, *arguments: object, **named: object) -> object:
            return convention(conventions_of(game), *arguments, **named)

        return hook if game is None else MethodType(hook, game)


def _hook() -> Any:
    return _Hook()


class Hooks:
    conventions: ClassVar[type[Conventions[Any]]] = Conventions

    implied_action = _hook()
    block_order = _hook()
    restricted_moves = _hook()
    chart_axes = _hook()
    sides = _hook()
    symbol = _hook()
    read_symbol = _hook()
    legend = _hook()
    references = _hook()
    holding = _hook()
    total = _hook()
    logged_totals = _hook()
    winners_by_totals = _hook()
    winner = _hook()
    drawing_rule = _hook()
    telling_deals = _hook()


_HOOKS = [name for name, value in vars(Hooks).items() if isinstance(value, _Hook)]


def conventions_of(game: Hooks) -> Conventions[Any]:
    """The game's conventions, with those that it overrides. Keep the result, if it is asked often."""
    conventions = type(game).conventions(game)
    for name in _HOOKS:
        if not isinstance(getattr_static(type(game), name), _Hook):
            setattr(conventions, name, getattr(game, name))
    return conventions
