"""What results share: how they show themselves in a notebook, and how they are pickled."""

from functools import cached_property
from pkgutil import resolve_name
from textwrap import shorten
from types import MappingProxyType
from typing import Any

#: Jupyter asks a result to draw itself, but the views lie above every result. So the function is given by name.
_NOTEBOOK_HTML = "analyzer.saving:notebook_html"
_LONGEST_TEXT = 1_000


def as_html(result: object) -> str:
    html: str = resolve_name(_NOTEBOOK_HTML)(result)
    return html


class Displayed:
    """A result that Jupyter shows as its command's page."""

    def _repr_html_(self) -> str:
        return as_html(self)

    def _repr_mimebundle_(self, **_: object) -> dict[str, str]:
        """A notebook stores the text beside the page, and a large result's fractions would fill megabytes."""
        return {"text/plain": shorten(repr(self), _LONGEST_TEXT, placeholder=" ...")}


class LazyResult(Displayed):
    """A result that works out its figures when they are asked for.

    Its private cached properties hold graphs and a game's own functions, which are large or cannot be pickled. They
    are left out of a pickle, and made again if they are needed.
    """

    def __getstate__(self) -> tuple[dict[str, Any], list[str]]:
        # A read-only mapping cannot be pickled either, so it travels as a dict.
        state = {name: value for name, value in vars(self).items() if not self._is_made_again(name)}
        read_only = [name for name, value in state.items() if isinstance(value, MappingProxyType)]
        return state | {name: dict(state[name]) for name in read_only}, read_only

    def __setstate__(self, pickled: tuple[dict[str, Any], list[str]]) -> None:
        state, read_only = pickled
        vars(self).update(state | {name: MappingProxyType(state[name]) for name in read_only})

    def _is_made_again(self, name: str) -> bool:
        return name.startswith("_") and isinstance(getattr(type(self), name, None), cached_property)
