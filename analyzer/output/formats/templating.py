"""What the templates of HTML and of LaTeX share. Each has a macro for every kind of part."""

import pickle
from typing import Any, assert_never

import jinja2
from jinja2.bccache import Bucket

from analyzer.output.page import Heading, Items, Legend, PageTable, Panels, Part, Picture, Verbatim
from analyzer.support.cache import code_digest, load, store


class _Compiled(jinja2.BytecodeCache):
    """Keeps compiled templates in the cache folder. Jinja itself notices when a template has changed."""

    def load_bytecode(self, bucket: Bucket) -> None:
        bucket.bytecode_from_string(load("templates", self._key(bucket)) or b"")

    def dump_bytecode(self, bucket: Bucket) -> None:
        store("templates", self._key(bucket), pickle.dumps(bucket.bytecode_to_string()))

    def _key(self, bucket: Bucket) -> str:
        return f"{bucket.key} {jinja2.__version__} {code_digest('output/formats')}"


def environment(**settings: Any) -> jinja2.Environment:
    """For the files in `templates/`. A name that a template lacks is an error."""
    made = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        auto_reload=False,
        bytecode_cache=_Compiled(),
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
