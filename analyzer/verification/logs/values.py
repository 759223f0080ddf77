"""Words, amounts, totals and yes or no, as simulators write them; and the lines that are not rounds."""

import math
import re
import unicodedata
from collections.abc import Iterable, Sequence

import numpy as np

from analyzer.support.arrays import Floats
from analyzer.verification.logs.layout import LARGEST_AMOUNT

#: Nets are rounded to so many decimals, so that equal ones compare equal as floats.
NET_DIGITS = 9
#: What is written for an empty cell.
NOTHING = ("", "x", "-", "--", "none", "null", "nan", "na", "n/a", "_", ".")
YES_WORDS = ("true", "t", "yes", "y", "taken")
NO_WORDS = ("false", "f", "no", "n", "declined")
#: What a cell may hold while its round goes on.
UNSET = (*NOTHING, *NO_WORDS, "0", "-0")
SUMMARY_WORD = r"(?:grand )?(?:totals?|sum|summary|average|avg|mean|overall)\b"
SUMMARY = re.compile(rf"(?im)^\W*{SUMMARY_WORD}")
#: What stands between the hands of a split: a bar, a slash, or the brackets of two lists.
HAND_BREAK = re.compile(r"[\])]\s*[,;]?\s*[\[(]|[|/]")
#: "Player 2:", before what that seat holds.
SEAT_LABEL = r"\b(?:player|seat|box|spot) ?#?\d\b"

#: A rule, a comment, a fence, "Name: 12", or a line about a shoe or a total.
_TITLE = re.compile(
    r"[-=*_+|: ]+|#.*|```.*|[^\W\d][\w %.()']*[:=]\s*[-+\d.,%\s$€£()]*"
    rf"|\W*(new |end of )?(shoe|(re)?shuffl|total|sum|result|{SUMMARY_WORD}).*",
    re.IGNORECASE,
)
#: numpy's type names, a float's .0, colour codes and invisible characters.
_NOISE = re.compile(r"np\.\w+|\.0+\b|\x1b\[[\d;]*m|[\u200b\ufeff\ufe0f\x1a]")
_WORD = re.compile(r"""[^\s,;\[\]()'"+]+""")
_UNIT = re.compile(r"[^\W\d_]+")


class UnreadableError(ValueError):
    """A cell that cannot be what its column holds."""


def tidy(text: str) -> str:
    """A cell in lower case, without what Python, terminals and keyboards add."""
    return _NOISE.sub("", (text if text.isascii() else unicodedata.normalize("NFKC", text)).lower()).strip()


def words(text: str) -> list[str]:
    return _WORD.findall(tidy(text))


def is_title(cells: Sequence[str], width: int) -> bool:
    """Whether a row of a log so wide is a heading, rule, comment or summary, such as "Shoe 2" or "Hands played,500"."""
    filled = [cell.strip() for cell in cells if cell.strip()]
    text = " ".join(filled)
    if _TITLE.fullmatch(text):
        return True
    in_words = re.match(r"\W*[^\W\d]{4,}[ _:]", f"{text} ") and len(re.findall(r"\w+", text)) > 1
    is_cut_short = re.match(r"\W*\w{1,5} of ", text)  # A round that starts with a card such as "Queen of Clubs".
    is_a_label = len(filled) <= min(2, width - 1) or any(":" in cell for cell in filled[:1])
    return bool(in_words) and is_a_label and not is_cut_short


def list_items(text: str) -> list[str]:
    """The items of a list in brackets, the parts for "Player 1", "Player 2" and so on, or those between bars."""
    text = text.strip()
    if len(parts := re.split(rf"(?i)[,;|]?\s*(?={SEAT_LABEL})", text)) > 2 and not parts[0]:
        return [part for part in parts if part]
    if not (text.startswith("[") and text.endswith("]")):
        return [part.strip() for part in text.split("|")]
    items, depth = [""], 0
    for piece in re.findall(r""""[^"]*"|'[^']*'|.""", text[1:-1], re.DOTALL):
        if piece in ("[", "("):
            depth += 1
        elif piece in ("]", ")"):
            depth -= 1
        if piece == "," and not depth:
            items.append("")
        else:
            items[-1] += piece
    return [item.strip(" \"'") for item in items]


