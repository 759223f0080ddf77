"""A page as a PDF of as many sheets as it needs."""

import io
from collections.abc import Iterable
from html import escape
from typing import Any, assert_never

from reportlab import platypus
from reportlab.lib.styles import ParagraphStyle

from analyzer.render.formats.fonts import font_name, text_width
from analyzer.render.formats.plots import typeset
from analyzer.render.formats.poster import HEIGHT, WIDTH
from analyzer.render.page import Heading, Items, Legend, Page, PageTable, Part, Picture, Verbatim, panels
from analyzer.render.palette import FAINT_INK, HEADER, INK, PAPER, RULE

MARGIN = 44
_ALIGNMENTS = {"l": "LEFT", "c": "CENTER", "r": "RIGHT"}


def to_pdf(page: Page) -> bytes:
    def footer(canvas: Any, document: Any) -> None:
        canvas.setFont(font_name(bold=False), 7)
        canvas.setFillColor(FAINT_INK)
        canvas.drawString(MARGIN + 6, MARGIN / 2, page.title[:110])
        canvas.drawRightString(WIDTH - MARGIN - 6, MARGIN / 2, str(document.page))

    out = io.BytesIO()
    margins = dict.fromkeys(("leftMargin", "rightMargin", "topMargin", "bottomMargin"), MARGIN)
    document = platypus.SimpleDocTemplate(
        out, pagesize=(WIDTH, HEIGHT), title=page.title, author="", invariant=True, **margins
    )
    story = [_paragraph(page.title, 16, bold=True, spaceAfter=10)]
    story += [flowable for part in filter(None, page.parts) for flowable in _flowables(part)]
    document.build(story, footer, footer)
    return out.getvalue()


def _paragraph(text: str, size: float = 9, *, bold: bool = False, bullet: str | None = None, **more: object) -> Any:
    settings = {
        "fontName": font_name(bold),
        "bulletFontName": font_name(bold=False),
        "bulletFontSize": size,
        "spaceAfter": 5,
    }
    style = ParagraphStyle("", fontSize=size, leading=1.35 * size, textColor=INK, **settings | more)
    return platypus.Paragraph(escape(text), style, bullet)


def _flowables(part: Part) -> Iterable[Any]:
    match part:
        case str() | Legend():
            return [_paragraph(str(part))]
        case Heading():
            return [platypus.CondPageBreak(HEIGHT / 4), _paragraph(part.text, 13, bold=True, spaceBefore=12)]
        case PageTable():
            return map(_titled_table, panels(part) if part.colours else [part])
        case Items():
            return (
                _paragraph(line, bullet=f"{number}." if part.numbered else "•", leftIndent=16)
                for number, line in enumerate(part.lines, 1)
            )
        case Picture():
            return [_image(part.draw("png"))]
        case Verbatim():
            return [_image(typeset(part.latex, "png")) if part.latex else _paragraph(part.text, leftIndent=16)]
        case _:
            assert_never(part)


def _image(png: bytes) -> Any:
    return platypus.Image(io.BytesIO(png), WIDTH - 2 * MARGIN - 12, HEIGHT - 2 * MARGIN - 12, kind="proportional")


def _titled_table(table: PageTable) -> Any:
    title = [_paragraph(table.title, bold=True, spaceAfter=3)] if table.title else []
    return platypus.KeepTogether([*title, _table(table)])


def _table(table: PageTable) -> Any:
    rows, padding = [list(table.header), *map(list, table.rows)], 5
    widths = [
        max(text_width(cell, 1, bold=at == 0 or bool(table.colours)) for at, cell in enumerate(column))
        for column in zip(*rows, strict=True)
    ]
    if table.colours:
        widths = [max(widths[0], 6.5), *[max(2, *widths[1:])] * (len(widths) - 1)]
    size = min(8.5, (WIDTH - 2 * MARGIN - 12 - 2 * padding * len(widths)) / sum(widths))
    everything = ((0, 0), (-1, -1))
    style = [
        ("FONT", *everything, font_name(bold=False), size, 1.2 * size),
        ("FONT", (0, 0), (-1, 0), font_name(bold=True), size, 1.2 * size),
        ("BACKGROUND", (0, 0), (-1, 0), HEADER),
        *(
            (f"{side}PADDING", *everything, padding if side in ("LEFT", "RIGHT") else 2)
            for side in ("LEFT", "RIGHT", "TOP", "BOTTOM")
        ),
        ("GRID", *everything, 0.8, PAPER) if table.colours else ("LINEBELOW", *everything, 0.3, RULE),
    ]
    alignment = "r".ljust(len(widths), "c") if table.colours else table.alignment
    style += [("ALIGN", (at, 0), (at, -1), _ALIGNMENTS[align]) for at, align in enumerate(alignment)]
    for row, fills in enumerate(table.colours, 1):
        style += [("BACKGROUND", (at, row), (at, row), fill) for at, fill in enumerate([HEADER, *fills])]
    return platypus.Table(
        rows, [width * size + 2 * padding for width in widths], style=style, repeatRows=1, hAlign="LEFT", spaceAfter=9
    )
