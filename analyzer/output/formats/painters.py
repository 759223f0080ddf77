"""Drawing a poster as SVG, PNG or a one-page PDF."""

import io
from collections.abc import Callable
from functools import cache
from html import escape
from typing import Any

from analyzer.output.formats.fonts import pdf_runs, picture_runs
from analyzer.output.formats.poster import HEIGHT, WIDTH, Poster
from analyzer.output.palette import INK, PAPER
from analyzer.output.spelling import printable

PIXELS_TO_A_POINT = 3
#: On either side. A larger poster is drawn at a smaller scale.
_MOST_PIXELS = 16_000
#: By alignment: how much of a text lies to the left of its place.
_SHARE_BEFORE = {"l": 0.0, "c": 0.5, "r": 1.0}


def paint(poster: Poster, format_: str) -> str | bytes:
    painters: dict[str, Callable[[Poster], str | bytes]] = {"svg": _svg, "png": _png, "pdf": _pdf}
    return painters[format_](poster)


def _xml(text: str) -> str:
    return escape(printable(text))


def _svg(poster: Poster) -> str:
    lines = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {poster.width:.0f} {poster.height:.0f}" '
        f'width="{1.3 * poster.width:.0f}" font-family="DejaVu Sans, Verdana, sans-serif" fill="{INK}" role="img">',
        f"<title>{_xml(poster.title)}</title>",
        f'<rect width="100%" height="100%" fill="{PAPER}"/>',
    ]
    lines += [
        f'<rect x="{x:.1f}" y="{y:.1f}" width="{width:.1f}" height="{height:.1f}" fill="{fill}"/>'
        for x, y, width, height, fill in poster.boxes
    ]
    for label in filter(lambda label: label.text, poster.labels):
        style = {"l": "", "c": ' text-anchor="middle"', "r": ' text-anchor="end"'}[label.align]
        if label.bold:
            style += ' font-weight="bold"'
        if label.colour != INK:
            style += f' fill="{label.colour}"'
        lines.append(
            f'<text x="{label.x:.1f}" y="{label.baseline:.1f}" font-size="{label.size:.1f}"{style}>'
            f"{_xml(label.text)}</text>"
        )
    return "\n".join([*lines, "</svg>\n"])


def _png(poster: Poster) -> bytes:
    from PIL import Image, ImageDraw, ImageFont

    scale, out = min(PIXELS_TO_A_POINT, _MOST_PIXELS / max(poster.width, poster.height)), io.BytesIO()
    font = cache(lambda file, size: ImageFont.truetype(str(file), size * scale))
    image = Image.new("RGB", (round(poster.width * scale), round(poster.height * scale)), PAPER)
    draw = ImageDraw.Draw(image)
    for x, y, width, height, fill in poster.boxes:
        left, top, right, bottom = (round(end * scale) for end in (x, y, x + width, y + height))
        draw.rectangle((left, top, max(left, right - 1), max(top, bottom - 1)), fill)
    for label in poster.labels:
        runs = [(font(file, label.size), run) for file, run in picture_runs(" ".join(label.text.split()), label.bold)]
        x = label.x * scale - _SHARE_BEFORE[label.align] * sum(face.getlength(run) for face, run in runs)
        for face, run in runs:
            draw.text((x, label.baseline * scale), run, fill=label.colour, font=face, anchor="ls")
            x += face.getlength(run)
    image.save(out, "png", dpi=(72 * scale,) * 2)
    return out.getvalue()


def _pdf(poster: Poster) -> bytes:
    from reportlab.pdfgen.canvas import Canvas

    out = io.BytesIO()
    canvas = Canvas(out, (WIDTH, HEIGHT), invariant=True)
    canvas.setTitle(printable(poster.title))
    canvas.translate(0, HEIGHT)
    shrink = min(1, HEIGHT / poster.height)
    canvas.scale(shrink, shrink)
    draw_on_canvas(poster, canvas)
    canvas.save()
    return out.getvalue()


def draw_on_canvas(poster: Poster, canvas: Any) -> None:
    """Draw the poster on a reportlab canvas, with its top left corner at the origin."""
    for x, y, width, height, fill in poster.boxes:
        canvas.setFillColor(fill)
        canvas.rect(x, -y - height, width, height, stroke=0, fill=1)
    for label in poster.labels:
        canvas.setFillColor(label.colour)
        write_on_canvas(canvas, label.text, label.x, -label.baseline, label.size, bold=label.bold, align=label.align)


def write_on_canvas(
    canvas: Any, text: str, x: float, y: float, size: float, *, bold: bool = False, align: str = "l"
) -> None:
    """Write a line of text on a reportlab canvas, in as many fonts as its characters need."""
    runs = pdf_runs(text, bold)
    x -= _SHARE_BEFORE[align] * sum(canvas.stringWidth(run, font, size) for font, run in runs)
    for font, run in runs:
        canvas.setFont(font, size)
        canvas.drawString(x, y, run)
        x += canvas.stringWidth(run, font, size)
