"""How a message tells the user to name a log's columns."""

from collections.abc import Mapping

from analyzer.support.errors import argument


def columns_argument(columns: Mapping[str, str] | None = None) -> str:
    """`--column net=NAME` or `columns={'net': 'NAME'}`; without `columns`, the bare argument."""
    if not columns:
        return argument("columns=", "--column")
    return argument(f"columns={dict(columns)!r}", " ".join(f"--column {field}={at}" for field, at in columns.items()))


def no_money_argument() -> str:
    """What leaves out money of every kind."""
    return columns_argument({"net": "", "balance": ""})
