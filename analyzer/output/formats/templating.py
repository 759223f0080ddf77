"""What the templates of HTML and of LaTeX share. Each has a macro for every kind of part."""

from typing import Any, assert_never

import jinja2

from analyzer.output.page import Heading, Items, Legend, PageTable, Panels, Part, Picture, Verbatim


def environment(**settings: Any) -> jinja2.Environment:
    """For the files in `templates/`. A name that a template lacks is an error."""
    made = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        auto_reload=False,
        **settings,
    )
    made.globals |= {"macro_for": _macro_for, "zip": zip}
    return made


def _macro_for(part: Part | Panels) -> str:
    match part:
        case str():
            return "paragraph"
        case Heading():
            return "heading"
        case Items():
            return "items"
        case Legend():
            return "legend"
        case PageTable():
            return "table"
        case Panels():
            return "panels"
        case Picture():
            return "picture"
        case Verbatim():
            return "verbatim"
        case _:
            assert_never(part)
