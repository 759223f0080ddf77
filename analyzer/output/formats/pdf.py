"""A page as a PDF of as many sheets as it needs."""

import io
from collections.abc import Iterable, Iterator, Sequence
from html import escape
from itertools import pairwise
from typing import Any, TypeGuard, assert_never

from reportlab import platypus
from reportlab.lib.styles import ParagraphStyle

from analyzer.output.formats import poster
from analyzer.output.formats.fonts import font_name, pdf_runs, text_width
from analyzer.output.formats.painters import draw_on_canvas, write_on_canvas
from analyzer.output.formats.plots import typeset
from analyzer.output.formats.poster import HEIGHT, WIDTH
from analyzer.output.page import ALIGNMENTS, Heading, Items, Legend, Page, PageTable, Part, Picture, Verbatim, panels
from analyzer.output.palette import FAINT_INK, HEADER, INK, PAPER, RULE
from analyzer.output.spelling import printable

MARGIN = 44
#: A page's frame keeps 6 points more on each side.
_TEXT_WIDTH, _TEXT_HEIGHT = WIDTH - 2 * MARGIN - 12, HEIGHT - 2 * MARGIN - 12
_HEADING_HEIGHT = 40
#: A longer table starts where it is, and runs on to the next page.
_MOST_ROWS_KEPT_TOGETHER = 40


def to_pdf(page: Page) -> bytes:
    def footer(canvas: Any, document: Any) -> None:
        canvas.setFillColor(FAINT_INK)
        write_on_canvas(canvas, page.title[:110], MARGIN + 6, MARGIN / 2, 7)
        write_on_canvas(canvas, str(document.page), WIDTH - MARGIN - 6, MARGIN / 2, 7, align="r")

    out = io.BytesIO()
    margins = dict.fromkeys(("leftMargin", "rightMargin", "topMargin", "bottomMargin"), MARGIN)
    document = platypus.SimpleDocTemplate(
        out, pagesize=(WIDTH, HEIGHT), title=printable(page.title), author="", invariant=True, **margins
    )
    story = [_paragraph(page.title, 16, bold=True, spaceAfter=10)]
    story += _story([part for part in page.parts if part])
    document.build(story, footer, footer)
    return out.getvalue()


def _story(parts: Sequence[Part]) -> Iterator[Any]:
    """The parts as reportlab's flowables. A heading stays on the same sheet as a chart or short table after it."""
    headings = [at for at, part in enumerate(parts) if isinstance(part, Heading)]
    for start, end in pairwise(sorted({0, *headings, len(parts)})):
        rest = parts[start:end]
        match rest:
            case [Heading(one_sheet=True) as heading, *chart]:
                yield platypus.KeepTogether([_heading(heading), _Chart(chart)])
                rest = []
            case [Heading() as heading, table, *later] if _is_short_table(table):
                yield platypus.KeepTogether([_heading(heading), *_titled_table(table)])
                rest = later
        yield from (flowable for part in rest for flowable in _flowables(part))


def _is_short_table(part: Part) -> TypeGuard[PageTable]:
    return isinstance(part, PageTable) and not part.colours and len(part.rows) <= _MOST_ROWS_KEPT_TOGETHER


class _Chart(platypus.Flowable):  # type: ignore[misc]
    """A chart that is laid out as for a sheet of its own, and then shrunk to fit under a heading."""

    def __init__(self, parts: Sequence[Part]) -> None:
        super().__init__()
        self._poster = poster.lay_out(Page("", parts))
        self._top = min((label.y - label.size for label in self._poster.labels if label.text), default=0)
        height = self._poster.height - poster.MARGIN - self._top + 8
        self._scale = min(_TEXT_WIDTH / (WIDTH - 2 * poster.MARGIN), (_TEXT_HEIGHT - _HEADING_HEIGHT) / height)
        self.width, self.height = _TEXT_WIDTH, self._scale * height

    def draw(self) -> None:
        self.canv.translate(0, self.height)
        self.canv.scale(self._scale, self._scale)
        self.canv.translate(-poster.MARGIN, self._top)
        draw_on_canvas(self._poster, self.canv)


def _heading(heading: Heading) -> Any:
    return _paragraph(heading.text, 13, bold=True, spaceBefore=12)


def _paragraph(text: str, size: float = 9, *, bold: bool = False, bullet: str | None = None, **more: object) -> Any:
    settings = {
        "fontName": font_name(bold),
        "bulletFontName": font_name(bold=False),
        "bulletFontSize": size,
        "spaceAfter": 5,
    }
    style = ParagraphStyle("", fontSize=size, leading=1.35 * size, textColor=INK, **settings | more)
    runs = (
        escape(run) if font == style.fontName else f'<font name="{escape(font)}">{escape(run)}</font>'
        for font, run in pdf_runs(text, bold)
    )
    return platypus.Paragraph("".join(runs), style, bullet)


def _flowables(part: Part) -> Iterable[Any]:
    match part:
        case str() | Legend():
            return [_paragraph(str(part))]
        case Heading():
            return [platypus.CondPageBreak(HEIGHT / 4), _heading(part)]
        case PageTable() if part.colours:
            return (platypus.KeepTogether(_titled_table(each)) for each in panels(part))
        case PageTable() if _is_short_table(part):
            return [platypus.KeepTogether(_titled_table(part))]
        case PageTable():
            return [platypus.CondPageBreak(HEIGHT / 8), *_titled_table(part)]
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
    return platypus.Image(io.BytesIO(png), _TEXT_WIDTH, _TEXT_HEIGHT, kind="proportional")


def _titled_table(table: PageTable) -> list[Any]:
    title = [_paragraph(table.title, bold=True, spaceAfter=3)] if table.title else []
    return [*title, _table(table)]


def _table(table: PageTable) -> Any:
    """The letters shrink until the table fits the page. `widths` are those of its columns at a font size of 1."""
    rows, padding = [list(table.header), *map(list, table.rows)], 5
    widths = [
        max(text_width(cell, 1, bold=at == 0 or bool(table.colours)) for at, cell in enumerate(column))
        for column in zip(*rows, strict=True)
    ]
    if table.colours:
        widths = [max(widths[0], 6.5), *[max(2, *widths[1:])] * (len(widths) - 1)]
    size = min(8.5, (_TEXT_WIDTH - 2 * padding * len(widths)) / sum(widths))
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
    style += [("ALIGN", (at, 0), (at, -1), ALIGNMENTS[align].upper()) for at, align in enumerate(alignment)]
    for row, fills in enumerate(table.colours, 1):
        style += [("BACKGROUND", (at, row), (at, row), fill) for at, fill in enumerate([HEADER, *fills])]
    cells = [
        [_cell(text, size, align, bold=at == 0) for text, align in zip(row, alignment, strict=True)]
        for at, row in enumerate(rows)
    ]
    return platypus.Table(
        cells, [width * size + 2 * padding for width in widths], style=style, repeatRows=1, hAlign="LEFT", spaceAfter=9
    )


def _cell(text: str, size: float, align: str, *, bold: bool) -> Any:
    """Plain text is far quicker to set than a paragraph, but has only one font."""
    if all(font == font_name(bold) for font, _ in pdf_runs(text, bold)):
        return text
    return _paragraph(text, size, bold=bold, alignment="lcr".index(align), spaceAfter=0, rightIndent=-0.1)
