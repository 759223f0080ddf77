"""A page as one HTML file that needs nothing else."""

from base64 import b64encode
from collections.abc import Mapping
from functools import partial
from importlib.resources import files
from typing import Any

from analyzer.render.formats.templating import environment
from analyzer.render.page import Page, Panels, Part, Picture, Verbatim, sections


def _own_file(name: str) -> str:
    """A style sheet or a script. It is not read as a template, whose braces it could clash with."""
    return files(__package__).joinpath("templates").joinpath(name).read_text("utf-8")


def _as_data_url(picture: Picture) -> str:
    return f"data:image/svg+xml;base64,{b64encode(picture.draw('svg')).decode()}"


_TEMPLATES = environment(autoescape=True)
_TEMPLATES.globals["own_file"] = _own_file
_TEMPLATES.filters["data_url"] = _as_data_url
# The default would sort the keys, and with them a hand's seats.
_TEMPLATES.policies["json.dumps_kwargs"] = {"separators": (",", ":")}


def to_html(page: Page) -> str:
    return _render("page.html", page)


def to_chart_page(page: Page, data: Mapping[str, Any]) -> str:
    """With the script that shows `data` for the cell that is chosen."""
    return _render("chart.html", page, data=data)


def to_fragment(page: Page) -> str:
    """For a notebook. Its styles reach nothing outside it."""
    return _render("fragment.html", page)


def _render(template: str, page: Page, **more: object) -> str:
    parts = [_with_formula_drawn(part) for part in sections(page)]
    return _TEMPLATES.get_template(template).render(title=page.title, parts=parts, **more)


def _with_formula_drawn(part: Part | Panels) -> Part | Panels:
    if not (isinstance(part, Verbatim) and part.latex):
        return part
    from analyzer.render.formats.plots import typeset

    return Picture(part.text, partial(typeset, part.latex))
