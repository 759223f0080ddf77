"""Plots with matplotlib, in one style. The same data always give the same bytes."""

import io
import logging
import math
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from textwrap import fill, wrap
from typing import Any

from analyzer.output.formats.fonts import font_file, picture_runs
from analyzer.output.page import PHONE
from analyzer.output.palette import FAINT_INK, INK, RULE
from analyzer.output.spelling import printable

_STYLE: Any = {
    "axes.axisbelow": True,
    "axes.edgecolor": FAINT_INK,
    "axes.formatter.limits": (-5, 9),
    "axes.formatter.useoffset": False,
    "axes.grid": True,
    "axes.grid.axis": "y",
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlelocation": "left",
    "axes.titlesize": 10,
    "font.size": 9,
    "grid.color": RULE,
    "grid.linewidth": 0.5,
    "legend.frameon": False,
    "svg.hashsalt": "analyzer",
    "text.color": INK,
    "text.parse_math": False,  # A dollar sign in a title is a dollar sign.
}


#: In inches.
_WIDTH, _WIDTH_ON_A_PHONE = 8.0, 4.2


@contextmanager
def _figure(height: float, width: float = _WIDTH, **settings: Any) -> Iterator[Any]:
    # matplotlib complains of a cache folder that it cannot write to, and then does without it.
    logging.getLogger("matplotlib").setLevel(logging.ERROR)
    import matplotlib.style
    from matplotlib.figure import Figure

    with matplotlib.style.context(["default", _STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")
        yield Figure((width, height), **settings)


def _saved(figure: Any, format_: str) -> bytes:
    _add_spare_fonts(figure)
    out = io.BytesIO()
    figure.savefig(out, format=format_, dpi=160, metadata={"Date": None} if format_ == "svg" else None)
    return out.getvalue()


def _add_spare_fonts(figure: Any) -> None:
    """Give each text whatever other fonts it needs for the characters that DejaVu Sans lacks."""
    from matplotlib.font_manager import FontEntry, fontManager
    from matplotlib.text import Text

    for text in figure.findobj(Text):
        files = {file for file, _ in picture_runs(text.get_text(), bold=False)} - {font_file(bold=False)}
        for file in sorted(files):
            # As a family of its own, since another face of its real one may lack the character.
            if (entry := FontEntry(str(file), name=file.name, size="scalable")) not in fontManager.ttflist:
                fontManager.ttflist.append(entry)
            text.set_fontfamily([*text.get_fontfamily(), entry.name])


def plot(
    title: str, panels: Sequence[Callable[[Any], None]], format_: str, heights: Sequence[float] = (), note: str = ""
) -> bytes:
    """A picture of some panels under a title, with `note` in small print below.

    A panel is a function that draws on the axes that it is given. More than three stand in two columns, unless the
    picture is for a phone or each has one of the `heights`, in inches.
    """
    columns = 2 if len(panels) > 3 and not heights and format_ != PHONE else 1
    width, format_ = (_WIDTH_ON_A_PHONE, "svg") if format_ == PHONE else (_WIDTH, format_)
    rows = math.ceil(len(panels) / columns)
    heights = heights or [3.9 if len(panels) == 1 else 2.3] * rows
    small_print = wrap(printable(note), int(17 * width), max_lines=12)
    with _figure(0.5 + sum(heights) + 0.13 * len(small_print), width, layout="constrained") as figure:
        figure.suptitle(fill(printable(title), int(10 * width), max_lines=4), x=0.01, ha="left", weight="bold", size=11)
        if small_print:
            figure.supxlabel("\n".join(small_print), x=0.01, ha="left", size=7.5)
        places = figure.add_gridspec(rows, columns, height_ratios=heights)
        for at, panel in enumerate(panels):
            panel(figure.add_subplot(places[at]))
        return _saved(figure, format_)


def to_fit(text: str, axes: Any) -> str:
    """The text, wrapped to the width of the picture that holds these axes."""
    return fill(text, int(12 * axes.figure.get_figwidth()))


def typeset(latex: str, format_: str) -> bytes:
    """One formula, shrunk if need be to fit the line."""
    full_size = latex.replace(r"\frac", r"\dfrac")
    with _figure(0.6) as figure:
        text = figure.text(0.03, 0.5, f"${full_size}$", size=12, va="center", parse_math=True)
        text.set_size(12 * min(1, 0.94 * figure.bbox.width / text.get_window_extent().width))
        return _saved(figure, format_)
