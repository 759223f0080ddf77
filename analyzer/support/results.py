"""What results share: how they show themselves in a notebook, and how they are pickled.

Jupyter asks the result itself, but drawing lies above every result. So the package says at its start who draws.
"""

from collections.abc import Callable
from functools import cached_property
from types import MappingProxyType
from typing import Any

_draw: Callable[[object], str] = repr


def draw_with(draw: Callable[[object], str]) -> None:
    global _draw
    _draw = draw


def as_html(result: object) -> str:
    return _draw(result)


class Displayed:
    """A result that Jupyter shows as its command's page."""

    def _repr_html_(self) -> str:
        return as_html(self)


class LazyResult(Displayed):
    """A result that works out its figures when they are asked for.

    Its private cached properties hold graphs and a game's own functions, which are large or cannot be pickled. They
    are left out of a pickle, and made again if they are needed.
    """

    def __getstate__(self) -> tuple[dict[str, Any], list[str]]:
        state = {name: value for name, value in vars(self).items() if not self._is_made_again(name)}
        read_only = [name for name, value in state.items() if isinstance(value, MappingProxyType)]
        return state | {name: dict(state[name]) for name in read_only}, read_only

    def __setstate__(self, pickled: tuple[dict[str, Any], list[str]]) -> None:
        state, read_only = pickled
        vars(self).update(state | {name: MappingProxyType(state[name]) for name in read_only})

    def _is_made_again(self, name: str) -> bool:
        return name.startswith("_") and isinstance(getattr(type(self), name, None), cached_property)
