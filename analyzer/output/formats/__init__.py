"""The output formats, by name and by file extension."""

import gzip
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path

from analyzer.output.page import Content, View
from analyzer.support.errors import OutputError, argument, suggestion
from analyzer.support.files.writing import write_file

#: The sets of formats that commands offer.
PLAIN = ("text", "markdown", "csv", "json")
DOCUMENTS = (*PLAIN, "latex", "html", "pdf", "xlsx")
PICTURES = (*DOCUMENTS, "svg", "png")
LONG_TABLES = (*PLAIN, "xlsx")
TREES = (*PICTURES, "dot", "graphml")
VARIED_CHARTS = ("html", "text", "markdown", "json")
LOGS = ("csv", "jsonl")
BINARY = ("pdf", "xlsx", "png")
_ALIASES = {"txt": "text", "md": "markdown", "tex": "latex", "htm": "html", "gv": "dot"}


def choose_format(name: str | None, path: Path | None, offered: Sequence[str] = DOCUMENTS) -> str:
    """The format named, or else that of the file's extension, or else text."""
    word = (name or (path.suffix[1:] if path else "") or "text").strip().lower()
    word = _ALIASES.get(word, word)
    if word not in offered:
        way_out = "" if name else f" Use {argument('format')} to name one for another extension."
        raise OutputError(f"There is no format {word!r} for this output. {suggestion(word, offered)}{way_out}")
    return word


def choose_log_format(name: str | None, path: Path | None) -> str:
    """The format named, or else that of the file's extension before any .gz, or else CSV."""
    plain = path.with_suffix("") if path and path.suffix == ".gz" else path
    return choose_format(name, plain, LOGS) if name or (plain and plain.suffix) else "csv"


def offered_for(view: View) -> Sequence[str]:
    usual = PICTURES if view.one_sheet else DOCUMENTS
    return view.offered or [*usual, *(format_ for format_ in view.special if format_ not in usual)]


def render(view: View, format_: str, colour: bool = False) -> Content:
    """The view in one format. `colour` is for text on a terminal."""
    return view.special[format_]() if format_ in view.special else _render_usual(view, format_, colour)


def _render_usual(view: View, format_: str, colour: bool) -> Content:
    """Each format's library is imported only when that format is asked for."""
    from analyzer.output.formats import plain

    match format_:
        case "json":
            return plain.to_json(view.data())
        case "csv":
            return plain.to_csv(view.rows())
        case "markdown":
            return plain.to_markdown(view.page())
        case "html":
            from analyzer.output.formats.html import to_html

            return to_html(view.page())
        case "latex":
            from analyzer.output.formats.latex import to_latex

            return to_latex(view.page())
        case "xlsx":
            from analyzer.output.formats.workbook import to_workbook

            return to_workbook((view.workbook or view.page)())
        case "pdf" if not view.one_sheet:
            from analyzer.output.formats.pdf import to_pdf

            return to_pdf(view.page())
        case "svg" | "png" | "pdf":
            from analyzer.output.formats import painters, poster

            return painters.paint(poster.lay_out(view.page()), format_)
        case "text":
            return plain.to_text(view.page(), colour)
    raise ValueError(f"Nothing draws {format_!r}.")


def encoded(content: Content, encoding: str = "utf-8") -> Iterator[bytes]:
    for piece in [content] if isinstance(content, str | bytes) else content:
        yield piece.encode(encoding, "replace") if isinstance(piece, str) else piece


def save_pieces(pieces: Iterable[bytes], path: Path) -> None:
    """Write a file, gzipped if its name ends in .gz."""
    if path.suffix == ".gz":
        pieces = map(partial(gzip.compress, compresslevel=3, mtime=0), pieces)
    write_file(path, pieces)
