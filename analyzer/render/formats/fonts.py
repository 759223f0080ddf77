"""The typeface of pictures and PDFs: DejaVu Sans, which comes with matplotlib and covers most alphabets."""

from functools import cache
from importlib.util import find_spec
from pathlib import Path

from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.ttfonts import TTFont


def font_file(bold: bool) -> Path:
    package = find_spec("matplotlib")  # Found, not imported: that takes half a second.
    assert package
    name = "DejaVuSans-Bold.ttf" if bold else "DejaVuSans.ttf"
    return Path(str(package.origin)).parent / "mpl-data" / "fonts" / "ttf" / name


@cache
def font_name(bold: bool) -> str:
    """The name that reportlab knows the font by."""
    file = font_file(bold)
    pdfmetrics.registerFont(TTFont(file.stem, file))
    return file.stem


def text_width(text: str, size: float, bold: bool = False) -> float:
    return float(pdfmetrics.stringWidth(text, font_name(bold), size))