def read_amount(text: str, decimal_mark: str = ".", units: Sequence[str] = ()) -> float:
    """A number or a fraction, perhaps with marks for thousands, a currency's sign, or any of `units` beside it."""
    digits = re.sub(r"\x1b\[[\d;]*m|^np\.\w+\((.*)\)$", r"\1", unicodedata.normalize("NFKC", text).lower().strip())
    for unit in (*units, "kč"):
        digits = re.sub(rf"{re.escape(unit.lower())}s?\.?", "", digits)
    digits = "".join(c for c in digits if unicodedata.category(c) not in ("Sc", "Zs", "Cf") and c not in "'\"\t\x1a")
    digits = re.sub("[\u2212\u2013]", "-", digits)
    digits = re.sub(r"^\((.*)\)$|^(.*\d)-$", r"-\1\2", digits)  # Accounts write a loss as (5) or 5-.
    thousands = "." if decimal_mark == "," else ","
    if re.fullmatch(rf"[-+]?[1-9]\d{{0,2}}(\{thousands}\d{{3}})+(\{decimal_mark}\d*)?", digits):
        digits = digits.replace(thousands, "")
    top, slash, bottom = digits.replace(",", ".").partition("/")
    try:
        amount = float(top) / (float(bottom) if slash else 1)
    except (ValueError, ZeroDivisionError):
        amount = math.nan
    if not abs(amount) <= LARGEST_AMOUNT:
        raise UnreadableError(f"{text!r} is not an amount")
    return amount


def read_amounts(text: str, decimal_mark: str = ".", units: Sequence[str] = ()) -> tuple[float, ...]:
    """A cell's amounts: none, one, or one for each hand of a split."""
    items = list_items(text) if "[" in text[:2] else re.split("[|;]", text)
    return tuple(read_amount(item, decimal_mark, units) for item in items if item.strip().lower() not in NOTHING)


def added_up(by_hand: Floats) -> Floats:
    """By row: the sum of its hands' amounts, or NaN if none has an amount."""
    if by_hand.shape[1] == 1:
        return by_hand[:, 0]
    return np.where(np.isnan(by_hand).all(axis=1), np.nan, np.nansum(by_hand, axis=1))


def unit_beside(text: str) -> str | None:
    """The one word in a cell such as "10 chips", without its plural."""
    found = _UNIT.findall(text.lower())
    is_amount = len(found) == 1 and re.fullmatch(r"[^\d]*[\d.,' ]*\d[^\d]*", text)
    return (found[0].removesuffix("s") or None) if is_amount else None


def read_total(text: str) -> int | None:
    """A hand's total, or None for what stands in place of one, such as BJ, "7/17" or a split's several."""
    found = words(text)
    if len(found) != 1 or not re.fullmatch(r"-?\d{1,9}", found[0]):
        return None
    return int(found[0])


def read_yes_or_no(text: str) -> bool:
    """Whether a cell says yes. An amount staked does, and so does a yes for any hand of a split."""
    return any(
        word in YES_WORDS or (word not in (*NOTHING, *NO_WORDS) and read_amount(word) != 0)
        for word in (words(text) if "[" in text else [tidy(text)])
    )


def uses_decimal_comma(amounts: Iterable[str]) -> bool:
    """Whether any of the amounts has a comma that cannot be marking thousands."""
    pattern = r",(\d{1,2}|\d{4,})\D*$|\.\d{3},|(?<![\d.,])0,\d"
    return any(re.search(pattern, amount) for amount in amounts if "[" not in amount)
